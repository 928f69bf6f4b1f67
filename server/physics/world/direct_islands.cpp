// Chooses the islands that the direct solver solves again, by weighing their priority against their cost.

#include <atomic>

#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

using enum DirectPriority;

constexpr uint32_t kScanGrain = 2048;
/// Obstacles farther off than this are left to continuous_collision.cpp.
constexpr float kWidestRicochet_m = 4;
/// A rejected island of more bodies than this is measured again only at kRetryRate_hz.
constexpr size_t kMaxBodiesToRetry = 16;
constexpr float kRetryRate_hz = 2;
constexpr size_t kSmallMechanismBodies = 32;
/// A contact within 30 degrees of straight down is underfoot.
constexpr float kUnderfootCosine = 0.866F;

/// What decides an island's cost, and its highest priority.
struct IslandSize {
  uint32_t pairs = 0, joints = 0;  // Among its own bodies.
  uint32_t loaded_pairs = 0;
  float least_separation = kInfinity;  // m, of any of its contacts.
  bool carries_character = false;      // One stands on another of its bodies.
  DirectPriority priority = none;
  bool touches_heap = false;  // It adjoins an island that was rejected at every priority.
};

void raise_priority(WorldState& world, uint32_t slot, DirectPriority priority) {
  if (!world.bodies.is_awake(slot) || !world.bodies.is_dynamic(slot)) return;
  DirectPriority& own = world.priorities[world.bodies.in_solver[slot]];
  own = std::max(own, priority);
}

/// Fills in each awake body's priority. Returns false if none has any.
bool find_priorities(WorldState& world) {
  const Bodies& bodies = world.bodies;
  world.priorities.assign(bodies.awake.size() + 1, none);
  world.limbs.find(world.joints.active(), world.limb_joints, bodies);
  std::atomic<bool> any = !world.kept_direct.empty();
  const auto scan = [&](uint32_t begin, uint32_t end, uint32_t worker) {
    for (SolverBody body = begin + 1; body <= end; ++body) {
      const uint32_t slot = bodies.awake[body - 1];
      const bool is_kinematic = (bodies.in_solver[slot] & kReadOnly) != 0;
      if (!(is_kinematic || world.solver.constrains(body)) || bodies.rejected[slot] == urgent) continue;
      const DirectPriority priority = direct_priority(world, body);
      if (priority <= bodies.rejected[slot]) continue;
      any.store(true, std::memory_order_relaxed);
      if (!is_kinematic) {
        world.priorities[body] = priority;
      } else {
        for_each_neighbour(world, slot,
                           [&](uint32_t other) { world.workers[worker].found.push_back(other); });
      }
    }
  };
  world.executor.for_each(static_cast<uint32_t>(bodies.awake.size()), kScanGrain, scan);

  std::vector<uint32_t>& swept = world.collect_found();  // By kinematic bodies that turn fast.
  for (const uint32_t slot : swept) raise_priority(world, slot, urgent);
  swept.clear();
  for (const uint32_t slot : world.kept_direct) raise_priority(world, slot, fast_motion);
  world.kept_direct.clear();
  return any;
}

/// A fat AABB covers only the predicted path. A body that ricochets needs pairs in all directions.
void widen_boxes(WorldState& world, std::span<const uint32_t> slots) {
  Bodies& bodies = world.bodies;
  for (const uint32_t slot : slots) {
    const float reach = ricochet_reach(world, bodies.in_solver[slot]);
    if (reach == 0) continue;
    BodyExtent& extent = bodies.extents[slot];
    const Vec3 center = bodies.motions[slot].center;
    const Aabb around = box_around(center, splat(min(reach, kWidestRicochet_m) + extent.radius));
    world.broadphase.move(slot, merge(around, world.broadphase.proxy(slot).box));
    extent.box_min = extent.box_max = center;  // Forces a refit when it moves.
  }
}

void measure_contacts(const Bodies& bodies, const Pair& pair, Vec3 up, IslandSize& size) {
  const bool is_inner = bodies.is_dynamic(pair.a);
  bool is_loaded = false;
  for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    size.least_separation = min(size.least_separation, manifold->least_separation());
    if (!is_inner || manifold->step_impulse == 0) continue;
    is_loaded = true;
    const float rise = dot(manifold->normal, up);
    size.carries_character |=
        std::abs(rise) > kUnderfootCosine && bodies.is_character(rise > 0 ? pair.b : pair.a);
  }
  size.loaded_pairs += is_loaded ? 1 : 0;
}

/// Appends a body's island to `members` by breadth-first search, and marks them as visited. It stops at
/// bodies that were rejected at every priority.
IslandSize measure_island(WorldState& world, uint32_t first, std::vector<uint32_t>& members) {
  const Bodies& bodies = world.bodies;
  assert(bodies.is_awake(first) && bodies.is_dynamic(first));
  const Vec3 up = -normalize(world.settings.gravity, {});
  IslandSize size;
  const auto reach = [&](uint32_t slot) {
    const DirectPriority priority = std::exchange(world.priorities[bodies.in_solver[slot]], visited);
    if (priority == visited) return;
    size.priority = std::max(size.priority, priority);
    members.push_back(slot);
  };
  size_t next = members.size();
  for (reach(first); next < members.size();) {
    const uint32_t slot = members[next++];
    const auto follow = [&](uint32_t other, uint32_t& count) {
      if (!bodies.is_awake(other) || (bodies.in_solver[other] & kReadOnly) != 0) return;
      size.touches_heap |= bodies.rejected[other] == urgent;
      if (bodies.rejected[other] != urgent) reach(other);
      count += slot < other ? 1 : 0;
    };
    world.pairs.for_each_of(slot, [&](const Pair& pair, uint32_t other) {
      if (!pair.joins_island()) return;
      follow(other, size.pairs);
      if (pair.b == slot) measure_contacts(bodies, pair, up, size);
    });
    world.joints.for_each_of(slot, [&](const Joint&, uint32_t other) { follow(other, size.joints); });
  }
  return size;
}

bool is_calm(const Bodies& bodies, std::span<const uint32_t> members) {
  Aabb velocities;
  for (const uint32_t slot : members) velocities = merge(velocities, bodies.motions[slot].velocity);
  return max_component(velocities.max - velocities.min) < tuning::kCalmSpeed_mps;
}

float mass_ratio(const Bodies& bodies, std::span<const uint32_t> members) {
  float lightest = kInfinity, heaviest = 0;
  for (const uint32_t slot : members) {
    lightest = min(lightest, bodies.cold[slot].mass);
    heaviest = max(heaviest, bodies.cold[slot].mass);
  }
  return heaviest == lightest ? 1 : heaviest / lightest;
}

bool has_walking_character(const Bodies& bodies, std::span<const uint32_t> members) {
  return std::ranges::any_of(members, [&](uint32_t slot) {
    return bodies.is_character(slot) && length(bodies.motions[slot].velocity) > tuning::kCalmSpeed_mps;
  });
}

/// Whether a character walks among bodies of similar masses, on which iteration converges.
bool is_jostled(const Bodies& bodies, std::span<const uint32_t> members) {
  return has_walking_character(bodies, members) && mass_ratio(bodies, members) <= tuning::kUnevenMassRatio;
}

/// Whether a character only kicks what it meets out of its way, and crushes nothing.
bool is_kicked(const WorldState& world, const IslandSize& size, std::span<const uint32_t> members) {
  const auto needs_more = [&](uint32_t slot) {
    return (world.solver.marks(world.bodies.in_solver[slot]) & (kLoaded | kBounced)) != 0;
  };
  return size.joints == 0 && !size.carries_character && size.least_separation > -tuning::kLinearSlop_m &&
         has_walking_character(world.bodies, members) && std::ranges::none_of(members, needs_more);
}

/// The highest priority at which this island costs too much.
DirectPriority highest_rejected(const WorldState& world, const IslandSize& size,
                                std::span<const uint32_t> members) {
  if (size.touches_heap || members.size() > direct::kMaxIslandBodies) return urgent;
  const size_t tree = members.size() - 1;
  const DirectPriority of_jointed = world.joints.active_count() > tuning::kManyJoints ? drift : none;
  // The iterative solver can blow a mechanism apart, so a small one is accepted whatever its contacts.
  if (size.joints > 0 && members.size() <= kSmallMechanismBodies) return of_jointed;
  if (size.pairs + size.joints > tree + tuning::kMaxLoops ||
      size.loaded_pairs + size.joints > tree + tuning::kMaxLoadedLoops)
    return urgent;
  if (size.joints == 0 && is_jostled(world.bodies, members)) return fast_motion;
  if (is_calm(world.bodies, members) && size.joints == 0)
    return size.pairs > tree + tuning::kMaxDriftingLoops ? drift : none;
  if (size.pairs > tuning::kMaxBusyPairs) return urgent;
  if (size.joints > 0) return of_jointed;
  return size.pairs > tuning::kMaxTumblingPairs ? fast_motion : heavy_load;
}

/// Whether iteration would let the island sag or come apart, and not merely bounce or tumble less exactly.
bool bears_load(const WorldState& world, std::span<const uint32_t> members) {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(members, [&](uint32_t slot) { return test(world.bodies.in_solver[slot]); });
  };
  // Amid impacts, a heavy contact is only another blow.
  return any([&](SolverBody body) { return world.solver.is_jointed(body); }) ||
         mass_ratio(world.bodies, members) > tuning::kHeavyLoad ||
         (any([&](SolverBody body) { return (world.solver.marks(body) & kLoaded) != 0; }) &&
          is_calm(world.bodies, members));
}

/// Appends the body's island to `world.islands` and `world.direct_choices`, unless it costs too much.
void choose_if_affordable(WorldState& world, uint32_t slot) {
  const auto first = static_cast<uint32_t>(world.islands.size());
  const IslandSize size = measure_island(world, slot, world.islands);
  const std::span<const uint32_t> members = std::span(world.islands).subspan(first);
  const DirectPriority rejected = highest_rejected(world, size, members);
  if (size.priority > rejected && !is_kicked(world, size, members)) {
    world.direct_choices.push_back(
        {first, static_cast<uint32_t>(members.size()), bears_load(world, members)});
    return;
  }
  if (members.size() > kMaxBodiesToRetry || size.touches_heap) {
    for (const uint32_t member : members) world.bodies.rejected[member] = rejected;
  }
  world.islands.resize(first);
}

/// In a large world, a few impacts are exact, and a crowd of them is left to the iterative solver.
void drop_crowded_impacts(WorldState& world) {
  if (world.bodies.awake.size() <= tuning::kManyBodies) return;
  uint32_t bodies = 0;
  for (const DirectChoice& island : world.direct_choices) bodies += island.bears_load ? 0 : island.count;
  if (bodies > tuning::kManyImpactBodies)
    std::erase_if(world.direct_choices, [](const DirectChoice& island) { return !island.bears_load; });
}

std::span<const uint32_t> members_of(const WorldState& world, const DirectChoice& island) {
  return std::span(world.islands).subspan(island.first, island.count);
}

}  // namespace

void solve_islands_directly(WorldState& world) {
  Bodies& bodies = world.bodies;
  world.direct_solver.forget_touches();
  world.direct_islands = 0;
  if (world.steps % static_cast<uint32_t>(world.settings.tick_rate / kRetryRate_hz) == 0) {
    for (const uint32_t slot : bodies.awake) bodies.rejected[slot] = none;
  }
  if (!find_priorities(world)) return;

  world.islands.clear();
  world.direct_choices.clear();
  for (SolverBody body = 1; body < world.priorities.size(); ++body) {
    const uint32_t slot = bodies.awake[body - 1];
    if (world.priorities[body] != visited && world.priorities[body] > bodies.rejected[slot])
      choose_if_affordable(world, slot);
  }
  drop_crowded_impacts(world);
  for (const DirectChoice& island : world.direct_choices) widen_boxes(world, members_of(world, island));
  if (world.broadphase.any_moved()) {
    update_pairs(world);
    list_contact_pairs(world);
  }

  std::vector<uint32_t>& chunks = world.slots;
  for (const DirectChoice& island : world.direct_choices) {
    world.direct_solver.solve(world, members_of(world, island));
    for (const Pair* pair : world.direct_solver.pairs())
      chunks.push_back(world.pairs.position(*pair) / kPairsPerChunk);
    if (world.direct_solver.should_continue(world)) world.kept_direct.push_back(world.islands[island.first]);
  }
  world.direct_islands = static_cast<uint32_t>(world.direct_choices.size());
  world.direct_solver.sort_touches();
  std::ranges::sort(chunks);
  for (const uint32_t chunk : std::span(chunks.begin(), std::unique(chunks.begin(), chunks.end())))
    list_contact_pairs(world, chunk);
  chunks.clear();
}

}  // namespace arbiter::physics
