// Takes excerpts of bodies, and rewinds a world to them in place. Static bodies and their tree are left
// alone, so the cost follows the bodies that can move.

#include <numeric>

#include "physics/limits.hpp"
#include "physics/world/transfer.hpp"

namespace arbiter::physics {
namespace {

constexpr uint8_t kOpenFlags = Pair::kTouching | Pair::kBInsideA | Pair::kAInsideB | Pair::kSupports;

/// Any other pair is only a cache, which the broad phase fills again.
bool shapes_the_future(const Pair& pair) {
  return pair.manifolds != nullptr || (pair.flags & kOpenFlags) != 0;
}

uint32_t owner_of(const Bodies& bodies, const Joint& joint) {
  return bodies.is_dynamic(joint.b) ? joint.b : joint.a;
}

void transfer_internals(auto& archive, Bodies& bodies, uint32_t slot) {
  BodyMotion& motion = bodies.motions[slot];
  archive(motion.gravity_scale, motion.sleep_timer_s, bodies.inertias[slot].inverse_inertia,
          bodies.cold[slot].extra_gravity, bodies.sleep_starts[slot]);
  if (bodies.cold[slot].is_vehicle) transfer_wheels(archive, bodies.vehicle(slot));
  archive(bodies.rejected[slot]);
}

void transfer_cache(auto& archive, Pair& pair) {
  archive(pair.recycle_distance, pair.offset, pair.rotation_a, pair.rotation_b, pair.simplex);
}

void remove_all_pairs(WorldState& world) {
  for (const Pair& pair : world.pairs.all()) {
    world.workers[0].cache.release(pair.manifolds);
    world.bodies.count_pair(pair.a, pair.b, -1);
  }
  world.positions.resize(world.pairs.all().size());
  std::iota(world.positions.begin(), world.positions.end(), 0U);
  world.pairs.remove(world.positions);
}

void require_possible(const ExactMotion& motion) {
  require_intact(is_finite(motion.center) && max_component(abs(motion.center)) < 1e9F &&
                     check_rotation(motion.rotation).empty() && length(motion.velocity) < 2 * kMaxSpeed_mps &&
                     length(motion.angular_velocity) < 1e9F,
                 "a body out of range");
}

void read_internals(WorldState& world, uint32_t slot, std::span<const std::byte> bytes) {
  Bodies& bodies = world.bodies;
  ArchiveReader read(bytes);
  transfer_internals(read, bodies, slot);
  bool kept_direct = false;
  read(kept_direct);
  require_intact(bodies.rejected[slot] <= DirectPriority::urgent, "an unknown priority");
  if (kept_direct) world.kept_direct.push_back(slot);
  bodies.inertias[slot].acceleration = bodies.cold[slot].extra_gravity;
}

void rewind_body(WorldState& world, uint32_t slot, const BodyExcerpt& state) {
  Bodies& bodies = world.bodies;
  Body& body = bodies.cold[slot];
  BodyMotion& motion = bodies.motions[slot];
  require_possible(state.motion);
  ArchiveReader(state.filter)(body.surface.filter.layer, body.surface.filter.mask, body.ignored);
  motion.center = state.motion.center;
  motion.rotation = state.motion.rotation;
  world.broadphase.remove(slot);
  if (body.motion == Motion::fixed) return add_proxy(world, slot);

  const bool asleep = state.motion.asleep != 0;
  motion.velocity = asleep ? Vec3{} : state.motion.velocity;
  motion.angular_velocity = asleep ? Vec3{} : state.motion.angular_velocity;
  if (!state.internals.empty()) read_internals(world, slot, state.internals);
  if (!asleep) bodies.add_awake(slot);
  bodies.extents[slot].box_min = bodies.extents[slot].box_max = motion.center;  // Forces a refit.
  world.solver.refit(bodies.records(), slot);
  world.broadphase.add(slot, world.partition_of(slot), {bodies.fat_aabb(slot)});
}

/// Reads bodies' constraints into a world that has no pairs.
class ConstraintReader {
 public:
  ConstraintReader(WorldState& world, std::span<const RewoundBody> bodies) : world_(world) {
    is_foreign_.resize(world.bodies.serials.size());
    for (const RewoundBody& each : bodies) is_foreign_[each.body.slot] = each.state_is_foreign;
  }

  void read(const RewoundBody& owner, FunctionRef<BodyId(uint32_t)> body_of) {
    ArchiveReader read(owner.constraints, /*allows_infinity=*/true);
    while (!read.rest().empty()) {
      uint32_t serial = 0, manifolds = 0;
      read(serial, manifolds);
      if (manifolds == kIsJoint) {
        read_joint(read, owner.body.slot, serial);
      } else {
        read_pair(read, owner, body_of(serial), manifolds);
      }
    }
  }

  /// The order of pairs decides their colours, so they are added in the order that they had.
  void add_pairs() {
    std::ranges::stable_sort(pairs_, {}, &Pair::id);
    for (const Pair& pair : pairs_) {
      if (world_.pairs.any_between(pair.a, pair.b, [](const Pair&) { return true; })) {
        world_.workers[0].cache.release(pair.manifolds);
        continue;
      }
      world_.pairs.add(pair);
      world_.bodies.count_pair(pair.a, pair.b, 1);
    }
  }

  /// In place of a pair's count of manifolds.
  static constexpr uint32_t kIsJoint = UINT32_MAX;

 private:
  void read_pair(ArchiveReader& read, const RewoundBody& owner, BodyId other, uint32_t manifolds) {
    require_intact(manifolds <= kMaxPatches, "too many manifolds");
    Pair pair{.a = other.slot, .b = owner.body.slot};
    uint32_t flags = 0;
    read(pair.id, flags);  // Until it is added, its id holds its position.
    transfer_cache(read, pair);
    Manifold** link = &pair.manifolds;
    for (uint32_t i = 0; i < manifolds; ++i, link = &(*link)->next) {
      Manifold& manifold = *(*link = world_.workers[0].cache.take());
      transfer_manifold(read, manifold);
      require_intact(manifold.count >= 1 && manifold.count <= 4 && is_in_range(manifold),
                     "a manifold out of range");
    }
    if (manifolds == 1) pair.single_points = static_cast<uint8_t>(pair.manifolds->count);

    // This world may lack the other body, or hold it as a kinematic one.
    const bool same_ends =
        other && pair.a != pair.b && in_pair_order(world_.bodies, pair.a, pair.b)[0] == pair.a;
    const uint8_t filtered = same_ends ? filter_pair(world_, pair.a, pair.b) : 0;
    if (filtered == 0 || (manifolds > 0 && (filtered & Pair::kCollides) == 0))
      return world_.workers[0].cache.release(pair.manifolds);
    pair.flags = static_cast<uint8_t>((flags & ~Pair::kFiltered) | filtered);
    for (const uint32_t slot : {pair.a, pair.b}) {
      if (world_.bodies.cold[slot].motion != Motion::fixed &&
          is_foreign_[slot] != owner.constraints_are_foreign)
        pair.recycle_distance = 0;
    }
    pairs_.push_back(pair);
  }

  void read_joint(ArchiveReader& read, uint32_t slot, uint32_t serial) {
    uint32_t rows = 0;
    read(rows);
    const std::span<const std::byte> bytes = read.take(read.count());
    world_.joints.for_each_of(slot, [&](Joint& joint, uint32_t) {
      if (joint.serial != serial || joint.constraint.rows.size() != rows) return;
      ArchiveReader impulses(bytes);
      transfer_impulses(impulses, joint.constraint);
    });
  }

  WorldState& world_;
  std::vector<bool> is_foreign_;  // By slot.
  std::vector<Pair> pairs_;
};

/// Excerpts from two worlds may leave a sleeper in the island of a body that is awake.
void mend_islands(WorldState& world) {
  const Bodies& bodies = world.bodies;
  std::vector<uint32_t>& sleepers = world.slots;
  for (const uint32_t slot : bodies.awake) {
    if (!bodies.is_dynamic(slot)) continue;
    for_each_neighbour(world, slot, [&](uint32_t other) {
      if (!bodies.is_awake(other)) sleepers.push_back(other);
    });
  }
  wake(world, sleepers);
}

}  // namespace

ExactMotion World::motion(BodyId body) const {
  assert(contains(body));
  const Bodies& bodies = state_->bodies;
  const BodyMotion& motion = bodies.motions[body.slot];
  return {motion.center, motion.rotation, motion.velocity, motion.angular_velocity,
          !bodies.is_awake(body.slot)};
}

void World::excerpt(BodyId body, BodyExcerpt& out) const {
  WorldState& world = *state_;
  const Body& cold = world.bodies.cold[body.slot];
  out.motion = motion(body);
  out.filter.clear();
  ArchiveWriter(out.filter)(cold.surface.filter.layer, cold.surface.filter.mask, cold.ignored);
  out.internals.clear();
  if (cold.motion == Motion::fixed) return;
  ArchiveWriter write(out.internals);
  transfer_internals(write, world.bodies, body.slot);
  write(std::ranges::count(world.kept_direct, body.slot) > 0);
}

void World::excerpt_constraints(BodyId body, FunctionRef<bool(BodyId)> is_known, BodyExcerpt& out) const {
  assert(contains(body));
  WorldState& world = *state_;
  out.constraints.clear();
  ArchiveWriter write(out.constraints);
  world.pairs.for_each_of(body.slot, [&](Pair& pair, uint32_t other) {
    if (pair.b != body.slot || !shapes_the_future(pair) || !is_known(world.bodies.id(other))) return;
    uint32_t manifolds = 0;
    for (const Manifold* each = pair.manifolds; each != nullptr; each = each->next) ++manifolds;
    write(world.bodies.serials[other], manifolds, world.pairs.position(pair), uint32_t{pair.flags});
    transfer_cache(write, pair);
    for (Manifold* each = pair.manifolds; each != nullptr; each = each->next) transfer_manifold(write, *each);
  });
  world.joints.for_each_of(body.slot, [&](Joint& joint, uint32_t other) {
    if (owner_of(world.bodies, joint) != body.slot || (other != 0 && !is_known(world.bodies.id(other))))
      return;
    write(joint.serial, ConstraintReader::kIsJoint, static_cast<uint32_t>(joint.constraint.rows.size()), 0U);
    const size_t start = out.constraints.size();
    transfer_impulses(write, joint.constraint);
    const auto size = static_cast<uint32_t>(out.constraints.size() - start);
    std::memcpy(&out.constraints[start - sizeof size], &size, sizeof size);
  });
}

void World::rewind(uint32_t steps, std::span<const RewoundBody> bodies,
                   FunctionRef<BodyId(uint32_t)> body_of) {
  WorldState& world = *state_;
  world.steps = steps;
  world.kept_direct.clear();
  remove_all_pairs(world);
  while (!world.bodies.awake.empty()) world.bodies.remove_awake(world.bodies.awake.back());
  for (const RewoundBody& each : bodies) rewind_body(world, each.body.slot, *each.state);

  ConstraintReader constraints(world, bodies);
  for (const RewoundBody& each : bodies) constraints.read(each, body_of);
  constraints.add_pairs();
  world.positions.resize(world.joints.all().size());
  std::iota(world.positions.begin(), world.positions.end(), 0U);
  world.joints.activate(world.positions);

  // A step would collide the new pairs of sleepers, and so wake them. Here they are idle before it starts.
  update_pairs(world);
  mend_islands(world);
  world.has_idle_edges = true;
  deactivate_idle_edges(world);
  forget_changes();
}

uint32_t World::steps() const { return state_->steps; }

void World::choose_serials(uint32_t body, uint32_t joint) {
  state_->bodies.last_serial = body - 1;
  state_->last_joint_serial = joint - 1;
}

}  // namespace arbiter::physics
