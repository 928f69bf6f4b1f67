// Construction and accessors of World. Its phases and commands are in world/.

#include "physics/world.hpp"

#include "physics/workers.hpp"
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
      direct_solver({solver.step_s(), solver.substep_s(), settings.bounce_threshold}),
      workers(executor.workers(), Worker(manifolds)) {}

void WorldState::for_active_pairs(uint32_t chunk, FunctionRef<void(std::span<Pair>, Worker&)> visit) {
  ChunkQueue chunks(pairs.active_count(), chunk);
  executor.for_each(pairs.active_count(), chunk, [&](uint32_t, uint32_t, uint32_t worker) {
    chunks.drain([&](uint32_t first, uint32_t count) {
      visit(pairs.active().subspan(first, count), workers[worker]);
    });
  });
}

void WorldState::for_active_pairs(FunctionRef<void(std::span<Pair>, Worker&)> visit) {
  constexpr uint32_t kChunkGrain = 8;
  const uint32_t count = pairs.active_count(), chunks = (count + kPairsPerChunk - 1) / kPairsPerChunk;
  executor.for_each(chunks, kChunkGrain, [&](uint32_t begin, uint32_t end, uint32_t worker) {
    for (uint32_t first = begin * kPairsPerChunk; first < end * kPairsPerChunk; first += kPairsPerChunk)
      visit(pairs.active().subspan(first, std::min(kPairsPerChunk, count - first)), workers[worker]);
  });
}

std::vector<uint32_t>& WorldState::collect_found() { return merge_worker_lists(workers, &Worker::found); }

void WorldState::collect_events() {
  std::vector<Event>& merged = merge_worker_lists(workers, &Worker::events, event_order);
  for (const Event& event : merged) events.push(event);
  merged.clear();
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

Vec3 World::spin_from(BodyId body, Vec3 angular_impulse) const {
  return state_->bodies.spin_from(body.slot, angular_impulse);
}

bool World::meets(BodyId a, BodyId b) const {
  return passes_filters(state_->bodies, a.slot, b.slot) && !are_joined(*state_, a.slot, b.slot);
}

uint32_t World::ignored(BodyId body) const { return state_->bodies.cold[body.slot].ignored; }

Vec3 World::gravity(BodyId body) const {
  return state_->settings.gravity * state_->bodies.motions[body.slot].gravity_scale +
         state_->bodies.cold[body.slot].extra_gravity;
}

std::span<const Event> World::events() const { return state_->events.publish(); }

std::span<const BodyId> World::changed() const {
  if (std::exchange(state_->changed_has_dead, false)) {
    std::erase_if(state_->changed, [&](BodyId body) { return !contains(body); });
  }
  return state_->changed;
}

void World::forget_changes() {
  if (state_->edits) log_changes(*state_);
  for (const BodyId body : state_->changed) state_->is_changed[body.slot] = 0;
  state_->changed.clear();
  state_->changed_has_dead = false;
  state_->events.clear();
}

const WorldSettings& World::settings() const { return state_->settings; }

WorldCounts World::counts() const {
  uint32_t manifolds = 0;
  for (const Worker& worker : state_->workers) manifolds += worker.cache.balance();
  return {.bodies = state_->bodies.count(),
          .awake = static_cast<uint32_t>(state_->bodies.awake.size()),
          .pairs = static_cast<uint32_t>(state_->pairs.all().size()),
          .manifolds = manifolds,
          .joints = static_cast<uint32_t>(state_->joints.all().size()),
          .direct_islands = state_->direct_islands};
}

bool World::at_rest() const { return state_->bodies.awake.empty() && !state_->broadphase.any_moved(); }

OctreeStats World::static_octree_stats() const { return state_->broadphase.statics().stats(); }

std::vector<Aabb> World::static_octree_cells() const {
  std::vector<Aabb> cells;
  state_->broadphase.statics().cells(cells);
  return cells;
}

void World::skip_serials(uint32_t body, uint32_t joint) {
  state_->bodies.last_serial = std::max(state_->bodies.last_serial, body);
  state_->last_joint_serial = std::max(state_->last_joint_serial, joint);
}

void World::freeze() {
  assert(state_->steps == 0 && state_->joints.all().empty() && state_->changed.empty());
  Bodies& bodies = state_->bodies;
  bodies.cold.freeze();
  bodies.motions.freeze();
  bodies.inertias.freeze();
  bodies.extents.freeze();
  bodies.sleep_starts.freeze();
  state_->broadphase.freeze();
}

void World::copy_bodies(const World& frozen) {
  assert(state_->bodies.last_serial == 0);
  state_->bodies = frozen.state_->bodies;
  state_->broadphase.copy(frozen.state_->broadphase);
  state_->is_changed = frozen.state_->is_changed;
}

void World::profile_with(uint64_t (*clock)()) { state_->clock = clock; }
const StepProfile& World::profile() const { return state_->profile; }

}  // namespace arbiter::physics
