#include "physics/narrowphase/separating_axis.hpp"

namespace arbiter::physics::collision {
namespace {

constexpr Vec kUp{0, 1, 0};

SeparatingAxis closest_segment_point(const Convex& a, const Convex& b) {
  const float along = clamp(dot(b.center - a.center, a.half) / length_squared(a.half), -1, 1);
  const Vec nearest = a.center + a.half * along;
  const bool on_axis = length_squared(b.center - nearest) < 1e-11F;
  const Vec fallback = on_axis ? perpendicular(normalize(a.half)) : kUp;
  return axis_between(nearest, a.convex_radius, b.center, b.convex_radius, fallback);
}

SeparatingAxis closest_segment_segment(const Convex& a, const Convex& b) {
  const Vec offset = b.center - a.center;
  const Vec across = cross(a.half, b.half);
  const float aa = length_squared(a.half), bb = length_squared(b.half), ab = dot(a.half, b.half);
  const bool parallel = length_squared(across) < 1e-12F * aa * bb;
  float s = parallel ? 0 : clamp(dot(cross(offset, b.half), across) / length_squared(across), -1, 1);
  const float t = clamp((s * ab - dot(offset, b.half)) / bb, -1, 1);
  s = clamp((t * ab + dot(offset, a.half)) / aa, -1, 1);
  const Vec on_a = a.center + a.half * s, on_b = b.center + b.half * t;
  if (const float squared = length_squared(on_b - on_a); squared > 1e-9F) {
    SeparatingAxis axis = axis_between(on_a, a.convex_radius, on_b, b.convex_radius, kUp);
    if (squared < 1e-4F)
      orthogonalize_normal(std::abs(s) < 1 ? a.half : Vec{}, std::abs(t) < 1 ? b.half : Vec{}, axis);
    return axis;
  }
  const Vec normal = parallel ? perpendicular(normalize(a.half)) : normalize(across);
  return axis_between(on_a, a.convex_radius, on_a, b.convex_radius, normal * sign(dot(normal, offset)));
}

SeparatingAxis closest_cylinder_point(const Convex& a, const Convex& b) {
  const Vec p = transpose_times(a.axes, b.center - a.center);
  const Vec outward = radial(p);
  const float side = dot(p, outward) - a.half.x(), cap = std::abs(p.y()) - a.half.y();
  const Vec up{0, sign(p.y()), 0};
  const bool at_rim = min(side, cap) > 1e-9F;
  const Vec normal = a.axes * (at_rim ? normalize(outward * side + up * cap) : side > cap ? outward : up);
  const float separation = (at_rim ? std::sqrt(side * side + cap * cap) : max(side, cap)) - b.convex_radius;
  return {normal, separation, b.center - normal * (b.convex_radius + separation / 2)};
}

SeparatingAxis closest_plane_convex(const Convex& a, const Convex& b) {
  const Vec lowest = b.center + support(b, -a.normal) - a.normal * b.convex_radius;
  const float separation = dot(lowest - a.center, a.normal);
  return {a.normal, separation, lowest - a.normal * (separation / 2)};
}

/// Picks the algorithm for a pair of kinds.
SeparatingAxis dispatch_by_kind(const Convex& a, const Convex& b, const Reach& reach, SimplexCache& cache) {
  assert(a.kind >= b.kind && b.kind < Convex::triangle);
  switch (a.kind) {
    case Convex::point:
      return axis_between(a.center, a.convex_radius, b.center, b.convex_radius, kUp);
    case Convex::segment:
      return b.kind == Convex::point ? closest_segment_point(a, b) : closest_segment_segment(a, b);
    case Convex::box:
      if (b.kind == Convex::point) return closest_box_point(a, b);
      return b.kind == Convex::segment ? closest_box_segment(a, b, reach) : sat_box_box(a, b, reach);
    case Convex::cylinder:
      return b.kind == Convex::point ? closest_cylinder_point(a, b) : gjk_epa(a, b, reach, cache);
    case Convex::triangle:
      if (b.kind <= Convex::segment) return closest_triangle_segment(a, b);
      return b.kind == Convex::box ? sat_triangle_box(a, b, reach) : gjk_epa(a, b, reach, cache);
    case Convex::plane:
      return closest_plane_convex(a, b);
    default:
      return gjk_epa(a, b, reach, cache);
  }
}

}  // namespace

SeparatingAxis find_separating_axis(const Convex& a, const Convex& b, const Reach& reach,
                                    SimplexCache* cache) {
  SimplexCache cold;
  const bool swapped = a.kind < b.kind;
  const float way = swapped ? -1.0F : 1.0F;
  SeparatingAxis axis = dispatch_by_kind(swapped ? b : a, swapped ? a : b, {reach.motion * way, reach.spin},
                                         cache != nullptr ? *cache : cold);
  axis.normal *= way;
  return axis;
}

SeparatingAxis axis_across_edges(Vec a_from, Vec a_to, Vec b_from, Vec b_to, Vec normal) {
  const Vec offset = b_from - a_from, along_a = a_to - a_from, along_b = b_to - b_from;
  const Vec beside_a = cross(along_a, normal), beside_b = cross(along_b, normal);
  SeparatingAxis axis{normal, dot(offset, normal)};
  const float sine = dot(along_a, beside_b);
  if (sine == 0) return axis;
  const float on_a = dot(offset, beside_b) / sine, on_b = dot(offset, beside_a) / sine;
  if (min(on_a, on_b) >= 0 && max(on_a, on_b) <= 1)
    axis.set_point(a_from + along_a * on_a + normal * (axis.separation / 2));
  return axis;
}

void orthogonalize_normal(Vec line_a, Vec line_b, SeparatingAxis& axis) {
  const Vec across = cross(line_a, line_b);
  if (length_squared(across) > 1e-6F * length_squared(line_a) * length_squared(line_b)) {
    axis.normal = normalize(across) * sign(dot(across, axis.normal));
  } else {
    const Vec line = length_squared(line_a) == 0 ? line_b : line_a;
    axis.normal = normalize(reject(axis.normal, normalize(line, Vec{})), axis.normal);
  }
}

void try_axis(const Convex& a, const Convex& b, Vec axis, SeparatingAxis& best) {
  if (length_squared(axis) < 1e-20F) return;
  axis = normalize(axis);
  for (const Vec normal : {axis, -axis}) {
    const float separation = separation_along(a, b, normal);
    if (separation > best.separation + kFacePreference_m) best = {normal, separation};
  }
}

}  // namespace arbiter::physics::collision
