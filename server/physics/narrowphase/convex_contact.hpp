#pragma once
// Contact generation for two convex pieces, with continuous collision detection (CCD) by speculative
// contacts: points are made before the shapes touch, and the solver lets them close only their separation
// (Catto, "Continuous Collision", 2013). A fast pair is swept first, so a near miss makes no ghost contact.

#include "physics/narrowphase/manifold_reduction.hpp"
#include "physics/narrowphase/separating_axis.hpp"
#include "physics/tuning.hpp"

namespace arbiter::physics::collision {

/// A RelativeMotion, in the frame where the pair is tested.
struct SweepPath {
  Vec motion;
  Vec coasting;
  Vec depth_axis;  // The world's z axis.
  float spin = 0;
  bool level = false;
  bool planar = false;
  std::span<const Occluder> occluders;
  bool across_children = false;  // b touches several children of a, so an edge may be internal.
  SimplexCache* cache = nullptr;

  /// How far the motion closes the separation along `normal`, in m.
  float closing(Vec normal) const { return -dot(motion, normal); }
  /// The largest separation along `normal` at which a point is kept as a speculative contact, in m.
  float margin(Vec normal) const { return tuning::kSpeculativeDistance_m + spin + max(closing(normal), 0); }
};

/// The separating axis when b has made the fraction `time` of its motion.
struct TimeOfImpact {
  SeparatingAxis axis;
  float time = 0;
};

/// Whether the motion ends just short of touching. The contact then takes the normal at the motion's end.
constexpr bool arrives_at_end(float separation, float closing) {
  return closing > tuning::kTouchDistance_m && separation > closing &&
         separation <= closing + 2 * tuning::kTouchDistance_m;
}

/// Whether a capsule stands so steeply along `normal` that only its end can come within `margin`.
inline bool is_end_on(const Convex& c, Vec normal, float margin) {
  if (c.kind != Convex::segment) return false;
  const float rise = 2 * std::abs(dot(c.half, normal));
  return rise > margin && rise * rise > length_squared(c.half);
}

/// As the overload with a Reach, but in a planar world the normal of a penetration stays in the plane.
SeparatingAxis find_separating_axis(const Convex& a, const Convex& b, const SweepPath& path);

/// Conservative advancement (Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996). Moves
/// b on from `toi`, each time as far as the last separating axis proves free, until the separation is within
/// `tolerance`. Returns whether that happens. On a miss, `toi` is the last iteration's.
bool advance_conservatively(const Convex& a, const Convex& b, const SweepPath& path, float tolerance,
                            TimeOfImpact& toi);

/// Whether the pair needs contact points in this step. `toi` comes in at time 0, and is advanced if the
/// points belong at the time of impact.
bool find_time_of_impact(const Convex& a, const Convex& b, const SweepPath& path, TimeOfImpact& toi);

/// Appends a patch of the points, which were found at `time`, if there are any.
void add_patch(const ContactPoints& points, Vec normal, float time, const SweepPath& path,
               std::vector<Patch>& patches);
/// Reduces these points, found at the patch's time, together with its own. There must be room for four more.
void extend_patch(Patch& patch, ContactPoints& points, const SweepPath& path);

/// Appends the patch of the two features that meet at the time of impact.
void add_contact_patch(const Convex& a, const Convex& b, const TimeOfImpact& toi, const SweepPath& path,
                       std::vector<Patch>& patches);

/// Appends the patch that b would have if a's face with this normal were an infinite plane. It replaces a
/// contact at `separation`.
void add_plane_patch(const Convex& a, const Convex& b, Vec normal, float separation, const SweepPath& path,
                     std::vector<Patch>& patches);

/// Appends the patch at `time` along a given normal, which need not be the separating axis. `of_b` is the
/// feature that faces a at that time.
void add_patch_along(const Convex& a, const Feature& of_b, Vec normal, float time, const SweepPath& path,
                     std::vector<Patch>& patches);

/// Appends the contact of two pieces, if they have one, and returns their separation now.
float collide_convex(const Convex& a, const Convex& b, const SweepPath& path, std::vector<Patch>& patches);

}  // namespace arbiter::physics::collision
