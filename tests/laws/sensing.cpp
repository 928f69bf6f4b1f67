#include "tests/laws/sensing.hpp"

#include <fmt/core.h>

#include "physics/math/rotation.hpp"
#include "physics/narrowphase/collide.hpp"
#include "physics/world.hpp"
#include "tests/bench/descriptions.hpp"

namespace arbiter::laws {
namespace {

constexpr int kSamples = 32;
constexpr float kRounding_m = 0.001F;

/// Where a kinematic body was, this long ago.
Transform earlier_pose(const bench::Engine& engine, uint32_t body, float seconds) {
  const Transform pose = engine.pose(body);
  const DVec3 turn = widen(engine.angular_velocity(body) * -seconds);
  return {pose.position - engine.velocity(body) * seconds,
          physics::to_quat(physics::rotation_by(turn)) * pose.rotation};
}

}  // namespace

Verdict Sensing::check(const bench::Engine& engine) {
  using enum physics::EventType;
  if (engine.world() == nullptr) return {};
  std::set<Pair> sensed = inside_;
  for (const physics::Event& event : engine.world()->events()) {
    const Pair pair{event.a.serial, event.b.serial};
    std::set<Pair>& open = event.type == trigger_enter || event.type == trigger_exit ? inside_ : touching_;
    const bool enters = event.type == trigger_enter || event.type == collision_enter;
    const bool exits = event.type == trigger_exit || event.type == collision_exit;
    if ((enters && !open.insert(pair).second) || (exits && open.erase(pair) == 0))
      return {{Law::events,
               fmt::format("#{} and #{} {} twice", pair.first, pair.second, enters ? "met" : "parted")}};
    if (event.type == trigger_enter) sensed.insert(pair);
  }
  for (uint32_t zone = 0; zone < scene_.bodies.size(); ++zone) {
    for (uint32_t visitor = 0; scene_.bodies[zone].trigger && visitor < scene_.bodies.size(); ++visitor) {
      if (scene_.bodies[visitor].trigger || scene_.bodies[visitor].is_static()) continue;
      if (Verdict verdict =
              check_trigger(engine, zone, visitor, sensed.contains({serial(zone), serial(visitor)})))
        return verdict;
    }
  }
  return {};
}

/// The visitor must be sensed if the trigger reached its centre, and may be if it reached a ball around it.
Verdict Sensing::check_trigger(const bench::Engine& engine, uint32_t zone, uint32_t visitor,
                               bool was_sensed) const {
  const physics::Shape outline = shape_of(scene_, scene_.bodies[zone].shape);
  const physics::Shape shape = shape_of(scene_, scene_.bodies[visitor].shape);
  const float sample_s = scene_.step_s() / kSamples;
  const float closing = length(engine.velocity(visitor) - engine.velocity(zone)) +
                        length(engine.angular_velocity(zone)) * physics::outer_radius(outline, {});
  const float radius = physics::outer_radius(shape, {}) + kRounding_m;
  const auto reaches = [&](const physics::Shape& probe, float seconds) {
    return physics::overlaps({outline, {}, earlier_pose(engine, zone, seconds)}, probe,
                             earlier_pose(engine, visitor, seconds), UINT32_MAX);
  };
  const auto broken = [&](std::string_view how) {
    return Violation{Law::events, fmt::format("#{} {}", serial(visitor), how)};
  };

  const bool inside = inside_.contains({serial(zone), serial(visitor)});
  if (!inside && reaches(physics::Sphere{physics::inner_sphere(shape).radius - kRounding_m}, 0))
    return broken("is inside");
  if (inside && !reaches(physics::Sphere{radius}, 0)) return broken("is outside");
  bool must = false, may = false;
  for (int i = 0; i <= kSamples; ++i) {
    must = must || reaches(physics::Sphere{kRounding_m}, sample_s * static_cast<float>(i));
    may = may || reaches(physics::Sphere{radius + closing * sample_s}, sample_s * static_cast<float>(i));
  }
  if (must && !was_sensed) return broken("was missed");
  if (!may && was_sensed) return broken("was never near");
  return {};
}

}  // namespace arbiter::laws
