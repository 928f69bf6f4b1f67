#pragma once

#include "tests/unit/room/harness.hpp"

namespace arbiter::room::test {

/// The height of the default walker's centre over its ground.
inline constexpr float kWalkerHalfHeight = 0.9F;

/// A room for players of 3 m/s, who climb 0.3 m and 45 degrees.
inline RoomDescription playground(Control control, Bodies bodies, Vec3 spawn_point) {
  return {.bodies = std::move(bodies),
          .player = {.control = control,
                     .body = PlayerSettings::default_body(control),
                     .spawn_points = {spawn_point},
                     .speed = 3,
                     .step_height = 0.3F,
                     .max_slope = radians(45)}};
}

/// A room with one player, "p", who has had half a second to land.
struct Play : Sim {
  explicit Play(const RoomDescription& description) : Sim(description) { then(Join{"p"}).run(30); }
  /// A walker, whose feet start just over `ground`.
  explicit Play(Bodies bodies, Vec3 ground = {})
      : Play(playground(Control::walk, std::move(bodies), ground + Vec3{0, kWalkerHalfHeight + 0.05F, 0})) {}

  Play& then(Command command) { return static_cast<Play&>(Sim::then(std::move(command))); }
  Play& run(uint32_t ticks) { return static_cast<Play&>(Sim::run(ticks)); }
  Track go(Vec3 move, uint32_t ticks, bool jump = false) {
    return then(Input{"p", {.move = move, .jump = jump}}).follow("p", ticks);
  }
  Vec3 at() const { return position("p"); }
  Vec3 feet() const { return at() - Vec3{0, kWalkerHalfHeight, 0}; }
};

/// A slope that rises along x through `through`.
inline Body ramp(float degrees, Vec3 through = {}, float length = 40) {
  const Vec3 center = through + rotate(turn({0, 0, 1}, degrees), {0, -0.5F, 0});
  return box("ramp", center, {length, 1, 20}).turned({0, 0, 1}, degrees).fixed();
}

/// A block that starts at x and runs on for 20 m.
inline Body ledge(float x, float height, std::string name = "ledge") {
  return box(std::move(name), {x + 10, height / 2, 0}, {20, height, 20}).fixed();
}

/// The farthest that a track strays from where it starts.
inline float wander(const Track& track) {
  float farthest = 0;
  for (const auto& state : track)
    farthest = max(farthest, length(state.pose.position - track[0].pose.position));
  return farthest;
}

}  // namespace arbiter::room::test
