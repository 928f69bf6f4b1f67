// Runs the narrow phase on the pairs that need it.

#include "physics/math/prefetch.hpp"
#include "physics/tuning.hpp"
#include "physics/world/patch_manifold.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// How far turning can move the body's surface in the coming step. Rolling about its own axis moves none.
float spin_of(const WorldState& world, uint32_t slot) {
  const BodyMotion& motion = world.bodies.motions[slot];
  const Body& body = world.bodies.cold[slot];
  if (motion.reach == 0) return 0;
  const Vec3 turn = motion.angular_velocity * world.solver.step_s();
  const bool round =
      std::holds_alternative<Capsule>(body.shape) || std::holds_alternative<Cylinder>(body.shape);
  const bool rolls = round && body.local_center == Vec3{};
  return motion.reach * min(length(rolls ? cross(turn, rotate(motion.rotation, {0, 1, 0})) : turn), 2);
}

Approach approach_of(const WorldState& world, const Pair& pair, std::span<const Backstop> backstops) {
  const BodyMotion &a = world.bodies.motions[pair.a], &b = world.bodies.motions[pair.b];
  const float step_s = world.solver.step_s();
  const Vec3 coasting = (b.velocity - a.velocity) * step_s;
  return {
      .motion = coasting + world.settings.gravity * ((b.gravity_scale - a.gravity_scale) * step_s * step_s),
      .coasting = coasting,
      .spin = spin_of(world, pair.a) + spin_of(world, pair.b),
      .level = !world.bodies.is_dynamic(pair.a),
      .planar = world.settings.planar,
      .backstops = backstops};
}

float recycle_distance(const Bodies& bodies, const Pair& pair, std::span<const Patch> patches) {
  const float thinnest = min(bodies.extents[pair.b].core_radius,
                             bodies.is_dynamic(pair.a) ? bodies.extents[pair.a].core_radius : kInfinity);
  const auto is_convex = [&](uint32_t slot) {
    const Shape& shape = bodies.cold[slot].shape;
    return !std::holds_alternative<MeshInstance>(shape) && !std::holds_alternative<CompoundRef>(shape);
  };
  const bool faces = patches[0].count == 4 && is_convex(pair.a) && is_convex(pair.b);
  return min(faces ? tuning::kFaceRecycleDistance_m : tuning::kRecycleDistance_m,
             tuning::kRecycleShare * thinnest);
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

}  // namespace

void collide_pair(const WorldState& world, Pair& pair, std::span<const Backstop> backstops, Worker& worker) {
  const Bodies& bodies = world.bodies;
  const BodyMotion &a = bodies.motions[pair.a], &b = bodies.motions[pair.b];
  const Collider collider_a = world.collider(pair.a), collider_b = world.collider(pair.b);
  const Approach approach = approach_of(world, pair, backstops);
  float clearance = kInfinity;
  worker.collision.patches.clear();
  if ((pair.flags & Pair::kCollides) != 0) {
    clearance = collide(collider_a, collider_b, approach, worker.collision);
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

  pair.slack = recycle_distance(bodies, pair, worker.collision.patches);
  const Vec3 from_b = collider_b.pose.position - b.center;
  for (const Patch& patch : worker.collision.patches) {
    Manifold& manifold = worker.manifolds.emplace_back();
    const auto [material_a, material_b] = materials_of(collider_a, collider_b, patch.parts);
    build_manifold(manifold, patch, pair.offset + approach.motion * patch.time + from_b, from_b, *material_a,
                   *material_b);
    const Vec3 middle = manifold.anchor_b - from_b + approach.motion * patch.time;
    manifold.surface = dot(patch.point_on_a(0, approach.motion) - middle, patch.normal);
    inherit_impulses(manifold, pair.manifolds);
    if (patch.time > 0) pair.slack = 0;
  }
  replace_manifolds(pair, worker);
  if (!backstops.empty()) return;
  if (approach.level && bodies.cold[pair.b].level_pairs > 1) note_arrivals(pair, approach, worker);
  if (approach.level && is_in_doubt(world, pair, worker.collision.patches, approach.motion)) {
    worker.doubtful.push_back(&pair);
  } else {
    accept_contacts(world, pair, worker);
  }
}

void accept_contacts(const WorldState& world, Pair& pair, Worker& worker) {
  if (pair.manifolds == nullptr) return;
  if ((pair.flags & Pair::kTouching) == 0) {
    for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
      if (manifold->least_separation() <= 0) pair.flags |= Pair::kOverlapped;
    }
  }
  // Waking also keeps a body that was about to sleep awake, until a new overlap has been pushed out.
  for (const uint32_t slot : {pair.a, pair.b}) {
    if (world.bodies.is_dynamic(slot) &&
        (!world.bodies.is_awake(slot) || (pair.flags & Pair::kOverlapped) != 0))
      worker.found.push_back(slot);
  }
}

void update_contacts(WorldState& world) {
  world.for_active_pairs([&](std::span<Pair> pairs, Worker& worker) {
    std::array<Pair*, kPairsPerChunk> stale;
    const size_t count =
        find_stale_pairs(pairs, world.bodies.motions.data(), world.solver.step_s(), stale.data());
    for (size_t i = 0; i < count; ++i) {
      const Pair &next = *stale[std::min(i + 1, count - 1)], &soon = *stale[std::min(i + 4, count - 1)];
      if (next.manifolds != nullptr) prefetch(next.manifolds->next);
      prefetch(soon.manifolds);
      prefetch(&world.bodies.cold[soon.a]);
      prefetch(&world.bodies.cold[soon.b]);
      prefetch(&world.bodies.extents[soon.b]);
      collide_pair(world, *stale[i], {}, worker);
    }
  });
  drop_hidden_arrivals(world);
  settle_doubtful_pairs(world);
  wake(world, world.collect_found());
}

void list_close_pairs(WorldState& world) {
  const uint32_t count = world.pairs.active_count();
  world.close_pairs.take(count);
  world.close_counts.resize((count + kPairsPerChunk - 1) / kPairsPerChunk);
  const SolverBody* in_solver = world.bodies.in_solver.data();
  world.for_active_pairs([&](std::span<Pair> pairs, Worker&) {
    uint32_t position = world.pairs.position(pairs[0]), listed = 0;
    ClosePair* close = &world.close_pairs[position];
    for (const Pair& pair : pairs) {
      prefetch(&pair, kPairsAhead);
      close[listed] = {pair.manifolds,    position++, in_solver[pair.a],
                       in_solver[pair.b], pair.flags, pair.lone_points};
      listed += (reinterpret_cast<uintptr_t>(pair.manifolds) | (pair.flags & Pair::kTouching)) != 0 ? 1 : 0;
    }
    world.close_counts[world.chunk_of(pairs)] = listed;
  });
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
