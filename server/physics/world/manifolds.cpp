#include "physics/world/manifolds.hpp"

#include <bit>

#include "physics/narrowphase/lanes.hpp"
#include "physics/shapes/combine.hpp"
#include "physics/tuning.hpp"

namespace arbiter::physics {
namespace {

using namespace collision;

/// An old and a new manifold whose normals agree to this cosine, about 25 degrees, are the same contact.
constexpr float kSameContactCosine = 0.9F;

void mix_materials(Manifold& manifold, const Material& a, const Material& b) {
  manifold.friction = combine_friction(a, a.friction, b, b.friction);
  manifold.static_friction = combine_friction(a, a.static_friction, b, b.static_friction);
  manifold.restitution = combine(std::min(a.restitution_combine, b.restitution_combine), a.restitution,
                                 b.restitution, max(a.restitution, b.restitution));
}

/// The anchor, where friction acts. Points with more separation weigh less, and are projected down to the
/// level of those that touch.
Vec middle_of(const Vec3x4& points, Float4 separations, Vec normal) {
  const Float4 above = separations - max(min_lane(separations), 0);
  const Float4 weights = clamp4(1 - above * (1 / tuning::kSpeculativeDistance_m), 0, 1);
  const auto [x, y, z] = (points - all(normal) * (max4(above, all(0)) / 2)) * weights;
  const auto [p, q, r, s] = transpose4(x, y, z, weights);
  const Float4 sum = (p + q) + (r + s);
  return Vec(lanes(Vec(sum / sum[3]), 0));
}

/// Each old point's impulse goes to the nearest new point, which keeps the load without feature ids.
void warm_start_points(Manifold& manifold, const Manifold& old, Vec3 bitangent, Vec3 old_bitangent) {
  const Vec3x4 arms = all(cross(old.anchor_b - manifold.anchor_b, manifold.normal)) +
                      all(old.tangent) * load4(old.arm1.data()) + all(old_bitangent) * load4(old.arm2.data());
  const Float4 arm1 = dot4(arms, manifold.tangent), arm2 = dot4(arms, bitangent);
  Float4 least = all(kInfinity);
  Mask4 nearest{};
  for (int i = 0; i < 4; ++i) {
    const Vec3x4 apart{manifold.arm1[i] - arm1, manifold.arm2[i] - arm2,
                       all(10 * max(manifold.separations[i], 0))};
    const Float4 squared = dot4(apart, apart);
    nearest = squared < least ? Mask4{} + i : nearest;
    least = min4(squared, least);
  }
  Float4 impulses{};
  for (int k = 0; k < 4; ++k) impulses += kLaneIndex == nearest[k] ? all(old.impulses[k]) : all(0);
  manifold.impulses = std::bit_cast<std::array<float, 4>>(impulses);
}

}  // namespace

void build_manifold(Manifold& manifold, const Patch& patch, Vec3 from_a, Vec3 from_b, const Material& a,
                    const Material& b) {
  assert(patch.count >= 1 && patch.count <= 4);
  manifold.normal = patch.normal;
  manifold.tangent = perpendicular(patch.normal);
  manifold.count = patch.count;
  manifold.parts = patch.parts;
  mix_materials(manifold, a, b);
  Vec3 middle = patch.points[0];
  manifold.separations[0] = patch.separations[0];
  if (patch.count > 1) {
    const Mask4 in_use = kLaneIndex < static_cast<int32_t>(patch.count);
    const Vec3x4 points = lanes(patch.points[0], patch.points[1], patch.points[2], patch.points[3]);
    const Float4 separations = in_use ? load4(patch.separations.data()) : all(Manifold::kNoPoint);
    middle = middle_of(points, separations, patch.normal).plain();
    const auto arms_along = [&](Vec3 axis) {
      return std::bit_cast<std::array<float, 4>>(in_use ? dot4(points - all(middle), axis) : all(0));
    };
    manifold.arm1 = arms_along(cross(manifold.normal, manifold.tangent));
    manifold.arm2 = arms_along(-manifold.tangent);
    manifold.separations = std::bit_cast<std::array<float, 4>>(separations);
  }
  manifold.anchor_a = from_a + middle;
  manifold.anchor_b = from_b + middle;
}

void warm_start_manifold(Manifold& manifold, Manifold* old_manifolds) {
  Manifold* old = nullptr;
  float best = kSameContactCosine;
  for (Manifold* candidate = old_manifolds; candidate != nullptr; candidate = candidate->next) {
    const float cosine = dot(candidate->normal, manifold.normal);
    if (candidate->parts == manifold.parts && candidate->count > 0 && cosine > best)
      old = candidate, best = cosine;
  }
  if (old == nullptr) return;

  const Vec3 bitangent = cross(manifold.normal, manifold.tangent),
             old_bitangent = cross(old->normal, old->tangent);
  const auto in_new_frame = [&](Vec3 impulse) {
    const Vec3 across = old->tangent * impulse.y + old_bitangent * impulse.z;
    return Vec3{impulse.x, dot(across, manifold.tangent), dot(across, bitangent)};
  };
  manifold.friction_impulse = in_new_frame(old->friction_impulse);
  if (manifold.rolling_arm > 0) manifold.rolling_impulse = in_new_frame(old->rolling_impulse);
  if (manifold.count == 1) {
    manifold.friction_impulse.x = 0;
    manifold.impulses[0] = old->load();
  } else {
    warm_start_points(manifold, *old, bitangent, old_bitangent);
  }
  old->count = 0;
}

}  // namespace arbiter::physics
