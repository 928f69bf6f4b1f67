// Scenes whose outcome follows from a law of conservation.

#include "tests/unit/room/harness.hpp"

namespace arbiter::room::test {
namespace {

/// The ring's bodies are joined to a hub, by joints that these limits make.
RoomDescription hub_and_ring(int count, float radius, const std::vector<physics::JointLimit>& limits,
                             float nudge) {
  RoomDescription scene{kNoGravity, {box("hub", {}, splat(0.5F)).velocity({nudge, 0, 0})}};
  for (int i = 0; i < count; ++i) {
    const Vec3 place =
        rotate(turn({0, 1, 0}, 360.0F * static_cast<float>(i) / static_cast<float>(count)), {radius, 0, 0});
    scene.bodies.push_back(box("b" + std::to_string(i), place, splat(0.5F)));
    const Vec3 on_hub = limits[0].max > 0 ? Vec3{} : place;
    scene.joints.push_back({"", "hub", scene.bodies.back().name, {{on_hub}, {place}, limits}, true});
  }
  return scene;
}

float top_speed(const Track& track) {
  float fastest = 0;
  for (const physics::BodyState& state : track) fastest = max(fastest, length(state.velocity));
  return fastest;
}

}  // namespace

TEST_CASE("cubes welded to a hub share its momentum, and gain no speed") {
  Sim sim(hub_and_ring(4, 1, {{.angular = false}, {.angular = true}}, 1));
  CHECK(top_speed(sim.follow("b1", 300)) < 0.21F);
  CHECK(sim.velocity("hub") == Near{{0.2F, 0, 0}, 0.001});
}

TEST_CASE("cubes on rods round a hub stay at rest") {
  Sim sim(hub_and_ring(16, 2.5F, {{false, physics::kAllAxes, 2.5F, 2.5F}}, 0));
  CHECK(top_speed(sim.follow("b3", 300)) < 0.001F);
}

TEST_CASE("dropped discs and poles never rise above their start") {
  Random random(5);
  for (const physics::Cylinder shape : {physics::Cylinder{0.12F, 0.005F}, {0.02F, 0.75F}}) {
    for (int i = 0; i < 20; ++i) {
      Body dropped = Body("dropped", shape, {0, 2, 0}).velocity({4, 0, 0});
      dropped.def.pose.rotation = random.rotation();
      Sim sim({slab(), dropped});
      const Track track = sim.follow("dropped", 180);
      CHECK(highest(track) == 2);
      CHECK(top_speed(track) < std::sqrt(16 + 2 * kG * 2));
    }
  }
}

TEST_CASE("a free body keeps its angular momentum, however it tumbles") {
  for (const Vec3 size : {Vec3{0.05F, 0.05F, 3}, Vec3{0.3F, 0.02F, 1}}) {
    const Vec3 square = size * size, moments{square.y + square.z, square.x + square.z, square.x + square.y};
    const Vec3 spin{5, 1, 20};
    Sim sim({box("rod", {}, size).spin(spin)}, kNoGravity);
    const physics::BodyState end = sim.run(300).state("rod");
    const Vec3 own = unrotate(end.pose.rotation, end.angular_velocity);
    CHECK(rotate(end.pose.rotation, moments * own) == Near{moments * spin, 0.005 * length(moments * spin)});
    CHECK(dot(own, moments * own) == Approx(dot(spin, moments * spin)).epsilon(0.02));
  }
}

TEST_CASE("a body turns as far as its spin says, at any speed") {
  Sim sim({box("top", {}).spin({0, 500, 0})}, kNoGravity);
  const Vec3 x = rotate(sim.run(1).state("top").pose.rotation, {1, 0, 0});
  CHECK(x == Near{{std::cos(500.0F / 60), 0, -std::sin(500.0F / 60)}, 0.001});
}

TEST_CASE("a bob that is whirled on a hinge keeps its speed") {
  RoomDescription scene{kNoGravity, {ball("bob", {1, 0, 0}, 0.1F).velocity({0, 30, 0}).spin({0, 0, 30})}};
  scene.joints.push_back(
      {"", "", "bob", {{}, {}, {{.angular = false}, {true, physics::kAxisX | physics::kAxisY}}}, true});
  CHECK(length(Sim(scene).run(600).velocity("bob")) == about(30, 0.1));
}

TEST_CASE("a crate keeps its place on a turntable") {
  Sim sim({box("table", {0, -0.25F, 0}, {14, 0.5F, 14}).kinematic().spin({0, 1, 0}),
           box("crate", {2, 0.25F, 0}, splat(0.5F)).velocity({0, 0, -2}).spin({0, 1, 0})});
  CHECK(length(sim.run(1800).position("crate") * Vec3{1, 0, 1}) == about(2, 0.02));
}

TEST_CASE("crates that touch on a turntable go round together, and neither part nor sink into each other") {
  const auto riding = [](const char* name, Vec3 at) {
    return box(name, at, splat(0.5F)).velocity(cross({0, 1, 0}, at)).spin({0, 1, 0});
  };
  Sim sim({box("table", {0, -0.25F, 0}, {14, 0.5F, 14}).kinematic().spin({0, 1, 0}),
           riding("inner", {1.5F, 0.25F, 0}), riding("outer", {2, 0.25F, 0}), riding("top", {2, 0.75F, 0})});
  const Transform table = sim.run(900).state("table").pose;
  CHECK(to_local(table, sim.position("inner")) == Near{{1.5F, 0.5F, 0}, 0.01});
  CHECK(to_local(table, sim.position("top")) == Near{{2, 1, 0}, 0.01});
  CHECK(length(sim.position("outer") - sim.position("inner")) == about(0.5, 0.005));
}

TEST_CASE("a blow passes along a row of touching balls") {
  Bodies balls{ball("cue", {-2, 0, 0}).velocity({4, 0, 0}).restitution(1).friction(0)};
  for (int i = 0; i < 4; ++i)
    balls.push_back(ball("b" + std::to_string(i), {static_cast<float>(i), 0, 0}).restitution(1));
  Sim sim(balls, kNoGravity);
  sim.run(60);
  for (const char* name : {"cue", "b0", "b1", "b2"}) CHECK(sim.velocity(name) == Near{{}, 0.02});
  CHECK(sim.velocity("b3") == Near{{4, 0, 0}, 0.02});
}

TEST_CASE("a slow half-ball cut leaves at 30 degrees, whenever in the tick it comes") {
  constexpr float kRadius = 0.028575F;
  for (int i = 0; i < 8; ++i) {
    const Vec3 start{-0.15F - static_cast<float>(i) / 480, 0, kRadius};
    Sim sim({ball("cue", start, kRadius).velocity({1, 0, 0}).friction(0).restitution(0.95F),
             ball("object", {}, kRadius)},
            {.gravity = {}, .bounce_threshold = 0});
    const Vec3 velocity = sim.run(20).velocity("object");
    CHECK(std::atan2(-velocity.z, velocity.x) == about(radians(30), radians(0.5F)));
  }
}

TEST_CASE("a bounce takes no time") {
  // The ball's centre has 0.8 m between the walls, and bounces twice in most ticks at the higher speed.
  for (const auto& [speed, end] : {std::pair{10.2F, 0.2F}, {100.1F, 0.1F}}) {
    Sim sim({box("left", {-1, 0, 0}).fixed(), box("right", {1, 0, 0}).fixed(),
             ball("ball", {}, 0.1F).velocity({speed, 0, 0}).restitution(1)},
            kNoGravity);
    CHECK(std::abs(sim.run(60).position("ball").x) == about(end, 0.001 * speed));
    CHECK(length(sim.velocity("ball")) == about(speed, 0.01 * speed));
  }
}

}  // namespace arbiter::room::test
