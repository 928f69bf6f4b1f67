#include "physics/narrowphase/convex.hpp"

namespace arbiter::physics::collision {

Convex make_convex(const Shape& shape, const Transform& pose) {
  Convex c{.center = pose.position};
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    c.rounding = sphere->radius;
    return c;
  }
  c.axes = to_matrix(pose.rotation);
  if (const auto* box = std::get_if<Box>(&shape)) {
    c.kind = Convex::box;
    c.half = box->half_size;
  } else if (const auto* capsule = std::get_if<Capsule>(&shape)) {
    c.kind = Convex::segment;
    c.rounding = capsule->radius;
    c.half = c.axes.y * capsule->half_height;
  } else if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    c.kind = Convex::cylinder;
    c.half = {cylinder->radius, cylinder->half_height, cylinder->radius};
  } else if (const auto* hull = std::get_if<HullRef>(&shape)) {
    c.kind = Convex::hull;
    c.polyhedron = hull->get();
    c.center += c.axes * c.polyhedron->centroid();
  } else if (const auto* segment = std::get_if<Segment>(&shape)) {
    c.kind = Convex::segment;
    c.center += c.axes * ((segment->from + segment->to) * 0.5F);
    c.half = c.axes * ((segment->to - segment->from) * 0.5F);
  } else {
    c.kind = Convex::plane;
    c.normal = c.axes * std::get<Plane>(shape).normal;
  }
  if (c.kind == Convex::segment && length_squared(c.half) < 1e-12F) c.kind = Convex::point;
  return c;
}

Aabb bounds_of(const Convex& c) {
  if (c.kind <= Convex::segment) return box_around(c.center, abs(c.half) + splat(c.rounding));
  if (c.kind == Convex::box) return box_around(c.center, abs(c.axes) * c.half);
  Aabb box{c.center, c.center};
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 direction;
    direction[axis] = 1;
    box.min[axis] -= reach(c, -direction);
    box.max[axis] += reach(c, direction);
  }
  return box;
}

}  // namespace arbiter::physics::collision
