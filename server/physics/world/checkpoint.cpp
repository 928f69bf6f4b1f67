// Saves and restores a world, field by field. Whatever follows from the descriptions, or affects no result
// (trees, adjacency lists, the addresses of manifolds), is rebuilt.

#include "physics/world/checkpoint.hpp"

#include "physics/limits.hpp"
#include "physics/world/transfer.hpp"

namespace arbiter::physics {
namespace {

void transfer_body(auto& archive, WorldState& world, uint32_t slot, Broadphase::Proxy& proxy) {
  Body& body = world.bodies.cold[slot];
  BodyMotion& motion = world.bodies.motions[slot];
  archive(motion.center, motion.rotation, body.surface.filter.layer, body.surface.filter.mask, proxy.box,
          proxy.searched_box, body.ignored);
  if (body.motion == Motion::fixed) return;
  BodyInertia& inertia = world.bodies.inertias[slot];
  archive(motion.velocity, motion.angular_velocity, motion.gravity_scale, motion.sleep_timer_s,
          inertia.inverse_inertia, inertia.acceleration, body.extra_gravity, world.bodies.sleep_starts[slot],
          world.bodies.rejected[slot]);
}

void transfer_pair(auto& archive, Pair& pair) {
  archive(pair.a, pair.b, pair.flags, pair.recycle_distance, pair.offset, pair.rotation_a, pair.rotation_b,
          pair.simplex);
}

void transfer_vehicles(auto& archive, Bodies& bodies) {
  for (Vehicle& vehicle : bodies.vehicles) {
    VehicleInput& input = vehicle.input;
    archive(input.throttle, input.steer, input.brake, input.handbrake);
    transfer_wheels(archive, vehicle);
  }
}

void restore_bodies(WorldState& world, ArchiveReader& read, FunctionRef<const BodyDef&(BodyId)> describe) {
  Bodies& bodies = world.bodies;
  const std::vector<uint32_t> serials = read.list();
  require_intact(!serials.empty() && serials.size() <= kMaxBodies + 1 && serials[0] == 0,
                 "no table of bodies");
  bodies.resize(static_cast<uint32_t>(serials.size()));
  bodies.serials = serials;
  world.is_changed.resize(serials.size());

  bodies.free_slots = read.list();
  for (uint32_t slot = 1; slot < serials.size(); ++slot) {
    if (serials[slot] != 0) bodies.describe(slot, describe(bodies.id(slot)));
  }

  for (const uint32_t slot : read.list()) {
    require_intact(
        bodies.is_live(slot) && bodies.cold[slot].motion != Motion::fixed && !bodies.is_awake(slot),
        "a wrong list of awake bodies");
    bodies.add_awake(slot);
  }

  for (uint32_t slot = 1; slot < serials.size(); ++slot) {
    if (serials[slot] == 0) continue;
    Broadphase::Proxy proxy;
    transfer_body(read, world, slot, proxy);
    const BodyMotion& motion = bodies.motions[slot];
    require_intact(contains(box_around({}, splat(1e9F)), merge(proxy.box, motion.center)) &&
                       min_component(proxy.box.max - proxy.box.min) >= 0 &&
                       is_moderate({proxy.box.min, proxy.box.max, motion.velocity, motion.angular_velocity}),
                   "a body out of range");
    bodies.extents[slot].box_min = proxy.box.min;
    bodies.extents[slot].box_max = proxy.box.max;
    if (bodies.inertias[slot].acceleration != Vec3{}) world.forced.push_back(slot);
    world.broadphase.add(slot, world.partition_of(slot), proxy);
  }
}

void restore_pairs(WorldState& world, ArchiveReader& read) {
  const uint32_t active = read.count();
  std::vector<Pair> pairs;
  for (uint32_t id = 0, count = read.count(); id < count; ++id) {
    Pair& pair = pairs.emplace_back(Pair{.id = id});
    transfer_pair(read, pair);
    const uint32_t manifolds = read.count();
    require_intact(world.bodies.is_live(pair.a) && world.bodies.is_live(pair.b),
                   "a pair of the wrong bodies");
    Manifold** link = &pair.manifolds;
    for (uint32_t i = 0; i < manifolds; ++i, link = &(*link)->next) {
      Manifold& manifold = *(*link = world.workers[0].cache.take());
      transfer_manifold(read, manifold);
      require_intact(is_in_range(manifold), "a manifold out of range");
    }
    world.bodies.count_pair(pair.a, pair.b, 1);
    if (manifolds == 1) pair.single_points = static_cast<uint8_t>(pair.manifolds->count);
  }
  require_intact(world.pairs.restore(std::move(pairs), active, {}), "a wrong list of pairs");
}

void restore_joints(WorldState& world, ArchiveReader& read, FunctionRef<const JointDef&(JointId)> describe) {
  std::vector<uint32_t> free_ids = read.list();
  const uint32_t active = read.count();
  std::vector<Joint> joints;
  for (uint32_t left = read.count(); left > 0; --left) {
    JointId id;
    uint32_t a = 0, b = 0;
    read(id.serial, id.slot, a, b);
    require_intact((a == 0 || world.bodies.is_live(a)) && (b == 0 || world.bodies.is_live(b)),
                   "a joint with no body");
    Joint& joint = joints.emplace_back(make_joint(world, describe(id), a, b));
    joint.serial = id.serial;
    joint.id = id.slot;
    transfer_impulses(read, joint.constraint);
    for (const JointRow& row : joint.constraint.springs()) {
      require_intact(max_component(abs(row.axes)) < 8 && min(row.stiffness, row.damping) >= 0 &&
                         max(row.stiffness, row.damping) <= JointRow::kMaxGain,
                     "a spring out of range");
    }
  }
  require_intact(world.joints.restore(std::move(joints), active, std::move(free_ids)),
                 "a wrong list of joints");
}

void save_body(auto& write, WorldState& world, uint32_t slot) {
  Broadphase::Proxy proxy = world.broadphase.proxy(slot);
  transfer_body(write, world, slot, proxy);
}

void save_pair(auto& write, Pair& pair) {
  transfer_pair(write, pair);
  uint32_t manifolds = 0;
  for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) ++manifolds;
  write(manifolds);
  for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next)
    transfer_manifold(write, *manifold);
}

}  // namespace

void save_counters(ArchiveWriter write, const WorldState& world) {
  write(world.steps, world.pairs_since_sort, world.bodies.last_serial, world.last_joint_serial);
}

void save_slot_lists(ArchiveWriter write, const WorldState& world) {
  write.list(world.bodies.free_slots);
  write.list(world.bodies.awake);
}

void log_body(ByteLog& write, WorldState& world, uint32_t slot) { save_body(write, world, slot); }
void log_pair(ByteLog& write, Pair& pair) { save_pair(write, pair); }

void save_joints_and_vehicles(ArchiveWriter write, WorldState& world) {
  write.list(world.kept_direct);
  write.list(world.joints.free_ids());
  write(world.joints.active_count(), static_cast<uint32_t>(world.joints.all().size()));
  for (Joint& joint : world.joints.all()) {
    write(joint.serial, joint.id, joint.a, joint.b);
    transfer_impulses(write, joint.constraint);
  }
  transfer_vehicles(write, world.bodies);
}

std::vector<std::byte> World::save() const {
  WorldState& world = *state_;
  const WorldCounts count = counts();
  std::vector<std::byte> bytes;
  bytes.reserve(world.bodies.serials.size() * 160 + count.pairs * 72 + count.manifolds * sizeof(Manifold) +
                count.joints * 64 + 64);
  ArchiveWriter write(bytes);
  save_counters(write, world);
  write.list(world.bodies.serials);
  save_slot_lists(write, world);
  for (uint32_t slot = 1; slot < world.bodies.serials.size(); ++slot) {
    if (world.bodies.is_live(slot)) save_body(write, world, slot);
  }
  write(world.pairs.active_count(), count.pairs);
  for (Pair& pair : world.pairs.all()) save_pair(write, pair);
  save_joints_and_vehicles(write, world);
  return bytes;
}

void World::restore(std::span<const std::byte> saved, FunctionRef<const BodyDef&(BodyId)> body,
                    FunctionRef<const JointDef&(JointId)> joint) {
  WorldState& world = *state_;
  assert(world.bodies.last_serial == 0);
  ArchiveReader read(saved, /*allows_infinity=*/true);
  read(world.steps, world.pairs_since_sort, world.bodies.last_serial, world.last_joint_serial);
  restore_bodies(world, read, body);
  restore_pairs(world, read);
  world.kept_direct = read.list();
  restore_joints(world, read, joint);
  transfer_vehicles(read, world.bodies);
  require_intact(read.rest().empty(), "bytes left over");
  world.has_idle_edges = true;
  const std::string fault = validate();
  require_intact(fault.empty(), fault);
}

}  // namespace arbiter::physics
