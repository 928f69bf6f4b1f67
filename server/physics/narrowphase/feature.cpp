#include "physics/narrowphase/feature.hpp"

#include <algorithm>

namespace arbiter::physics::collision {

Feature::Feature(const Convex& c, Vec direction) {
  assert(c.kind != Convex::plane);
  switch (c.kind) {
    case Convex::segment:
      set_edge(c.center + direction * c.convex_radius, c.half, c.convex_radius);
      break;
    case Convex::box:
      set_box_face(c, direction);
      break;
    case Convex::cylinder:
      set_cylinder_part(c, direction);
      break;
    case Convex::hull:
      set_hull_face(c, direction);
      break;
    case Convex::triangle:
      count = 3;
      normal = c.normal * sign(dot(cross(c.axes.y() - c.axes.x(), c.axes.z() - c.axes.x()), c.normal));
      corners[0] = lanes(c.axes) + all(c.center);
      break;
    default:
      count = 1;
      corners[0] = all(c.center + direction * c.convex_radius);
  }
}

void Feature::set_edge(Vec middle, Vec half, float curve_radius) {
  count = 2;
  radius = curve_radius;
  corners[0] = all(middle) + all(half) * Float4{-1, 1, -1, -1};
}

void Feature::set_box_face(const Convex& c, Vec direction) {
  const Vec3x4 axes = lanes(c.axes);
  const Float4 along = dot4(axes, direction), half = lanes(c.half, c.half.x());
  const int i = lane_of(abs4(along), max_lane(abs4(along))) % 3, j = (i + 1) % 3, k = (i + 2) % 3;
  const Vec3x4 arms = axes * half;
  count = 4;
  normal = axes[i];
  corners[0] = all(c.center + arms[i] * sign(along[i])) + all(arms[j]) * Float4{1, -1, -1, 1} +
               all(arms[k]) * Float4{1, 1, -1, -1};
}

void Feature::set_cylinder_part(const Convex& c, Vec direction) {
  constexpr float kHalfRoot2 = 0.70710678F;
  const Vec d = transpose_times(c.axes, direction);
  const Vec outward = c.axes * radial(d);
  if (std::abs(d.y()) < kHalfRoot2)
    return set_edge(c.center + outward * c.half.x(), c.axes.y() * c.half.y(), c.half.x());
  count = 8;
  radius = c.half.x();
  normal = c.axes.y();
  center = c.center + normal * (c.half.y() * sign(d.y()));
  // A flat cap keeps its samples fixed to the body, for steady rest. A tilted one starts at its lowest point.
  const float tilt = std::sqrt(d.x() * d.x() + d.z() * d.z());
  const Vec u = (tilt < 0.02F && tilt * radius < 0.001F ? c.axes.x() : outward) * radius;
  const Vec3x4 half_rim = all(u) * Float4{1, kHalfRoot2, 0, -kHalfRoot2} +
                          all(cross(normal, u)) * Float4{0, kHalfRoot2, 1, kHalfRoot2};
  corners[0] = all(center) + half_rim;
  corners[1] = all(center) - half_rim;
}

void Feature::set_hull_face(const Convex& c, Vec direction) {
  const Hull& hull = *c.polyhedron;
  const Vec3 local = transpose_times(c.axes, direction).plain();
  const Hull::Corner tip = hull.corner_facing(hull.support(local), local);
  const Hull::Face& face = hull.faces()[tip.face];
  count = std::min<uint32_t>(face.count, kMaxCorners);
  normal = c.axes * face.normal;
  // A face with too many vertices is sampled evenly, starting at the support vertex.
  const uint32_t sampled = std::max<uint32_t>(face.count, kMaxCorners);
  const auto place = [&](uint32_t i) {
    const uint32_t at = tip.place + (i < count ? i * sampled / kMaxCorners : 0);
    const uint16_t vertex = hull.corners()[face.first + (at < face.count ? at : at - face.count)];
    return c.center + c.axes * Vec(hull.arm(vertex));
  };
  for (uint32_t i = 0; i < count; i += 4)
    corners[i / 4] = lanes(place(i), place(i + 1), place(i + 2), place(i + 3));
}

}  // namespace arbiter::physics::collision
