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

}  // namespace arbiter::physics::tuning
