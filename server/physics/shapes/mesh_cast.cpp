// The triangle of a mesh that a ray meets first.

#include <algorithm>

#include "physics/shapes/mesh.hpp"
#include "physics/shapes/precise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/shapes/mesh_cast.cpp"
#include <hwy/foreach_target.h>

#include "physics/shapes/walk_ray-inl.hpp"
#include "physics/shapes/wide_triangle-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

/// A ray that just misses a triangle hits it if it comes in at least this steeply: the sine of 30 degrees.
/// That closes the cracks that rounding leaves between tiles and at T-junctions, and blocks no skimming ray.
constexpr float kSteep = 0.5F;

/// The view down a ray, for a watertight test of triangles (after Woop, Benthin and Wald, 2013). A vertex is
/// projected the same way for every triangle that has it, and the side of an edge is then found exactly, so
/// the triangles round an edge or a vertex leave no gap.
class RayView {
 public:
  HWY_INLINE RayView(const Ray& ray, float tolerance) : origin_(ray.origin), tolerance_(tolerance) {
    const Vec3 d = ray.direction * (1 / max_component(abs(ray.direction)));
    const float along_x =
        0.5F + std::copysign(0.5F, std::abs(d.x) - std::abs(d.z));  // 0 or 1, with no branch.
    const Vec3 right = cross({1 - along_x, 0, along_x}, d);
    axes_ = {right, cross(d, right), d * (1 / dot(d, ray.direction))};
  }

  /// The lanes that the ray may meet or pass close by. Rounding can make a side 0, but never flip it.
  HWY_INLINE hn::Mask<NodeTag> look_at(const WideTriangle& t) {
    const WidePoint a = project(t[0], seen_[0]), b = project(t[1], seen_[1]), c = project(t[2], seen_[2]);
    const NodeFloats u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    const NodeFloats size =
        hn::Max(hn::Max(hn::Max(hn::Abs(a.x), hn::Abs(a.y)), hn::Max(hn::Abs(b.x), hn::Abs(b.y))),
                hn::Max(hn::Abs(c.x), hn::Abs(c.y)));
    const NodeFloats slack = size * hn::Set(kNodeTag, 3 * tolerance_);  // No edge is three times `size` long.
    return hn::Or(hn::Min(hn::Min(u, v), w) >= hn::Neg(slack), hn::Max(hn::Max(u, v), w) <= slack);
  }

  /// Where the ray's line passes through one of the triangles that were last looked at; negative if it does
  /// not.
  HWY_INLINE float distance_through(uint32_t lane) const {
    const Precise a = seen(0, lane), b = seen(1, lane), c = seen(2, lane);
    const double u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    const double sum = u + v + w;
    if (sum == 0 || u * sum < 0 || v * sum < 0 || w * sum < 0) return -1;
    return static_cast<float>((u * a.z + v * b.z + w * c.z) / sum);
  }

  /// Likewise, where it passes within the tolerance of an edge.
  HWY_INLINE float distance_beside(uint32_t lane) const {
    constexpr auto kAcross = [](Precise p) { return Precise{p.x, p.y, 0}; };
    for (int corner = 0; corner < 3; ++corner) {
      const Precise from = seen(corner, lane), edge = seen((corner + 1) % 3, lane) - from;
      const double part = std::clamp(-dot(from, kAcross(edge)) / length_squared(kAcross(edge)), 0.0, 1.0);
      const Precise closest = from + edge * part;
      if (length(kAcross(closest)) <= tolerance_) return static_cast<float>(closest.z);
    }
    return -1;
  }

 private:
  using Rows = float[3][kNodeStride];

  /// Products of floats are exact in doubles.
  HWY_INLINE Precise seen(int corner, uint32_t lane) const {
    return {seen_[corner][0][lane], seen_[corner][1][lane], seen_[corner][2][lane]};
  }

  HWY_INLINE WidePoint project(const WidePoint& point, Rows& rows) const {
    const NodeFloats x = point.x - hn::Set(kNodeTag, origin_.x), y = point.y - hn::Set(kNodeTag, origin_.y),
                     z = point.z - hn::Set(kNodeTag, origin_.z);
    const auto along = [&](int axis) HWY_ATTR {
      const Vec3& v = axes_[axis];
      const NodeFloats part =
          x * hn::Set(kNodeTag, v.x) + y * hn::Set(kNodeTag, v.y) + z * hn::Set(kNodeTag, v.z);
      hn::Store(part, kNodeTag, rows[axis]);
      return part;
    };
    return {along(0), along(1), along(2)};
  }

  Vec3 origin_;
  float tolerance_;
  Mat3 axes_;  // Right, up and forward.
  alignas(32) Rows seen_[3];
};

HWY_FLATTEN Mesh::Hit cast_triangles(const Mesh& mesh, const Ray& ray, float extent) {
  const float offset = max_component(abs(ray.origin));
  const float tolerance = kRayTolerance_m * max_component(abs(ray.direction)) + 1e-6F * offset;
  RayView view(ray, tolerance);
  Mesh::Hit nearest{ray.max_distance};
  const auto confirm = [&](uint32_t index, uint32_t lane) HWY_ATTR {
    float distance = view.distance_through(lane);
    // Working out the normal here lets the CPU do it while it waits for the distance.
    const auto [a, b, c] = mesh.triangle(index).corners;
    const Vec3 normal = normalize(cross(b - a, c - a), ray.direction);
    const float facing = dot(normal, ray.direction);
    if (distance < 0 && facing * facing >= kSteep * kSteep * length_squared(ray.direction)) {
      distance = view.distance_beside(lane);
    }
    const bool nearer =
        distance < nearest.distance || (distance == nearest.distance && index < nearest.triangle);
    if (distance >= 0 && nearer) nearest = {distance, index, normal * std::copysign(1.0F, -facing)};
  };

  // Projecting moves a vertex by a few parts in 10^7 of its distance, and its boxes must still hold it.
  const float margin = tolerance + 1e-6F * (extent + offset);
  walk_ray(mesh.nodes().data(), ray, splat(margin), [&](OctreeLink leaf) HWY_ATTR {
    for_each_run(leaf, [&](Run run) HWY_ATTR {
      uint32_t bits = bits_of(view.look_at(load_triangles(mesh, run.first))) & run.lanes;
      for (; bits != 0; bits &= bits - 1) confirm(run.first + lowest_lane(bits), lowest_lane(bits));
    });
    return nearest.distance;
  });
  return nearest;
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(cast_triangles);

Mesh::Hit Mesh::cast(const Ray& ray) const {
  return HWY_DYNAMIC_DISPATCH(cast_triangles)(*this, ray, extent_);
}

}  // namespace arbiter::physics
#endif
