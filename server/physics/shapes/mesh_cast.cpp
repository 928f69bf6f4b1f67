// Ray casts against a mesh.

#include <algorithm>

#include "physics/math/dvec3.hpp"
#include "physics/shapes/mesh.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/shapes/mesh_cast.cpp"
#include <hwy/foreach_target.h>

#include "physics/shapes/traverse_ray-inl.hpp"
#include "physics/shapes/triangle_run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

/// A ray that just misses a triangle hits it if it comes in at least this steeply: the sine of 30 degrees.
/// That closes the cracks that rounding leaves between tiles and at T-junctions, and blocks no skimming ray.
constexpr float kSteep = 0.5F;

/// A watertight ray-triangle test (after Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection",
/// 2013). A vertex is projected the same way for every triangle that shares it, and the sign of each edge
/// function is exact, so no ray passes between triangles.
class WatertightRay {
 public:
  /// Looks along the axis that is nearest to the ray, and shears space until the ray is that axis.
  HWY_INLINE WatertightRay(const Ray& ray, float tolerance) : tolerance_(tolerance) {
    // A table, since a branch here could not be predicted.
    static constexpr uint8_t kAxes[4][4] = {{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {0, 1, 2}};
    const Vec3 size = abs(ray.direction);
    axes_ = kAxes[(size.y > size.x ? 1 : 0) + (size.z > max(size.x, size.y) ? 2 : 0)];
    const auto along = [&](const Vec3& v, size_t i) { return component(v, axes_[i]); };
    per_depth_ = 1 / along(ray.direction, 2);
    origin_ = {along(ray.origin, 0), along(ray.origin, 1), along(ray.origin, 2)};
    shear_ = {along(ray.direction, 0) * per_depth_, along(ray.direction, 1) * per_depth_};
  }

  /// A conservative test of a run of triangles. Rounding can make an edge function 0, but never flip it.
  HWY_INLINE hn::Mask<NodeTag> look_at(const TriangleRun& run) {
    const Across a = project(run, 0), b = project(run, 1), c = project(run, 2);
    const NodeFloats u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    const NodeFloats size =
        hn::Max(hn::Max(hn::Max(hn::Abs(a.x), hn::Abs(a.y)), hn::Max(hn::Abs(b.x), hn::Abs(b.y))),
                hn::Max(hn::Abs(c.x), hn::Abs(c.y)));
    const NodeFloats slack = size * hn::Set(kNodeTag, 3 * tolerance_);  // No edge is three times `size` long.
    return hn::Or(hn::Min(hn::Min(u, v), w) >= hn::Neg(slack), hn::Max(hn::Max(u, v), w) <= slack);
  }

  /// The exact hit distance for one triangle of the last look_at(); negative for a miss.
  HWY_INLINE float distance_through(uint32_t lane) const {
    const DVec3 a = seen(0, lane), b = seen(1, lane), c = seen(2, lane);
    const double u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    const double sum = u + v + w;
    if (sum == 0 || std::min({u * sum, v * sum, w * sum}) < 0) return -1;
    return static_cast<float>((u * a.z + v * b.z + w * c.z) * per_depth_ / sum);
  }

  /// Likewise, where it passes within the tolerance of an edge.
  HWY_INLINE float distance_beside(uint32_t lane) const {
    constexpr auto kAcross = [](DVec3 p) { return DVec3{p.x, p.y, 0}; };
    for (int corner = 0; corner < 3; ++corner) {
      const DVec3 from = seen(corner, lane), edge = seen((corner + 1) % 3, lane) - from;
      const double part = std::clamp(-dot(from, kAcross(edge)) / length_squared(kAcross(edge)), 0.0, 1.0);
      const DVec3 closest = from + edge * part;
      if (length(kAcross(closest)) <= tolerance_) return static_cast<float>(closest.z * per_depth_);
    }
    return -1;
  }

 private:
  struct Across {
    NodeFloats x, y;
  };

  /// Products of floats are exact in doubles.
  HWY_INLINE DVec3 seen(int corner, uint32_t lane) const {
    return {seen_[corner][0][lane], seen_[corner][1][lane], seen_[corner][2][lane]};
  }

  HWY_INLINE Across project(const TriangleRun& run, size_t corner) {
    const NodeFloats z = run.load(corner, axes_[2]) - hn::Set(kNodeTag, origin_[2]);
    hn::Store(z, kNodeTag, seen_[corner][2]);
    const auto across = [&](size_t i) HWY_ATTR {
      const NodeFloats part =
          run.load(corner, axes_[i]) - hn::Set(kNodeTag, origin_[i]) - z * hn::Set(kNodeTag, shear_[i]);
      hn::Store(part, kNodeTag, seen_[corner][i]);
      return part;
    };
    return {across(0), across(1)};
  }

  const uint8_t* axes_;  // Two across the view, and then its depth.
  std::array<float, 3> origin_;
  std::array<float, 2> shear_;
  float per_depth_;
  float tolerance_;
  alignas(32) float seen_[3][3][kNodeStride];
};

/// The search for the nearest triangle.
struct Search {
  const Mesh& mesh;
  const Ray& ray;
  float tolerance;
  Mesh::Hit& nearest;
};

HWY_INLINE void search_run(const Search& search, const TriangleRun& run) {
  const auto& [mesh, ray, tolerance, nearest] = search;
  WatertightRay view(ray, tolerance);
  for (uint32_t bits = bits_of(view.look_at(run)) & run.lanes; bits != 0; bits &= bits - 1) {
    const uint32_t lane = lowest_lane(bits), index = run.first + lane;
    float distance = view.distance_through(lane);
    // Working out the normal here lets the CPU do it while it waits for the distance.
    const Vec3 a = run.corner(0, lane), b = run.corner(1, lane), c = run.corner(2, lane);
    const Vec3 normal = normalize(cross(b - a, c - a), ray.direction);
    const float facing = dot(normal, ray.direction);
    if (distance < 0 && facing * facing >= kSteep * kSteep * length_squared(ray.direction)) {
      distance = view.distance_beside(lane);
    }
    const bool nearer =
        distance < nearest.distance || (distance == nearest.distance && index < nearest.triangle);
    if (distance >= 0 && nearer) nearest = {distance, index, normal * std::copysign(1.0F, -facing)};
  }
}

/// Not inlined, since it would spill the traversal's registers.
HWY_NOINLINE HWY_FLATTEN float search_leaf(const Search& search, OctreeLink leaf) {
  prefetch_rows(search.mesh, leaf);
  uint32_t done = 0;
  do {
    search_run(search, run_of(search.mesh, leaf, done));
    done += kNodeStride;
  } while (HWY_UNLIKELY(done < leaf.count));
  return search.nearest.distance;
}

HWY_FLATTEN Mesh::Hit cast_triangles(const Mesh& mesh, const Ray& ray, float extent) {
  const float offset = max_component(abs(ray.origin));
  const float tolerance = kRayTolerance_m * max_component(abs(ray.direction)) + 1e-6F * offset;
  // Projecting moves a vertex by a few parts in 10^7 of its distance, and its boxes must still hold it.
  const float margin = tolerance + 1e-6F * (extent + offset);
  Mesh::Hit nearest{ray.max_distance};
  const Search search{mesh, ray, tolerance, nearest};
  traverse_ray(mesh.nodes().data(), ray, hn::Set(kNodeTag, margin),
               [&](OctreeLink leaf) HWY_ATTR { return search_leaf(search, leaf); });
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
