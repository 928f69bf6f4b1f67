#pragma once
// The best separating axis of two convex pieces, by closed forms, the separating axis test (SAT), or GJK and
// EPA. Contacts, sweeps and queries are all built on it.

#include "physics/narrowphase/convex.hpp"
#include "physics/narrowphase/simplex_cache.hpp"
#include "physics/tuning.hpp"

namespace arbiter::physics::collision {

struct SeparatingAxis {
  SeparatingAxis() = default;
  SeparatingAxis(Vec direction, float width) : normal(direction), separation(width) {}
  SeparatingAxis(Vec direction, float width, Vec middle)
      : normal(direction), point(middle), separation(width), has_point(true) {}

  void set_point(Vec middle) {
    point = middle;
    has_point = true;
  }

  Vec normal;  // From a to b.
  Vec point;   // Midway between the closest points, if `has_point`.
  /// In m along the normal. In penetration it is minus the depth. Otherwise it is the distance, or a positive
  /// lower bound of it from SAT or for a pair that is out of reach.
  float separation = 0;
  bool has_point = false;
};

/// A face normal wins over an axis that separates better by less than this, so resting contact is stable.
inline constexpr float kFacePreference_m = 0.0001F;

/// How far b may approach a in a step. An axis that separates them by more rules out a contact, and so ends
/// the search for the best one.
struct Reach {
  Vec motion;
  float spin = kInfinity;  // m

  bool excludes(Vec normal, float separation) const {
    return separation >
           max(tuning::kSpeculativeDistance_m, -dot(motion, normal)) + spin + 2 * tuning::kTouchDistance_m;
  }
};

/// b is neither a triangle nor a plane.
SeparatingAxis find_separating_axis(const Convex& a, const Convex& b, const Reach& reach = {},
                                    SimplexCache* cache = nullptr);

/// EPA in the plane normal to the unit vector `depth_axis`, for shapes of a planar world that overlap.
SeparatingAxis epa_planar(const Convex& a, const Convex& b, Vec depth_axis);

/// The point midway between the closest, or deepest, points of a and b.
Vec witness_point(const Convex& a, const Convex& b, const SeparatingAxis& axis);

/// Whether `point` lies over or under the triangle.
bool is_over(const Convex& triangle, Vec point);

// The algorithms that find_separating_axis() dispatches to.

/// The axis through the cores' closest points. `fallback` is the normal if they coincide.
inline SeparatingAxis axis_between(Vec on_a, float radius_a, Vec on_b, float radius_b, Vec fallback) {
  const Vec offset = on_b - on_a;
  const float distance = length(offset);
  const Vec normal = distance > 1e-6F ? offset * (1 / distance) : fallback;
  const float separation = distance - radius_a - radius_b;
  return {normal, separation, on_b - normal * (radius_b + separation / 2)};
}

/// The axis along a normal that is perpendicular to an edge of a and an edge of b. It has a point if they
/// cross.
SeparatingAxis axis_across_edges(Vec a_from, Vec a_to, Vec b_from, Vec b_to, Vec normal);

/// Makes the normal perpendicular to two edges again: when they nearly touch, rounding error tilts it. Pass
/// zero for an edge whose closest point is one of its ends.
void orthogonalize_normal(Vec line_a, Vec line_b, SeparatingAxis& axis);

/// One SAT test, in both directions. Replaces `best` if `axis`, of any length, separates better.
void try_axis(const Convex& a, const Convex& b, Vec axis, SeparatingAxis& best);

SeparatingAxis closest_box_point(const Convex& a, const Convex& b);
SeparatingAxis closest_box_segment(const Convex& a, const Convex& b, const Reach& reach);
SeparatingAxis sat_box_box(const Convex& a, const Convex& b, const Reach& reach);
SeparatingAxis closest_triangle_segment(const Convex& a, const Convex& b);
SeparatingAxis sat_triangle_box(const Convex& a, const Convex& b, const Reach& reach);
/// For any pair in which one is a hull or a cylinder.
SeparatingAxis gjk_epa(const Convex& a, const Convex& b, const Reach& reach, SimplexCache& cache);

}  // namespace arbiter::physics::collision
