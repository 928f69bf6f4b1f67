// Where contacts are made. update_contacts() finds the pairs that cannot be recycled. For each,
// collide_pair() calls the narrow phase's collide(), and turns its patches into warm-started manifolds.

#include "physics/math/prefetch.hpp"
#include "physics/tuning.hpp"
#include "physics/world/manifolds.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// How far rotation can move the body's surface in that time, in m.
float spin_of(const Bodies& bodies, uint32_t slot, float seconds) {
  const BodyMotion& motion = bodies.motions[slot];
  if (motion.angular_velocity == Vec3{}) return 0;
  return motion.turn_radius * min(bodies.outline_turn(slot, motion.angular_velocity * seconds), 2);
}

RelativeMotion relative_motion(const WorldState& world, const Pair& pair, float step_s,
                               std::span<const Occluder> occluders) {
  const BodyMotion &a = world.bodies.motions[pair.a], &b = world.bodies.motions[pair.b];
  const Vec3 coasting = (b.velocity - a.velocity) * step_s;
  const float spin_of_a = spin_of(world.bodies, pair.a, step_s);
  return {
      .motion = coasting + world.settings.gravity * ((b.gravity_scale - a.gravity_scale) * step_s * step_s),
      .coasting = coasting,
      .spin = spin_of_a + spin_of(world.bodies, pair.b, step_s),
      .level = !world.bodies.is_dynamic(pair.a),
      .planar = world.settings.planar,
      .occluders = occluders,
      .turn = b.angular_velocity * step_s,
      .center_of_mass = world.bodies.cold[pair.b].local_center,
      .spin_of_a = spin_of_a};
}

float recycle_distance(const Bodies& bodies, const Pair& pair, std::span<const Patch> patches) {
  const float thinnest = min(bodies.extents[pair.b].inner_radius,
                             bodies.is_dynamic(pair.a) ? bodies.extents[pair.a].inner_radius : kInfinity);
  const auto is_convex = [&](uint32_t slot) {
    const Shape& shape = bodies.cold[slot].shape;
    return !is_mesh(shape) && !std::holds_alternative<CompoundRef>(shape);
  };
  const bool faces = patches[0].count == 4 && is_convex(pair.a) && is_convex(pair.b);
  return min(faces ? tuning::kFaceRecycleDistance_m : tuning::kRecycleDistance_m,
             tuning::kRecycleFraction * thinnest);
}

/// How far a ball that touches a static plane or box can roll with the same contact, in m.
float rolling_distance(const WorldState& world, const Pair& pair, const Patch& patch) {
  const Body& ground = world.bodies.cold[pair.a];
  const BodyMotion& ball = world.bodies.motions[pair.b];
  if (ground.motion != Motion::fixed || ball.turn_radius > 0 ||
      patch.separations[0] > tuning::kTouchDistance_m || patch.separations[0] < -tuning::kLinearSlop_m)
    return 0;
  const float most = length(ball.velocity) * world.solver.step_s() * tuning::kRollingRecycle_steps;
  const auto* box = std::get_if<Box>(&ground.shape);
  if (box == nullptr) return std::holds_alternative<Plane>(ground.shape) ? most : 0;
  const Transform pose = world.bodies.pose(pair.a);
  const Vec3 inside = box->half_size - abs(to_local(pose, ball.center));
  const Vec3 normal = abs(unrotate(pose.rotation, patch.normal));
  if (max_component(normal) < tuning::kSameNormalCosine) return 0;
  const auto to_edge = [&](int axis) { return normal[axis] > 0.5F ? most : inside[axis]; };
  return min(min(to_edge(0), to_edge(1)), to_edge(2));
}

/// Copies the new manifolds over the pair's list, which grows or shrinks to fit.
void replace_manifolds(Pair& pair, Worker& worker) {
  Manifold** link = &pair.manifolds;
  for (Manifold& fresh : worker.manifolds) {
    if (*link == nullptr) *link = worker.cache.take();
    fresh.next = (*link)->next;
    **link = fresh;
    link = &(*link)->next;
  }
  if (*link != nullptr) worker.cache.release(std::exchange(*link, nullptr));
  pair.single_points = worker.manifolds.size() == 1 ? static_cast<uint8_t>(worker.manifolds[0].count) : 0;
}

/// How many pairs a thread takes at a time. Going by the last step's cost, that is some microseconds of work,
/// whether they are hundreds of resting crates or one long compound.
uint32_t choose_chunk_size(WorldState& world) {
  constexpr uint64_t kChunkCost = 64;
  uint64_t cost = 1;
  for (Worker& worker : world.workers) cost += std::exchange(worker.collision.cost, 0);
  if (world.workers.size() == 1) return kPairsPerChunk;
  return static_cast<uint32_t>(
      std::clamp<uint64_t>(world.pairs.active_count() * kChunkCost / cost, 1, kPairsPerChunk));
}

/// The test of keep_stale_pairs() again, with a tighter bound on turning.
bool has_barely_moved(const Bodies& bodies, const Pair& pair, float step_s) {
  const BodyMotion &a = bodies.motions[pair.a], &b = bodies.motions[pair.b];
  const float left = pair.recycle_distance - length(b.center - a.center - pair.offset) -
                     length(b.velocity - a.velocity) * step_s;
  const auto swing = [&](uint32_t slot, Quat before) {
    const BodyMotion& body = bodies.motions[slot];
    return bodies.swing(slot, abs((inverse(before) * body.rotation).xyz()) * 2 +
                                  abs(unrotate(body.rotation, body.angular_velocity)) * step_s);
  };
  return left > 0 && swing(pair.a, pair.rotation_a) + swing(pair.b, pair.rotation_b) < left;
}

void update_chunk(WorldState& world, std::span<Pair> pairs, Worker& worker) {
  const float step_s = world.solver.step_s();
  const BodyRecords bodies = world.bodies.records();
  std::array<Pair*, kPairsPerChunk> stale;
  assert(pairs.size() <= stale.size());
  for (size_t i = 0; i < pairs.size(); ++i) stale[i] = &pairs[i];
  const size_t count =
      keep_stale_pairs({stale.data(), pairs.size()}, bodies, step_s, length(world.settings.gravity));
  for (size_t i = 0; i < count; ++i) {
    const Pair &next = *stale[std::min(i + 1, count - 1)], &soon = *stale[std::min(i + 4, count - 1)];
    if (next.manifolds != nullptr) prefetch(next.manifolds->next);
    prefetch(soon.manifolds);
    prefetch(&world.bodies.cold[soon.a]);
    prefetch(&world.bodies.cold[soon.b]);
    prefetch(&bodies.extents[soon.b]);
    Pair& pair = *stale[i];
    const bool is_recycled =
        pair.turns_as_one() ? carry_manifolds(pair, bodies, step_s)
                            : world.bodies.is_long(pair.b) && has_barely_moved(world.bodies, pair, step_s);
    if (!is_recycled) collide_pair(world, pair, step_s, {}, worker);
  }
}

}  // namespace

void collide_pair(const WorldState& world, Pair& pair, float seconds, std::span<const Occluder> occluders,
                  Worker& worker) {
  assert(seconds > 0);
  const Bodies& bodies = world.bodies;
  const BodyMotion &a = bodies.motions[pair.a], &b = bodies.motions[pair.b];
  const Collider collider_a = world.collider(pair.a), collider_b = world.collider(pair.b);
  const RelativeMotion relative = relative_motion(world, pair, seconds, occluders);
  float clearance = kInfinity;
  worker.collision.patches.clear();
  if ((pair.flags & Pair::kCollides) != 0) {
    clearance = collide(collider_a, collider_b, relative, worker.collision, &pair.simplex);
  }
  pair.offset = b.center - a.center;
  pair.rotation_a = a.rotation;
  pair.rotation_b = b.rotation;

  worker.manifolds.clear();
  if (worker.collision.patches.empty()) {
    // The margin allows for gravity, and for pushes from other contacts within the step.
    pair.recycle_distance = clearance - tuning::kLinearSlop_m - length(relative.motion - relative.coasting);
    return replace_manifolds(pair, worker);
  }

  pair.recycle_distance = max(recycle_distance(bodies, pair, worker.collision.patches),
                              rolling_distance(world, pair, worker.collision.patches[0]));
  if (turn_together(a, b)) pair.recycle_distance = -pair.recycle_distance;
  const Vec3 from_b = collider_b.pose.position - b.center;
  for (const Patch& patch : worker.collision.patches) {
    Manifold& manifold = worker.manifolds.emplace_back();
    const auto [material_a, material_b] = materials_of(collider_a, collider_b, patch.parts);
    build_manifold(manifold, patch, pair.offset + patch.travel(relative.motion) + from_b, from_b, *material_a,
                   *material_b);
    const Vec3 middle = manifold.anchor_b - from_b + patch.travel(relative.motion);
    manifold.surface = dot(patch.point_on_a(0, relative.motion) - middle, patch.normal);
    if (bodies.has_surface_effects) add_surface_effects(world, pair, *material_a, *material_b, manifold);
    warm_start_manifold(manifold, pair.manifolds);
    // A speculative contact is not recycled: an impact needs the normal at its own time.
    const bool may_bounce = manifold.restitution > 0 && patch.least_separation() > tuning::kTouchDistance_m;
    if (patch.time > 0 || may_bounce) pair.recycle_distance = 0;
  }
  replace_manifolds(pair, worker);
  if (!occluders.empty()) return;
  if (relative.level && may_hit_internal_edge(world, pair, worker.collision.patches, relative.motion)) {
    worker.edge_suspects.push_back(&pair);
  } else {
    accept_contacts(world, pair, worker);
  }
}

void accept_contacts(const WorldState& world, Pair& pair, Worker& worker) {
  if (pair.manifolds == nullptr) return;
  float new_separation = kInfinity;
  if ((pair.flags & Pair::kTouching) == 0) {
    for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next)
      new_separation = min(new_separation, manifold->least_separation());
  }
  if (new_separation <= 0) pair.flags |= Pair::kOverlapped;
  // Waking also resets the sleep timer, so a body cannot sleep before a new penetration is resolved.
  for (const uint32_t slot : {pair.a, pair.b}) {
    if (world.bodies.is_dynamic(slot) &&
        (!world.bodies.is_awake(slot) || new_separation < -tuning::kTouchDistance_m))
      worker.found.push_back(slot);
  }
}

void update_contacts(WorldState& world) {
  world.for_active_pairs(choose_chunk_size(world),
                         [&](std::span<Pair> pairs, Worker& worker) { update_chunk(world, pairs, worker); });
  remove_internal_edges(world, world.solver.step_s());
  wake(world, world.collect_found());
}

void list_contact_pairs(WorldState& world) {
  const uint32_t count = world.pairs.active_count();
  world.contact_pairs.take(count);
  world.contact_pair_counts.resize((count + kPairsPerChunk - 1) / kPairsPerChunk);
  world.for_active_pairs(
      [&](std::span<Pair> pairs, Worker&) { list_contact_pairs(world, world.chunk_of(pairs)); });
}

void list_contact_pairs(WorldState& world, size_t chunk) {
  assert(chunk < world.contact_pair_counts.size());
  const SolverBody* in_solver = world.bodies.in_solver.data();
  auto position = static_cast<uint32_t>(chunk * kPairsPerChunk);
  ContactPair* close = &world.contact_pairs[position];
  const std::span<const Pair> rest = world.pairs.active().subspan(position);
  uint32_t listed = 0;
  for (const Pair& pair : rest.first(std::min<size_t>(rest.size(), kPairsPerChunk))) {
    prefetch(&pair, kPairsAhead);
    close[listed] = {pair.manifolds,    position++, in_solver[pair.a],
                     in_solver[pair.b], pair.flags, pair.single_points};
    listed += (reinterpret_cast<uintptr_t>(pair.manifolds) | (pair.flags & Pair::kTouching)) != 0 ? 1 : 0;
  }
  world.contact_pair_counts[chunk] = listed;
}

void end_bounced_rolls(WorldState& world) {
  for (SolverBody body = 1; body <= world.bodies.awake.size(); ++body) {
    if ((world.solver.marks(body) & kBounced) == 0 || world.solver.level_contact_count(body) == 0) continue;
    const uint32_t slot = world.bodies.awake[body - 1];
    if (world.bodies.motions[slot].turn_radius > 0) continue;
    world.pairs.for_each_of(slot, [](Pair& pair, uint32_t) {
      pair.recycle_distance = min(pair.recycle_distance, tuning::kRecycleDistance_m);
    });
  }
}

void invalidate_contacts(WorldState& world, uint32_t slot) {
  assert(world.positions.empty());
  world.pairs.for_each_of(slot, [&](Pair& pair, uint32_t) {
    pair.recycle_distance = 0;
    world.positions.push_back(world.pairs.position(pair));
  });
  world.pairs.activate(world.positions);
  world.has_idle_edges |= !world.bodies.is_awake(slot);
}

}  // namespace arbiter::physics
