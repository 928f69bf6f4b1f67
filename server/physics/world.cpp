// A world's life, and what can simply be read off it. The rest of World is in world/.

#include "physics/world.hpp"

#include <atomic>
#include <cassert>

#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

WorldSettings flattened(WorldSettings settings) {
  if (settings.planar) settings.gravity.z = 0;
  return settings;
}

}  // namespace

WorldState::WorldState(const WorldSettings& world_settings, Executor& world_executor)
    : settings(flattened(world_settings)),
      executor(world_executor),
      bodies(settings),
      broadphase(settings.octree, settings.planar, bodies.awake, executor),
      solver(settings, executor),
      workers(executor.workers(), Worker(manifolds)) {}

void WorldState::for_active_pairs(FunctionRef<void(std::span<Pair>, Worker&)> visit) {
  // Pairs differ widely in cost, so threads take chunks as they come free.
  const uint32_t count = pairs.active_count();
  std::atomic<uint32_t> next = 0;
  executor.for_each(count, kPairsPerChunk, [&](uint32_t, uint32_t, uint32_t worker) {
    for (uint32_t first = 0; (first = next.fetch_add(kPairsPerChunk, std::memory_order_relaxed)) < count;) {
      visit(pairs.active().subspan(first, std::min(kPairsPerChunk, count - first)), workers[worker]);
    }
  });
}

std::vector<uint32_t>& WorldState::collect_found() {
  std::vector<uint32_t>& found = workers[0].found;
  for (Worker& worker : std::span(workers).subspan(1)) {
    found.insert(found.end(), worker.found.begin(), worker.found.end());
    worker.found.clear();
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void WorldState::collect_events() {
  const size_t first = events.size();
  for (Worker& worker : workers) {
    events.insert(events.end(), worker.events.begin(), worker.events.end());
    worker.events.clear();
  }
  sort_events(std::span(events).subspan(first));
}

World::World(const WorldSettings& settings, Executor& executor)
    : state_(std::make_unique<WorldState>(settings, executor)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

bool World::contains(BodyId body) const { return state_->bodies.contains(body); }

bool World::contains(JointId joint) const {
  const Joint* found = state_->joints.find(joint.slot);
  return found != nullptr && found->serial == joint.serial;
}

BodyState World::state(BodyId body) const {
  assert(contains(body));
  const Bodies& bodies = state_->bodies;
  const BodyMotion& motion = bodies.motions[body.slot];
  return {bodies.pose(body.slot), motion.velocity, motion.angular_velocity,
          !bodies.is_awake(body.slot) && bodies.cold[body.slot].motion != Motion::fixed};
}

Filter World::filter(BodyId body) const { return state_->bodies.cold[body.slot].surface.filter; }
float World::mass(BodyId body) const { return state_->bodies.cold[body.slot].mass; }
Vec3 World::center_of_mass(BodyId body) const { return state_->bodies.motions[body.slot].center; }

std::span<const Event> World::events() const { return state_->events; }

std::span<const BodyId> World::changed() const {
  if (std::exchange(state_->changed_has_dead, false)) {
    std::erase_if(state_->changed, [&](BodyId body) { return !contains(body); });
  }
  return state_->changed;
}

void World::forget_changes() {
  for (const BodyId body : state_->changed) state_->is_changed[body.slot] = 0;
  state_->changed.clear();
  state_->changed_has_dead = false;
  state_->events.clear();
}

const WorldSettings& World::settings() const { return state_->settings; }

WorldCounts World::counts() const {
  uint32_t manifolds = 0;
  for (const Worker& worker : state_->workers) manifolds += worker.stock.balance();
  return {.bodies = state_->bodies.count(),
          .awake = static_cast<uint32_t>(state_->bodies.awake.size()),
          .pairs = static_cast<uint32_t>(state_->pairs.all().size()),
          .manifolds = manifolds,
          .joints = static_cast<uint32_t>(state_->joints.all().size())};
}

bool World::at_rest() const { return state_->bodies.awake.empty() && !state_->broadphase.any_moved(); }

OctreeStats World::static_octree_stats() const { return state_->broadphase.statics().stats(); }

std::vector<Aabb> World::static_octree_cells() const {
  std::vector<Aabb> cells;
  state_->broadphase.statics().cells(cells);
  return cells;
}

void World::profile_with(uint64_t (*clock)()) { state_->clock = clock; }
const StepProfile& World::profile() const { return state_->profile; }

}  // namespace arbiter::physics
