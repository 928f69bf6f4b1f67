// Collision and trigger events.

#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// A body this deep in the level, as a fraction of its inner radius, could be pressed through it.
constexpr float kDeepFraction = 0.4F;

/// The normal component of b's motion relative to a, at one point of a manifold. Positive separates.
float along_normal(const Manifold& manifold, uint32_t point, const Twist& a, const Twist& b) {
  const Vec3 arm = manifold.tangent * manifold.arm1[point] +
                   cross(manifold.normal, manifold.tangent) * manifold.arm2[point];
  const Vec3 middle =
      b.linear + cross(b.angular, manifold.anchor_b) - a.linear - cross(a.angular, manifold.anchor_a);
  return dot(middle, manifold.normal) + dot(b.angular - a.angular, arm);
}

/// The bodies have not moved yet, so their records still hold the start of the step.
Touch touch_of(WorldState& world, const Pair& pair) {
  assert(pair.manifolds != nullptr);
  if (const Touch* direct = world.direct_solver.touch_at(world.pairs.position(pair))) return *direct;
  const BodyMotion &a = world.bodies.motions[pair.a], &b = world.bodies.motions[pair.b];
  const Twist& moved_a = world.solver.displacement(world.bodies.in_solver[pair.a]);
  const Twist& moved_b = world.solver.displacement(world.bodies.in_solver[pair.b]);
  const Twist velocity_a{a.velocity, 0, a.angular_velocity}, velocity_b{b.velocity, 0, b.angular_velocity};

  Touch touch;
  const Manifold* main = pair.manifolds;
  const auto weight = [](const Manifold* m) { return std::pair(m->step_impulse, -m->least_separation()); };
  for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    if (weight(manifold) > weight(main)) main = manifold;
    touch.impulse = clamp(touch.impulse + manifold->step_impulse, -1e30F, 1e30F);
    for (uint32_t i = 0; i < manifold->count; ++i) {
      if (manifold->separations[i] > tuning::kLinearSlop_m &&
          manifold->separations[i] > manifold->least_separation())
        continue;
      touch.depth = max(along_normal(*manifold, i, moved_a, moved_b) - manifold->separations[i], touch.depth);
      touch.speed = max(-along_normal(*manifold, i, velocity_a, velocity_b), touch.speed);
    }
  }
  touch.depth = min(touch.depth, 1e30F);
  touch.point =
      point_on_a(pair, *main, a, b) + (touch.depth > 0 ? Vec3{} : clamp_length(moved_a.linear, 1e6F));
  touch.normal = main->normal;
  return touch;
}

/// The older body comes first.
Event collision_event(const WorldState& world, const Pair& pair, EventType type) {
  const BodyId a = world.bodies.id(pair.a), b = world.bodies.id(pair.b);
  return {type, std::min(a, b), std::max(a, b)};
}

void report_collision(WorldState& world, const ContactPair& close, Worker& worker) {
  Pair& pair = world.pairs.all()[close.position];  // Seldom read, since most pairs do not change.
  float separation = kInfinity, impulse = 0;
  for (const Manifold* manifold = close.manifolds; manifold != nullptr; manifold = manifold->next) {
    separation = min(separation, manifold->least_separation());
    impulse += manifold->step_impulse;
  }
  if ((close.a & kReadOnly) != 0 && separation < -tuning::kTouchDistance_m &&
      separation < -kDeepFraction * world.bodies.extents[pair.b].inner_radius) {
    worker.found.push_back(pair.b);
  }

  const bool was = (close.flags & Pair::kTouching) != 0;
  const bool overlapped = (close.flags & Pair::kOverlapped) != 0 && close.manifolds != nullptr;
  const bool is =
      impulse > 0 || overlapped || separation <= (was ? tuning::kLinearSlop_m : tuning::kTouchDistance_m);
  const bool stays = is && (close.flags & Pair::kStayEvents) != 0 && close.b != kImmovable;
  if (was == is && !stays) return;
  pair.flags = (close.flags & ~(Pair::kTouching | Pair::kOverlapped)) | (is ? Pair::kTouching : 0);

  Event event = collision_event(world, pair,
                                !is   ? EventType::collision_exit
                                : was ? EventType::collision_stay
                                      : EventType::collision_enter);
  if (is) event.touch = touch_of(world, pair);
  if (event.a.slot != pair.a) event.touch.normal = Vec3{} - event.touch.normal;
  worker.events.push_back(event);
}

void report_trigger(WorldState& world, Pair& pair, Pair::Flag inside, Worker& worker) {
  const Bodies& bodies = world.bodies;
  const auto [trigger, visitor] = inside == Pair::kBInsideA ? IdPair{pair.a, pair.b} : IdPair{pair.b, pair.a};
  if (!bodies.cold[trigger].has_triggers || bodies.cold[visitor].motion == Motion::fixed) return;
  const TriggerOverlap result = sweep_trigger(world, trigger, visitor);

  const bool was = (pair.flags & inside) != 0, is = result == TriggerOverlap::inside;
  pair.flags = (pair.flags & ~inside) | (is ? inside : 0);
  const auto report = [&](EventType type) {
    worker.events.push_back({type, bodies.id(trigger), bodies.id(visitor)});
  };
  if (!was && result != TriggerOverlap::nothing) report(EventType::trigger_enter);
  if (was && is && (pair.flags & Pair::kStayEvents) != 0) report(EventType::trigger_stay);
  if (!is && (was || result == TriggerOverlap::crossed)) report(EventType::trigger_exit);
}

}  // namespace

void list_open(const WorldState& world, const Pair& pair, EventType collision, EventType trigger,
               std::vector<Event>& events) {
  const Bodies& bodies = world.bodies;
  if ((pair.flags & Pair::kTouching) != 0) events.push_back(collision_event(world, pair, collision));
  if ((pair.flags & Pair::kBInsideA) != 0) events.push_back({trigger, bodies.id(pair.a), bodies.id(pair.b)});
  if ((pair.flags & Pair::kAInsideB) != 0) events.push_back({trigger, bodies.id(pair.b), bodies.id(pair.a)});
}

void report_collisions(WorldState& world) {
  world.for_active_pairs([&](std::span<Pair> pairs, Worker& worker) {
    const std::span<const ContactPair> close = world.contact_pairs_of(world.chunk_of(pairs));
    for (const ContactPair& pair : close) {
      if (pair.manifolds != nullptr) prefetch(&pair.manifolds->separations);
    }
    prefetch_lists(close);
    for (const ContactPair& pair : close) report_collision(world, pair, worker);
  });
  world.collect_events();
}

void report_triggers(WorldState& world) {
  world.for_active_pairs([&](std::span<Pair> pairs, Worker& worker) {
    for (Pair& pair : pairs) {
      if ((pair.flags & Pair::kSenses) == 0) continue;
      for (const Pair::Flag inside : {Pair::kBInsideA, Pair::kAInsideB})
        report_trigger(world, pair, inside, worker);
    }
  });
}

}  // namespace arbiter::physics
