#pragma once
// The solver's inner loops. Each runs in the widest lanes that the CPU has.

#include <span>

#include "physics/solver/body_records.hpp"
#include "physics/solver/graph_coloring.hpp"
#include "physics/solver/softness.hpp"

namespace arbiter::physics {

/// What every kernel works on.
struct SolverContext {
  float step_s = 0;
  float substep_s = 0;
  float elapsed_s = 0;         // Of the step, when the present sub-step ends.
  Vec3 gravity;                // m/s²
  float bounce_threshold = 0;  // m/s
  float kill_height = 0;       // m
  bool planar = false;
  bool surface_effects = false;  // Whether any manifold may have a belt or rolling resistance.
  bool refits_early = false;     // Whether a fat AABB is renewed unless it lasts for the whole lookahead.
  Softness contact, static_contact, joint;

  BodyRecords records{};
  const uint32_t* awake = nullptr;  // The slot of each SolverBody, from 1.
  // By SolverBody.
  Twist* velocities = nullptr;
  Twist* previous = nullptr;  // The velocities at the start of the sub-step.
  Twist* displacements = nullptr;
  InverseMass* inverse_masses = nullptr;
  uint8_t* marks = nullptr;
};

/// One pass over the constraints.
enum class Pass : uint8_t {
  prepare,          // Loads a batch into lanes, finds the effective masses, and warm starts.
  warm_start,       // Rotates a joint's impulses to follow its bodies, in later sub-steps.
  solve,            // Solves soft constraints, whose bias removes error. The bodies then move.
  depenetrate,      // Removes deep penetration from the positions.
  relax,            // Solves without bias, which removes the speed that the bias added.
  relax_and_store,  // The last relax, which also stores the impulses.
  restitution,
};

uint32_t lane_count();

/// The kinds for one body, and those for two, have one, two and four points.
inline constexpr uint32_t kContactFamilySize = 3;

inline uint32_t contact_kind(bool two_bodies, uint32_t points) {
  assert(points >= 1 && points <= 4);
  return (two_bodies ? kContactFamilySize : 0) + (points > 2 ? 2 : points - 1);
}
std::array<uint32_t, GraphColoring::kKinds> contact_batch_bytes(bool surface_effects);
/// The batches are of one kind, and no two write the same body. There is at least one.
void solve_contacts(Pass pass, const SolverContext& context, std::span<Batch> batches);

struct JointConstraint;
uint32_t joint_kind(const JointConstraint& joint);
std::array<uint32_t, GraphColoring::kKinds> joint_batch_bytes();
void solve_joints(Pass pass, const SolverContext& context, std::span<Batch> batches);

/// Fills the solver's arrays, and applies damping and the first sub-step's gravity.
void prepare_bodies(const SolverContext& context, std::span<const SolverBody> bodies);
/// Adds a sub-step's motion to the displacements.
void integrate_positions(const SolverContext& context, std::span<const SolverBody> bodies);
/// Starts the next sub-step by repeating the last change of velocity, which is gravity plus the warm start.
void warm_start_bodies(const SolverContext& context, std::span<const SolverBody> bodies);
/// Writes the step to the records, and each body's BodyOutcome at its index among the awake. With
/// `keep_trail`, a new fat AABB also contains the path just taken.
void finalize_bodies(const SolverContext& context, std::span<const SolverBody> bodies, bool keep_trail,
                     uint8_t* outcomes);
/// Gives a body that was edited between steps a new fat AABB if it needs one. Returns whether it did.
bool refit_body(const SolverContext& context, uint32_t slot);

}  // namespace arbiter::physics
