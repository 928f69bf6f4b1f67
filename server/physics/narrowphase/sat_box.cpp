// A box against a sphere, a capsule or another box, in the first box's frame: closed forms, and SAT.

#include "physics/narrowphase/lanes.hpp"
#include "physics/narrowphase/separating_axis.hpp"

namespace arbiter::physics::collision {
namespace {

/// SAT on the box's three face normals. `half_sizes` is the sum of both shapes' extents along them.
SeparatingAxis best_face(const Convex& box, Vec p, Vec half_sizes) {
  const Float4 separations = lanes(abs(p) - half_sizes, -kInfinity);
  const float separation = max_lane(separations);
  // Ties go to y, so that boxes with one centre separate into a stack.
  const int axis = separations[1] == separation ? 1 : lane_of(separations, separation);
  return {box.axes[axis] * sign(p[axis]), separation};
}

Vec nearest_in_box(Vec p, Vec half) { return min(max(p, -half), half); }

/// The t in [-1, 1] at which p + t d is closest to the box. The derivative of the squared distance is
/// monotonic and piecewise linear, with breaks at the box's six planes, which bracket its root.
float nearest_along(Vec p, Vec d, Vec half) {
  const auto slope = [&](Float4 t) {
    Float4 sum{};
    for (int axis = 0; axis < 3; ++axis) {
      const Float4 x = p[axis] + t * d[axis];
      sum += (x - clamp4(x, -half[axis], half[axis])) * d[axis];
    }
    return sum;
  };
  const Float4 step = lanes(d, 1);
  const Float4 inverse = 1 / (abs4(step) > 1e-12F ? step : all(1e-12F));
  const Float4 t0 = clamp4(lanes(-half - p, -1) * inverse, -1, 1);
  const Float4 t1 = clamp4(lanes(half - p, 1) * inverse, -1, 1);
  const Float4 s0 = slope(t0), s1 = slope(t1);
  const float low = max_lane(max4(s0 < 0 ? t0 : all(-1), s1 < 0 ? t1 : all(-1)));
  const float high = min_lane(min4(s0 >= 0 ? t0 : all(1), s1 >= 0 ? t1 : all(1)));
  const Float4 ends = slope(Float4{low, high, 0, 0});
  const float rise = ends[1] - ends[0];
  return rise > 0 ? low + (high - low) * clamp(-ends[0] / rise, 0, 1) : low;
}

}  // namespace

SeparatingAxis closest_box_point(const Convex& a, const Convex& b) {
  const Vec p = transpose_times(a.axes, b.center - a.center);
  const Vec outside = p - nearest_in_box(p, a.half);
  const float distance = length(outside);
  SeparatingAxis axis =
      distance > 1e-9F ? SeparatingAxis{a.axes * (outside / distance), distance} : best_face(a, p, a.half);
  axis.separation -= b.convex_radius;
  axis.set_point(b.center - axis.normal * (b.convex_radius + axis.separation / 2));
  return axis;
}

SeparatingAxis closest_box_segment(const Convex& a, const Convex& b, const Reach& reach) {
  const Vec p = transpose_times(a.axes, b.center - a.center), d = transpose_times(a.axes, b.half);
  SeparatingAxis face = best_face(a, p, a.half + abs(d));
  face.separation -= b.convex_radius;
  if (reach.excludes(face.normal, face.separation)) return face;

  const float t = nearest_along(p, d, a.half);
  const Vec nearest = p + d * t;
  const Vec outside = nearest - nearest_in_box(nearest, a.half);
  const float distance = length(outside);
  // Any closer, and rounding error would tilt the normal, so SAT finds it.
  if (distance > 0.0005F) {
    const float separation = distance - b.convex_radius;
    const Vec normal = face.separation > separation - 1e-6F ? face.normal : a.axes * (outside / distance);
    return {normal, separation, b.center + b.half * t - normal * (b.convex_radius + separation / 2)};
  }
  for (int axis = 0; axis < 3; ++axis) try_axis(a, b, cross(a.axes[axis], b.half), face);
  return face;
}

/// The separating axis test on 15 axes, with b's three in SIMD lanes (Gottschalk, Lin and Manocha, "OBBTree:
/// A Hierarchical Structure for Rapid Interference Detection", 1996, doi:10.1145/237170.237244).
SeparatingAxis sat_box_box(const Convex& a, const Convex& b, const Reach& reach) {
  assert(a.kind == Convex::box && b.kind == Convex::box);
  const Vec offset = b.center - a.center;
  const Vec p = transpose_times(a.axes, offset);
  const Vec3x4 b_axes = lanes(b.axes);
  const Float4 rows[3] = {dot4(b_axes, a.axes.x()), dot4(b_axes, a.axes.y()), dot4(b_axes, a.axes.z())};
  const Float4 spans[3] = {abs4(rows[0]), abs4(rows[1]), abs4(rows[2])};
  const Float4 b_half = lanes(b.half, b.half.x());

  SeparatingAxis best = best_face(
      a, p, a.half + Vec{dot(b.half, Vec(spans[0])), dot(b.half, Vec(spans[1])), dot(b.half, Vec(spans[2]))});
  const Float4 along_b = dot4(b_axes, offset);
  const Float4 faces =
      abs4(along_b) - b_half - (spans[0] * a.half.x() + spans[1] * a.half.y() + spans[2] * a.half.z());
  if (const float separation = max_lane(faces); separation > best.separation + kFacePreference_m / 2) {
    const int axis = lane_of(faces, separation);
    best = {b.axes[axis] * sign(along_b[axis]), separation};
  }
  if (reach.excludes(best.normal, best.separation)) return best;

  Float4 edges[3];
  const Float4 next_half = turn(b_half), last_half = turn(next_half);
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const Float4 squared = rows[j] * rows[j] + rows[k] * rows[k];
    const Float4 reach_a = spans[k] * a.half[j] + spans[j] * a.half[k];
    const Float4 reach_b = next_half * turn(turn(spans[i])) + last_half * turn(spans[i]);
    const Float4 apart = abs4(rows[j] * p[k] - rows[k] * p[j]) - reach_a - reach_b;
    // Nearly parallel edges give no reliable axis, and the face axes cover that case.
    edges[i] = squared > 1e-4F ? apart / sqrt4(max4(squared, all(1e-4F))) : all(-kInfinity);
  }
  const Float4 by_b_axis = max4(max4(edges[0], edges[1]), edges[2]);
  const float separation = max_lane(by_b_axis);
  if (separation <= best.separation + kFacePreference_m) return best;
  const int j = lane_of(by_b_axis, separation);
  const int i = edges[0][j] == separation ? 0 : edges[1][j] == separation ? 1 : 2;
  const Vec normal = normalize(cross(a.axes[i], b.axes[j]));
  return {normal * sign(dot(normal, offset)), separation};
}

}  // namespace arbiter::physics::collision
