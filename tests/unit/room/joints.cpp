// The five named joints, from scene text to motion.

#include "scene/scene.hpp"
#include "tests/unit/room/harness.hpp"

namespace arbiter::room::test {
namespace {

RoomDescription jointed(const Bodies& bodies, const std::string& joints) {
  // The reader only needs to know the names.
  std::string text = R"({"joints": [)" + joints + R"(], "bodies": [)";
  for (const BodyDescription& body : bodies) {
    text += R"({"shape": {"type": "sphere", "radius": 1}, "name": ")" + body.name + "\"},";
  }
  return {kNoSleep, bodies, scene::parse(text + "]}", "joints.json").room.joints};
}

}  // namespace

TEST_CASE("a pendulum keeps its period and its swing") {
  const Vec3 start = Vec3{std::sin(radians(10)), -std::cos(radians(10)), 0} * 2;
  Sim sim(jointed({ball("bob", start, 0.05F)}, R"({"type": "ball", "a": "bob", "anchor": [0, 0, 0]})"));
  const Track track = sim.follow("bob", 900);
  std::vector<double> crossings_s;
  float last_swing = 0;
  for (size_t i = 1; i < track.size(); ++i) {
    const float x = track[i].pose.position.x;
    if (track[i - 1].pose.position.x > 0 && x <= 0) crossings_s.push_back(static_cast<double>(i) / 60);
    if (i > 720) last_swing = max(last_swing, x);
  }
  REQUIRE(crossings_s.size() == 6);
  CHECK((crossings_s.back() - crossings_s.front()) / 5 == about(2 * kPi * std::sqrt(2 / kG) * 1.002, 0.02));
  CHECK(last_swing > 0.9F * start.x);
}

TEST_CASE("a hinge's motor holds its speed") {
  Sim sim(
      jointed({box("wheel", {})}, R"({"type": "hinge", "a": "wheel", "anchor": [0, 0, 0], "axis": [0, 0, 1],
                                          "motor_speed": 3, "motor_force": 1e5})"));
  for (const auto& state : sim.run(30).follow("wheel", 210))
    REQUIRE(state.angular_velocity == Near{{0, 0, 3}, 0.03});
}

TEST_CASE("a slider keeps its line and stops at its limit") {
  Sim sim(jointed(
      {box("lift", {5, 0, 0}).velocity({1, 0, 0})},
      R"({"type": "slider", "a": "lift", "anchor": [5, 0, 0], "axis": [0, 1, 0], "min": -2, "max": 0})"));
  CHECK(sim.run(240).position("lift") == Near{{5, -2, 0}, 0.02});
}

TEST_CASE("a weld breaks under more than its force, and frees its name") {
  const RoomDescription description =
      jointed({box("light", {}).mass(5), box("heavy", {5, 0, 0}).mass(50)},
              R"({"name": "strong", "type": "fixed", "a": "light", "anchor": [0, 0, 0], "break_force": 200},
                 {"name": "weak", "type": "fixed", "a": "heavy", "anchor": [5, 0, 0], "break_force": 200})");
  Sim sim(description);
  REQUIRE(sim.run(60).events("joint_break").size() == 1);
  CHECK(sim.events("joint_break")[0].event.joint == "weak");
  CHECK(sim.position("light") == Near{{}, 0.01});
  CHECK(sim.position("heavy").y < -3);
  CHECK(sim.then(AddJoint{description.joints[1]}).run(1).frame.answers.empty());
}

TEST_CASE("a joint that is added later holds its bodies as they are then, until it is removed") {
  RoomDescription description =
      jointed({box("crate", {})}, R"({"name": "weld", "type": "fixed", "a": "crate", "anchor": [0, 0, 0]})");
  const JointDescription weld = std::exchange(description.joints, {}).at(0);
  Sim sim(description);
  const Vec3 caught = sim.run(10).position("crate");
  CHECK(sim.then(AddJoint{weld}).run(60).position("crate") == Near{caught, 0.01});
  CHECK(sim.then(RemoveJoint{"weld"}).run(60).position("crate").y == about(caught.y - kG / 2, 0.1));
}

}  // namespace arbiter::room::test
