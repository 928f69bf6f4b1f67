// Detects the bodies for which the iterative solver did not converge, or its assumptions failed.

#include "physics/limits.hpp"
#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

bool is_slender(const BodyInertia& inertia) {
  return max_component(inertia.inverse_inertia) >
         tuning::kSlenderRatio * min_component(inertia.inverse_inertia);
}

bool is_chain_link(WorldState& world, uint32_t slot) {
  bool any_link = false, all_stretch = true;
  world.joints.for_each_of(slot, [&](const Joint& joint, uint32_t) {
    any_link |= joint.is_chain_link;
    all_stretch &= joint.may_stretch;
  });
  return any_link && all_stretch;
}

/// The iterative solver keeps a body's contact points and inertia fixed for a whole step.
bool turns_too_far(WorldState& world, SolverBody body) {
  const Vec3 made = world.solver.displacement(body).angular;
  const Vec3 next = world.solver.velocity(body).angular * world.solver.step_s();
  const Vec3 turn = length_squared(made) > length_squared(next) ? made : next;
  if (length_squared(turn) <= tuning::kRockingTurn_rad * tuning::kRockingTurn_rad) return false;
  const uint32_t slot = world.bodies.awake[body - 1];
  if (world.bodies.motions[slot].turn_radius == 0 && !world.solver.is_jointed(body)) return false;
  const bool is_fast = length_squared(turn) > tuning::kSlenderTurn_rad * tuning::kSlenderTurn_rad;
  if (is_fast && world.solver.is_jointed(body)) {
    const bool link = is_chain_link(world, slot);
    if (!link && length(turn) > tuning::kJointedTurn_rad) return true;
    if (link && world.solver.level_contact_count(body) == 0) return false;
  }
  if ((world.bodies.in_solver[slot] & kReadOnly) != 0)
    return world.bodies.outline_turn(slot, turn) > tuning::kSlenderTurn_rad;
  if (!world.solver.has_contacts(body)) return false;

  const float fall = length(world.settings.gravity) * world.solver.step_s() * world.solver.step_s();
  if (fall > tuning::kSmallBodyFall * world.bodies.extents[slot].inner_radius)
    return world.bodies.outline_turn(slot, turn) > tuning::kRockingTurn_rad;
  return is_fast &&
         world.bodies.outline_turn(slot, turn) >
             (is_slender(world.bodies.inertias[slot]) ? tuning::kSlenderTurn_rad : tuning::kStoutTurn_rad);
}

/// The iterative solver applies restitution to each contact by itself, which is right only for a lone ball.
bool has_coupled_bounce(const WorldState& world, SolverBody body) {
  const uint8_t marks = world.solver.marks(body);
  if ((marks & kBounced) == 0) return false;
  return (marks & kTouchesBouncy) != 0 || world.solver.is_jointed(body) || ricochet_reach(world, body) > 0 ||
         world.bodies.motions[world.bodies.awake[body - 1]].turn_radius > 0;
}

/// Each joint corrects its error by moving both of its bodies. If several mostly move the same one, they undo
/// each other, and the iteration diverges from rounding error.
bool is_light_hub(WorldState& world, SolverBody body) {
  if (world.solver.joint_count(body) < ((world.solver.marks(body) & kUnevenJoint) != 0 ? 2 : 3)) return false;
  const uint32_t slot = world.bodies.awake[body - 1];
  uint32_t percent = 0;  // Integers, so that the order of the joints cannot matter.
  world.joints.for_each_of(slot, [&](const Joint& joint, uint32_t) {
    const float of_a = world.bodies.inverse_mass_at(joint.a, joint.constraint.anchor_a);
    const float of_b = world.bodies.inverse_mass_at(joint.b, joint.constraint.anchor_b);
    percent += static_cast<uint32_t>(100 * (joint.a == slot ? of_a : of_b) / (of_a + of_b + 1e-30F));
  });
  return percent > tuning::kLightHub_percent;
}

/// A body precesses after its joints have been solved, which moves their anchors.
bool precesses_far(const WorldState& world, SolverBody body) {
  if (!world.solver.is_jointed(body) || world.joints.active_count() > tuning::kManyJoints) return false;
  const uint32_t slot = world.bodies.awake[body - 1];
  return world.bodies.inertias[slot].uneven_inertia.x > 0 &&
         length_squared(world.solver.displacement(body).angular) * world.bodies.extents[slot].radius >
             tuning::kJointError_m;
}

/// Contacts with separate pieces of the level take an impact one after another, which kicks the body aside.
/// That shows only on a body that was not tumbling.
bool lands_on_several(const WorldState& world, SolverBody body) {
  if ((world.solver.marks(body) & kLanded) == 0 || world.solver.level_contact_count(body) < 2) return false;
  const uint32_t slot = world.bodies.awake[body - 1];
  const BodyMotion& motion = world.bodies.motions[slot];
  return world.bodies.cold[slot].level_pairs > 1 && !world.bodies.is_character(slot) &&
         length(motion.angular_velocity) * motion.turn_radius <= tuning::kTumbling * length(motion.velocity);
}

/// How many other dynamic bodies it has contacts with. Two compounds may have many contacts with each other.
int count_neighbours(WorldState& world, SolverBody body) {
  int count = 0;
  world.pairs.for_each_of(world.bodies.awake[body - 1], [&](const Pair& pair, uint32_t other) {
    count += pair.manifolds != nullptr && world.bodies.is_dynamic(other) ? 1 : 0;
  });
  return count;
}

}  // namespace

DirectPriority direct_priority(WorldState& world, SolverBody body) {
  assert(body > 0 && body <= world.bodies.awake.size());
  // The iterative solver is stable on a limb's joints, and soon closes what an impact has opened.
  if (world.limbs.contains(body))
    return world.limbs.is_strained(body) ? DirectPriority::urgent : DirectPriority::none;

  const uint8_t marks = world.solver.marks(body);
  if ((marks & kUnconverged) != 0 || has_coupled_bounce(world, body) || is_light_hub(world, body))
    return DirectPriority::urgent;
  if (turns_too_far(world, body) || lands_on_several(world, body)) return DirectPriority::fast_motion;
  const int contacts = world.solver.contact_count(body);
  const bool drifts = (marks & kDrifting) != 0 || precesses_far(world, body);
  if (drifts && contacts >= ((marks & kLoaded) != 0 ? 3 : 5) * tuning::kCrowdedContacts / 2)
    return DirectPriority::heavy_load;
  if (drifts) return DirectPriority::drift;
  const bool is_hub = contacts >= tuning::kCrowdedContacts &&
                      world.bodies.rejected[world.bodies.awake[body - 1]] == DirectPriority::none &&
                      count_neighbours(world, body) >= tuning::kCrowdedContacts;
  return is_hub ? DirectPriority::drift : DirectPriority::none;
}

float ricochet_reach(const WorldState& world, SolverBody body) {
  if ((world.solver.marks(body) & kBounced) == 0) return 0;
  const float reach =
      length(clamp_length(world.solver.velocity(body).linear, kMaxSpeed_mps)) * world.solver.step_s();
  return reach > tuning::kRicochet_m ? reach : 0;
}

}  // namespace arbiter::physics
