#include "room/players/ground_probe.hpp"

#include "physics/tuning.hpp"
#include "room/players/tuning.hpp"

namespace arbiter::room {

using physics::tuning::kLinearSlop_m;

GroundProbe::GroundProbe(const physics::World& world, const Movement& movement, physics::BodyId walker,
                         const Ground& from, Nearby& nearby)
    : world_(world), movement_(movement), walker_(walker), from_(from), nearby_(nearby) {
  assert(movement.has_gravity());
}

std::optional<Foothold> GroundProbe::step_up(Vec3 start, Vec3 travel, Vec3 reached) const {
  const Vec3 up = movement_.up;
  const Vec3 ahead = movement_.horizontal(travel);
  const float climb = dot(travel, up);

  // The cast starts a little above the floor, or it would begin in penetration.
  float lift = movement_.step_height + 2 * kLinearSlop_m + max(climb, 0);
  if (const auto ceiling =
          cast(&movement_.slim_shape, {start + up * kLinearSlop_m, up, lift - kLinearSlop_m})) {
    lift = ceiling->distance;
  }
  const Vec3 over = slide(start + up * lift, ahead);
  if (dot(over - reached, ahead) <= 0) return std::nullopt;

  const auto foothold = land(over, -up, lift - climb);
  const float least_rise = tuning::kGroundedDistance_m / 2;
  if (!foothold || dot(foothold->position - start, from_.surface) < least_rise) return std::nullopt;
  // A walker that is pressed into its ground rises too, but has found no ledge.
  const Ground& found = foothold->ground;
  if (dot(found.normal, from_.surface) > tuning::kSamePlaneCosine &&
      dot(from_.normal, from_.surface) > tuning::kSamePlaneCosine &&
      dot(found.point - from_.point, from_.surface) < kLinearSlop_m / 2)
    return std::nullopt;
  return foothold;
}

std::optional<Foothold> GroundProbe::step_down(Vec3 start, Vec3 direction, float reach) const {
  const auto foothold =
      land(start - direction * tuning::kProbeLift_m, direction, reach + tuning::kProbeLift_m);
  if (!foothold || dot(from_.point - foothold->ground.point, movement_.up) > reach + movement_.radius / 4) {
    return std::nullopt;
  }
  // A steep contact supports a walker only at a stair's edge. At a cliff's edge it falls.
  if (!movement_.walkable(foothold->ground.normal) && !is_over_floor(*foothold)) return std::nullopt;
  return foothold;
}

std::optional<physics::Hit> GroundProbe::first_wall(Vec3 start, Vec3 end) const {
  const Vec3 direction = normalize(end - start), lift = movement_.up * kLinearSlop_m;
  if (!cast(&movement_.slim_shape, {end + lift, direction, 0})) return std::nullopt;
  const auto hit = cast(&movement_.slim_shape, {start + lift, direction, length(end - start)});
  return hit && hit->distance > 0 && !movement_.walkable(hit->normal) ? hit : std::nullopt;
}

std::optional<Ground> GroundProbe::support(physics::BodyId body, Vec3 point, Vec3 normal) const {
  const Vec3 up = movement_.up;
  const float rise = dot(normal, up);
  const float room = headroom(point);
  const Vec3 inward = -normalize(movement_.horizontal(normal));
  const Ground face{body, normal, normal, point};
  if (rise < tuning::kWallCosine) return std::nullopt;
  if (rise > tuning::kSamePlaneCosine) return room >= 0 ? std::optional(face) : std::nullopt;

  if (movement_.walkable(normal)) {
    // The step height does not limit a slope. It does limit a ledge, though a round foot could roll over it.
    const float depth = tuning::kLedgeDepths_m[0];
    const auto top = top_under(point + inward * depth, depth * movement_.max_gradient + kLinearSlop_m, depth);
    if (top && dot(top->normal, normal) > tuning::kSamePlaneCosine) return face;
    if (room < 0) return std::nullopt;
    return top ? Ground{body, normal, top->normal, top->point} : face;
  }

  if (room < 0) return std::nullopt;
  for (const float depth : tuning::kLedgeDepths_m) {
    const Vec3 past = point + inward * depth;
    if (const auto top =
            top_under(past, clamp(headroom(past), 0, movement_.step_height + kLinearSlop_m), depth)) {
      return Ground{body, normal, top->normal, top->point};
    }
  }

  // A rail or a rock has no flat top. It is crossed if it is low, and later ledges still count from the
  // floor. Any slope that is too steep blocks this ray.
  const float run = movement_.step_height / movement_.max_gradient + 2 * tuning::kProbeSkin_m;
  if (cast(nullptr, {point + up * room - inward * tuning::kProbeSkin_m, inward, run})) return std::nullopt;
  const float height = movement_.step_height + kLinearSlop_m - room;
  return Ground{body, normal, from_.surface, point - up * max(height, 0)};
}

std::optional<physics::Hit> GroundProbe::top_under(Vec3 point, float above, float depth) const {
  const float below = depth * movement_.max_gradient + kLinearSlop_m;
  const auto top = cast(nullptr, {point + movement_.up * above, -movement_.up, above + below});
  return top && top->distance > 0 && movement_.walkable(top->normal) ? top : std::nullopt;
}

/// The walker's own shape lands exactly, but catches on a wall that it touches. Then the slim one is tried.
std::optional<Foothold> GroundProbe::land(Vec3 start, Vec3 direction, float distance) const {
  for (const physics::Shape* shape : {&movement_.shape, &movement_.slim_shape}) {
    const auto hit = cast(shape, {start, direction, max(distance, 0)});
    if (!hit) break;
    if (hit->distance == 0) continue;
    if (const auto ground = support(hit->body, hit->point, hit->normal)) {
      return Foothold{start + direction * hit->distance, *ground};
    }
  }
  return std::nullopt;
}

/// Collide and slide: where a horizontal move ends, if it slides along one wall and stops at the second.
Vec3 GroundProbe::slide(Vec3 start, Vec3 travel) const {
  for (int leg = 0; leg < 2; ++leg) {
    const float distance = length(travel);
    if (distance < 1e-6F) break;
    const Vec3 direction = travel / distance;
    const auto wall = cast(&movement_.slim_shape, {start, direction, distance + 2 * tuning::kProbeSkin_m});
    if (!wall) return start + travel;
    const Vec3 outward = normalize(movement_.horizontal(wall->normal), -direction);
    const float skin = tuning::kProbeSkin_m / max(-dot(direction, outward), 0.1F);
    const float free = clamp(wall->distance - skin, 0, distance);
    start += direction * free;
    travel = direction * (distance - free);
    travel -= outward * dot(travel, outward);
  }
  return start;
}

bool GroundProbe::is_over_floor(const Foothold& foothold) const {
  const float to_ledge = dot(foothold.position - foothold.ground.point, movement_.up);
  const float reach = max(to_ledge, 0) + movement_.step_height + movement_.radius;
  const auto floor = cast(nullptr, {foothold.position, -movement_.up, reach});
  return floor && movement_.walkable(floor->normal);
}

float GroundProbe::headroom(Vec3 point) const {
  const float height = dot(point - from_.point, from_.surface) / dot(movement_.up, from_.surface);
  return movement_.step_height + kLinearSlop_m - height;
}

std::optional<physics::Hit> GroundProbe::cast(const physics::Shape* shape, const physics::Ray& ray) const {
  const physics::QueryFilter filter{.mask = world_.filter(walker_).mask, .among = &nearby_.bodies};
  const Quat rotation = shape ? world_.state(walker_).pose.rotation : Quat{};
  const Aabb start = shape ? physics::bounds(*shape, {ray.origin, rotation}) : Aabb{ray.origin, ray.origin};
  if (const Aabb way = sweep(start, ray.direction * ray.max_distance); !contains(nearby_.box, way)) {
    nearby_.box = grow(merge(nearby_.box, way), tuning::kNearbyMargin_m);
    world_.nearby(walker_, nearby_.box, nearby_.bodies);
  }
  return shape ? world_.shapecast(*shape, rotation, ray, filter) : world_.raycast(ray, filter);
}

}  // namespace arbiter::room
