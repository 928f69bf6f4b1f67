// Runs the narrow phase on the pairs that need it.

#include <tuple>

#include "physics/shapes/compound.hpp"
#include "physics/tuning.hpp"
#include "physics/world/patch_manifold.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

const Material& material_of(const Body& body, uint32_t child) {
  const auto* compound = std::get_if<CompoundRef>(&body.shape);
  if (compound == nullptr) return body.surface.material;
  const std::optional<Material>& own = (*compound)->children()[child].material;
  return own ? *own : body.surface.material;
}

/// How far the surface can have moved by turning since `before`, and can move in the coming step.
float swing(const BodyMotion& body, Quat before, float step_s) {
  const Quat now = body.rotation;
  const float chord_squared =
      length_squared(now.xyz() - before.xyz()) + (now.w - before.w) * (now.w - before.w);
  return body.reach * (2 * std::sqrt(chord_squared) + length(body.angular_velocity) * step_s);
}

/// While the bodies barely move against each other, what the last collision found still holds (Catto's
/// contact recycling). The solver has kept the separations up to date.
bool is_current(const WorldState& world, const Pair& pair) {
  const BodyMotion &a = world.bodies.motions[pair.a], &b = world.bodies.motions[pair.b];
  const float step_s = world.solver.step_s();
  return length(b.center - a.center - pair.offset) + length(b.velocity - a.velocity) * step_s +
             swing(a, pair.rotation_a, step_s) + swing(b, pair.rotation_b, step_s) <
         pair.slack;
}

Approach approach_of(const WorldState& world, const Pair& pair) {
  const BodyMotion &a = world.bodies.motions[pair.a], &b = world.bodies.motions[pair.b];
  const float step_s = world.solver.step_s();
  const Vec3 coasting = (b.velocity - a.velocity) * step_s;
  const auto spin = [&](const BodyMotion& body) {
    return body.reach * min(length(body.angular_velocity) * step_s, 2);
  };
  return {
      .motion = coasting + world.settings.gravity * ((b.gravity_scale - a.gravity_scale) * step_s * step_s),
      .coasting = coasting,
      .spin = spin(a) + spin(b),
      .level = !world.bodies.is_dynamic(pair.a),
      .planar = world.settings.planar};
}

float recycle_distance(const Bodies& bodies, const Pair& pair) {
  const float thinnest = min(bodies.extents[pair.b].core_radius,
                             bodies.is_dynamic(pair.a) ? bodies.extents[pair.a].core_radius : kInfinity);
  return min(tuning::kRecycleDistance_m, tuning::kRecycleShare * thinnest);
}

/// Copies the new manifolds over the pair's list, which grows or shrinks to fit.
void replace_manifolds(Pair& pair, Worker& worker) {
  Manifold** link = &pair.manifolds;
  for (Manifold& fresh : worker.manifolds) {
    if (*link == nullptr) *link = worker.stock.take();
    fresh.next = (*link)->next;
    **link = fresh;
    link = &(*link)->next;
  }
  if (*link != nullptr) worker.stock.release(std::exchange(*link, nullptr));
  pair.lone_points = worker.manifolds.size() == 1 ? static_cast<uint8_t>(worker.manifolds[0].count) : 0;
}

void note_arrivals(Pair& pair, Vec3 motion, Worker& worker) {
  Manifold* manifold = pair.manifolds;
  for (const Patch& patch : worker.collision.patches) {
    if (patch.time > 0) worker.arrivals.push_back({&pair, manifold, patch, motion});
    manifold = manifold->next;
  }
}

/// Each pair is swept by itself, so a body that lands on one tile seems to go on and hit the side of the
/// next.
void drop_hidden_arrivals(WorldState& world) {
  std::vector<Arrival>& arrivals = world.workers[0].arrivals;
  for (Worker& worker : std::span(world.workers).subspan(1)) {
    arrivals.insert(arrivals.end(), worker.arrivals.begin(), worker.arrivals.end());
    worker.arrivals.clear();
  }
  // A pair's own arrivals are in the narrow phase's order, and stay so.
  const auto rank = [](const Arrival& arrival) {
    uint32_t index = 0;
    for (const Manifold* m = arrival.pair->manifolds; m != arrival.manifold; m = m->next) ++index;
    return std::tuple(arrival.patch.time, arrival.pair, index);
  };
  std::ranges::sort(arrivals, [&](const Arrival& x, const Arrival& y) {
    return x.pair->b != y.pair->b ? x.pair->b < y.pair->b : rank(x) < rank(y);
  });

  const Arrival* first = nullptr;
  for (const Arrival& arrival : arrivals) {
    if (first == nullptr || first->pair->b != arrival.pair->b) first = &arrival;
    if (first->pair == arrival.pair || first->motion != arrival.motion ||
        !hides(first->patch, arrival.patch, arrival.motion))
      continue;
    Manifold** link = &arrival.pair->manifolds;
    while (*link != arrival.manifold) link = &(*link)->next;
    *link = std::exchange(arrival.manifold->next, nullptr);
    world.workers[0].stock.release(arrival.manifold);
    arrival.pair->lone_points = 0;
  }
  arrivals.clear();
}

void collide_pair(const WorldState& world, Pair& pair, Worker& worker) {
  const Bodies& bodies = world.bodies;
  const BodyMotion &a = bodies.motions[pair.a], &b = bodies.motions[pair.b];
  const Collider collider_b = world.collider(pair.b);
  const Approach approach = approach_of(world, pair);
  float clearance = kInfinity;
  worker.collision.patches.clear();
  if ((pair.flags & Pair::kCollides) != 0) {
    clearance = collide(world.collider(pair.a), collider_b, approach, worker.collision);
  }
  pair.offset = b.center - a.center;
  pair.rotation_a = a.rotation;
  pair.rotation_b = b.rotation;

  worker.manifolds.clear();
  if (worker.collision.patches.empty()) {
    // Within the step, a body also falls, and is jostled by its other contacts.
    pair.slack = clearance - tuning::kSlop_m - length(approach.motion - approach.coasting);
    return replace_manifolds(pair, worker);
  }

  pair.slack = recycle_distance(bodies, pair);
  const Vec3 from_b = collider_b.pose.position - b.center;
  for (const Patch& patch : worker.collision.patches) {
    Manifold& manifold = worker.manifolds.emplace_back();
    build_manifold(manifold, patch, pair.offset + approach.motion * patch.time + from_b, from_b,
                   material_of(bodies.cold[pair.a], patch.parts >> 16),
                   material_of(bodies.cold[pair.b], patch.parts & 0xffff));
    inherit_impulses(manifold, pair.manifolds);
    if (patch.time > 0) pair.slack = 0;
    if (manifold.least_separation() <= 0) pair.flags |= Pair::kOverlapped;
  }
  replace_manifolds(pair, worker);
  if (approach.level && pair.slack == 0) note_arrivals(pair, approach.motion, worker);
  for (const uint32_t slot : {pair.a, pair.b}) {
    if (!bodies.is_awake(slot) && bodies.is_dynamic(slot)) worker.found.push_back(slot);
  }
}

}  // namespace

void update_contacts(WorldState& world) {
  world.for_active_pairs([&](Pair& pair, Worker& worker) {
    if (!is_current(world, pair)) collide_pair(world, pair, worker);
  });
  drop_hidden_arrivals(world);
  wake(world, world.collect_found());
}

void distrust_contacts(WorldState& world, uint32_t slot) {
  world.pairs.for_each_of(slot, [&](Pair& pair, uint32_t) {
    pair.slack = 0;
    world.positions.push_back(world.pairs.position(pair));
  });
  world.pairs.activate(world.positions);
  world.retirement_due |= !world.bodies.is_awake(slot);
}

}  // namespace arbiter::physics
