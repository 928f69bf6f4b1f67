#pragma once

#include "physics/executor.hpp"
#include "physics/settings.hpp"
#include "physics/solver/joint_constraint.hpp"
#include "physics/solver/kernels.hpp"
#include "physics/solver/manifold.hpp"

namespace arbiter::physics {

/// Moves the awake bodies through one step under their contacts and joints, in sub-steps (Catto's soft step).
/// It keeps nothing from one step to the next but its memory. Call its functions in the order given here.
class Solver {
 public:
  Solver(const WorldSettings& settings, Executor& executor);

  /// The awake body at index i becomes SolverBody i + 1. `add_constraints` calls add() for each; that has to
  /// be done in order on one thread, so the others load the bodies meanwhile.
  void prepare(BodyRecords records, std::span<const uint32_t> awake, FunctionRef<void()> add_constraints);

  /// b is dynamic.
  void add(Manifold& manifold, uint32_t points, SolverBody a, SolverBody b) {
    // The level has the last word, so that a crowd cannot squeeze a body into it.
    contacts_.add({&manifold, a, b}, contact_kind(a != kImmovable, points), (a & kReadOnly) != 0);
  }
  void add(JointConstraint& joint, SolverBody a, SolverBody b) {
    joints_.add({&joint, a, b}, joint_kind(joint), false);
  }

  void solve();

  /// How far the body is about to move, or just has.
  Twist& displacement(SolverBody body) { return displacements_[body & ~kReadOnly]; }
  bool constrains(SolverBody body) const { return contacts_.constrains(body) || joints_.constrains(body); }

  /// Moves the bodies, and returns the BodyNews of each.
  std::span<const uint8_t> finish(bool keep_trails);

  /// Between steps: whether the body's box had to change to suit its pose and velocity.
  bool refit(BodyRecords records, uint32_t slot);

  float step_s() const { return context_.step_s; }
  float substep_s() const { return context_.substep_s; }

 private:
  using Kernel = void (*)(Pass, const SolverContext&, std::span<Batch>);

  void run(Pass pass, Schedule& schedule, Kernel kernel);
  void run(Pass pass);
  void for_bodies(void (*kernel)(const SolverContext&, SolverBody, uint32_t));

  Executor& executor_;
  uint32_t substeps_;
  SolverContext context_;
  std::span<const uint32_t> awake_;
  Schedule contacts_, joints_;
  std::vector<Twist> velocities_, previous_, displacements_;
  std::vector<Mobility> mobilities_;
  std::vector<uint8_t> news_;
};

}  // namespace arbiter::physics
