// A triangle against a sphere, a capsule or a box, with its three edges in SIMD lanes: closed forms, and SAT.

#include "physics/narrowphase/lanes.hpp"
#include "physics/narrowphase/separating_axis.hpp"

namespace arbiter::physics::collision {

bool is_over(const Convex& triangle, Vec point) {
  assert(triangle.kind == Convex::triangle);
  const Vec3x4 corners = lanes(triangle.axes);
  const Vec3x4 across = cross4(turn(corners) - corners, triangle.normal);
  const Float4 sides = dot4(across, all(point - triangle.center) - corners);
  return bits(sides > 0) == 0 || bits(sides < 0) == 0;
}

SeparatingAxis closest_triangle_segment(const Convex& a, const Convex& b) {
  assert(b.kind <= Convex::segment);
  const Vec middle = b.center - a.center;
  const float height = dot(middle - a.axes.x(), a.normal), rise = dot(b.half, a.normal);
  // In a sweep, b's centre may have passed the plane beside the triangle.
  const Vec up = a.normal * sign(height);
  const float low = std::abs(height) - std::abs(rise);
  const Vec lowest = b.center - b.half * sign(dot(b.half, up));
  SeparatingAxis face{up, low - b.convex_radius};
  if (low >= 0 && is_over(a, lowest))
    return {up, face.separation, lowest - up * ((low + b.convex_radius) / 2)};

  const Vec3x4 corners = lanes(a.axes), edges = turn(corners) - corners;
  const Vec3x4 offset = all(middle) - corners;
  const Float4 inverse_squared = 1 / max4(dot4(edges, edges), all(1e-30F));
  Float4 s = dot4(offset, edges) * inverse_squared, t{};
  if (b.kind == Convex::segment) {
    const Vec3x4 across = cross4(edges, b.half);
    const Float4 both = dot4(edges, b.half);
    const Float4 free = dot4(cross4(offset, b.half), across) / max4(dot4(across, across), all(1e-30F));
    t = clamp4((clamp4(free, 0, 1) * both - dot4(offset, b.half)) / length_squared(b.half), -1, 1);
    s += t * both * inverse_squared;
  }
  const Vec3x4 apart = offset + all(b.half) * t - edges * clamp4(s, 0, 1);
  const Float4 squared = dot4(apart, apart);
  const int edge = lane_of(squared, min_lane(squared));

  const bool pierces = low < 0 && is_over(a, b.center - b.half * (height / rise));
  if (!pierces && squared[edge] > 1e-9F) {
    const Vec on_b = b.center + b.half * t[edge];
    SeparatingAxis axis = axis_between(on_b - apart[edge], 0, on_b, b.convex_radius, up);
    if (squared[edge] < 1e-4F) {
      orthogonalize_normal(s[edge] > 0 && s[edge] < 1 ? edges[edge] : Vec{},
                           std::abs(t[edge]) < 1 ? b.half : Vec{}, axis);
    }
    return axis;
  }
  for (int i = 0; i < 3; ++i) try_axis(a, b, cross(edges[i], b.half), face);
  return face;
}

/// The separating axis test on 13 axes, in the box's frame (Akenine-Möller, "Fast 3D Triangle-Box Overlap
/// Testing", 2001).
SeparatingAxis sat_triangle_box(const Convex& a, const Convex& b, const Reach& reach) {
  const Vec3x4 placed = lanes(a.axes) + all(a.center - b.center);
  const Float4 corners[3] = {dot4(placed, b.axes.x()), dot4(placed, b.axes.y()), dot4(placed, b.axes.z())};
  const float height = -dot(placed[0], a.normal);
  SeparatingAxis best{a.normal * sign(height), std::abs(height) - support_distance(b, a.normal)};

  for (int i = 0; i < 3; ++i) {
    const float above = min_lane(corners[i]), below = -max_lane(corners[i]);
    const float separation = max(above, below) - b.half[i];
    if (separation > best.separation + kFacePreference_m)
      best = {b.axes[i] * sign(below - above), separation};
  }
  if (reach.excludes(best.normal, best.separation)) return best;

  float needed = best.separation + kFacePreference_m;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const Float4 u = corners[j], v = corners[k];
    const Float4 du = turn(u) - u, dv = turn(v) - v, dw = turn(corners[i]) - corners[i];
    const Float4 squared = du * du + dv * dv;
    const Float4 at_edge = du * v - dv * u;
    const Float4 at_tip = du * turn(turn(v)) - dv * turn(turn(u));
    // Only the side of an edge that faces away from the third corner can touch.
    const Float4 side = at_tip > at_edge ? all(-1) : all(1);
    const Float4 apart = -side * at_edge - abs4(dv) * b.half[j] - abs4(du) * b.half[k];
    const Float4 separations =
        squared > 1e-8F * dw * dw ? apart / sqrt4(max4(squared, all(1e-30F))) : all(-kInfinity);
    const float separation = max_lane(separations);
    if (separation <= needed) continue;
    const int edge = lane_of(separations, separation);
    best = {normalize(b.axes[k] * du[edge] - b.axes[j] * dv[edge]) * side[edge], separation};
    needed = separation;
  }
  return best;
}

}  // namespace arbiter::physics::collision
