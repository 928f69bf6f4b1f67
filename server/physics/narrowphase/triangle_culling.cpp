// The mid phase. The octree finds every triangle in a box, and a sphere touches about one in eight of them.
// The rest are culled here, one in each SIMD lane: b's height over a triangle's plane and its distance beyond
// an edge are at right angles, so together they bound its distance. Then come the axes that suit b's kind.

#include <bit>

#include "physics/narrowphase/mesh_contact.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/narrowphase/triangle_culling.cpp"
#include <hwy/foreach_target.h>

#include "physics/narrowphase/sat_hull-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {
namespace {

using collision::Candidate;

HWY_INLINE Triangles place(const collision::PlacedMesh& mesh, const TriangleBatch& batch, uint32_t first) {
  Triangles placed;
  for (size_t i = 0; i < 3; ++i) {
    const auto& [x, y, z] = batch.rows[i];
    placed[i] = Vec3s{load(&x[first]), load(&y[first]), load(&z[first])} * broadcast(mesh.scale) +
                broadcast(mesh.offset);
  }
  return placed;
}

/// How far the bounds reach from their centre along each direction, in its units.
HWY_INLINE Lanes span_of(const collision::SweptBounds& bounds, const Vec3s& direction) {
  Lanes sum = abs(dot(direction, broadcast(bounds.arms[0])));
  for (uint32_t i = 1; i < bounds.arm_count; ++i) sum += abs(dot(direction, broadcast(bounds.arms[i])));
  return sum;
}

/// Returns the lanes whose triangle may come within the bounds, and finds the normals.
HWY_INLINE LaneMask are_near(const collision::SweptBounds& bounds, const Triangles& corners, Vec3s& normal) {
  const Vec3s center = broadcast(bounds.center);
  const Triangles edges{corners[1] - corners[0], corners[2] - corners[1], corners[0] - corners[2]};
  normal = cross(edges[0], edges[1]);
  const Lanes area_squared = dot(normal, normal);
  normal = normal * (1 / sqrt(max(area_squared, 1e-30F)));
  const Lanes height = max(abs(dot(corners[0] - center, normal)) - span_of(bounds, normal), 0);
  const Lanes room = bounds.radius * bounds.radius - height * height;
  LaneMask near = (Lanes(0) <= room) & (area_squared > 1e-30F);
  // A round shape gets a better axis later.
  for (size_t i = 0; i < 3 && bounds.arm_count > 2; ++i) {
    const Vec3s inward = cross(normal, edges[i]);
    const Lanes beyond = max(dot(corners[i] - center, inward) - span_of(bounds, inward), 0);
    near = near & (beyond * beyond <= room * dot(edges[i], edges[i]));
  }
  return near;
}

/// Returns the lanes in which this axis, of any length, does not separate the triangle from the bounds.
HWY_INLINE LaneMask overlap_along(const collision::SweptBounds& bounds, const Triangles& corners,
                                  const Vec3s& axis) {
  const Vec3s center = broadcast(bounds.center);
  const Lanes p = dot(corners[0] - center, axis), q = dot(corners[1] - center, axis),
              r = dot(corners[2] - center, axis);
  const Lanes gap = max(max(min(min(p, q), r), -max(max(p, q), r)) - span_of(bounds, axis), 0);
  return gap * gap <= bounds.radius * bounds.radius * dot(axis, axis);
}

/// The shortest way from the triangle's edges to a sphere's or a capsule's core, halfway through its motion.
HWY_INLINE Vec3s way_from_edges(const collision::SweptBounds& bounds, const Triangles& corners) {
  const Vec3s half = broadcast(bounds.arms[1]);
  const float squared = length_squared(bounds.arms[1]), per_squared = squared > 0 ? 1 / squared : 0;
  Vec3s shortest = splat(1e15F);
  for (size_t i = 0; i < 3; ++i) {
    const Vec3s edge = corners[(i + 1) % 3] - corners[i], offset = broadcast(bounds.center) - corners[i];
    const Lanes own = dot(edge, edge) + 1e-30F, both = dot(edge, half);
    const Lanes along_edge = dot(offset, edge), along_core = dot(offset, half);
    const Lanes free = (along_edge * squared - along_core * both) / max(own * squared - both * both, 1e-20F);
    const Lanes on_core = clamp((clamp(free, 0, 1) * both - along_core) * per_squared, -1, 1);
    const Vec3s way = offset + half * on_core - edge * clamp((along_edge + on_core * both) / own, 0, 1);
    shortest = select(dot(way, way) < dot(shortest, shortest), way, shortest);
  }
  return shortest;
}

}  // namespace

void cull_triangles(const collision::PlacedMesh& mesh, const TriangleBatch& batch, const Convex& b,
                    const collision::SweptBounds& bounds, FunctionRef<void(const Candidate&)> visit) {
  const bool mirrored = mesh.scale.x() * mesh.scale.y() * mesh.scale.z() < 0;
  const bool has_sat = b.kind == Convex::hull && b.polyhedron->faces().size() <= HullSat::kMaxFaces;
  for (uint32_t first = 0; first < batch.count; first += kLanes) {
    const Triangles corners = place(mesh, batch, first);
    Vec3s normal;
    LaneMask near = are_near(bounds, corners, normal);
    if (!any(near)) continue;
    if (b.kind == Convex::box) {
      for (int i = 0; i < 3; ++i) near = near & overlap_along(bounds, corners, broadcast(b.axes[i]));
    } else if (b.kind <= Convex::segment) {
      near = near & overlap_along(bounds, corners, way_from_edges(bounds, corners));
    }
    const LaneMask behind = dot(corners[0] - broadcast(b.center), normal) > 0;
    normal = select(behind, -normal, normal);

    HullSat sat;
    if (has_sat) near = sat.test(corners, normal, b, bounds.arms[0] * 2, bounds.radius, near);
    const StoredVectors stored[4] = {corners[0], corners[1], corners[2], normal};
    const uint32_t flipped = mirrored ? ~bits(behind) : bits(behind);
    for (uint32_t left = bits(near); left != 0; left &= left - 1) {
      const auto lane = static_cast<uint32_t>(std::countr_zero(left));
      const uint32_t active = batch.active_edges[batch.indices[first + lane]];
      Candidate candidate(collision::Basis(stored[0][lane], stored[1][lane], stored[2][lane]),
                          stored[3][lane],
                          (flipped >> lane & 1) == 0 ? active : active >> 3 | (active & 7) << 3);
      candidate.has_axis = has_sat;
      if (has_sat) candidate.toi.axis = sat.axis(lane, candidate.triangle, b);
      visit(candidate);
    }
  }
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(cull_triangles);

namespace collision {

SweptBounds::SweptBounds(const Convex& b, const Extent& box, Vec motion, float margin)
    : center(box.center + motion * 0.5F),
      arms{motion * 0.5F, b.half},
      arm_count(b.kind == Convex::point     ? 1
                : b.kind == Convex::segment ? 2
                                            : 4),
      radius(b.convex_radius + margin) {
  if (b.kind <= Convex::segment) return;
  const Basis axes = b.kind == Convex::hull ? Basis(Quat{}) : b.axes;
  const Vec half = b.kind == Convex::hull ? box.half : b.half;
  for (int axis = 0; axis < 3; ++axis) arms[axis + 1] = axes[axis] * half[axis];
}

void for_each_candidate(const PlacedMesh& mesh, const TriangleBatch& batch, const Convex& b,
                        const SweptBounds& bounds, FunctionRef<void(const Candidate&)> visit) {
  HWY_DYNAMIC_DISPATCH(cull_triangles)(mesh, batch, b, bounds, visit);
}

}  // namespace collision
}  // namespace arbiter::physics
#endif
