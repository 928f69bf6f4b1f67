// How near a prediction comes to the server. `test-prediction [figures]` prints the table in the docs.

#include <fmt/format.h>

#include <iostream>
#include <numbers>

#include "tests/unit/prediction/playtest.hpp"
#include "tests/unit/prediction/scenes.hpp"
#include "tests/unit/vehicles/autopilot.hpp"

namespace arbiter::test {
namespace {

struct Outcome {
  double uncorrected = 0;  // The share of ticks.
  double drawn_right = 0;  // The share of frames in which the player was within a millimetre of the truth.
  float p99_error_m = 0;
  double replays_a_second = 0;
  double bytes_a_second = 0;
  float travelled_m = 0;
};

using Steer = std::function<void(Tester&)>;

Outcome play(Playtest& test, Tester& tester, Time time, const Steer& steer) {
  const client::PredictionStats before = tester.stats();
  Accuracy accuracy;
  Outcome outcome;
  client::Vec3 last = tester.at();
  tester.on_frame = [&](const client::Picture&) {
    accuracy.note(tester);
    outcome.travelled_m += length(tester.at() - std::exchange(last, tester.at()));
    steer(tester);
  };
  test.pass(time);
  tester.on_frame = {};
  INFO(tester.session.goodbye().text);
  REQUIRE(tester.stats().active);

  const auto gained = [&](uint64_t client::PredictionStats::* count) {
    return static_cast<double>(tester.stats().*count - before.*count);
  };
  const std::vector<float> errors = accuracy.errors(test);
  using Stats = client::PredictionStats;
  outcome.uncorrected = 1 - gained(&Stats::corrections) / gained(&Stats::ticks);
  outcome.drawn_right = static_cast<double>(std::ranges::lower_bound(errors, 0.001F) - errors.begin()) /
                        static_cast<double>(errors.size());
  outcome.p99_error_m = errors[errors.size() * 99 / 100];
  outcome.replays_a_second = gained(&Stats::replays) / client::seconds(time);
  outcome.bytes_a_second = gained(&Stats::bytes) / client::seconds(time);
  return outcome;
}

/// Changes its keys about twice a second. With a home, it mostly heads for somewhere near that.
Steer wander(Playtest& test, const std::function<client::Vec3(Tester&)>& home = {}) {
  return [&test, home](Tester& tester) {
    tester.input.jump = test.chance() < 0.01;
    if (test.chance() > 1.0 / 30) return;
    const double angle = 2 * std::numbers::pi * test.chance();
    client::Vec3 way{static_cast<float>(std::cos(angle)), 0, static_cast<float>(std::sin(angle))};
    if (home) way = way * 0.5F + home(tester) - tester.at();
    way.y = 0;
    tester.input.move = test.chance() < 0.15 ? client::Vec3{} : way * (1 / length(way));
    tester.input.look = way;
    tester.input.crouch = test.chance() < 0.1;
  };
}

std::filesystem::path real_level(const char* name) {
  auto file = std::filesystem::path(ARBITER_SOURCE_DIR) / "../shared/data/levels" / name;
  if (std::filesystem::exists(file)) return file;
  // Catch2 2 cannot skip a test, so these run alone, and tell CTest by their exit status.
  std::cerr << "skipped: there is no " << file << '\n';
  std::exit(77);
}

Outcome on_a_real_level(Route route, Time time) {
  static const scene::Scene level = scene::load(real_level("zdm2.glb"));
  scene::Scene scene = level;
  scene.room.player.control = room::Control::walk;
  scene.room.player.body = room::PlayerSettings::default_body(room::Control::walk);
  Playtest test(std::move(scene));
  return play(test, test.join("ann", route), time, wander(test));
}

Outcome on_a_real_track(Route route, Time time) {
  using physics::testing::waypoint;
  static const scene::Scene level = scene::load(real_level("track-draco.glb"));
  scene::Scene scene = level;
  // The model has a ditch where the railway crosses the road.
  scene.room.bodies.push_back({.def = {.shape = physics::Box{{7, 0.1F, 14}},
                                       .motion = physics::Motion::fixed,
                                       .pose = {{60.5F, -0.057F, 133}}}});
  room::PlayerSettings& player = scene.room.player;
  player.control = room::Control::drive;
  player.body = room::PlayerSettings::default_body(room::Control::drive);
  player.body.def.pose.rotation = arbiter::rotation_between({0, 0, -1}, normalize(waypoint(1) - waypoint(0)));
  player.spawn_points = {waypoint(0) + Vec3{0, 0.7F, 0}};
  Playtest test(std::move(scene));
  physics::testing::Autopilot autopilot(/*keyboard=*/true);
  return play(test, test.join("ann", route), time, [&](Tester& tester) {
    const auto [p, q, v, spin, asleep] = tester.drawn("ann").state;
    const room::PlayerInput keys =
        autopilot.has_finished()
            ? room::PlayerInput{.brake = 1}
            : autopilot.steer({{{p.x, p.y, p.z}, {q.x, q.y, q.z, q.w}}, {v.x, v.y, v.z}});
    tester.input = {.throttle = keys.throttle, .steer = keys.steer, .brake = keys.brake};
  });
}

Outcome on_stairs_and_a_lift(Route route, Time time) {
  Playtest test(yard(kStairsAndLift));
  // It makes for the lift, and then for the pad, in turn.
  const auto goal = [&](Tester&) { return client::Vec3{test.now / 6s % 2 == 0 ? 9.5F : -6.0F, 0, 0}; };
  return play(test, test.join("ann", route), time, wander(test, goal));
}

Outcome among_crates(Route route, Time time) {
  Playtest test(yard(
      R"(, {"name": "crate", "mass": 40, "shape": {"type": "box", "size": [1, 1, 1]}, "position": [2, 0.5, -3],
                           "repeat": {"count": [4, 1, 4], "step": [1.5, 0, 1.5]}})"));
  const auto goal = [&](Tester& tester) {
    return tester.picture->world.bodies.at(2 + static_cast<uint32_t>(test.now / 3s * 5 % 16)).state.position;
  };
  return play(test, test.join("ann", route), time, wander(test, goal));
}

Outcome round_a_ball(Route route, Time time) {
  Playtest test(yard(
      R"(, {"name": "ball", "mass": 5, "shape": {"type": "sphere", "radius": 0.5}, "position": [3, 0.5, 1],
                           "linear_damping": 0.8, "angular_damping": 0.8, "restitution": 0.5},
                          {"motion": "static", "shape": {"type": "box", "size": [1, 9, 14]}, "position": [-7, 4, 0],
                           "repeat": {"count": [2, 1, 1], "step": [14, 0, 0]}},
                          {"motion": "static", "shape": {"type": "box", "size": [14, 9, 1]}, "position": [0, 4, -7],
                           "repeat": {"count": [1, 1, 2], "step": [0, 0, 14]}})"));
  const Steer chase = wander(test, [](Tester& tester) { return tester.drawn("ball").state.position; });
  for (int i = 1; i < 8; ++i) {
    Tester& other = test.join(fmt::format("p{}", i), route);
    other.on_frame = [&](const client::Picture&) { chase(other); };
  }
  return play(test, test.join("ann", route), time, chase);
}

}  // namespace

TEST_CASE("a walker alone on stairs, a lift, a belt and a jump pad is not corrected") {
  const Outcome outcome = on_stairs_and_a_lift({}, 24s);
  CHECK(outcome.travelled_m > 50);
  CHECK(outcome.uncorrected >= 0.99);
  CHECK(outcome.drawn_right >= 0.99);
  CHECK(outcome.replays_a_second < 2);
}

TEST_CASE("each kind of control is predicted") {
  const std::string control = GENERATE("roll", "fly", "drive");
  CAPTURE(control);
  Playtest test(yard("", R"("face": "look", "control": ")" + control + "\""));
  const Steer keys = wander(test);
  const Outcome outcome = play(test, test.join("ann"), 8s, [&](Tester& tester) {
    keys(tester);
    tester.input.throttle = 1;
    tester.input.steer = tester.input.move.x;
  });
  CHECK(outcome.travelled_m > 10);
  CHECK(outcome.drawn_right >= 0.99);
  CHECK(outcome.replays_a_second < 1);
}

TEST_CASE("water, another gravity, a turntable and a hinged door are predicted") {
  const auto [bodies, more] = GENERATE(table<std::string, std::string>(
      {{R"(, {"motion": "static", "trigger": true, "shape": {"type": "box", "size": [40, 3, 40]}, "position": [0, 1.5, 0],
              "field": {"fluid": {"density": 1200, "flow": [0.3, 0, 0]}}})",
        ""},
       {R"(, {"motion": "static", "trigger": true, "shape": {"type": "box", "size": [3, 9, 40]}, "position": [2, 4, 0],
              "field": {"gravity": [0, -2, 0]}})",
        ""},
       {R"(, {"motion": "kinematic", "shape": {"type": "cylinder", "radius": 3, "height": 0.2}, "position": [3.5, 0.1, 0],
              "angular_velocity": [0, 0.8, 0]})",
        ""},
       {R"(, {"name": "door", "mass": 30, "shape": {"type": "box", "size": [0.1, 2, 2]}, "position": [2, 1.1, 0]})",
        R"(, "joints": [{"type": "hinge", "a": "door", "b": "floor", "anchor": [2, 1.1, -1], "axis": [0, 1, 0],
                         "spring": {"frequency": 0.5}}])"}}));
  CAPTURE(bodies);
  Playtest test(yard(bodies, R"("control": "walk")", more));
  const auto goal = [&](Tester&) { return client::Vec3{test.now / 2s % 2 == 0 ? 4.0F : 0.0F, 0, 0}; };
  const Outcome outcome = play(test, test.join("ann"), 8s, wander(test, goal));
  CHECK(outcome.travelled_m > 5);
  CHECK(outcome.uncorrected >= 0.99);
}

TEST_CASE("a crowd of impacts elsewhere, which changes how the server solves, leaves a player uncorrected") {
  Playtest test(yard(R"(,
    {"name": "brick", "mass": 8, "restitution": 0.6, "shape": {"type": "box", "size": [0.4, 0.4, 0.9]}, "position": [2, 0.5, 0]},
    {"restitution": 1, "friction": 0, "shape": {"type": "box", "size": [0.5, 0.5, 0.5]}, "position": [60, 0.45, 60],
     "angular_velocity": [3, 1, 2], "repeat": {"count": [20, 1, 20], "step": [3, 0, 3]}})"));
  const auto brick = [](Tester& tester) { return tester.drawn("brick").state.position; };
  const Outcome outcome = play(test, test.join("ann"), 4s, wander(test, brick));
  CHECK(length(test.referee.position("brick") - client::Vec3{2, 0.2F, 0}) > 1);
  CHECK(outcome.uncorrected >= 0.99);
}

TEST_CASE("a crowd round a ball stays within the budget") {
  const Outcome outcome = round_a_ball({}, 5s);
  CHECK(outcome.bytes_a_second < 15'000);
  CHECK(outcome.p99_error_m < 1);
}

TEST_CASE("a walker on a real level and a kart on a real track are not corrected", "[.levels]") {
  for (const Outcome& outcome : {on_a_real_level({}, 30s), on_a_real_track({}, 30s)}) {
    CHECK(outcome.travelled_m > 40);
    CHECK(outcome.uncorrected >= 0.99);
  }
}

TEST_CASE("the figures of prediction", "[.figures]") {
  const std::vector<std::pair<const char*, Outcome (*)(Route, Time)>> trials{
      {"Real level", on_a_real_level},
      {"Stairs and a lift", on_stairs_and_a_lift},
      {"Kart", on_a_real_track},
      {"16 crates", among_crates},
      {"8 round a ball", round_a_ball}};
  for (const auto& [name, trial] : trials) {
    for (const Route route : {Route{50ms}, Route{150ms}, Route{300ms}, Route{.loss = 0.01}}) {
      const Outcome got = trial(route, 60s);
      std::cout << fmt::format("| {} | {} ms{} | {:.1f}% | {:.1f}% | {:.1f} | {:.1f} | {:.1f} |\n", name,
                               route.round_trip / 1ms, route.loss > 0 ? ", 1% loss" : "",
                               100 * got.uncorrected, 100 * got.drawn_right, 1000 * got.p99_error_m,
                               got.replays_a_second, got.bytes_a_second / 1000);
    }
  }
}

}  // namespace arbiter::test
