#pragma once

#include <limits>

#include "physics/direct/block_cholesky.hpp"

namespace arbiter::physics::direct {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// One constraint row: the speed of b relative to a, along `linear` at the arms' ends and about `angular`.
struct Jacobian {
  uint32_t a = 0, b = 0;
  DVec3 arm_a, arm_b;  // From the centres of mass, in m.
  DVec3 linear, angular;

  double speed(const Motion6& of_a, const Motion6& of_b) const {
    return dot(linear, of_b.at(arm_b) - of_a.at(arm_a)) + dot(angular, of_b.angular - of_a.angular);
  }
};

/// A row's equation, which holds within the impulse's bounds: speed - target + bias + compliance * impulse =
/// 0. Speeds are in m/s or rad/s, and impulses in N s or N m s.
struct RowSpec {
  double target = 0;  // A motor's speed. Kept apart from the bias, since a motor may add energy.
  double bias = 0;
  double compliance = 0;
  double lower = -kUnlimited, upper = kUnlimited;
  double impulse = 0;  // The warm start.
};

/// Solves all of an island's constraints at once, at any mass ratio. The velocities minimize a convex cost,
/// by Newton's method with an exact line search. Bounded rows start soft, which smooths the search, and an
/// augmented Lagrangian then stiffens them. Each of its rounds also updates the friction bounds.
///
/// Todorov, "Convex and Analytically-Invertible Dynamics with Contacts and Constraints", 2014. Castro,
/// Permenter and Han, "An Unconstrained Convex Formulation of Compliant Contact", 2022, arXiv:2110.10107.
class ConstraintSystem {
 public:
  /// The first `movable` bodies are the unknowns. `slack` multiplies the tolerances.
  void reset(uint32_t movable, double slack = 1) {
    slack_ = slack;
    matrix_.reset(movable_ = movable);
    work_ = 0;
  }
  /// A measure of cost: the number of bodies factored since reset().
  double work() const { return work_; }

  /// Starts a problem with no rows. `unconstrained` has the velocities that the bodies would have alone.
  void begin(std::span<const RigidBody> bodies, std::span<const Motion6> unconstrained);
  /// Rows are numbered in the order in which they are added.
  uint32_t row_count() const { return static_cast<uint32_t>(rows_.size()); }
  void add(const Jacobian& jacobian, const RowSpec& spec);
  /// Makes the last three rows twist friction and two tangents, bounded by Coulomb's law. The rows from
  /// `first_normal` on are the normals of points at `radii`, in m, from the centre of pressure.
  void bound_friction(uint32_t first_normal, double coefficient, std::span<const double> radii);
  void shift_bias(uint32_t row, double change) { rows_[row].free_speed += change; }
  /// Starts the search from this velocity, and not from the unconstrained one.
  void warm_start(uint32_t body, const Motion6& motion);

  /// False if it did not converge, and the solution is rough. After shift_bias() it may be called again, and
  /// continues from the last solution.
  bool solve();

  double impulse(uint32_t row) const { return rows_[row].impulse; }
  Motion6 motion(uint32_t body) const;
  /// Whether the impulses added kinetic energy, not counting the work of motors and kinematic bodies.
  bool adds_energy() const;

 private:
  struct Row {
    uint32_t a, b;
    Vector6 ja, jb;     // Scaled by the inverse root of each body's mass.
    double free_speed;  // The row's error at zero impulse, bias included.
    double bias, compliance, lower, upper;
    double impulse;
    double penalty;  // The augmented Lagrangian's added compliance.

    // During a search.
    double stiffness = 0, trial = 0, trial_rate = 0;  // The unprojected impulse, and its slope.
    double bounded = 0, weight = 0;                   // The projected impulse, and its weight in the Hessian.
    bool was_free = false;                            // Within its bounds at the last factorization.
  };

  /// The rows from `first` on are the normals. The two tangents follow the twist.
  struct Friction {
    uint32_t first, points, twist;
    double coefficient;
    std::array<double, 4> radii;
    double bound = 0;
    double slip = 0;  // The length of the trial impulse if it is outside the cone, and else 0.
  };

  struct Slope {
    double first, second;
  };

  double along(const Row& row, std::span<const Vector6> u) const;
  bool update_friction_bounds();
  bool update_multipliers();
  bool minimize();
  void project_impulses(double step);
  bool matches_matrix() const;
  void factor();
  void find_newton_direction();
  Slope slope_at(double step);
  double line_search();

  uint32_t movable_ = 0;
  double slack_ = 1;
  BlockCholesky matrix_;
  bool is_factored_ = false, has_base_ = false;
  std::span<const Motion6> unconstrained_;
  std::vector<InverseRootMass> roots_;
  std::vector<Row> rows_;
  std::vector<Friction> frictions_;
  std::vector<Vector6> changes_, direction_;  // Of each body's velocity, in mass-scaled coordinates.
  Slope kinetic_slope_{};                     // The part of the slope at step 0 that is not from the rows.
  double first_slope_ = 0, work_ = 0;
};

}  // namespace arbiter::physics::direct
