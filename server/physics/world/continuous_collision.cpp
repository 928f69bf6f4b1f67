// Continuous collision detection (CCD) after the solver, by motion clamping.
//
// Speculative contacts cover the motion that a body starts the step with. One that is hit or crushed within
// the step could still tunnel, so its centre's path is ray cast, and cut at the time of impact.

#include "physics/math/prefetch.hpp"
#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// A body that moves less than this fraction of its inner radius cannot get its centre into a wall.
constexpr float kSafeFraction = 0.9F;
/// The ray goes this fraction of the radius past the path's end, so that a centre never stops in a wall.
constexpr float kOverrunFraction = 0.3F;
constexpr uint32_t kCcdGrain = 1024;
/// A clamped body may be hit by the one behind it, and so on along a row of this many.
constexpr int kCcdRounds = 8;
/// The most that a compound with contacts turns in a step, unless the direct solver has followed it. The
/// paths of its children are cast as chords, and on a longer arc one could end up beyond a wall.
constexpr float kMaxCompoundTurn_rad = 0.5F;

/// The path of one inner sphere over the step, in m.
struct SpherePath {
  Vec3 start, motion;
  float radius;
};

SpherePath path_of(const WorldState& world, uint32_t slot, const Twist& moved, InnerSphere ball) {
  const BodyMotion& motion = world.bodies.motions[slot];
  const Vec3 arm = rotate(motion.rotation, ball.center - world.bodies.cold[slot].local_center);
  // The chord of the sphere's arc, by its Taylor series.
  const Vec3 turn = clamp_length(moved.angular, 2), tangent = cross(turn, arm);
  const float squared = length_squared(turn);
  const Vec3 chord = tangent * (1 - squared / 6) + cross(turn, tangent) * (0.5F - squared / 24);
  return {motion.center + arm, clamp_length(moved.linear + chord, 1e6F),
          max(ball.radius, tuning::kTouchDistance_m)};
}

Ray ray_along(const SpherePath& path, Vec3 motion) {
  return {path.start, normalize(motion), length(motion) + kOverrunFraction * path.radius};
}

/// The direct solver has collided its bodies along their true, curved paths. Clamping one would also pull its
/// joints apart, which is worse unless it is being crushed.
bool handled_by_direct_solver(WorldState& world, uint32_t slot, uint32_t other) {
  const auto was_direct = [&](uint32_t body) {
    return (world.solver.marks(world.bodies.in_solver[body]) & kSolvedDirectly) != 0;
  };
  if (!was_direct(slot)) return false;
  if (world.bodies.is_dynamic(other))
    return was_direct(other) || world.solver.is_jointed(world.bodies.in_solver[slot]);
  if (world.bodies.motions[other].angular_velocity != Vec3{}) return true;
  return world.solver.is_jointed(world.bodies.in_solver[slot]) &&
         world.pairs.any_between(slot, other, [](const Pair& pair) {
           return pair.manifolds == nullptr || pair.manifolds->least_separation() > -tuning::kLinearSlop_m;
         });
}

/// The fraction of the path that is clear of one other body, which may be moving too.
float time_of_impact_with(WorldState& world, uint32_t slot, const SpherePath& path, const Surface& surface,
                          uint32_t other) {
  const Collider obstacle = world.collider(other);
  if (other == slot || handled_by_direct_solver(world, slot, other) ||
      (filter_pair(world, other, slot) & Pair::kCollides) == 0 ||
      !meets(obstacle.surface.filter, surface.filter))
    return 1;
  const Vec3 its_motion = clamp_length(world.solver.displacement(world.bodies.in_solver[other]).linear, 1e6F);
  const Ray ray = ray_along(path, path.motion - its_motion);
  const std::optional<ShapeHit> hit =
      raycast(obstacle.shape, obstacle.pose, obstacle.surface, ray, surface.filter.mask);
  if (!hit || hit->distance == 0) return 1;

  const float slope = -dot(hit->normal, ray.direction), closing = -dot(hit->normal, path.motion);
  const float room =
      max(hit->distance * slope - path.radius * min(10 * slope, 1), 0) - dot(hit->normal, its_motion);
  return closing > 0 ? clamp(room / closing, 0, 1) : 1;
}

/// How deep the body ends the step in anything, in m.
float depth_of(WorldState& world, uint32_t slot) {
  float depth = 0;
  world.pairs.for_each_of(slot, [&](const Pair& pair, uint32_t) {
    for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next)
      depth = max(depth, -manifold->least_separation());
  });
  return depth;
}

/// The fraction of the body's displacement that is free. Each child of a compound is cast, or a mesh could
/// end up between two of them and trap the body.
float time_of_impact(WorldState& world, uint32_t slot, const Twist& moved, bool among_movers) {
  // The parts of a long body that are near its pivot move too little to need a cast.
  const bool has_slow_parts = !among_movers && world.bodies.is_long(slot);
  const float depth = has_slow_parts ? depth_of(world, slot) : kInfinity;
  float fraction = 1;
  for_each_inner_sphere(world.bodies.cold[slot], [&](InnerSphere ball, const Surface& surface) {
    const SpherePath path = path_of(world, slot, moved, ball);
    const float safe = max((1 - kOverrunFraction) * path.radius - depth, 1e-7F);
    if (length_squared(path.motion) < safe * safe) return;
    const Ray ray = ray_along(path, path.motion);
    const auto check = [&](uint32_t other) {
      fraction = min(fraction, time_of_impact_with(world, slot, path, surface, other));
      return ray.max_distance;
    };
    if (among_movers) return world.broadphase.cast(ray, {}, check);
    world.broadphase.statics().cast(ray, {}, check);
  });
  return fraction;
}

/// Whether the solver has changed the body's motion by more than its speculative contacts cover.
bool is_deflected(WorldState& world, uint32_t slot) {
  const Vec3 expected = world.bodies.motions[slot].velocity * world.solver.step_s();
  const Vec3 moved = world.solver.displacement(world.bodies.in_solver[slot]).linear;
  return length(moved - expected) >
         max(kSafeFraction * world.bodies.extents[slot].inner_radius, tuning::kSpeculativeDistance_m);
}

/// Whether the body kept to its predicted path, along which the narrow phase found nothing of the level.
bool stays_clear(WorldState& world, uint32_t slot) {
  if (world.solver.level_contact_count(world.bodies.in_solver[slot]) > 0) return false;
  const BodyMotion& motion = world.bodies.motions[slot];
  const Twist& moved = world.solver.displacement(world.bodies.in_solver[slot]);
  const float step_s = world.solver.step_s();
  return length(moved.linear - motion.velocity * step_s) +
             length(moved.angular - motion.angular_velocity * step_s) * motion.turn_radius <=
         kSafeFraction * world.bodies.extents[slot].inner_radius;
}

/// Returns whether the motion was clamped.
bool clamp_to_time_of_impact(WorldState& world, uint32_t slot, bool among_movers) {
  assert(world.bodies.is_awake(slot) && world.bodies.is_dynamic(slot));
  const SolverBody body = world.bodies.in_solver[slot];
  Twist& moved = world.solver.displacement(body);
  if (moved.is_exact == 0 && !world.solver.is_jointed(body) &&
      std::holds_alternative<CompoundRef>(world.bodies.cold[slot].shape))
    moved.angular = clamp_length(moved.angular, kMaxCompoundTurn_rad);
  if (!among_movers && stays_clear(world, slot)) return false;
  const float fraction = time_of_impact(world, slot, moved, among_movers);
  if (fraction >= 1) return false;
  moved.linear *= fraction;
  // The direct solver's rotation matches the new spin, and scaling it would change the energy.
  if (moved.is_exact == 0) moved.angular *= fraction;
  // Part of an arc does not lie on its chord, so the shorter move may still be unsafe.
  if (time_of_impact(world, slot, moved, false) < 1) moved = {};
  invalidate_contacts(world, slot);
  return true;
}

bool is_fast(const Bodies& bodies, uint32_t slot, const Twist& moved) {
  const BodyExtent& extent = bodies.extents[slot];
  const float linear = length_squared(moved.linear), safe = kSafeFraction * extent.inner_radius;
  const float arm = extent.radius - extent.convex_radius, angular = length_squared(moved.angular) * arm * arm;
  return 2 * (linear + angular) > safe * safe &&
         std::sqrt(linear) + bodies.swing(slot, unrotate(bodies.motions[slot].rotation, moved.angular)) >
             safe;
}

void find_fast_bodies(WorldState& world) {
  const Bodies& bodies = world.bodies;
  const auto count = static_cast<uint32_t>(bodies.awake.size());
  world.executor.for_each(count, kCcdGrain, [&](uint32_t begin, uint32_t end, uint32_t worker) {
    // Listing the constrained bodies first needs no branch, and allows prefetching.
    for (uint32_t first = begin; first < end; first += kCcdGrain) {
      std::array<SolverBody, kCcdGrain> held;
      uint32_t size = 0;
      for (SolverBody body = first + 1; body <= std::min(first + kCcdGrain, end); ++body) {
        held[size] = body;
        size += world.solver.constrains(body) ? 1 : 0;
      }
      for (uint32_t i = 0; i < size; ++i) {
        const SolverBody soon = held[std::min(i + 8, size - 1)];
        prefetch(&bodies.extents[bodies.awake[soon - 1]]);
        prefetch(&world.solver.displacement(soon));
        const uint32_t slot = bodies.awake[held[i] - 1];
        if (is_fast(bodies, slot, world.solver.displacement(held[i])))
          world.workers[worker].found.push_back(slot);
      }
    }
  });
}

}  // namespace

void solve_continuous_collision(WorldState& world) {
  find_fast_bodies(world);
  for (int round = 0;; ++round) {
    std::vector<uint32_t>& suspects = world.collect_found();
    if (suspects.empty() || round == kCcdRounds) return suspects.clear();
    for (const uint32_t slot : suspects) {
      if (!world.bodies.is_awake(slot) || !world.bodies.cold[slot].has_solids) continue;
      if (!clamp_to_time_of_impact(world, slot, round > 0 || is_deflected(world, slot))) continue;
      world.pairs.for_each_of(slot, [&](const Pair& pair, uint32_t other) {
        if (pair.manifolds != nullptr && world.bodies.is_dynamic(other)) world.slots.push_back(other);
      });
    }
    suspects.assign(world.slots.begin(), world.slots.end());
    world.slots.clear();
  }
}

}  // namespace arbiter::physics
