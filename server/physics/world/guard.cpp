// The last defence of the level.
//
// Contacts are made for the motion that each body sets out on. One that is struck, deflected or crushed
// within the step can go elsewhere, so the path of its centre is checked before it moves.

#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// A body that moves less than this share of its core's radius cannot get its centre to a wall that it was
/// clear of.
constexpr float kSafeShare = 0.9F;
/// The path is followed this share of the radius past its end, so that a centre never comes to rest in a
/// wall.
constexpr float kOverrunShare = 0.3F;
constexpr uint32_t kGuardGrain = 2048;

/// The share of the body's displacement that is safe for one ball inside it, given in the body's space.
float safe_share(WorldState& world, uint32_t slot, const Twist& moved, Core ball, const Surface& surface) {
  const BodyMotion& motion = world.bodies.motions[slot];
  const Vec3 arm = rotate(motion.rotation, ball.center - world.bodies.cold[slot].local_center);
  // The chord of the ball's arc, by its series.
  const Vec3 turn = limited(moved.angular, 2), tangent = cross(turn, arm);
  const float squared = length_squared(turn);
  const Vec3 chord = tangent * (1 - squared / 6) + cross(turn, tangent) * (0.5F - squared / 24);
  const Vec3 path = limited(moved.linear + chord, 1e6F);
  const float distance = length(path), radius = max(ball.radius, tuning::kTouchDistance_m);
  if (distance < 1e-7F) return 1;

  Ray ray{motion.center + arm, path / distance, distance + kOverrunShare * radius};
  float safe = distance;
  world.broadphase.statics().cast(ray, {}, [&](uint32_t other) {
    const Collider wall = world.collider(other);
    if ((interest(world, other, slot) & Pair::kCollides) == 0 || !meets(wall.surface.filter, surface.filter))
      return ray.max_distance;
    const std::optional<ShapeHit> hit =
        raycast(wall.shape, wall.pose, wall.surface, ray, surface.filter.mask);
    if (hit && hit->distance > 0)
      safe = min(safe, hit->distance - radius / max(-dot(hit->normal, ray.direction), 0.1F));
    return ray.max_distance;
  });
  return max(safe, 0) / distance;
}

/// Each child of a compound counts, or a mesh would end up between two of them and hold the body there.
float safe_share(WorldState& world, uint32_t slot, const Twist& moved) {
  float share = 1;
  for_each_core(world.bodies.cold[slot], [&](Core ball, const Surface& surface) {
    share = min(share, safe_share(world, slot, moved, ball, surface));
  });
  return share;
}

}  // namespace

void guard_against_tunnelling(WorldState& world) {
  const Bodies& bodies = world.bodies;
  const auto count = static_cast<uint32_t>(bodies.awake.size());
  world.executor.for_each(count, kGuardGrain, [&](uint32_t begin, uint32_t end, uint32_t worker) {
    for (SolverBody body = begin + 1; body <= end; ++body) {
      if (!world.solver.constrains(body)) continue;
      const uint32_t slot = bodies.awake[body - 1];
      const BodyExtent& extent = bodies.extents[slot];
      const Twist& moved = world.solver.displacement(body);
      const float travel = length(moved.linear) + length(moved.angular) * (extent.radius - extent.rounding);
      if (travel > kSafeShare * extent.core_radius) world.workers[worker].found.push_back(slot);
    }
  });

  std::vector<uint32_t>& suspects = world.collect_found();
  for (const uint32_t slot : suspects) {
    if (!bodies.is_awake(slot) || !bodies.cold[slot].has_solids) continue;
    Twist& moved = world.solver.displacement(bodies.in_solver[slot]);
    const float share = safe_share(world, slot, moved);
    if (share >= 1) continue;
    moved.linear *= share;
    moved.angular *= share;
    // Part of an arc does not lie on its chord, so the shorter move may still be unsafe.
    if (share > 0 && safe_share(world, slot, moved) < 1) moved = {};
    distrust_contacts(world, slot);
  }
  suspects.clear();
}

}  // namespace arbiter::physics
