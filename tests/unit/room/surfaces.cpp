// Resting and sliding on meshes and seams, and bodies that are too fast for one step.

#include "fitting/fit.hpp"
#include "physics/shapes/compound.hpp"
#include "physics/shapes/mesh.hpp"
#include "tests/unit/room/harness.hpp"

namespace arbiter::room::test {

TEST_CASE("each shape comes to rest on a mesh, touches it once, and sleeps") {
  const std::vector<Vec3> pyramid = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, 1, 0}, {0, 0.2F, 0}};
  Sim sim({grid(), ball("ball", {0.3F, 1, 0.4F}), box("crate", {3.2F, 1, 0.1F}),
           Body("pill", physics::Capsule{0.3F, 0.5F}, {6, 1, 0.3F}).turned({0, 0, 1}, 90),
           Body("drum", physics::Cylinder{0.5F, 0.5F}, {-3.8F, 1, 0.4F}),
           Body("pyramid", fitting::make_hull(pyramid).hull, {-7.7F, 0.5F, 0.2F})});
  sim.run(300);
  const std::map<std::string, float> heights = {
      {"ball", 0.5F}, {"crate", 0.5F}, {"pill", 0.3F}, {"drum", 0.5F}, {"pyramid", 0}};
  for (const auto& each : heights) {
    CAPTURE(each.first);
    CHECK(sim.position(each.first).y == about(each.second, 0.01));
    CHECK(sim.state(each.first).asleep);
    CHECK(sim.events(each.first, "floor") == Words{"enter"});
  }
}

TEST_CASE("a ball rolls straight across a diagonal seam") {
  const Vec3 gravity = Vec3{std::sin(radians(15)), -std::cos(radians(15)), 0} * kG;
  const Vec3 end =
      Sim({grid(1, 20), ball("ball", {-5, 0.5F, 1})}, {.gravity = gravity}).run(180).position("ball");
  CHECK(end.x == about(-5 + gravity.x * 5 / 7 * 9 / 2, 0.2));
  CHECK(end.z == about(1, 0.01));
}

TEST_CASE("nothing hops on the inner edges of a flat mesh") {
  const physics::Shape shape =
      GENERATE(as<physics::Shape>{}, physics::Sphere{0.5F}, physics::Box{splat(0.5F)},
               physics::Capsule{0.3F, 0.2F}, physics::Cylinder{0.5F, 0.5F});
  CAPTURE(shape.index());
  Sim sim({grid().friction(0), Body("puck", shape, {-9.3F, 0.5F, -4.1F}).friction(0)});
  sim.run(29).then(Set{.body = "puck", .velocity = Vec3{8, 0, 3}}).run(2);
  for (const auto& state : sim.follow("puck", 119)) REQUIRE(state.velocity == Near{{8, 0, 3}, 0.05});
  CHECK(sim.events("puck", "floor") == Words{"enter"});
}

TEST_CASE("a crate does not trip where static boxes meet") {
  const Vec3 velocity{GENERATE(2.F, 4.3F, 5.3F), 0, 0};
  Bodies bodies = {box("crate", {0.2F, 0.5F, 0}).friction(0)};
  for (int i = 0; i < 20; ++i) {
    bodies.push_back(box("", {static_cast<float>(i), -0.5F, 0}, {1, 1, 3}).fixed().friction(0));
  }
  Sim sim(bodies);
  sim.run(29).then(Set{.body = "crate", .velocity = velocity}).run(2);
  for (const auto& state : sim.follow("crate", 179)) REQUIRE(state.velocity == Near{velocity, 0.05});
}

TEST_CASE("triangles of no area are not felt") {
  Body ground = grid(2, 5);
  auto& mesh = std::get<physics::MeshInstance>(ground.def.shape).mesh;
  std::vector<Vec3> points(mesh->vertices().begin(), mesh->vertices().end());
  std::vector<physics::TriangleIndices> triangles(mesh->triangles().begin(), mesh->triangles().end());
  const auto first = static_cast<uint32_t>(points.size());
  points.insert(points.end(), {{-5, 0, 0}, {0, 0, 0}, {5, 0, 0}});
  triangles.insert(triangles.end(), {{first, first + 1, first + 2}, {first + 1, first + 1, first}});
  mesh = std::make_shared<const physics::Mesh>(points, triangles);
  CHECK(Sim({ground, ball("ball", {0, 1, 0})}).run(120).position("ball") == Near{{0, 0.5F, 0}, 0.02});
}

TEST_CASE("a ball passes between a compound's children, and not through one") {
  const physics::Box post{splat(0.5F)};
  const std::vector<physics::Child> posts = {{post, {{0, 0, -1.5F}, {}}}, {post, {{0, 0, 1.5F}, {}}}};
  Sim sim(
      {Body("gate", std::make_shared<const physics::Compound>(posts), {}).fixed(),
       ball("through", {-3, 0, 0}).velocity({4, 0, 0}), ball("stopped", {-3, 0, 1.5F}).velocity({4, 0, 0})},
      kNoGravity);
  CHECK(sim.run(90).events("gate", "through").empty());
  CHECK(sim.position("stopped") == Near{{-1, 0, 1.5F}, 0.02});
}

TEST_CASE("a bullet stops on a thin floor") {
  const Body ground = GENERATE(as<Body>{}, box("floor", {0, -0.05F, 0}, {40, 0.1F, 40}).fixed(), grid());
  const float speed = GENERATE(30.F, 100.F, 300.F, 1900.F);
  CAPTURE(speed);
  Sim sim({ground, ball("bullet", {0.3F, 10.2F, 0.4F}, 0.11F).velocity({0, -speed, 0})}, kNoGravity);
  CHECK(lowest(sim.follow("bullet", 60)) == about(0.11, 0.03));
  CHECK(sim.touch("bullet", "floor").normal == Near{{0, -1, 0}, 0.001});
}

TEST_CASE("a dumb-bell that is hammered or fired at a mesh never ends up astride it") {
  const std::vector<physics::Child> ends = {{physics::Sphere{0.09F}, {{-0.1F, 0, 0}, {}}},
                                            {physics::Box{splat(0.07F)}, {{0.08F, 0, 0}, {}}}};
  const physics::Shape bell = std::make_shared<const physics::Compound>(ends);
  Random random(3);
  for (int trial = 0; trial < 400; ++trial) {
    CAPTURE(trial);
    const bool fired = trial % 2 == 0;
    Body body("bell", bell, {0, fired ? random.between(1, 2) : 0.2F, 0});
    body.def.pose.rotation = random.rotation();
    if (fired) body.velocity({0, -100, 0}).spin(random.vector(30));
    Sim sim({grid(1, 400), body, box("hammer", {fired ? 9.F : 0.F, 1, 0}).mass(500).velocity({0, -100, 0})});
    const Transform pose = sim.run(20).state("bell").pose;
    REQUIRE(min((pose * ends[0].pose).position.y, (pose * ends[1].pose).position.y) > 0);
  }
}

TEST_CASE("two bullets meet, wherever in a tick that falls") {
  const float x = GENERATE(5.5F, 5.15F, 4.8F, 4.45F, 4.1F);
  Sim sim(
      {ball("a", {-x, 0, 0}, 0.1F).velocity({100, 0, 0}), ball("b", {x, 0, 0}, 0.1F).velocity({-100, 0, 0})},
      kNoGravity);
  for (int tick = 0; tick < 30; ++tick) {
    sim.run(1);
    REQUIRE(sim.position("a").x < sim.position("b").x);
  }
  CHECK(sim.velocity("a") == Near{{}, 0.5});
}

TEST_CASE("a bullet enters and leaves a thin trigger") {
  Sim sim(
      {box("line", {10.8F, 0, 0}, {0.1F, 4, 4}).trigger(), ball("bullet", {}, 0.1F).velocity({120, 0, 0})},
      kNoGravity);
  CHECK(sim.run(20).events("line", "bullet") == Words{"trigger_enter", "trigger_exit"});
}

TEST_CASE("a miss by twelve millimetres is neither felt nor reported") {
  const float x = GENERATE(-5.F, -4.95F, -4.9F);
  Sim sim({ball("post", {}).fixed(), ball("ball", {x, 1.012F, 0}).velocity({10, 0, 0})}, kNoGravity);
  CHECK(sim.run(60).velocity("ball") == Near{{10, 0, 0}, 0.001});
  CHECK(sim.events("post", "ball").empty());
}

}  // namespace arbiter::room::test
