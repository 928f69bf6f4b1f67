// Gives the solver its constraints, and applies its results.

#include "physics/math/prefetch.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

void add_manifolds(Solver& solver, const ContactPair& pair) {
  if (pair.b == kImmovable) return;
  if (pair.single_points != 0) return solver.add(*pair.manifolds, pair.single_points, pair.a, pair.b);
  for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    solver.add(*manifold, manifold->count, pair.a, pair.b);
  }
}

void add_constraints(WorldState& world) {
  world.limb_joints = 0;
  world.may_break = false;
  const std::span<Joint> joints = world.joints.active();
  for (Joint& joint : joints) {
    prefetch(&(&joint)[std::min<ptrdiff_t>(16, &joints.back() - &joint)].a);
    world.limb_joints += joint.joins_limbs ? 1 : 0;
    world.may_break |= joint.break_force < kInfinity;
    const SolverBody a = world.bodies.in_solver[joint.a], b = world.bodies.in_solver[joint.b];
    if ((a & b & kReadOnly) == 0 && a != b) world.solver.add(joint.constraint, joint.kind, a, b);
  }
  for (Vehicle* vehicle : world.awake_vehicles) {
    if (world.bodies.is_awake(vehicle->slot)) world.solver.add(*vehicle, world.bodies.in_solver);
  }
  for (size_t chunk = 0; chunk < world.contact_pair_counts.size(); ++chunk) {
    if (chunk + 1 < world.contact_pair_counts.size()) {
      for (const ContactPair& soon : world.contact_pairs_of(chunk + 1)) prefetch(&soon);
    }
    const std::span<const ContactPair> close = world.contact_pairs_of(chunk);
    prefetch_lists(close);
    for (const ContactPair& pair : close) add_manifolds(world.solver, pair);
  }
}

}  // namespace

void begin_solving(WorldState& world) {
  list_contact_pairs(world);
  world.solver.begin(world.bodies.records(), world.bodies.awake, world.bodies.has_surface_effects);
  add_constraints(world);
}

void move_bodies(WorldState& world) {
  Bodies& bodies = world.bodies;
  for (const uint32_t slot : world.forced)
    bodies.inertias[slot].acceleration = bodies.cold[slot].extra_gravity;
  world.forced.clear();
  const std::span<const uint8_t> outcomes = world.solver.finish(world.steps, bodies.trigger_count > 0);
  assert(outcomes.size() == bodies.awake.size());
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (const size_t soon = i + 32; soon < outcomes.size() && (outcomes[soon] & kLeftBox) != 0) {
      prefetch(&bodies.extents[bodies.awake[soon]]);
      prefetch(&world.broadphase.proxy(bodies.awake[soon]));
    }
    const uint32_t slot = bodies.awake[i];
    world.note_change(slot);
    if ((outcomes[i] & kLeftBox) != 0) world.broadphase.move(slot, bodies.fat_aabb(slot));
    if ((outcomes[i] & kLeftWorld) != 0)
      world.workers[0].events.push_back({EventType::out_of_world, bodies.id(slot)});
  }
}

std::span<const Event> report_breaks(WorldState& world) {
  world.breaks.clear();
  if (!world.may_break) return {};
  for (const Joint& joint : world.joints.active()) {
    if (joint.constraint.force <= joint.break_force) continue;
    world.breaks.push_back({EventType::joint_break,
                            world.bodies.id(joint.a),
                            world.bodies.id(joint.b),
                            {joint.serial, joint.id}});
  }
  std::ranges::sort(world.breaks, {}, &Event::joint);
  for (const Event& event : world.breaks) world.events.push(event);
  return world.breaks;
}

}  // namespace arbiter::physics
