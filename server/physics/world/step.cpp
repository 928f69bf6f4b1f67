// One step of the world.

#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// Adds the time since the last lap to a phase of the profile.
class Stopwatch {
 public:
  explicit Stopwatch(WorldState& world) : world_(world), last_(now()) { world.profile = {}; }

  void lap(uint64_t StepProfile::* phase) {
    const uint64_t time = now();
    world_.profile.*phase += time - std::exchange(last_, time);
  }

 private:
  uint64_t now() const { return world_.clock != nullptr ? world_.clock() : 0; }

  WorldState& world_;
  uint64_t last_;
};

void add_manifolds(Solver& solver, const ClosePair& pair) {
  if (pair.b == kImmovable) return;
  if (pair.lone_points != 0) return solver.add(*pair.manifolds, pair.lone_points, pair.a, pair.b);
  for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    solver.add(*manifold, manifold->count, pair.a, pair.b);
  }
}

void add_constraints(WorldState& world) {
  for (Joint& joint : world.joints.active()) {
    const SolverBody a = world.bodies.in_solver[joint.a], b = world.bodies.in_solver[joint.b];
    if ((a & b & kReadOnly) == 0 && a != b) world.solver.add(joint.constraint, a, b);
  }
  for (size_t chunk = 0; chunk < world.close_counts.size(); ++chunk) {
    if (chunk + 1 < world.close_counts.size()) {
      for (const ClosePair& soon : world.close_pairs_of(chunk + 1)) prefetch(&soon);
    }
    for (const ClosePair& pair : world.close_pairs_of(chunk)) add_manifolds(world.solver, pair);
  }
}

void prepare_solver(WorldState& world) {
  list_close_pairs(world);
  world.solver.prepare(world.bodies.records(), world.bodies.awake, [&] { add_constraints(world); });
  for (const uint32_t slot : world.forced) world.bodies.inertias[slot].acceleration = {};
  world.forced.clear();
}

void move_bodies(WorldState& world) {
  const Bodies& bodies = world.bodies;
  const std::span<const uint8_t> news = world.solver.finish(bodies.trigger_count > 0);
  for (size_t i = 0; i < news.size(); ++i) {
    const uint32_t slot = bodies.awake[i];
    world.note_change(slot);
    if ((news[i] & kLeftBox) != 0) world.broadphase.move(slot, bodies.loose_box(slot));
    if ((news[i] & kLeftWorld) != 0)
      world.workers[0].events.push_back({EventType::out_of_world, bodies.id(slot)});
  }
}

/// Returns the first of the new events.
size_t report_breaks(WorldState& world) {
  const size_t first = world.events.size();
  for (const Joint& joint : world.joints.active()) {
    if (joint.constraint.force <= joint.break_force) continue;
    world.events.push_back({EventType::joint_break,
                            world.bodies.id(joint.a),
                            world.bodies.id(joint.b),
                            {joint.serial, joint.id}});
  }
  std::ranges::sort(std::span(world.events).subspan(first), {}, &Event::joint);
  return first;
}

}  // namespace

void World::step() {
  WorldState& world = *state_;
  Stopwatch stopwatch(world);
  ++world.steps;

  update_pairs(world);
  restore_locality(world);
  stopwatch.lap(&StepProfile::broadphase);

  update_contacts(world);
  put_resting_islands_to_sleep(world);
  stopwatch.lap(&StepProfile::narrowphase);

  prepare_solver(world);
  stopwatch.lap(&StepProfile::prepare);

  world.solver.solve();
  stopwatch.lap(&StepProfile::solve);

  report_collisions(world);
  stopwatch.lap(&StepProfile::events);

  guard_against_tunnelling(world);
  move_bodies(world);
  stopwatch.lap(&StepProfile::integrate);

  // Triggers are judged by the paths that were really taken, so those paths need their pairs now.
  if (world.bodies.trigger_count > 0) {
    update_pairs(world);
    stopwatch.lap(&StepProfile::broadphase);
    report_triggers(world);
  }
  world.collect_events();
  retire_idle_edges(world);
  for (size_t i = report_breaks(world), end = world.events.size(); i < end; ++i)
    remove_joint(world.events[i].joint);
  stopwatch.lap(&StepProfile::events);
}

}  // namespace arbiter::physics
