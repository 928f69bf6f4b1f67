#include "physics/narrowphase/wheel_cast.hpp"

#include "physics/narrowphase/convex_contact.hpp"
#include "physics/narrowphase/lanes.hpp"
#include "physics/narrowphase/parts.hpp"

namespace arbiter::physics {
namespace {

using namespace collision;

/// As a fraction of the radius. The rest of the way is covered along the last normal.
constexpr float kWheelCastTolerance = 1e-3F;

using CornerLanes = std::array<Vec3x4, 3>;

/// The corners of four triangles, in the mesh's frame.
CornerLanes corner_lanes(const PlacedMesh& mesh, const TriangleBatch& triangles, size_t first) {
  const auto placed = [&](size_t corner) {
    const auto& [x, y, z] = triangles.rows[corner];
    return Vec3x4{load4(&x[first]), load4(&y[first]), load4(&z[first])} * all(mesh.scale) + all(mesh.offset);
  };
  return {placed(0), placed(1), placed(2)};
}

/// Keeps the nearest hit of a wheel that starts at the origin of a frame.
class WheelSweep {
 public:
  WheelSweep(float radius, Vec up, float reach) : up_(up), radius_(radius), distance_(reach) {}

  float distance() const { return distance_; }
  Vec normal() const { return normal_; }

  void against(const Convex& piece) {
    const Convex sphere(Sphere{radius_}, {}, {});
    TimeOfImpact toi{find_separating_axis(piece, sphere)};
    if (toi.axis.separation < 0 ||
        !advance_conservatively(piece, sphere, {up_ * -distance_}, kWheelCastTolerance * radius_, toi))
      return;
    const float cosine = dot(toi.axis.normal, up_);
    if (cosine < tuning::kSteepestGroundCosine) return;
    const float at = toi.time * distance_ + toi.axis.separation / cosine;
    if (at >= distance_ || at < radius_ * (1 - cosine)) return;
    distance_ = at;
    normal_ = toi.axis.normal;
  }

  /// Faces come first, in closed form. The sphere can meet an edge sooner only if it meets that triangle's
  /// plane sooner, and the triangle rises above the face that was hit. On smooth ground few do, and seams
  /// never show.
  void against(const PlacedMesh& mesh, const TriangleBatch& triangles) {
    std::array<Float4, TriangleBatch::kCapacity / 4> to_planes;
    for (uint32_t first = 0; first < triangles.count; first += 4)
      to_planes[first / 4] = against_faces(corner_lanes(mesh, triangles, first));

    const float tolerance = kWheelCastTolerance * radius_;
    for (uint32_t first = 0; first < triangles.count; first += 4) {
      const auto [a, b, c] = corner_lanes(mesh, triangles, first);
      const Float4 highest = max4(max4(dot4(a, normal_), dot4(b, normal_)), dot4(c, normal_));
      const Mask4 rises = highest > tolerance - radius_ - distance_ * dot(up_, normal_);
      for (uint32_t left = bits(rises & (to_planes[first / 4] < distance_ - tolerance)); left != 0;
           left &= left - 1)
        against(mesh.place(triangles[first + std::countr_zero(left)], {}));
    }
  }

 private:
  /// Returns the distances to their planes, which are infinite for those that are too steep.
  Float4 against_faces(const CornerLanes& corners) {
    const auto& [a, b, c] = corners;
    const Vec3x4 across = cross4(b - a, c - a);
    const Float4 size = sqrt4(dot4(across, across)), rise = dot4(across, up_);
    const Mask4 is_ground = abs4(rise) > size * tuning::kSteepestGroundCosine;
    const Float4 signed_size = rise < 0 ? -size : size;
    const Float4 to_plane = is_ground ? -(dot4(a, across) + signed_size * radius_) / rise : all(kInfinity);

    const Vec3x4 center = all(up_) * -to_plane;
    const auto inside = [&](const Vec3x4& from, const Vec3x4& to) {
      return dot4(cross4(to - from, center - from), across) >= 0;
    };
    const Mask4 is_low = to_plane * size >= (size - abs4(rise)) * radius_;
    const Float4 hits =
        is_ground & is_low & inside(a, b) & inside(b, c) & inside(c, a) ? to_plane : all(kInfinity);
    if (const float nearest = min_lane(hits); nearest < distance_) {
      const int lane = lane_of(hits, nearest);
      distance_ = nearest;
      normal_ = across[lane] / signed_size[lane];
    }
    return to_plane;
  }

  Vec up_;
  float radius_;
  float distance_;
  Vec normal_;  // Zero until there is a hit.
};

}  // namespace

std::optional<WheelHit> cast_wheel(const Collider& ground, const WheelCast& cast) {
  std::optional<WheelHit> hit;
  const auto way = [&] { return WheelCast{{}, cast.up, cast.radius, cast.length}.bounds(); };
  for_each_part(seen_from(ground, cast.start), way, [&](const Collider& part, uint32_t) {
    if (part.surface.trigger || !meets(part.surface.filter, cast.filter)) return;
    const float reach = hit ? hit->distance : cast.length;
    if (is_mesh(part.shape)) {
      const PlacedMesh mesh(part.shape, part.pose);
      const Vec up = mesh.to_frame(cast.up);
      WheelSweep sweep(cast.radius, up, reach);
      mesh.find({up * -cast.radius, splat(cast.radius)}, up * -reach, 0, [&](const TriangleBatch& triangles) {
        sweep.against(mesh, triangles);
        return true;
      });
      if (sweep.distance() < reach)
        hit = {sweep.distance(), (mesh.axes * sweep.normal()).plain(), part.surface.material};
    } else {
      WheelSweep sweep(cast.radius, cast.up, reach);
      sweep.against(piece_of(part));
      if (sweep.distance() < reach) hit = {sweep.distance(), sweep.normal().plain(), part.surface.material};
    }
  });
  return hit;
}

}  // namespace arbiter::physics
