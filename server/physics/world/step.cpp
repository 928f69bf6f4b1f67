// One step of the world: broad phase, narrow phase, solvers, continuous collision, integration and events.

#include <cstdio>

#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// Prints any fault. In a large world, each step checks another sample of the bodies that are not awake.
[[maybe_unused]] bool is_valid_after_step(WorldState& world) {
  const auto idle = static_cast<uint32_t>(world.bodies.count() - world.bodies.awake.size());
  const std::string fault = validate_world(world, 1 + idle / 256);
  if (!fault.empty()) std::fprintf(stderr, "after step %u, the world has %s\n", world.steps, fault.c_str());
  return fault.empty();
}

}  // namespace

void World::step() {
  WorldState& world = *state_;
  // lap() adds the time since the last lap to a phase of the profile.
  const auto now = [&] { return world.clock != nullptr ? world.clock() : 0; };
  auto lap = [&, last = now()](uint64_t StepProfile::* phase) mutable {
    const uint64_t time = now();
    world.profile.*phase += time - std::exchange(last, time);
  };
  world.profile = {};
  ++world.steps;

  update_pairs(world);
  sort_for_locality(world);
  lap(&StepProfile::broadphase);

  update_contacts(world);
  update_vehicles(world);
  put_resting_islands_to_sleep(world);
  lap(&StepProfile::narrowphase);

  begin_solving(world);
  world.solver.solve([&](bool has_solved) { lap(has_solved ? &StepProfile::solve : &StepProfile::prepare); });
  end_bounced_rolls(world);
  solve_islands_directly(world);
  finish_vehicles(world);
  lap(&StepProfile::solve);

  report_collisions(world);
  lap(&StepProfile::events);

  solve_continuous_collision(world);
  move_bodies(world);
  lap(&StepProfile::integrate);

  // Triggers are tested along the paths just taken, so those paths need their pairs now.
  if (world.bodies.trigger_count > 0) {
    update_pairs(world);
    lap(&StepProfile::broadphase);
    report_triggers(world);
  }
  world.collect_events();
  deactivate_idle_edges(world);
  for (const Event& event : report_breaks(world)) remove_joint(event.joint);
  lap(&StepProfile::events);
  assert(is_valid_after_step(world));
}

}  // namespace arbiter::physics
