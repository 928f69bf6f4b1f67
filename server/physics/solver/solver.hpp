#pragma once

#include "physics/executor.hpp"
#include "physics/math/large_vector.hpp"
#include "physics/settings.hpp"
#include "physics/solver/joint_constraint.hpp"
#include "physics/solver/manifold.hpp"
#include "physics/solver/region_solver.hpp"

namespace arbiter::physics {

/// The iterative solver: the soft step, which combines sub-stepping, soft constraints and relaxation (Catto,
/// "Solver2D", 2024, https://box2d.org/posts/2024/02/solver2d/). It moves the awake bodies through one step,
/// and keeps only memory between steps. Call its functions in the order given here.
class Solver {
 public:
  Solver(const WorldSettings& settings, Executor& executor);

  /// The awake body at index i becomes SolverBody i + 1. `surface_effects` is as in SolverContext.
  void begin(BodyRecords records, std::span<const uint32_t> awake, bool surface_effects);

  void add(Manifold& manifold, uint32_t points, SolverBody a, SolverBody b) {
    assert((b & kReadOnly) == 0 && a != b && points == manifold.count);
    // Contacts with the level are solved last, so that a crowd cannot press a body into it.
    regions_.add({{&manifold, a, b},
                  static_cast<uint8_t>(contact_kind(a != kImmovable, points)),
                  false,
                  (a & kReadOnly) != 0});
  }
  void add(JointConstraint& joint, uint8_t kind, SolverBody a, SolverBody b) {
    assert((a & b & kReadOnly) == 0 && a != b && kind == joint_kind(joint));
    regions_.add({{&joint, a, b}, kind, true, false});
  }
  void add(Vehicle& vehicle, std::span<const SolverBody> in_solver) { wheels_.add(vehicle, in_solver); }

  /// Runs the sub-steps. For a profile, it calls `lap(false)` on this thread whenever it has prepared some
  /// constraints, and `lap(true)` whenever it has solved them.
  void solve(FunctionRef<void(bool)> lap);

  /// How far the body is about to move, or just has.
  Twist& displacement(SolverBody body) { return displacements_[body & ~kReadOnly]; }
  const Twist& displacement(SolverBody body) const { return displacements_[body & ~kReadOnly]; }
  Twist& velocity(SolverBody body) { return velocities_[body & ~kReadOnly]; }
  const Twist& velocity(SolverBody body) const { return velocities_[body & ~kReadOnly]; }
  /// Its BodyMarks.
  uint8_t marks(SolverBody body) const { return marks_[body & ~kReadOnly]; }
  /// Takes the direct solver's result for a body.
  void replace(SolverBody body, const Twist& displacement, const Twist& velocity);
  /// These saturate at 32. contact_count() leaves out contacts with the level.
  int level_contact_count(SolverBody body) const { return std::popcount(used(colors_.contacts, body)[1]); }
  int contact_count(SolverBody body) const { return std::popcount(used(colors_.contacts, body)[0]); }
  int joint_count(SolverBody body) const { return std::popcount(used(colors_.joints, body)[0]); }
  bool is_jointed(SolverBody body) const { return used(colors_.joints, body)[0] != 0; }
  bool has_contacts(SolverBody body) const {
    const auto [among_bodies, with_level] = used(colors_.contacts, body);
    return (among_bodies | with_level) != 0;
  }
  bool constrains(SolverBody body) const { return has_contacts(body) || is_jointed(body); }

  /// Moves the bodies, and returns the BodyOutcome of each. Most fat AABBs are renewed together, in every
  /// few steps, so that the broad phase has little to do in the others (as with Verlet's neighbour lists).
  std::span<const uint8_t> finish(uint32_t step, bool keep_trails);

  /// Between steps: refits the body's fat AABB to its pose and velocity, and returns whether it changed.
  bool refit(BodyRecords records, uint32_t slot);
  /// Checks the colours of the last region that the first worker solved.
  bool has_valid_colors(std::vector<uint32_t>& scratch) const {
    return workers_[0].has_valid_colors(scratch);
  }

  float step_s() const { return context_.step_s; }
  float substep_s() const { return context_.substep_s; }

 private:
  static GraphColoring::Used used(const std::vector<GraphColoring::Used>& colors, SolverBody body) {
    return colors.empty() ? GraphColoring::Used{} : colors[body];
  }

  /// Sizes the arrays, and returns the number of sinks for each worker.
  uint32_t make_room();

  Executor& executor_;
  uint32_t substeps_;
  SolverContext context_;
  Regions regions_;
  BodyColors colors_;
  std::vector<RegionSolver> workers_;
  WheelSolver wheels_;
  LargeVector<Twist> velocities_, previous_, displacements_;
  LargeVector<InverseMass> inverse_masses_;
  std::vector<uint8_t> marks_, outcomes_;
};

}  // namespace arbiter::physics
