#include "physics/narrowphase/collide.hpp"

#include "physics/narrowphase/mesh_contact.hpp"

namespace arbiter::physics {
namespace {

using namespace collision;

bool push_each_other(const Surface& a, const Surface& b) {
  return !a.trigger && !b.trigger && meets(a.filter, b.filter);
}

/// The fast path for two spheres, whose time of impact is the root of a quadratic. `offset` is from a to b.
float collide_spheres(Vec offset, float radius_a, float radius_b, Vec motion, std::vector<Patch>& patches) {
  const float radii = radius_a + radius_b;
  SeparatingAxis axis = axis_between({}, radius_a, offset, radius_b, {0, 1, 0});
  const float distance = axis.separation;
  float time = 0;
  if (distance > tuning::kTouchDistance_m && distance <= -dot(motion, axis.normal)) {
    const float squared = length_squared(motion), nearest = -dot(offset, motion) / squared;
    const float room = radii * radii - length_squared(offset + motion * nearest);
    if (room <= 0) return distance;
    time = max(nearest - std::sqrt(room / squared), 0);
    if (time > 1) return distance;
    axis = {normalize(offset + motion * time), 0};
  } else if (arrives_at_end(distance, -dot(motion, axis.normal))) {
    time = 1;
    axis = axis_between({}, radius_a, offset + motion, radius_b, {0, 1, 0});
  } else if (distance > tuning::kSpeculativeDistance_m) {
    return distance;
  }
  Patch& patch = patches.emplace_back();
  patch.normal = axis.normal.plain();
  patch.time = time;
  patch.count = 1;
  patch.points[0] = (axis.normal * -(radius_b + axis.separation / 2)).plain();
  patch.separations[0] = axis.separation - dot(motion, axis.normal) * time;
  return distance;
}

/// Neither is a compound.
float collide_parts(const Collider& a, const Collider& b, Vec origin, const SweepPath& path,
                    CollisionScratch& scratch) {
  assert(!has_mesh_or_plane(b.shape));
  scratch.cost += is_mesh(a.shape) ? 6 : 1;
  if (is_mesh(a.shape)) return collide_mesh({a.shape, a.pose, origin}, b, path, scratch);
  return collide_convex(piece_of(a, origin), piece_of(b, origin), path, scratch.patches);
}

const Material& material_of(const Collider& c, uint32_t child) {
  const auto* compound = std::get_if<CompoundRef>(&c.shape);
  if (compound == nullptr) return c.surface.material;
  const std::optional<Material>& own = (*compound)->children()[child].material;
  assert(child < (*compound)->children().size());
  return own ? *own : c.surface.material;
}

/// Whether the first patch's normal is close to another's, but not the same.
bool has_near_parallel_normals(std::span<const Patch> patches) {
  return std::ranges::any_of(patches, [&](const Patch& patch) {
    return patch.normal != patches[0].normal &&
           dot(patch.normal, patches[0].normal) > tuning::kInternalEdgeCosine;
  });
}

/// The margin for the turning of a long body would take in much that a child never comes near. So a child
/// that is small beside the whole is swept along the tangent of its arc, with a margin for the rest.
/// Returns what that adds to its motion.
Vec3 follow_child(const Collider& b, uint32_t child, const RelativeMotion& relative, SweepPath& path) {
  constexpr float kLeastSaving = 3;
  const auto* compound = std::get_if<CompoundRef>(&b.shape);
  const float whole = relative.spin - relative.spin_of_a;
  if (compound == nullptr || whole < tuning::kSpeculativeDistance_m) return {};
  const auto& [center, half, radius] = (*compound)->enclosure(child);
  const Vec swing = cross(relative.turn, rotate(b.pose.rotation, center - relative.center_of_mass));
  // A long child that rolls about its own axis moves its surface far less than its ball's.
  const Vec turn = abs(unrotate(b.pose.rotation, relative.turn)), box = half;
  const float angle = length(turn), of_box = length(turn * box.yzx() + turn.yzx() * box);
  const float rest = min(angle * radius, of_box * (1 + angle)) + angle * length(swing) / 2;
  if (kLeastSaving * rest > whole) return {};
  path.motion += swing;
  path.coasting += swing;
  path.spin = relative.spin_of_a + rest;
  return swing.plain();
}

float collide_compounds(const Collider& a, const Collider& b, const RelativeMotion& relative,
                        const SweepPath& path, CollisionScratch& scratch) {
  std::vector<Patch>& patches = scratch.patches;
  const float margin = tuning::kSpeculativeDistance_m + path.spin;
  float distance = margin;
  for_each_part_pair(a, b, path.motion.plain(), margin,
                     [&](const Collider& part_a, const Collider& part_b, uint32_t parts) {
                       if (!push_each_other(part_a.surface, part_b.surface)) return;
                       const size_t first = patches.size();
                       SweepPath own = path;
                       const Vec3 swing = follow_child(b, parts & 0xFFFF, relative, own);
                       distance = min(distance, collide_parts(part_a, part_b, {}, own, scratch));
                       for (Patch& patch : std::span(patches).subspan(first))
                         patch.parts = parts, patch.swing = swing;
                     });
  if (patches.size() < 2) return distance;
  if (path.level && !path.across_children && std::holds_alternative<CompoundRef>(a.shape) &&
      has_near_parallel_normals(patches)) {
    SweepPath again = path;
    again.across_children = true;
    patches.clear();
    return collide_compounds(a, b, relative, again, scratch);
  }
  drop_occluded_patches(patches, path.motion);

  merge_patches(patches, 0, path.motion, [&](uint32_t one, uint32_t other) {
    const auto first = materials_of(a, b, one), second = materials_of(a, b, other);
    return *first[0] == *second[0] && *first[1] == *second[1];
  });
  return distance;
}

float collide_shapes(const Collider& a, const Collider& b, const RelativeMotion& relative,
                     CollisionScratch& scratch, SimplexCache* cache) {
  const auto *sphere_a = std::get_if<Sphere>(&a.shape), *sphere_b = std::get_if<Sphere>(&b.shape);
  const bool compound =
      std::holds_alternative<CompoundRef>(a.shape) || std::holds_alternative<CompoundRef>(b.shape);
  if (!compound && !push_each_other(a.surface, b.surface)) return 0;
  if (sphere_a != nullptr && sphere_b != nullptr) {
    return collide_spheres(b.pose.position - a.pose.position, sphere_a->radius, sphere_b->radius,
                           relative.motion, scratch.patches);
  }
  const SweepPath path{relative.motion,
                       relative.coasting,
                       {0, 0, 1},
                       relative.spin,
                       relative.level,
                       relative.planar,
                       relative.occluders,
                       false,
                       compound ? nullptr : cache};
  return compound ? collide_compounds(a, b, relative, path, scratch)
                  : collide_parts(a, b, b.pose.position, path, scratch);
}

}  // namespace

CollisionScratch::CollisionScratch() = default;
CollisionScratch::CollisionScratch(const CollisionScratch&) = default;
CollisionScratch& CollisionScratch::operator=(const CollisionScratch&) = default;
CollisionScratch::~CollisionScratch() = default;

std::array<const Material*, 2> materials_of(const Collider& a, const Collider& b, uint32_t parts) {
  return {&material_of(a, parts >> 16), &material_of(b, parts & 0xFFFF)};
}

float collide(const Collider& a, const Collider& b, const RelativeMotion& relative, CollisionScratch& scratch,
              SimplexCache* cache) {
  scratch.patches.clear();
  const float distance = collide_shapes(a, b, relative, scratch, cache);
  assert(scratch.patches.size() <= kMaxPatches);
  if (relative.planar) collision::flatten_patches(scratch.patches);
  return max(distance, 0);
}

}  // namespace arbiter::physics
