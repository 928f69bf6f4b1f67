// Each pair is swept by itself, so a body that lands on one tile seems to go on and hit the side of the next.
// These false contacts can only be told by comparing all of a body's contacts with the level.

#include <tuple>

#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// A body that closes on a surface that it touches by less than this in a step is resting on it.
constexpr float kLeastClosing_m = 0.001F;
/// How many of a body's first arrivals can hide its later ones.
constexpr size_t kMaxFronts = 8;

void drop_manifold(Pair& pair, Manifold* manifold, Worker& worker) {
  Manifold** link = &pair.manifolds;
  while (*link != manifold) link = &(*link)->next;
  *link = std::exchange(manifold->next, nullptr);
  worker.stock.release(manifold);
  pair.lone_points = 0;
}

/// By body, and then by time.
void list_arrivals(WorldState& world) {
  world.arrivals.clear();
  for (const Worker& worker : world.workers) {
    for (const Arrival& arrival : worker.arrivals) world.arrivals.push_back(&arrival);
  }
  std::ranges::sort(world.arrivals, {}, [](const Arrival* x) {
    return std::tuple(x->pair->b, x->patch.time, x->pair->a, x->index);
  });
}

}  // namespace

void note_arrivals(Pair& pair, const Approach& approach, Worker& worker) {
  Manifold* manifold = pair.manifolds;
  uint32_t index = 0;
  for (const Patch& patch : worker.collision.patches) {
    if (patch.time > 0 || -dot(approach.coasting, patch.normal) > kLeastClosing_m) {
      worker.arrivals.push_back({&pair, index, manifold, patch, approach.motion});
    }
    manifold = manifold->next;
    ++index;
  }
}

void drop_hidden_arrivals(WorldState& world) {
  list_arrivals(world);
  std::array<const Arrival*, kMaxFronts> fronts{};
  size_t front_count = 0;
  for (const Arrival* back : world.arrivals) {
    if (front_count > 0 && fronts[0]->pair->b != back->pair->b) front_count = 0;
    const auto is_in_front = [&](const Arrival* front) {
      return front->pair != back->pair && front->motion == back->motion &&
             hides(front->patch, back->patch, back->motion);
    };
    if (std::ranges::any_of(std::span(fronts).first(front_count), is_in_front)) {
      drop_manifold(*back->pair, back->manifold, world.workers[0]);
    } else if (front_count < kMaxFronts) {
      fronts[front_count++] = back;
    }
  }
  for (Worker& worker : world.workers) worker.arrivals.clear();
}

}  // namespace arbiter::physics
