#include "room/players/walker.hpp"

#include <algorithm>

#include "physics/tuning.hpp"
#include "room/players/tuning.hpp"

namespace arbiter::room {

Walker::Walker(physics::World& world, const Directory& directory, const Movement& movement, Player& player,
               std::span<const physics::Contact> contacts, Nearby& nearby)
    : world_(world),
      directory_(directory),
      movement_(movement),
      player_(player),
      contacts_(contacts),
      nearby_(nearby),
      state_(world.state(player.body)) {
  nearby_.box = {};
}

void Walker::before_step() {
  if (player_.ground) recheck_ground();
  if (player_.ground) {
    steer_on_ground();
  } else if (player_.crease != Vec3{}) {
    steer_in_crease();
  } else {
    steer_in_air();
  }
}

/// A command may have thrown the walker, or taken its ground away.
void Walker::recheck_ground() {
  Ground& ground = player_.ground;
  const bool thrown =
      dot(state_.velocity - player_.ground_velocity, ground.surface) > tuning::kLaunchSpeed_mps;
  if (thrown || player_.lifted) {
    ground = {};
  } else if (!world_.contains(ground.body) || world_.state(ground.body).pose != ground.body_pose ||
             !world_.meets(player_.body, ground.body)) {
    if (world_.contains(ground.body)) follow_moved_platform();
    const auto under = probe(ground).step_down(state_.pose.position, -movement_.up, tuning::kProbeLift_m);
    ground = under ? under->ground : Ground{};
  }
}

/// A kinematic platform that commands teleport a little at a time carries its rider too.
void Walker::follow_moved_platform() {
  Ground& ground = player_.ground;
  if (directory_.info(ground.body).description.def.motion != physics::Motion::kinematic) return;
  const Vec3 shift = world_.state(ground.body).pose * to_local(ground.body_pose, ground.point) - ground.point;
  // Any farther, and a wall could be passed.
  if (length(shift) > movement_.radius / 2) return;
  ground.point += shift;
  player_.start = state_.pose.position += shift;
  world_.set_pose(player_.body, state_.pose);
}

void Walker::steer_on_ground() {
  const Ground ground = player_.ground;
  // A platform's acceleration passes straight to its rider. A dynamic body's does not, or any pebble that
  // shot out from underfoot would take the walker with it.
  const Vec3 now = velocity_of(ground);
  const Vec3 own =
      movement_.horizontal(state_.velocity - (is_dynamic(ground.body) ? now : player_.ground_velocity));
  player_.ground_velocity = now;
  player_.walk_velocity =
      movement_.accelerate_on_ground(own, movement_.wish_velocity(player_.input), player_.pace);
  const Vec3 hold = movement_.holding_force(ground.normal, world_.mass(player_.body));
  if (is_dynamic(ground.body)) push_ground(own, hold);
  walk_or_jump(ground.surface, hold);
}

void Walker::walk_or_jump(Vec3 surface, Vec3 hold) {
  const Vec3 base = player_.ground_velocity, own = player_.walk_velocity;
  if (!player_.wants_to_jump() || movement_.jump_speed <= 0)
    return set_motion(world_, player_, base + movement_.along(surface, own), {}, hold);
  player_.ground = {};
  player_.jumped = true;
  set_motion(world_, player_, base + own + movement_.up * movement_.jump_speed, {});
}

/// Applies to dynamic ground the reaction to the walker's acceleration, and to its hold on a slope.
void Walker::push_ground(Vec3 last_velocity, Vec3 hold) {
  const Ground& ground = player_.ground;
  const float mass = world_.mass(player_.body);
  const Vec3 change = player_.walk_velocity - last_velocity, held = hold * movement_.step_s;
  if (mass == kInfinity || length(change) + length(held) / mass < tuning::kMinPush_mps) return;
  const physics::Resistance resistance = world_.resistance(ground.body, ground.point, normalize(change, {}));

  // Ground that lies on a rough floor passes the reaction on, or no walker could stop on a plank. But a
  // walker that pushes a dynamic body may be pushing its own ground, and then the two forces must cancel.
  const bool pushes = std::ranges::any_of(contacts_, [&](const physics::Contact& contact) {
    return dot(contact.normal, change) < 0 && !movement_.walkable(contact.normal) &&
           is_dynamic(contact.other);
  });
  const float grip = pushes ? 0 : tuning::kLegGrip * resistance.grip;
  const float felt = 1 - min(grip / (mass * length(change) + length(held)), 1);
  if (felt == 0) return;

  const float own_share = 1 / (1 + mass * resistance.inverse_mass);
  const Vec3 velocity = player_.ground_velocity + last_velocity + change * (1 - felt + felt * own_share);
  world_.apply_impulse(ground.body, (change * (mass * own_share) + held) * -felt, ground.point);
  // The walker's world velocity must not change with the ground's recoil.
  const Vec3 recoil = movement_.horizontal(velocity_of(ground) - player_.ground_velocity);
  player_.walk_velocity = movement_.horizontal(velocity - player_.ground_velocity) - recoil;
  player_.ground_velocity += recoil;
}

/// Faces that are each too steep can bear a walker together, and it then walks along their crease.
void Walker::steer_in_crease() {
  const Vec3 own = movement_.horizontal(state_.velocity - player_.ground_velocity);
  Vec3 wish = movement_.wish_velocity(player_.input);
  for (const physics::Contact& contact : contacts_) {
    if (contact.impulse > 0 && dot(contact.normal, movement_.up) > tuning::kWallCosine)
      wish = movement_.along_wall(contact.normal, wish);
  }
  player_.walk_velocity = movement_.accelerate_on_ground(own, wish, player_.pace);
  walk_or_jump(player_.crease, movement_.holding_force(player_.crease, world_.mass(player_.body)));
}

void Walker::steer_in_air() {
  const Vec3 own = movement_.horizontal(state_.velocity - player_.ground_velocity);
  Vec3 steering = movement_.air_steering(own, movement_.wish_velocity(player_.input));
  // Without friction, steering into a steep face would drive the walker up it.
  for (const physics::Contact& contact : contacts_) {
    if (dot(contact.normal, movement_.up) > tuning::kWallCosine)
      steering = movement_.along_wall(contact.normal, steering);
  }
  player_.walk_velocity = own + steering;
  if (!player_.idle()) set_motion(world_, player_, state_.velocity + steering, {});
}

void Walker::after_step() {
  back_out_of_wall();
  if (player_.ground) {
    follow_ground();
  } else {
    land();
  }
}

/// The step swept only the straight path, so a wall that turned the walker may have sent it into another.
void Walker::back_out_of_wall() {
  const Vec3 moved = state_.pose.position - player_.start;
  const Vec3 heading = normalize(movement_.horizontal(player_.ground_velocity + player_.walk_velocity), {});
  const Vec3 aside = movement_.horizontal(moved) - heading * dot(moved, heading);
  if (contacts_.empty() || length(aside) < physics::tuning::kSpeculativeDistance_m) return;

  const auto wall = probe(player_.ground).first_wall(player_.start, state_.pose.position);
  if (!wall || directory_.info(wall->body).description.def.motion != physics::Motion::fixed) return;
  const auto was_felt = [&](const physics::Contact& contact) {
    return contact.other == wall->body && dot(contact.normal, wall->normal) > tuning::kSameWallCosine;
  };
  if (std::ranges::any_of(contacts_, was_felt)) return;
  state_.pose.position = player_.start + normalize(moved) * wall->distance;
  world_.set_pose(player_.body, state_.pose);
}

void Walker::follow_ground() {
  const Vec3 position = state_.pose.position;
  const Vec3 carried = player_.ground_velocity * movement_.step_s;
  const Vec3 start = player_.start + carried;
  Ground from = player_.ground;
  from.point += carried;
  Vec3 walk_velocity = movement_.horizontal(state_.velocity - player_.ground_velocity);

  if (is_blocked(walk_velocity)) {
    const Vec3 travel = movement_.along(from.surface, player_.walk_velocity) * movement_.step_s;
    if (const auto ledge = probe(from).step_up(start, travel, position)) {
      const Vec3 made = movement_.horizontal(ledge->position - start) / movement_.step_s;
      // Far from the origin `made` is coarse, so it only counts when a wall has turned the walker.
      const bool turned =
          length_squared(made - player_.walk_velocity) > 0.01F * length_squared(player_.walk_velocity);
      // On dynamic ground, the speed that the walker lost went into that body, and is not restored.
      return stand(*ledge, !turned ? player_.walk_velocity : is_dynamic(from.body) ? walk_velocity : made);
    }
  }

  const float risen = max(dot(position - start, from.surface), 0);
  const float slope_drop = length(movement_.horizontal(position - start)) * movement_.max_gradient;
  const float reach = movement_.step_height + physics::tuning::kLinearSlop_m + slope_drop + 2 * risen;
  // What cannot be climbed counts as a wall: the walker goes back down it, the way that it came.
  const auto back_down = [&](Vec3 face) {
    const Vec3 down = -movement_.up;
    return probe(from).step_down(position, risen > 0 ? normalize(down - face * dot(down, face), down) : down,
                                 reach);
  };
  const Vec3 steep = uphill_push(false);
  walk_velocity = movement_.along_wall(steep, walk_velocity);
  if (const auto foothold = ground_from_contacts()) return stand(*foothold, walk_velocity);
  if (const auto foothold = back_down(steep)) return stand(*foothold, walk_velocity);
  if (const Vec3 edge = uphill_push(true); edge != Vec3{}) {
    if (const auto foothold = back_down(edge))
      return stand(*foothold, movement_.along_wall(edge, walk_velocity));
  }

  // Off the end of a ramp, its upward velocity is dropped, so that it is not launched.
  player_.ground = {};
  const float fall = min(dot(state_.velocity - player_.ground_velocity, movement_.up), 0);
  world_.steer(player_.body, player_.ground_velocity + walk_velocity + movement_.up * fall, {}, {});
  player_.walk_velocity = walk_velocity;
  land();
}

void Walker::land() {
  const physics::Contact* floor = nullptr;
  bool obstructed = false;
  for (const physics::Contact& contact : contacts_) {
    if (contact.impulse <= 0) continue;
    if (!movement_.walkable(contact.normal)) {
      obstructed = true;
    } else if (contact.separation <= physics::tuning::kLinearSlop_m &&
               (!floor || contact.impulse > floor->impulse)) {
      floor = &contact;
    }
  }
  if (!floor) return;

  const Ground touched{floor->other, floor->normal, floor->normal, floor->point};
  const Vec3 ground_velocity = velocity_of(touched);
  const bool bounced = dot(state_.velocity - ground_velocity, floor->normal) > tuning::kLaunchSpeed_mps;
  if (bounced) return;

  // The solver has turned some of the fall into a slide down the slope, which is undone here.
  const Vec3 velocity = obstructed ? state_.velocity : player_.ground_velocity + player_.walk_velocity;
  const Ground ground = probe(touched).support(floor->other, floor->point, floor->normal).value_or(touched);
  if (shoots_away(ground, velocity_of(ground))) return;
  player_.ground_velocity = ground_velocity;
  stand({state_.pose.position, ground}, movement_.horizontal(velocity - ground_velocity));
}

bool Walker::is_blocked(Vec3 walk_velocity) const {
  const Vec3 meant = player_.walk_velocity;
  // What meets it well over a step's height would stop it there too.
  const float highest = movement_.step_height + movement_.radius;
  const auto is_out_of_reach = [&](const physics::Contact& contact) {
    const Vec3 carried = state_.pose.position - player_.start;
    return dot(contact.point - carried - player_.ground.point, movement_.up) > highest;
  };
  return std::ranges::any_of(contacts_, [&](const physics::Contact& contact) {
    if (contact.impulse <= 0 || is_out_of_reach(contact)) return false;
    const Vec3 inward = -normalize(movement_.horizontal(contact.normal), {});
    const float aimed = dot(meant, inward), lost = dot(meant - walk_velocity, inward);
    if (aimed <= tuning::kMinApproachSine * length(meant)) return false;
    return lost > aimed * (is_dynamic(contact.other) ? tuning::kBlockedByDynamic : tuning::kBlockedByFixed);
  });
}

Vec3 Walker::uphill_push(bool walkable) const {
  Vec3 push;
  for (const physics::Contact& contact : contacts_) {
    const Vec3 normal = contact.normal;
    if (dot(normal, movement_.up) <= tuning::kWallCosine || movement_.walkable(normal) != walkable) continue;
    if (dot(normal, player_.ground.surface) > tuning::kSamePlaneCosine || is_dynamic(contact.other)) continue;
    if (dot(normal, player_.walk_velocity) < 0) push += normal * contact.impulse;
  }
  return normalize(push, {});
}

/// The usual case, which needs no probe: the walker is still on the plane that it was on.
std::optional<Foothold> Walker::ground_from_contacts() const {
  const physics::Contact* best = nullptr;
  for (const physics::Contact& contact : contacts_) {
    const bool same_plane = dot(contact.normal, player_.ground.normal) > tuning::kSamePlaneCosine;
    if (!same_plane || contact.separation > tuning::kGroundedDistance_m) continue;
    if (!best || contact.impulse > best->impulse) best = &contact;
  }
  if (!best) return std::nullopt;
  Ground ground = player_.ground;
  if (dot(ground.normal, ground.surface) > tuning::kSamePlaneCosine) {
    if (!movement_.walkable(best->normal)) return std::nullopt;
    ground.surface = best->normal;
  }
  ground.body = best->other;
  ground.normal = best->normal;
  ground.point += state_.pose.position - player_.start;
  return Foothold{state_.pose.position, ground};
}

/// A walker takes on its ground's velocity. From a lighter body that its own weight has squeezed out or set
/// spinning, that would be energy from nowhere.
bool Walker::shoots_away(const Ground& ground, Vec3 velocity) const {
  if (!is_dynamic(ground.body) || world_.mass(ground.body) >= tuning::kLiftedMass * world_.mass(player_.body))
    return false;
  return length(velocity - player_.ground_velocity) > tuning::kLooseGround_mps &&
         length(velocity - state_.velocity) > tuning::kLooseGround_mps;
}

void Walker::stand(const Foothold& foothold, Vec3 walk_velocity) {
  assert(world_.contains(foothold.ground.body));
  const Vec3 ground_velocity = velocity_of(foothold.ground);
  if (shoots_away(foothold.ground, ground_velocity)) {
    player_.ground = {};
    player_.walk_velocity = walk_velocity;
    return;
  }
  Ground& ground = player_.ground = foothold.ground;
  ground.body_pose = world_.state(ground.body).pose;
  if (is_dynamic(ground.body))
    walk_velocity += movement_.horizontal(player_.ground_velocity - ground_velocity);
  player_.ground_velocity = ground_velocity;
  if (foothold.position != state_.pose.position) {
    world_.set_pose(player_.body, {foothold.position, state_.pose.rotation});
    world_.keep_touching(player_.body, ground.body);
  }
  world_.steer(player_.body, ground_velocity + movement_.along(ground.surface, walk_velocity), {}, {});
}

bool Walker::is_dynamic(physics::BodyId body) const {
  return directory_.info(body).description.def.motion == physics::Motion::dynamic;
}

Vec3 Walker::velocity_of(const Ground& ground) const {
  return point_velocity(world_, ground.body, ground.point, ground.surface, movement_.step_s);
}

}  // namespace arbiter::room
