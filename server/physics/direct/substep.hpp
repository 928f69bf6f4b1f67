#pragma once

#include <algorithm>

#include "physics/direct/constraint_system.hpp"

namespace arbiter::physics::direct {

/// In m or rad. Surfaces or limits this close are touching. Baumgarte stabilization removes up to this much
/// of a lock's error, and an error of twice this starts a position projection.
inline constexpr double kSoftError = 0.00025;

/// An impact lasts this fraction of a sub-step, which is too short for a spring or a motor to act.
inline constexpr double kImpactFraction = 1.0 / 4096;

/// What one solve is for, and how its rows treat their errors.
struct Substep {
  enum class Goal : uint8_t {
    velocities,  // For the coming `seconds`.
    impact,      // An instant change of velocity.
    positions,   // Displacements that remove error, and add no speed.
  };

  Goal goal = Goal::velocities;
  double seconds = 0;
  double nominal_s = 0;       // Stored impulses and springs are for a sub-step of this length.
  double elapsed_s = 0;       // Of the step.
  double mass = 0, size = 0;  // Of the island, in kg and m.
  bool joints_loop = false;

  /// Regularization of a hard row, which bounds its impulse when the rows conflict.
  double compliance(bool angular) const {
    return (goal == Goal::positions ? 0.03 : 0.001) / (angular ? mass * size * size : mass);
  }

  /// Compliance dissipates energy under a steady load, so joints get less, unless they form a loop.
  double joint_compliance(bool angular) const { return compliance(angular) * (joints_loop ? 1 : 0.01); }

  /// The bias of a hard row that is in error.
  double correction(double error) const {
    if (goal == Goal::positions) return 0.5 * (error + std::clamp(error, -8 * kSoftError, 8 * kSoftError));
    return goal == Goal::velocities ? 0.1 * std::clamp(error, -kSoftError, kSoftError) / nominal_s : 0;
  }

  /// The bias of a one-sided hard row: it may close the distance `room` in this sub-step, and no more.
  /// Penetration adds no speed, which would sum along a stack and throw its top off.
  double speculative_bias(double room) const {
    if (goal == Goal::positions) return room > 0 ? room : correction(room);
    return std::max(goal == Goal::impact ? room - kSoftError : room, 0.0) / seconds;
  }

  /// Keeps a steady load from creeping through a one-sided row's compliance.
  static RowSpec without_creep(RowSpec spec) {
    constexpr double kFastestCreep = 0.001;
    if (spec.bias == 0) spec.bias = -std::clamp(spec.compliance * spec.impulse, 0.0, kFastestCreep);
    return spec;
  }

  /// A stored impulse, scaled to this sub-step's length.
  double warm_start(float stored) const {
    return goal == Goal::velocities ? stored * seconds / nominal_s : 0;
  }

  /// A stored impulse is the running mean over about one nominal sub-step.
  float blended(double stored, double impulse) const {
    const double span = std::max(std::min(elapsed_s + seconds, nominal_s), seconds);
    const double mean = stored * std::max(1 - seconds / span, 0.0) + impulse * nominal_s / span;
    return std::abs(mean) > 1e-12 ? static_cast<float>(std::clamp(mean, -1e30, 1e30)) : 0;
  }
};

}  // namespace arbiter::physics::direct
