#pragma once
// One convex piece of a shape, placed in the frame where a pair is tested. That frame's origin is always near
// the moving body, so precision does not depend on where in the world the pair is.

#include "physics/narrowphase/lanes.hpp"
#include "physics/shapes/hull.hpp"
#include "physics/shapes/shape.hpp"

namespace arbiter::physics::collision {

/// A core shape grown by a convex radius: a sphere's core is a point, and a capsule's a segment.
struct Convex {
  enum Kind : uint8_t { point, segment, box, cylinder, hull, triangle, plane };

  /// `shape` is neither a mesh nor a compound.
  Convex(const Shape& shape, Vec position, Quat rotation);
  Convex(const Basis& corners, Vec facing) : kind(triangle), axes(corners), normal(facing) {}

  Kind kind = point;
  float convex_radius = 0;  // m
  Vec center;
  Vec half;    // Box, cylinder: the half size along its axes. Segment: from the centre to an end.
  Basis axes;  // Box, cylinder, hull: the rotation. Triangle: the corners, from `center`.
  Vec normal;  // Plane: outward. Triangle: towards the other shape.
  const Hull* polyhedron = nullptr;
};

inline Convex moved(Convex c, Vec offset) {
  c.center += offset;
  return c;
}

/// The unit vector from a cylinder's axis towards `local`.
inline Vec radial(Vec local) { return normalize(local * Vec{1, 0, 1}, Vec{1, 0, 0}); }

/// The index of the core's farthest vertex along `direction`. A cylinder has none.
inline uint32_t support_vertex(const Convex& c, Vec direction) {
  assert(c.kind != Convex::plane && c.kind != Convex::cylinder);
  if (c.kind == Convex::point) return 0;
  if (c.kind == Convex::segment) return std::signbit(dot(c.half, direction)) ? 1 : 0;
  const Vec d = transpose_times(c.axes, direction);
  if (c.kind == Convex::hull) return c.polyhedron->support(d.plain());
  if (c.kind == Convex::box) return bits(reinterpret_cast<Mask4>(d.lanes) >> 31) & 7;
  return static_cast<uint32_t>(lane_of(d.lanes, max_component(d)));
}

/// A vertex of the core, relative to the centre.
inline Vec vertex(const Convex& c, uint32_t index) {
  switch (c.kind) {
    case Convex::hull:
      return c.axes * Vec(c.polyhedron->arm(index));
    case Convex::box:
      return c.axes *
             Vec((Mask4{1, 2, 4, 0} & static_cast<int32_t>(index)) != 0 ? -c.half.lanes : c.half.lanes);
    case Convex::triangle:
      return c.axes.columns[std::min(index, 2U)];
    default:
      return c.kind == Convex::point ? Vec{} : index == 0 ? c.half : -c.half;
  }
}

/// The support mapping: the core's farthest point along `direction`, relative to the centre.
inline Vec support(const Convex& c, Vec direction) {
  if (c.kind == Convex::segment) return c.half * sign(dot(c.half, direction));
  if (c.kind != Convex::cylinder) return vertex(c, support_vertex(c, direction));
  const Vec d = transpose_times(c.axes, direction);
  return c.axes * (c.half * (radial(d) + Vec{0, sign(d.y()), 0}));
}

/// The support function, convex radius included, along a unit `direction`; for a plane, along its normal.
inline float support_distance(const Convex& c, Vec direction) {
  switch (c.kind) {
    case Convex::point:
    case Convex::plane:
      return c.convex_radius;
    case Convex::segment:
      return c.convex_radius + std::abs(dot(c.half, direction));
    case Convex::box:
      return dot(c.half, abs(transpose_times(c.axes, direction)));
    case Convex::triangle:
      return max_component(transpose_times(c.axes, direction));
    default:
      return dot(support(c, direction), direction);
  }
}

/// The signed distance between the projections of a and b onto the unit `normal`, which points from a to b.
inline float separation_along(const Convex& a, const Convex& b, Vec normal) {
  return dot(b.center - a.center, normal) - support_distance(a, normal) - support_distance(b, -normal);
}

/// A box along the frame's axes.
struct Extent {
  Vec center, half;
};

/// Not for planes.
Extent extent_of(const Convex& c);

}  // namespace arbiter::physics::collision
