#pragma once
// One convex piece of a shape, placed in the frame where a pair is tested. That frame's origin is always near
// the moving body, so precision does not depend on where in the world the pair is.

#include "physics/shapes/hull.hpp"
#include "physics/shapes/shape.hpp"

namespace arbiter::physics::collision {

/// A core of one of these kinds, grown by `rounding`: a sphere is a point, and a capsule a segment.
struct Convex {
  enum Kind : uint8_t { point, segment, box, cylinder, hull, triangle, plane };

  Kind kind = point;
  float rounding = 0;
  Vec3 center;
  Vec3 half;    // Box, cylinder: the half size along its axes. Segment: from the centre to an end.
  Mat3 axes;    // Box, cylinder, hull: the rotation. Triangle: the corners, from `center`.
  Vec3 normal;  // Plane: outward. Triangle: towards the other shape, with the corners counter-clockwise.
  const Hull* polyhedron = nullptr;
};

/// `shape` is neither a mesh nor a compound.
Convex make_convex(const Shape& shape, const Transform& pose);

inline Convex moved(Convex c, Vec3 offset) {
  c.center += offset;
  return c;
}

/// `v` without its part along the unit vector `axis`.
inline Vec3 reject(Vec3 v, Vec3 axis) { return v - axis * dot(v, axis); }

inline float sign(float x) { return std::copysign(1.0F, x); }

/// From the centre to the core's farthest point along `direction`. Not for planes.
inline Vec3 support(const Convex& c, Vec3 direction) {
  if (c.kind == Convex::point) return {};
  if (c.kind == Convex::segment) return c.half * sign(dot(c.half, direction));
  const Vec3 d = transpose_times(c.axes, direction);
  switch (c.kind) {
    case Convex::box:
      return c.axes * (c.half * Vec3{sign(d.x), sign(d.y), sign(d.z)});
    case Convex::cylinder:
      return c.axes * (c.half * (normalize({d.x, 0, d.z}, {1, 0, 0}) + Vec3{0, sign(d.y), 0}));
    case Convex::hull:
      return c.axes * (c.polyhedron->vertices()[c.polyhedron->support(d)] - c.polyhedron->centroid());
    default:
      return c.axes[d.x >= d.y && d.x >= d.z ? 0 : d.y >= d.z ? 1 : 2];
  }
}

/// How far the surface reaches from the centre along the unit `direction`; for a plane, along its normal.
inline float reach(const Convex& c, Vec3 direction) {
  switch (c.kind) {
    case Convex::point:
    case Convex::plane:
      return c.rounding;
    case Convex::segment:
      return c.rounding + std::abs(dot(c.half, direction));
    case Convex::box:
      return dot(c.half, abs(transpose_times(c.axes, direction)));
    case Convex::triangle:
      return max_component(transpose_times(c.axes, direction));
    default:
      return dot(support(c, direction), direction);
  }
}

/// The width of the empty slab between a and b across the unit `normal`, which points from a to b.
inline float separation_along(const Convex& a, const Convex& b, Vec3 normal) {
  return dot(b.center - a.center, normal) - reach(a, normal) - reach(b, -normal);
}

/// Not for planes.
Aabb bounds_of(const Convex& c);

}  // namespace arbiter::physics::collision
