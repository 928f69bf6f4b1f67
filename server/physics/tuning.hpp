#pragma once
// The constants that shape results. Changing one raises kSimulationRevision.

namespace arbiter::physics::tuning {

// Collision

/// Bodies this close get contact points before they touch, so that resting contact does not flicker.
inline constexpr float kContactMargin_m = 0.02F;
/// A ledge lower than this is a seam, and is not felt. A touch ends when the gap grows past it.
inline constexpr float kSlop_m = 0.005F;
/// Surfaces this close are touching: a little more than rounding error in the working range.
inline constexpr float kTouchDistance_m = 0.0002F;
/// Contacts whose normals agree to this cosine (0.8 degrees) share a patch,
inline constexpr float kSamePatchCosine = 0.9999F;
/// and to this one (20 degrees) once a pair has all the patches that it may.
inline constexpr float kCrowdedPatchCosine = 0.94F;
/// A rim whose normal is within this cosine (1.8 degrees) of a face's gives the face's, so that a ball can
/// rest on a seam.
inline constexpr float kSeamCosine = 0.9995F;

}  // namespace arbiter::physics::tuning
