// Creates and destroys pairs, from the broad phase and the collision filters.

#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

bool is_paired(WorldState& world, uint32_t a, uint32_t b) {
  return world.pairs.any_between(a, b, [](const Pair&) { return true; });
}

/// Leaves the positions of the active pairs whose boxes have separated in the workers' `found`.
void find_separated_pairs(WorldState& world) {
  // Following a body's list costs this many times as much for each pair as going through them all.
  constexpr size_t kListCost = 12;
  const Broadphase& broadphase = world.broadphase;
  if (broadphase.moved().size() * kListCost < world.bodies.awake.size()) {
    for (const uint32_t slot : broadphase.moved()) {
      world.pairs.for_each_of(slot, [&](const Pair& pair, uint32_t other) {
        const uint32_t position = world.pairs.position(pair);
        if (position < world.pairs.active_count() && broadphase.have_separated(slot, other))
          world.workers[0].found.push_back(position);
      });
    }
    return;
  }
  world.for_active_pairs([&](std::span<Pair> pairs, Worker& worker) {
    for (const Pair& pair : pairs) {
      prefetch(&pair, kPairsAhead);
      const Pair& soon = (&pair)[std::min<ptrdiff_t>(8, &pairs.back() - &pair)];
      prefetch(&broadphase.proxy(soon.a).box);
      prefetch(&broadphase.proxy(soon.b).box);
      if (broadphase.have_separated(pair.a, pair.b)) worker.found.push_back(world.pairs.position(pair));
    }
  });
}

}  // namespace

bool activates(const Body& visitor, const Body& trigger) {
  return trigger.has_triggers && visitor.has_solids && visitor.motion != Motion::fixed;
}

IdPair in_pair_order(const Bodies& bodies, uint32_t a, uint32_t b) {
  const Motion first = bodies.cold[a].motion, second = bodies.cold[b].motion;
  const bool keep = first != second ? first > second : bodies.serials[a] < bodies.serials[b];
  return keep ? IdPair{a, b} : IdPair{b, a};
}

bool passes_filters(const Bodies& bodies, uint32_t slot_a, uint32_t slot_b) {
  const Body &a = bodies.cold[slot_a], &b = bodies.cold[slot_b];
  if (!meets(a.surface.filter, b.surface.filter)) return false;
  if ((a.group | a.ignored | b.ignored) == 0) return true;
  return (a.group == 0 || a.group != b.group) && a.ignored != bodies.serials[slot_b] &&
         b.ignored != bodies.serials[slot_a];
}

bool are_joined(WorldState& world, uint32_t slot_a, uint32_t slot_b) {
  return world.joints.any_between(slot_a, slot_b, [](const Joint& joint) { return !joint.collide; });
}

uint8_t filter_pair(WorldState& world, uint32_t slot_a, uint32_t slot_b) {
  const Body &a = world.bodies.cold[slot_a], &b = world.bodies.cold[slot_b];
  if (!passes_filters(world.bodies, slot_a, slot_b)) return 0;
  uint8_t flags = 0;
  if (b.motion == Motion::dynamic && a.has_solids && b.has_solids && !are_joined(world, slot_a, slot_b)) {
    flags |= Pair::kCollides;
  }
  if (activates(a, b) || activates(b, a)) flags |= Pair::kSenses;
  if (flags != 0 && (a.stay_events || b.stay_events)) flags |= Pair::kStayEvents;
  return flags;
}

void end_pairs(WorldState& world, std::vector<uint32_t>& positions) {
  for (const uint32_t position : positions) {
    const Pair& pair = world.pairs.all()[position];
    list_open(world, pair, EventType::collision_exit, EventType::trigger_exit, world.ended);
    world.workers[0].cache.release(pair.manifolds);
    world.bodies.count_pair(pair.a, pair.b, -1);
  }
  std::ranges::sort(world.ended, {}, event_order);
  for (const Event& event : world.ended) world.events.push(event);
  world.ended.clear();
  world.pairs.remove(positions);
}

void update_pairs(WorldState& world) {
  Broadphase& broadphase = world.broadphase;
  if (!broadphase.any_moved()) return;
  find_separated_pairs(world);
  end_pairs(world, world.collect_found());

  const auto is_wanted = [&](uint32_t first, uint32_t second) {
    const auto [a, b] = in_pair_order(world.bodies, first, second);
    const bool may_be_old =
        broadphase.proxy(a).searched_box.empty() || broadphase.proxy(b).searched_box.empty();
    return filter_pair(world, a, b) != 0 && !(may_be_old && is_paired(world, a, b));
  };
  for (const auto [first, second] : broadphase.find_new_pairs(is_wanted)) {
    const auto [a, b] = in_pair_order(world.bodies, first, second);
    assert(!is_paired(world, a, b));
    world.pairs.add({.a = a, .b = b, .flags = filter_pair(world, a, b)});
    world.bodies.count_pair(a, b, 1);
    ++world.pairs_since_sort;
    world.has_idle_edges |= !world.bodies.is_awake(a) && !world.bodies.is_awake(b);
  }
}

void refilter_pairs(WorldState& world, uint32_t slot) {
  wake_neighbours(world, slot);
  invalidate_contacts(world, slot);
  world.pairs.for_each_of(slot, [&](Pair& pair, uint32_t) {
    const uint8_t flags = filter_pair(world, pair.a, pair.b);
    pair.flags = (pair.flags & ~(Pair::kFiltered | Pair::kSupports)) | flags;
    if (flags == 0) world.positions.push_back(world.pairs.position(pair));
  });
  end_pairs(world, world.positions);
  world.broadphase.search_again(slot);
  world.note_edit(slot);
}

}  // namespace arbiter::physics
