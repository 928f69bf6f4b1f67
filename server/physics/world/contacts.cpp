// Where contacts are made. update_contacts() finds the pairs that cannot be recycled. For each,
// collide_pair() calls the narrow phase's collide(), and turns its patches into warm-started manifolds.

#include <bit>

#include "physics/math/prefetch.hpp"
#include "physics/narrowphase/lanes.hpp"
#include "physics/shapes/combine.hpp"
#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

using namespace collision;

/// How far rotation can move the body's surface in that time, in m.
float spin_of(const Bodies& bodies, uint32_t slot, float seconds) {
  const BodyMotion& motion = bodies.motions[slot];
  return motion.turn_radius * min(bodies.outline_turn(slot, motion.angular_velocity * seconds), 2);
}

/// Such a pair's anchors rotate, though there is no relative motion.
bool turn_together(const BodyMotion& a, const BodyMotion& b) {
  constexpr float kRatio = tuning::kCommonSpinRatio, kSpin = tuning::kCommonSpin_radps;
  return length_squared(a.angular_velocity) >
         max(kRatio * kRatio * length_squared(b.angular_velocity - a.angular_velocity), kSpin * kSpin);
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

/// Recycles the manifolds of two bodies that turn together, by turning them too. Returns false if b has moved
/// too far in a's frame for that.
bool carry_manifolds(const Bodies& bodies, Pair& pair, float step_s) {
  if (pair.manifolds == nullptr || pair.recycle_distance >= 0) return false;
  const BodyMotion &a = bodies.motions[pair.a], &b = bodies.motions[pair.b];
  const Quat turn = a.rotation * inverse(pair.rotation_a), expected_b = normalize(turn * pair.rotation_b);
  const Vec3 offset = b.center - a.center, expected = rotate(turn, pair.offset);
  const float twist = 2 * length((b.rotation * inverse(expected_b)).xyz()) +
                      length(b.angular_velocity - a.angular_velocity) * step_s;
  const float slip = length(offset - expected) +
                     length(b.velocity - a.velocity - cross(a.angular_velocity, offset)) * step_s;
  if (slip + twist * b.turn_radius >= -pair.recycle_distance || !turn_together(a, b)) return false;

  // The solver has followed the separations along the tangent of that turn, and so missed its curve.
  const Vec3 angle = turn.xyz() * std::copysign(2.0F, turn.w), curve = cross(angle, cross(angle, offset)) / 2;
  for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    const float missed = dot(curve, manifold->normal);
    for (uint32_t i = 0; i < manifold->count; ++i) manifold->separations[i] -= missed;
    manifold->normal = normalize(rotate(turn, manifold->normal));
    manifold->tangent = normalize(rotate(turn, manifold->tangent));
    manifold->anchor_a = rotate(turn, manifold->anchor_a);
    manifold->anchor_b = rotate(turn, manifold->anchor_b);
  }
  pair.offset = expected;
  pair.rotation_a = a.rotation;
  pair.rotation_b = expected_b;
  return true;
}

/// An old and a new manifold whose normals agree to this cosine, about 25 degrees, are the same contact.
constexpr float kSameContactCosine = 0.9F;

void mix_materials(Manifold& manifold, const Material& a, const Material& b) {
  manifold.friction = combine_friction(a, a.friction, b, b.friction);
  manifold.static_friction = combine_friction(a, a.static_friction, b, b.static_friction);
  manifold.restitution = combine(std::min(a.restitution_combine, b.restitution_combine), a.restitution,
                                 b.restitution, max(a.restitution, b.restitution));
}

/// The anchor, where friction acts. Points with more separation weigh less, and are projected down to the
/// level of those that touch.
Vec middle_of(const Vec3x4& points, Float4 separations, Vec normal) {
  const Float4 above = separations - max(min_lane(separations), 0);
  const Float4 weights = clamp4(1 - above * (1 / tuning::kSpeculativeDistance_m), 0, 1);
  const auto [x, y, z] = (points - all(normal) * (max4(above, all(0)) / 2)) * weights;
  const auto [p, q, r, s] = transpose4(x, y, z, weights);
  const Float4 sum = (p + q) + (r + s);
  return Vec(lanes(Vec(sum / sum[3]), 0));
}

/// Each old point's impulse goes to the nearest new point, which keeps the load without feature ids.
void warm_start_points(Manifold& manifold, const Manifold& old, Vec3 bitangent, Vec3 old_bitangent) {
  const Vec3x4 arms = all(cross(old.anchor_b - manifold.anchor_b, manifold.normal)) +
                      all(old.tangent) * load4(old.arm1.data()) + all(old_bitangent) * load4(old.arm2.data());
  const Float4 arm1 = dot4(arms, manifold.tangent), arm2 = dot4(arms, bitangent);
  Float4 least = all(kInfinity);
  Mask4 nearest{};
  for (int i = 0; i < 4; ++i) {
    const Vec3x4 apart{manifold.arm1[i] - arm1, manifold.arm2[i] - arm2,
                       all(10 * max(manifold.separations[i], 0))};
    const Float4 squared = dot4(apart, apart);
    nearest = squared < least ? Mask4{} + i : nearest;
    least = min4(squared, least);
  }
  Float4 impulses{};
  for (int k = 0; k < 4; ++k) impulses += kLaneIndex == nearest[k] ? all(old.impulses[k]) : all(0);
  manifold.impulses = std::bit_cast<std::array<float, 4>>(impulses);
}

/// `from_a` and `from_b` lead from each centre of mass to the origin of the patch's points.
void build_manifold(Manifold& manifold, const Patch& patch, Vec3 from_a, Vec3 from_b, const Material& a,
                    const Material& b) {
  assert(patch.count >= 1 && patch.count <= 4);
  manifold.normal = patch.normal;
  manifold.tangent = perpendicular(patch.normal);
  manifold.count = patch.count;
  manifold.parts = patch.parts;
  mix_materials(manifold, a, b);
  Vec3 middle = patch.points[0];
  manifold.separations[0] = patch.separations[0];
  if (patch.count > 1) {
    const Mask4 in_use = kLaneIndex < static_cast<int32_t>(patch.count);
    const Vec3x4 points = lanes(patch.points[0], patch.points[1], patch.points[2], patch.points[3]);
    const Float4 separations = in_use ? load4(patch.separations.data()) : all(Manifold::kNoPoint);
    middle = middle_of(points, separations, patch.normal).plain();
    const auto arms_along = [&](Vec3 axis) {
      return std::bit_cast<std::array<float, 4>>(in_use ? dot4(points - all(middle), axis) : all(0));
    };
    manifold.arm1 = arms_along(cross(manifold.normal, manifold.tangent));
    manifold.arm2 = arms_along(-manifold.tangent);
    manifold.separations = std::bit_cast<std::array<float, 4>>(separations);
  }
  manifold.anchor_a = from_a + middle;
  manifold.anchor_b = from_b + middle;
}

/// Warm starting: copies the impulses of the pair's most similar old manifold. Each old one is used once.
void warm_start_manifold(Manifold& manifold, Manifold* old_manifolds) {
  Manifold* old = nullptr;
  float best = kSameContactCosine;
  for (Manifold* candidate = old_manifolds; candidate != nullptr; candidate = candidate->next) {
    const float cosine = dot(candidate->normal, manifold.normal);
    if (candidate->parts == manifold.parts && candidate->count > 0 && cosine > best)
      old = candidate, best = cosine;
  }
  if (old == nullptr) return;

  const Vec3 bitangent = cross(manifold.normal, manifold.tangent),
             old_bitangent = cross(old->normal, old->tangent);
  const auto in_new_frame = [&](Vec3 impulse) {
    const Vec3 across = old->tangent * impulse.y + old_bitangent * impulse.z;
    return Vec3{impulse.x, dot(across, manifold.tangent), dot(across, bitangent)};
  };
  manifold.friction_impulse = in_new_frame(old->friction_impulse);
  if (manifold.rolling_arm > 0) manifold.rolling_impulse = in_new_frame(old->rolling_impulse);
  if (manifold.count == 1) {
    manifold.friction_impulse.x = 0;
    manifold.impulses[0] = old->load();
  } else {
    warm_start_points(manifold, *old, bitangent, old_bitangent);
  }
  old->count = 0;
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

/// In the units of CollisionScratch::cost.
constexpr uint32_t kChunkCost = 64;

/// That of the last step.
uint32_t take_collision_cost(WorldState& world) {
  uint32_t cost = 0;
  for (Worker& worker : world.workers) cost += std::exchange(worker.collision.cost, 0);
  return cost;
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

  pair.recycle_distance = recycle_distance(bodies, pair, worker.collision.patches);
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
  const uint32_t cost = take_collision_cost(world);
  // A chunk should cost some microseconds, whether it has hundreds of sleepy pairs or one long compound.
  const auto chunk = static_cast<uint32_t>(std::clamp<uint64_t>(
      uint64_t{world.pairs.active_count()} * kChunkCost / (cost + 1), 1, kPairsPerChunk));
  const float step_s = world.solver.step_s();
  world.for_active_pairs(
      world.workers.size() > 1 ? chunk : kPairsPerChunk, [&](std::span<Pair> pairs, Worker& worker) {
        std::array<Pair*, kPairsPerChunk> stale;
        assert(pairs.size() <= stale.size());
        for (size_t i = 0; i < pairs.size(); ++i) stale[i] = &pairs[i];
        const size_t count = keep_stale_pairs({stale.data(), pairs.size()}, world.bodies.records(), step_s,
                                              length(world.settings.gravity));
        for (size_t i = 0; i < count; ++i) {
          const Pair &next = *stale[std::min(i + 1, count - 1)], &soon = *stale[std::min(i + 4, count - 1)];
          if (next.manifolds != nullptr) prefetch(next.manifolds->next);
          prefetch(soon.manifolds);
          prefetch(&world.bodies.cold[soon.a]);
          prefetch(&world.bodies.cold[soon.b]);
          prefetch(&world.bodies.extents[soon.b]);
          if (!carry_manifolds(world.bodies, *stale[i], step_s))
            collide_pair(world, *stale[i], step_s, {}, worker);
        }
      });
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
