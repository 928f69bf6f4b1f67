// Vehicles in a step: finds the ground under each wheel, and joins the two in an island.
//
// A vehicle's fat AABB covers its wheels, so its pairs are all that they may stand on.

#include "physics/math/rotation.hpp"
#include "physics/narrowphase/wheel_cast.hpp"
#include "physics/shapes/combine.hpp"
#include "physics/tuning.hpp"
#include "physics/vehicle/controls.hpp"
#include "physics/vehicle/wheel_contact.hpp"
#include "physics/vehicle/wheel_forces.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

constexpr uint32_t kWheelCastGrain = 16;
/// Wheels pass through a body that is this many times lighter than their vehicle.
constexpr float kMaxGroundMassRatio = 1000;
/// A wheel climbs onto what is below its hub, and this much higher for each metre of the step's travel.
constexpr float kLookaheadGradient = 0.15F;
/// The least rolling resistance of a tyre that coasts.
constexpr float kCoastingResistance = 0.015F;
/// A sleeping vehicle wakes if something would lift one of its wheels by this much.
constexpr float kWakingLift_m = 0.001F;
/// Debris is this many times lighter than the vehicle. A tyre throws it at most this much faster than it
/// goes.
constexpr float kDebrisMassRatio = 100;
constexpr float kMaxThrow_mps = 1.5F;

struct Ground {
  uint32_t slot = 0;  // 0 is none.
  GroundSample sample;
  float final_compression = 0;  // At the step's end, if nothing changed the velocities.
  Material material;
};

/// The velocity of a point of the chassis, which is `arm` from its centre of mass, against another body.
Vec3 velocity_against(const BodyMotion& chassis, Vec3 arm, const BodyMotion& ground) {
  return chassis.velocity + cross(chassis.angular_velocity, arm) -
         (ground.velocity + cross(ground.angular_velocity, chassis.center - ground.center + arm));
}

/// Casts a wheel at one body, at the place where it will be when the step ends.
Ground probe(const WorldState& world, const Vehicle& vehicle, const Wheel& wheel, const Mat3& axes,
             uint32_t other) {
  const Bodies& bodies = world.bodies;
  const Body& body = bodies.cold[vehicle.slot];
  if (bodies.cold[other].mass * kMaxGroundMassRatio < body.mass) return {};
  const BodyMotion& chassis = bodies.motions[vehicle.slot];
  const Vec3 hub = axes * wheel.setup.hub, up = axes.y;
  const Vec3 motion = velocity_against(chassis, hub, bodies.motions[other]) * world.solver.step_s();
  const float rise = dot(motion, up), radius = wheel.setup.radius, half = vehicle.half_travel;
  const Vec3 travel = motion - up * rise;

  const float hub_height = wheel.ground != 0 ? clamp(wheel.compression, 0, half) : half;
  const float highest = hub_height + kLookaheadGradient * length(travel) + max(rise, 0) + radius;
  const float lowest = min(rise, 0) - half - tuning::kSpeculativeDistance_m;
  const WheelCast cast{chassis.center + (hub + travel + up * highest), up, radius, highest - lowest,
                       body.surface.filter};
  if (!overlaps(cast.bounds(), world.broadphase.proxy(other).box)) return {};
  const std::optional<WheelHit> hit = cast_wheel(world.collider(other), cast);
  if (!hit) return {};
  const float compression = highest - hit->distance;
  // The cast of a vehicle that tumbles may start beyond a floor, and find its far side.
  const bool is_new = wheel.ground == 0 || dot(hit->normal, wheel.ground_normal) < 0;
  if (is_new && dot(travel + up * (compression - hub_height), hit->normal) > radius) return {};
  return {other, {compression, hit->normal, travel}, compression - rise, hit->material};
}

/// The highest ground, and of equals the oldest.
Ground find_ground(WorldState& world, const Vehicle& vehicle, const Wheel& wheel, const Mat3& axes) {
  const auto rank = [&](const Ground& ground) {
    return std::pair(-ground.final_compression, world.bodies.serials[ground.slot]);
  };
  Ground best;
  world.pairs.for_each_of(vehicle.slot, [&](const Pair& pair, uint32_t other) {
    if ((pair.flags & Pair::kCollides) == 0) return;
    const Ground ground = probe(world, vehicle, wheel, axes, other);
    if (ground.slot != 0 && (best.slot == 0 || rank(ground) < rank(best))) best = ground;
  });
  return best;
}

void lose_ground(const Vehicle& vehicle, Wheel& wheel) {
  wheel.ground = 0;
  wheel.compression = -vehicle.half_travel;
  wheel.forces = {};
}

void take_ground(const WorldState& world, const Vehicle& vehicle, Wheel& wheel, const Ground& ground,
                 Vec3 up) {
  const Bodies& bodies = world.bodies;
  fit_ground_plane(wheel, ground.sample, up, world.solver.step_s());
  // The forces that other ground bore would throw a light body.
  const uint32_t serial = bodies.serials[ground.slot];
  if (std::exchange(wheel.ground, serial) != serial && bodies.is_dynamic(ground.slot)) wheel.forces = {};

  const Material &own = bodies.cold[vehicle.slot].surface.material, &other = ground.material;
  WheelContact& contact = wheel.contact;
  contact.ground_slot = ground.slot;
  contact.friction =
      combine_friction(own, vehicle.grip, other, wheel.slip > 0 ? other.friction : other.static_friction);
  contact.rolling_resistance = max(max(own.rolling_resistance, other.rolling_resistance),
                                   vehicle.input.throttle == 0 ? kCoastingResistance : 0);
}

/// The solvers keep a wheel's axes for a whole step, so they are taken at the middle of its turn.
Mat3 axes_at_mid_step(const BodyMotion& chassis, Vec3 up, float step_s) {
  const float quarter_turn = dot(chassis.angular_velocity, up) * step_s / 4;
  return to_matrix(normalize(chassis.rotation * Quat{0, quarter_turn, 0, 1}));
}

/// Returns whether a belt runs under any of the wheels.
[[gnu::flatten]] bool update_vehicle(WorldState& world, Vehicle& vehicle, Worker& worker) {
  const Bodies& bodies = world.bodies;
  const BodyMotion& chassis = bodies.motions[vehicle.slot];
  const Mat3 axes = to_matrix(chassis.rotation);
  const float step_s = world.solver.step_s();
  const WheelSetup& first = vehicle.wheels[0].setup;
  const Vec3 pivot = axes * (first.hub + Vec3{-first.aside, 0, first.ahead});

  std::array<Vec3, kMaxWheels> belts;
  Vec3 velocity;
  float friction = 0, grounded = 0;
  for (size_t i = 0; i < vehicle.wheels.size(); ++i) {
    Wheel& wheel = vehicle.wheels[i];
    const Ground ground = find_ground(world, vehicle, wheel, axes);
    if (ground.slot == 0) {
      lose_ground(vehicle, wheel);
      continue;
    }
    take_ground(world, vehicle, wheel, ground, axes.y);
    if (bodies.is_dynamic(ground.slot) && !bodies.is_awake(ground.slot)) worker.found.push_back(ground.slot);
    belts[i] = rotate(bodies.motions[ground.slot].rotation, ground.material.surface_velocity);
    velocity += velocity_against(chassis, pivot, bodies.motions[ground.slot]) - belts[i];
    friction += wheel.contact.friction;
    ++grounded;
  }
  vehicle.gravity =
      length(world.settings.gravity * chassis.gravity_scale + bodies.cold[vehicle.slot].extra_gravity);
  const Handling handling{transpose(axes) * (grounded > 0 ? velocity / grounded : chassis.velocity),
                          -dot(chassis.angular_velocity, axes.y), grounded > 0 ? friction / grounded : 1};
  apply_controls(vehicle, handling, step_s);

  const Mat3 turned = axes_at_mid_step(chassis, axes.y, step_s);
  bool is_conveyed = false;
  for (size_t i = 0; i < vehicle.wheels.size(); ++i) {
    if (vehicle.wheels[i].ground == 0) continue;
    place_tyre(vehicle, vehicle.wheels[i], turned, world.settings.planar);
    WheelContact& contact = vehicle.wheels[i].contact;
    const BodyMotion& ground = bodies.motions[contact.ground_slot];
    contact.from_ground =
        chassis.center - ground.center + (chassis.velocity - ground.velocity) * (step_s / 2);
    for (const WheelAxis axis : {kSideAxis, kForwardAxis}) {
      contact.speeds[axis] =
          dot(velocity_against(chassis, contact.arms[axis], ground), contact.directions[axis]);
      contact.belt_speeds[axis] = dot(belts[i], contact.directions[axis]);
    }
    is_conveyed = is_conveyed || belts[i] != Vec3{};
  }
  return is_conveyed;
}

bool lifts_a_wheel(WorldState& world, const Vehicle& vehicle, uint32_t other) {
  const Mat3 axes = to_matrix(world.bodies.motions[vehicle.slot].rotation);
  return std::ranges::any_of(vehicle.wheels, [&](const Wheel& wheel) {
    const Ground ground = probe(world, vehicle, wheel, axes, other);
    return ground.slot != 0 &&
           ground.final_compression > max(wheel.compression, -vehicle.half_travel) + kWakingLift_m;
  });
}

/// Something may come under a sleeper's wheel, and never touch its chassis.
void wake_lifted_vehicles(WorldState& world) {
  Bodies& bodies = world.bodies;
  for (const Pair& pair : world.pairs.active()) {
    if ((pair.flags & Pair::kCollides) == 0) continue;
    for (const auto [slot, other] : {IdPair{pair.a, pair.b}, IdPair{pair.b, pair.a}}) {
      if (!bodies.is_awake(slot) && bodies.cold[slot].is_vehicle &&
          lifts_a_wheel(world, bodies.vehicle(slot), other))
        world.slots.push_back(slot);
    }
  }
  wake(world, world.slots);
}

/// A rigid wheel that pinches the edge of something light flips it at great speed, where a tyre would give.
/// Speeds count from the ground that bears the vehicle, which may be moving.
void limit_thrown_debris(WorldState& world, const Vehicle& vehicle) {
  const Bodies& bodies = world.bodies;
  const auto is_debris = [&](const Wheel& wheel) {
    return wheel.ground != 0 && bodies.cold[wheel.contact.ground_slot].mass * kDebrisMassRatio < vehicle.mass;
  };
  if (std::ranges::none_of(vehicle.wheels, is_debris)) return;
  Vec3 road;
  for (const Wheel& wheel : vehicle.wheels) {
    if (wheel.ground != 0 && !is_debris(wheel)) road = bodies.motions[wheel.contact.ground_slot].velocity;
  }
  const float allowed = length(bodies.motions[vehicle.slot].velocity - road) + kMaxThrow_mps;
  for (const Wheel& wheel : vehicle.wheels) {
    const uint32_t slot = wheel.contact.ground_slot;
    if (!is_debris(wheel) || !bodies.is_awake(slot)) continue;
    const BodyMotion& before = bodies.motions[slot];
    const auto speed_of = [&](Vec3 linear, Vec3 angular) {
      return length(linear - road) + length(angular) * bodies.extents[slot].radius / 2;
    };
    Twist& after = world.solver.velocity(bodies.in_solver[slot]);
    const float speed = speed_of(after.linear, after.angular);
    const float most = max(allowed, speed_of(before.velocity, before.angular_velocity));
    if (speed <= most) continue;
    after.linear = road + (after.linear - road) * (most / speed);
    after.angular *= most / speed;
  }
}

/// A pair of two vehicles is marked by either, so all marks are cleared first.
void mark_supporting_pairs(WorldState& world) {
  for (const Vehicle* vehicle : world.awake_vehicles)
    world.pairs.for_each_of(vehicle->slot, [](Pair& pair, uint32_t) { pair.flags &= ~Pair::kSupports; });
  for (const Vehicle* vehicle : world.awake_vehicles) {
    world.pairs.for_each_of(vehicle->slot, [&](Pair& pair, uint32_t other) {
      if (std::ranges::count(vehicle->wheels, world.bodies.serials[other], &Wheel::ground) > 0)
        pair.flags |= Pair::kSupports;
    });
  }
}

}  // namespace

void update_vehicles(WorldState& world) {
  Bodies& bodies = world.bodies;
  std::vector<Vehicle*>& awake = world.awake_vehicles;
  awake.clear();
  if (bodies.vehicles.empty()) return;
  if (!std::ranges::all_of(bodies.vehicles,
                           [&](const Vehicle& vehicle) { return bodies.is_awake(vehicle.slot); }))
    wake_lifted_vehicles(world);

  // Ground that a wheel wakes may bear more vehicles, or be one.
  for (bool has_woken = true; has_woken;) {
    const size_t done = awake.size();
    for (Vehicle& vehicle : bodies.vehicles) {
      if (bodies.is_awake(vehicle.slot) && !std::exchange(vehicle.is_listed, true)) awake.push_back(&vehicle);
    }
    const auto update = [&](uint32_t begin, uint32_t end, uint32_t worker) {
      for (Vehicle* vehicle : std::span(awake).subspan(done + begin, end - begin)) {
        if (update_vehicle(world, *vehicle, world.workers[worker]) || vehicle->drive != 0)
          bodies.motions[vehicle->slot].sleep_timer_s = 0;
      }
    };
    world.executor.for_each(static_cast<uint32_t>(awake.size() - done), kWheelCastGrain, update);
    std::vector<uint32_t>& sleepers = world.collect_found();
    has_woken = !sleepers.empty();
    wake(world, sleepers);
  }
  mark_supporting_pairs(world);
  for (const Vehicle* vehicle : awake) {
    BodyMotion& chassis = bodies.motions[vehicle->slot];
    chassis.angular_velocity = steadied_spin(*vehicle, chassis.angular_velocity,
                                             rotate(chassis.rotation, {0, 1, 0}), world.solver.step_s());
  }
}

void finish_vehicles(WorldState& world) {
  for (Vehicle* vehicle : world.awake_vehicles) {
    vehicle->is_listed = false;
    if (world.bodies.is_awake(vehicle->slot)) {
      spin_wheels(*vehicle, world.solver.step_s());
      limit_thrown_debris(world, *vehicle);
    } else {
      for (Wheel& wheel : vehicle->wheels) wheel.spin = wheel.slip = 0;
    }
  }
  world.awake_vehicles.clear();
}

void World::drive(BodyId body, const VehicleInput& input) {
  assert(contains(body));
  if (std::exchange(state_->bodies.vehicle(body.slot).input, input) != input) wake(*state_, body.slot);
}

VehicleInput World::vehicle_input(BodyId body) const {
  assert(contains(body));
  return state_->bodies.vehicle(body.slot).input;
}

WheelState World::wheel(BodyId body, uint32_t index) const {
  assert(index < wheel_count(body));
  const Vehicle& vehicle = state_->bodies.vehicle(body.slot);
  const Wheel& wheel = vehicle.wheels[index];
  const Vec3 heading = heading_of(vehicle, wheel.setup);
  return {.compression = clamp(wheel.compression, -vehicle.half_travel, vehicle.half_travel),
          .steer = static_cast<float>(angle_of(heading.x, -heading.z)),
          .roll = wheel.roll,
          .slip = wheel.slip,
          .grounded = vehicle.touches_ground(wheel)};
}

void World::set_wheel(BodyId body, uint32_t index, const WheelState& state) {
  assert(index < wheel_count(body));
  Vehicle& vehicle = state_->bodies.vehicle(body.slot);
  Wheel& wheel = vehicle.wheels[index];
  wheel.roll = state.roll;
  wheel.slip = state.slip;
  // The outer wheel turns less, and so is never at its stop.
  if (wheel.setup.steers && state.steer * wheel.setup.aside * wheel.setup.ahead <= 0)
    vehicle.steer = steer_for(vehicle, wheel.setup, state.steer);
}

uint32_t World::wheel_count(BodyId body) const {
  assert(contains(body));
  Bodies& bodies = state_->bodies;
  return bodies.cold[body.slot].is_vehicle ? static_cast<uint32_t>(bodies.vehicle(body.slot).wheels.size())
                                           : 0;
}

}  // namespace arbiter::physics
