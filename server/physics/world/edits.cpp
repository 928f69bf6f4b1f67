// The commands that change a world between steps.

#include "physics/limits.hpp"
#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

constexpr float kMaxAcceleration_mps2 = 1e7F;

Aabb static_box(const WorldState& world, uint32_t slot) {
  const Collider collider = world.collider(slot);
  return grow(bounds(collider.shape, collider.pose), tuning::kSpeculativeDistance_m / 2);
}

/// After any change to a body: refits its box in the broad phase, and lists it in World::changed().
void refresh(WorldState& world, uint32_t slot) {
  world.note_change(slot);
  if (world.bodies.cold[slot].motion == Motion::fixed) {
    world.broadphase.move(slot, static_box(world, slot));
  } else if (world.solver.refit(world.bodies.records(), slot)) {
    world.broadphase.move(slot, world.bodies.fat_aabb(slot));
  }
}

void accelerate(WorldState& world, uint32_t slot, Vec3 force) {
  BodyInertia& inertia = world.bodies.inertias[slot];
  if (force == Vec3{}) return;
  if (world.settings.planar) force.z = 0;
  inertia.acceleration =
      clamp_length(inertia.acceleration + force * inertia.inverse_mass, kMaxAcceleration_mps2);
  world.forced.push_back(slot);
}

}  // namespace

void add_proxy(WorldState& world, uint32_t slot) {
  if (world.bodies.cold[slot].motion == Motion::fixed)
    return world.broadphase.add(slot, Broadphase::Partition::statics, {static_box(world, slot)});
  world.solver.refit(world.bodies.records(), slot);
  world.broadphase.add(slot, Broadphase::Partition::awake, {world.bodies.fat_aabb(slot)});
}

BodyId World::add_body(const BodyDef& def) {
  WorldState& world = *state_;
  assert(world.bodies.count() < kMaxBodies);
  const BodyId body = world.bodies.add(def);
  world.is_changed.resize(world.bodies.serials.size());
  world.note_change(body.slot);
  if (def.motion != Motion::fixed) world.bodies.add_awake(body.slot);
  add_proxy(world, body.slot);
  return body;
}

void World::remove_body(BodyId body) {
  assert(contains(body));
  WorldState& world = *state_;
  wake_neighbours(world, body.slot);
  world.pairs.for_each_of(
      body.slot, [&](const Pair& pair, uint32_t) { world.positions.push_back(world.pairs.position(pair)); });
  end_pairs(world, world.positions);
  world.joints.for_each_of(body.slot, [&](const Joint& joint, uint32_t) {
    world.positions.push_back(world.joints.position(joint));
  });
  world.joints.remove(world.positions);
  world.broadphase.remove(body.slot);
  world.bodies.remove(body.slot);
  world.note_edit(body.slot);
  world.changed_has_dead |= std::exchange(world.is_changed[body.slot], 0) != 0;
}

void World::set_pose(BodyId body, const Transform& pose) {
  assert(contains(body));
  WorldState& world = *state_;
  wake(world, body.slot);
  wake_neighbours(world, body.slot);
  invalidate_contacts(world, body.slot);
  world.bodies.set_pose(body.slot, pose);
  refresh(world, body.slot);
}

void World::set_velocity(BodyId body, Vec3 velocity, Vec3 angular_velocity) {
  steer(body, velocity, angular_velocity);
  state_->bodies.motions[body.slot].sleep_timer_s = 0;
}

void World::steer(BodyId body, Vec3 velocity, Vec3 angular_velocity, Vec3 force) {
  assert(contains(body));
  WorldState& world = *state_;
  Bodies& bodies = world.bodies;
  if (bodies.cold[body.slot].motion == Motion::fixed) return;
  const BodyExtent& extent = bodies.extents[body.slot];
  if (!bodies.is_awake(body.slot) ||
      length(velocity) + length(angular_velocity) * extent.radius > extent.sleep_speed) {
    wake(world, body.slot);
  }
  if (!bodies.is_dynamic(body.slot) && !bodies.is_moving(body.slot)) wake_neighbours(world, body.slot);
  bodies.set_velocity(body.slot, velocity, angular_velocity);
  accelerate(world, body.slot, force);
  refresh(world, body.slot);
}

void World::set_filter(BodyId body, Filter filter) {
  assert(contains(body));
  state_->bodies.cold[body.slot].surface.filter = filter;
  wake(*state_, body.slot);
  refilter_pairs(*state_, body.slot);
}

void World::keep_awake(BodyId body) {
  assert(contains(body));
  wake(*state_, body.slot);
  state_->note_change(body.slot);
}

void World::set_ignored(BodyId body, BodyId other) {
  assert(contains(body));
  state_->bodies.cold[body.slot].ignored = other.serial;
  wake(*state_, body.slot);
  refilter_pairs(*state_, body.slot);
}

void World::set_gravity(BodyId body, std::optional<Vec3> acceleration) {
  assert(contains(body));
  if (std::isinf(mass(body))) return;
  Bodies& bodies = state_->bodies;
  Body& cold = bodies.cold[body.slot];
  float scale = cold.gravity_scale;
  Vec3 extra;
  if (acceleration) {
    // Bounces and speculative contacts allow for a body's scale, so that carries as much as it can.
    const Vec3 usual = state_->settings.gravity;
    Vec3 wanted = clamp_length(*acceleration, kMaxAcceleration_mps2);
    if (state_->settings.planar) wanted.z = 0;
    scale =
        clamp(dot(wanted, usual) / max(length_squared(usual), 1e-12F), -kMaxGravityScale, kMaxGravityScale);
    extra = wanted - usual * scale;
  }
  bodies.motions[body.slot].gravity_scale = scale;
  state_->note_edit(body.slot);
  Vec3& total = bodies.inertias[body.slot].acceleration;
  total = (total - std::exchange(cold.extra_gravity, extra)) + extra;
}

void World::apply_impulse(BodyId body, Vec3 impulse, std::optional<Vec3> point) {
  assert(contains(body));
  const Bodies& bodies = state_->bodies;
  if (!bodies.is_dynamic(body.slot)) return;
  const BodyMotion& motion = bodies.motions[body.slot];
  const Vec3 spin = point ? bodies.spin_from(body.slot, cross(*point - motion.center, impulse)) : Vec3{};
  set_velocity(body, motion.velocity + impulse * bodies.inertias[body.slot].inverse_mass,
               motion.angular_velocity + spin);
}

void World::apply_angular_impulse(BodyId body, Vec3 impulse) {
  assert(contains(body));
  const Bodies& bodies = state_->bodies;
  if (!bodies.is_dynamic(body.slot)) return;
  const BodyMotion& motion = bodies.motions[body.slot];
  set_velocity(body, motion.velocity, motion.angular_velocity + bodies.spin_from(body.slot, impulse));
}

void World::apply_force(BodyId body, Vec3 force) {
  assert(contains(body));
  if (std::isinf(mass(body))) return;
  wake(*state_, body.slot);
  accelerate(*state_, body.slot, force);
}

void World::keep_touching(BodyId body, BodyId other) {
  assert(contains(body) && contains(other));
  state_->pairs.for_each_of(body.slot, [&](Pair& pair, uint32_t slot) {
    if (slot == other.slot && (pair.flags & Pair::kTouching) == 0 && state_->events.cancel_exit(body, other))
      pair.flags |= Pair::kTouching;
  });
}

}  // namespace arbiter::physics
