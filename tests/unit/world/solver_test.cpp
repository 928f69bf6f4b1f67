#include "tests/unit/world/fixtures.hpp"

namespace arbiter::physics::testing {

TEST_CASE("a light box stays under a heavy one") {
  const auto [ratio, most_sinking, most_sliding] =
      GENERATE(table<float, float, float>({{100, 0.023F, 0.02F}, {1000, 0.3F, 0.1F}}));
  World world({.sleep = false});
  world.add_body(slab());
  const BodyId light = world.add_body(crate({0, 0.5F, 0}));
  BodyDef load = crate({0, 1.5F, 0});
  load.density *= ratio;
  const BodyId heavy = world.add_body(load);
  run(world, 300);
  CHECK(length(position(world, heavy) - Vec3{0, 1.5F, 0}) < most_sinking);
  CHECK(std::hypot(position(world, light).x, position(world, light).z) < most_sliding);
}

TEST_CASE("contacts are equally stiff at any tick rate") {
  const float tick_rate = GENERATE(10.0F, 30.0F, 128.0F);
  World world({.tick_rate = tick_rate});
  world.add_body(slab());
  BodyId top;
  for (int i = 0; i < 5; ++i) top = world.add_body(crate({0, 0.5F + static_cast<float>(i), 0}));
  run(world, static_cast<int>(2 * tick_rate));
  CHECK(length(position(world, top) - Vec3{0, 4.5F, 0}) < 0.01F);
  CHECK(world.state(top).asleep);
}

TEST_CASE("a body bears more contacts than there are colours") {
  World world({});
  world.add_body(slab());
  const BodyId tray = world.add_body(crate({0, 0.25F, 0}, {8, 0.25F, 8}));
  std::vector<BodyId> crates;
  for (int x = -4; x <= 4; ++x) {
    for (int z = -4; z <= 4; ++z)
      crates.push_back(
          world.add_body(crate({1.5F * static_cast<float>(x), 1.2F, 1.5F * static_cast<float>(z)})));
  }
  run(world, 120);
  CHECK(world.state(tray).asleep);
  for (const BodyId body : crates) CHECK(position(world, body).y == Approx(1).margin(0.003));
}

TEST_CASE("a tumbling body keeps its energy and its angular momentum") {
  World world({.gravity = {}, .sleep = false});
  BodyDef def = crate({}, {0.1F, 0.3F, 0.6F});
  def.angular_velocity = {0.5F, 4, 0.5F};
  const BodyId body = world.add_body(def);
  const auto momentum = [&] {
    const BodyState state = world.state(body);
    const Vec3 moments{0.45F, 0.37F, 0.1F};
    return rotate(state.pose.rotation, moments * unrotate(state.pose.rotation, state.angular_velocity));
  };
  const Vec3 before = momentum();
  const float energy = dot(before, def.angular_velocity);
  float least_up = 1;
  for (int step = 0; step < 600; ++step) {
    world.step();
    least_up = min(least_up, rotate(world.state(body).pose.rotation, {0, 1, 0}).y);
  }
  CHECK(least_up < -0.8F);  // Spin about the middle axis flips over.
  CHECK(length(momentum() - before) < 0.05F * length(before));
  CHECK(dot(momentum(), world.state(body).angular_velocity) == Approx(energy).epsilon(0.001));
}

TEST_CASE("a body whose moments no real body has keeps a rotation of unit length, and its spin") {
  World world({.gravity = {}});
  BodyDef def = crate({});
  def.inertia = Vec3{1e-12F, 1, 1e24F};
  def.angular_velocity = {1, 2, 3};
  const BodyId body = world.add_body(def);
  run(world, 10);
  const BodyState state = world.state(body);
  CHECK(dot(state.pose.rotation, state.pose.rotation) == Approx(1).margin(1e-6));
  CHECK(length(state.angular_velocity - def.angular_velocity) < 1e-4F);
}

TEST_CASE("static friction holds a crate that sliding friction would let go") {
  const float push = GENERATE(0.0F, 1.0F);
  World world({.gravity = {0.5F * kGravity, -kGravity, 0}, .sleep = false});
  BodyDef ground = slab(), def = crate({0, 0.1F, 0}, {0.5F, 0.1F, 0.5F});
  ground.surface.material = def.surface.material = {.friction = 0.3F, .static_friction = 0.7F};
  def.velocity.x = push;
  world.add_body(ground);
  const BodyId body = world.add_body(def);
  run(world, 60);
  CHECK(world.state(body).velocity.x == Approx(push * (1 + 0.2F * kGravity)).margin(0.02));
}

TEST_CASE("a crate that falls flat bounces straight up") {
  World world({});
  world.add_body(slab());
  BodyDef def = crate({0, 2.5F, 0});
  def.surface.material.restitution = 0.5F;
  const BodyId body = world.add_body(def);
  run(world, 42);
  float apex = 0;
  for (int step = 0; step < 25; ++step) {
    world.step();
    apex = max(apex, position(world, body).y);
  }
  CHECK(apex == Approx(1).margin(0.02));
  CHECK(length(world.state(body).angular_velocity) < 0.05F);
}

TEST_CASE("a ball that is struck hard does not leave through the wall behind it") {
  World world({.gravity = {}});
  world.add_body(slab({0.6F, 0, 0}, {0.01F, 5, 5}));
  const BodyId target = world.add_body(ball({}, 0.1F));
  BodyDef hammer = ball({-1, 0, 0}, 0.1F);
  hammer.velocity = {300, 0, 0};
  const BodyId striker = world.add_body(hammer);
  run(world, 30);
  CHECK(position(world, target).x < 0.5F);
  CHECK(position(world, striker).x < 0.5F);
}

TEST_CASE("a ball that is struck hard does not pass the next one") {
  World world({.gravity = {}});
  BodyDef hammer = ball({-1, 0, 0}, 0.1F);
  hammer.velocity = {200, 0, 0};
  const std::array row{world.add_body(hammer), world.add_body(ball({}, 0.1F)),
                       world.add_body(ball({0.5F, 0, 0}, 0.1F))};
  for (int step = 0; step < 10; ++step) {
    world.step();
    CHECK(position(world, row[0]).x < position(world, row[1]).x);
    CHECK(position(world, row[1]).x < position(world, row[2]).x);
  }
  float speeds = 0;
  for (const BodyId body : row) speeds += world.state(body).velocity.x;
  CHECK(speeds == Approx(200));
}

TEST_CASE("a ball that a wall stops does not touch what is behind the wall") {
  World world({.gravity = {}});
  const BodyId wall = world.add_body(slab({1, 0, 0}, {0.05F, 2, 2}));
  world.add_body(ball({2, 0, 0}, 0.2F));
  BodyDef shot = ball({}, 0.1F);
  shot.velocity = {GENERATE(300.0F, 1000.0F), 0, 0};
  world.add_body(shot);
  run(world, 10);
  REQUIRE(world.events().size() == 1);
  CHECK(world.events()[0].a == wall);
}

TEST_CASE("a rolling ball touches the floor under itself, and falls at its edge") {
  World world({}, serial_executor());
  world.add_body(slab({0, -1, 0}, {5, 1, 5}));
  BodyDef def = ball({0, 0.25F, 0}, 0.25F);
  def.velocity = {6, 0, 0};
  def.angular_velocity = {0, 0, -24};
  def.stay_events = true;
  const BodyId body = world.add_body(def);
  for (int step = 0; step < 50; ++step) {
    const Vec3 start = position(world, body);
    world.forget_changes();
    world.step();
    REQUIRE(world.events().size() == 1);
    CHECK(length(world.events()[0].touch.point - Vec3{start.x, 0, 0}) < 0.001F);
  }
  // It is now at the edge, and falls from the next step on at the latest.
  run(world, 30);
  const float fallen = 0.25F - position(world, body).y;
  CHECK(fallen > kGravity / 2 * (29.0F / 60) * (29.0F / 60));
  CHECK(fallen < kGravity / 2 * (31.0F / 60) * (31.0F / 60));
}

TEST_CASE("rolling balls that a slanted bumper sends back come to rest on the floor") {
  const float tilt = GENERATE(-0.5F, 0.5F);
  World world({}, serial_executor());
  BodyDef floor = slab();
  floor.surface.material.restitution_combine = Combine::minimum;
  world.add_body(floor);
  BodyDef bumper = slab({1.5F, 0.25F, 0}, {0.5F, 2, 100});
  bumper.pose.rotation = normalize(Quat{0, 0, tilt / 2, 1});
  world.add_body(bumper);
  // So many impacts at once are left to the iterative solver.
  std::vector<BodyId> balls;
  for (int i = -150; i < 150; ++i) {
    BodyDef def = ball({0.0002F * static_cast<float>(i), 0.25F, 0.6F * static_cast<float>(i)}, 0.25F);
    def.surface.material.restitution = 0.5F;
    def.velocity = {5, 0, 0};
    def.angular_velocity = {0, 0, -20};
    def.linear_damping = def.angular_damping = 2;
    balls.push_back(world.add_body(def));
  }
  run(world, 200);
  float worst = 0;
  for (const BodyId body : balls) worst = max(worst, std::abs(position(world, body).y - 0.25F));
  CHECK(worst < 0.001F);
}

TEST_CASE("a pyramid of crates comes to rest") {
  World world({.sleep = false});
  world.add_body(slab());
  BodyId top;
  for (int layer = 0; layer < 15; ++layer) {
    for (int i = 0; i < 15 - layer; ++i) {
      top = world.add_body(
          crate({0.55F * static_cast<float>(2 * i + layer - 14), 0.5F + static_cast<float>(layer), 0}));
    }
  }
  run(world, 600);
  CHECK(length(position(world, top) - Vec3{0, 14.5F, 0}) < 0.02F);
  CHECK(length(world.state(top).velocity) < 0.001F);
}

TEST_CASE("a heap that starts in overlap comes apart calmly") {
  World world({.gravity = {}, .sleep = false});
  Dice dice(5);
  std::vector<BodyId> balls;
  balls.reserve(20);
  for (int i = 0; i < 20; ++i) balls.push_back(world.add_body(ball(dice.within(splat(0.8F)))));
  run(world, 120);
  float fastest = 0;
  for (const BodyId body : balls) fastest = max(fastest, length(world.state(body).velocity));
  CHECK(fastest < 0.1F);
}

}  // namespace arbiter::physics::testing
