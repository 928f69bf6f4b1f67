// Which bodies are pairs.

#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

bool is_held_apart_by_joint(WorldState& world, uint32_t a, uint32_t b) {
  return world.joints.any_between(a, b, [](const Joint& joint) { return !joint.collide; });
}

bool sets_off(const Body& visitor, const Body& zone) {
  return zone.has_triggers && visitor.has_solids && visitor.motion != Motion::fixed;
}

/// The less mobile first, and else the older.
IdPair in_pair_order(const Bodies& bodies, uint32_t a, uint32_t b) {
  const Motion first = bodies.cold[a].motion, second = bodies.cold[b].motion;
  const bool keep = first != second ? first > second : bodies.serials[a] < bodies.serials[b];
  return keep ? IdPair{a, b} : IdPair{b, a};
}

bool is_paired(WorldState& world, uint32_t a, uint32_t b) {
  return world.pairs.any_between(a, b, [](const Pair&) { return true; });
}

}  // namespace

uint8_t interest(WorldState& world, uint32_t slot_a, uint32_t slot_b) {
  const Body &a = world.bodies.cold[slot_a], &b = world.bodies.cold[slot_b];
  if (!meets(a.surface.filter, b.surface.filter)) return 0;
  uint8_t flags = 0;
  if (b.motion == Motion::dynamic && a.has_solids && b.has_solids &&
      !is_held_apart_by_joint(world, slot_a, slot_b)) {
    flags |= Pair::kCollides;
  }
  if (sets_off(a, b) || sets_off(b, a)) flags |= Pair::kSenses;
  if (flags != 0 && (a.stay_events || b.stay_events)) flags |= Pair::kStayEvents;
  return flags;
}

void end_pairs(WorldState& world, std::vector<uint32_t>& positions) {
  const size_t first_event = world.events.size();
  for (const uint32_t position : positions) {
    const Pair& pair = world.pairs.all()[position];
    list_open(world, pair, EventType::collision_exit, EventType::trigger_exit, world.events);
    world.workers[0].stock.release(pair.manifolds);
    world.bodies.count_pair(pair.a, pair.b, -1);
  }
  sort_events(std::span(world.events).subspan(first_event));
  world.pairs.remove(positions);
}

void update_pairs(WorldState& world) {
  Broadphase& broadphase = world.broadphase;
  if (!broadphase.any_moved()) return;
  world.for_active_pairs([&](std::span<Pair> pairs, Worker& worker) {
    for (const Pair& pair : pairs) {
      prefetch(&pair, kPairsAhead);
      const Pair& soon = (&pair)[std::min<ptrdiff_t>(8, &pairs.back() - &pair)];
      prefetch(&broadphase.proxy(soon.a).box);
      prefetch(&broadphase.proxy(soon.b).box);
      if (broadphase.have_parted(pair.a, pair.b)) worker.found.push_back(world.pairs.position(pair));
    }
  });
  end_pairs(world, world.collect_found());

  const auto is_wanted = [&](uint32_t first, uint32_t second) {
    const auto [a, b] = in_pair_order(world.bodies, first, second);
    const bool may_be_old = broadphase.proxy(a).paired.empty() || broadphase.proxy(b).paired.empty();
    return interest(world, a, b) != 0 && !(may_be_old && is_paired(world, a, b));
  };
  for (const auto [first, second] : broadphase.find_new_pairs(is_wanted)) {
    const auto [a, b] = in_pair_order(world.bodies, first, second);
    world.pairs.add({.a = a, .b = b, .flags = interest(world, a, b)});
    world.bodies.count_pair(a, b, 1);
    ++world.pairs_since_sort;
    world.retirement_due |= !world.bodies.is_awake(a) && !world.bodies.is_awake(b);
  }
}

void review_pairs(WorldState& world, uint32_t slot) {
  wake_neighbours(world, slot);
  distrust_contacts(world, slot);
  world.pairs.for_each_of(slot, [&](Pair& pair, uint32_t) {
    constexpr uint8_t kInterests = Pair::kCollides | Pair::kSenses | Pair::kStayEvents;
    const uint8_t flags = interest(world, pair.a, pair.b);
    pair.flags = (pair.flags & ~kInterests) | flags;
    if (flags == 0) world.positions.push_back(world.pairs.position(pair));
  });
  end_pairs(world, world.positions);
  world.broadphase.search_again(slot);
}

}  // namespace arbiter::physics
