#pragma once

#include "physics/direct/contact_rows.hpp"
#include "physics/direct/joint_rows.hpp"
#include "physics/math/function_ref.hpp"

namespace arbiter::physics::direct {

struct IslandSettings {
  double step_s = 0;
  double substep_s = 0;         // The nominal length.
  double bounce_threshold = 0;  // m/s
};

/// The direct solver. It moves one island through a step, and solves all its constraints at once in every
/// sub-step. Sub-steps end at impacts, and shorten while bodies turn fast or joints are heavily loaded.
class IslandSolver {
 public:
  /// Runs the narrow phase at the island's present poses, for this many seconds ahead.
  using Collide = FunctionRef<void(double)>;

  explicit IslandSolver(const IslandSettings& settings) : settings_(settings) {}

  void step(Island& island, Collide collide);

 private:
  void begin(Island& island);
  bool is_over_budget() const;
  Substep substep_for(Substep::Goal goal, double seconds) const;
  void begin_system(double seconds);
  void read_motions();
  double fastest_turn() const;
  double next_length(double last_s) const;
  bool solve_velocities(const Substep& substep);
  bool solve_tangent(const Substep& substep, bool with_curvature);
  bool curves_add_energy(double seconds) const;
  bool iterate_shake(double seconds);
  double allow_for_curvature(double seconds);
  double geometric_stiffness(double seconds);
  void add_stabilizing_inertia(double seconds);
  void advance(const Substep& substep);
  void project_velocities();
  void project_positions(double seconds);
  void move_contacts(double seconds);

  // impacts.cpp
  /// The closing speed, in m/s, above which a contact point is resolved as an impact.
  double least_impact_speed(const IslandContact& contact) const;
  /// In s, until the next impact.
  double time_to_impact() const;
  /// Whether a point closes fast enough to be an impact, and arrives within that time.
  bool is_impact(const IslandContact& contact, double within_s) const;
  /// Returns whether there were any.
  bool resolve_impacts(double within_s);
  void solve_impact(double within_s, double bounce_share);

  IslandSettings settings_;
  Island* island_ = nullptr;
  double mass_ = 0, size_ = 0;  // Of the island, in kg and m.
  bool joints_loop_ = false;
  double shortest_s_ = 0, longest_s_ = 0, elapsed_s_ = 0;
  double stiffness_ = 0;  // The last geometric_stiffness().

  ConstraintSystem system_;
  JointRows joint_rows_;
  ContactRows contact_rows_;
  uint32_t first_wheel_row_ = 0;
  // By body.
  std::vector<Motion6> unconstrained_, motions_;
  std::vector<uint32_t> parents_;
  std::vector<Pose> ends_;
  std::vector<DVec3> turning_;
};

}  // namespace arbiter::physics::direct
