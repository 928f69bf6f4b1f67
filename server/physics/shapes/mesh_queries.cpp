// Boxes and rays against a mesh. A leaf's triangles are tested side by side.

#include "physics/shapes/mesh.hpp"
#include "physics/shapes/ray_triangle.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/shapes/mesh_queries.cpp"
#include <hwy/foreach_target.h>

#include "physics/shapes/octree_walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

struct WidePoint {
  NodeFloats x, y, z;
};

/// One corner of each of the next kNodeStride triangles. Loading and transposing beats a gather.
HWY_INLINE WidePoint load_corners(const Vec3* vertices, const TriangleIndices* triangles, int corner) {
  const auto row = [&](uint32_t lane) HWY_ATTR {
    const hn::Full128<float> quad;
    const auto low = hn::LoadU(quad, &vertices[triangles[lane][corner]].x);
#if HWY_MAX_BYTES >= 32 && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return hn::Combine(kNodeTag, hn::LoadU(quad, &vertices[triangles[lane + 4][corner]].x), low);
#else
    return low;
#endif
  };
  const NodeFloats r0 = row(0), r1 = row(1), r2 = row(2), r3 = row(3);
  const NodeFloats xy02 = hn::InterleaveLower(kNodeTag, r0, r2), xy13 = hn::InterleaveLower(kNodeTag, r1, r3);
  const NodeFloats z02 = hn::InterleaveUpper(kNodeTag, r0, r2), z13 = hn::InterleaveUpper(kNodeTag, r1, r3);
  return {hn::InterleaveLower(kNodeTag, xy02, xy13), hn::InterleaveUpper(kNodeTag, xy02, xy13),
          hn::InterleaveLower(kNodeTag, z02, z13)};
}

/// Visits the index of each triangle of the leaf whose lane `test` sets.
template <class Test, class Visit>
HWY_INLINE void sift(const Mesh& mesh, OctreeLink leaf, const Test& test, const Visit& visit) {
  const Vec3* vertices = mesh.vertices().data();
  const uint32_t end = leaf.index + leaf.count;
  for (uint32_t first = leaf.index; first < end; first += kNodeStride) {
    const TriangleIndices* triangles = &mesh.triangles()[first];
    const uint32_t present = (1U << std::min(end - first, kNodeStride)) - 1;
    const auto passed = test(load_corners(vertices, triangles, 0), load_corners(vertices, triangles, 1),
                             load_corners(vertices, triangles, 2));
    for (uint32_t bits = bits_of(passed) & present; bits != 0; bits &= bits - 1)
      visit(first + lowest_lane(bits));
  }
}

void find_triangles(const Mesh& mesh, const Aabb& query, std::vector<Triangle>& found) {
  const Aabb box = query;  // No write to `found` can change a copy, so it stays in registers.
  const auto overlap = [&](const WidePoint& a, const WidePoint& b, const WidePoint& c) HWY_ATTR {
    const auto along = [&](NodeFloats p, NodeFloats q, NodeFloats r, int axis) HWY_ATTR {
      return spans_meet(hn::Min(hn::Min(p, q), r), hn::Max(hn::Max(p, q), r), box, axis);
    };
    return hn::And(hn::And(along(a.x, b.x, c.x, 0), along(a.y, b.y, c.y, 1)), along(a.z, b.z, c.z, 2));
  };
  walk_box(mesh.nodes().data(), box, [&](OctreeLink leaf) HWY_ATTR {
    sift(mesh, leaf, overlap, [&](uint32_t index) { found.push_back(mesh.triangle(index)); });
  });
}

/// The same bits as RayView gives for one point.
HWY_INLINE NodeFloats project(const WidePoint& point, Vec3 origin, Vec3 axis) {
  return (point.x - hn::Set(kNodeTag, origin.x)) * hn::Set(kNodeTag, axis.x) +
         (point.y - hn::Set(kNodeTag, origin.y)) * hn::Set(kNodeTag, axis.y) +
         (point.z - hn::Set(kNodeTag, origin.z)) * hn::Set(kNodeTag, axis.z);
}

std::optional<Mesh::Hit> cast_triangles(const Mesh& mesh, const Ray& ray) {
  const RayView view(ray);
  // Rounding can make a side 0 but never flip it, so this passes every triangle that the exact test would.
  const auto may_hit = [&](const WidePoint& a, const WidePoint& b, const WidePoint& c) HWY_ATTR {
    const NodeFloats ax = project(a, view.origin, view.right), ay = project(a, view.origin, view.up);
    const NodeFloats bx = project(b, view.origin, view.right), by = project(b, view.origin, view.up);
    const NodeFloats cx = project(c, view.origin, view.right), cy = project(c, view.origin, view.up);
    const NodeFloats u = bx * cy - by * cx, v = cx * ay - cy * ax, w = ax * by - ay * bx;
    const NodeFloats zero = hn::Zero(kNodeTag);
    return hn::Or(hn::Min(hn::Min(u, v), w) >= zero, hn::Max(hn::Max(u, v), w) <= zero);
  };

  Mesh::Hit nearest{ray.max_distance, UINT32_MAX};
  const auto confirm = [&](uint32_t index) {
    const auto [a, b, c] = mesh.triangles()[index];
    const float distance = view.distance_to(mesh.vertices()[a], mesh.vertices()[b], mesh.vertices()[c]);
    const bool nearer =
        distance < nearest.distance || (distance == nearest.distance && index < nearest.triangle);
    if (distance >= 0 && nearer) nearest = {distance, index};
  };

  // Projecting moves a vertex by a few parts in 10^7 of its distance, and its boxes must still hold it.
  const float farthest = max_component(max(abs(mesh.bounds().min), abs(mesh.bounds().max)) + abs(ray.origin));
  walk_ray(mesh.nodes().data(), ray, splat(1e-6F * farthest), [&](OctreeLink leaf) HWY_ATTR {
    sift(mesh, leaf, may_hit, confirm);
    return nearest.distance;
  });
  if (nearest.triangle == UINT32_MAX) return std::nullopt;
  return nearest;
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(find_triangles);
HWY_EXPORT(cast_triangles);

void Mesh::find(const Aabb& box, std::vector<Triangle>& found) const {
  HWY_DYNAMIC_DISPATCH(find_triangles)(*this, box, found);
}

std::optional<Mesh::Hit> Mesh::cast(const Ray& ray) const {
  if (bounds_.empty()) return std::nullopt;
  return HWY_DYNAMIC_DISPATCH(cast_triangles)(*this, ray);
}

}  // namespace arbiter::physics
#endif
