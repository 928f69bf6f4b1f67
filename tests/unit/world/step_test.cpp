#include <cstring>

#include "physics/shapes/hull.hpp"
#include "physics/shapes/mesh.hpp"
#include "tests/support/allocations.hpp"
#include "tests/unit/world/fixtures.hpp"

namespace arbiter::physics::testing {
namespace {

/// A pit of mixed shapes, some of them jointed, which a paddle stirs inside a trigger.
struct Pit {
  explicit Pit(int count) {
    defs.push_back(slab());
    for (const float side : {-9.0F, 9.0F}) {
      defs.push_back(slab({side, 10, 0}, {1, 10, 10}));
      defs.push_back(slab({0, 10, side}, {10, 10, 1}));
    }
    defs.push_back({.shape = Sphere{4}, .surface = {.trigger = true}, .motion = Motion::fixed});
    defs.push_back({.shape = Box{{5, 0.4F, 0.2F}},
                    .motion = Motion::kinematic,
                    .pose = {{0, 0.4F, 0}},
                    .angular_velocity = {0, 1, 0}});
    const std::array<Shape, 4> shapes{Sphere{0.5F}, Box{{0.4F, 0.3F, 0.5F}}, Capsule{0.3F, 0.2F},
                                      Cylinder{0.4F, 0.3F}};
    Dice dice(7);
    for (int i = 0; i < count; ++i) {
      const std::array<int, 3> cell{i % 12 - 6, 1 + i / 144, i / 12 % 12 - 6};
      const Vec3 at{static_cast<float>(cell[0]), static_cast<float>(cell[1]), static_cast<float>(cell[2])};
      defs.push_back({.shape = shapes[dice.below(4)], .pose = {at * 1.2F + dice.within(splat(0.05F))}});
      defs.back().surface.material.restitution = i % 5 == 0 ? 0.5F : 0;
    }
  }

  World build(Executor& executor, WorldSettings settings = {}) const {
    World world(settings, executor);
    BodyId previous;
    for (const BodyDef& def : defs) {
      const BodyId body = world.add_body(def);
      if (body.serial > 8 && body.serial % 12 < 4) world.add_joint(joint(body.serial), previous, body);
      previous = body;
    }
    return world;
  }

  const JointDef& joint(uint32_t body) const { return joints[body % 12]; }

  std::vector<BodyDef> defs;
  const JointDef pin{.frame_a = {{0.6F, 0, 0}}, .frame_b = {{-0.6F, 0, 0}}, .limits = {{}}};
  const std::array<JointDef, 4> joints{
      pin, pin, JointDef{pin.frame_a, pin.frame_b, {{}, {true, kAxisX | kAxisY}, {true, kAxisZ, -1, 1}}},
      JointDef{.limits = {{.max = 1.5F}}, .break_force = 20'000}};
};

void advance(World& world, int steps) {
  for (int i = 0; i < steps; ++i) {
    world.step();
    world.forget_changes();
  }
}

}  // namespace

TEST_CASE("threads and lane widths change no bit of a world") {
  const Pit pit(900);
  World reference = pit.build(serial_executor());
  advance(reference, 70);
  uint32_t threads = 1;
  at_every_simd_level([&] {
    const auto executor = make_thread_pool(++threads);
    World world = pit.build(*executor);
    advance(world, 70);
    CHECK((world.save() == reference.save()));
  });
}

TEST_CASE("threads and lane widths change no bit of many small islands on a mesh") {
  std::vector<Vec3> points;
  std::vector<TriangleIndices> triangles;
  constexpr uint32_t kSide = 60;
  Dice dice(3);
  for (uint32_t z = 0; z < kSide; ++z) {
    for (uint32_t x = 0; x < kSide; ++x) {
      const auto at = static_cast<uint32_t>(points.size());
      points.push_back({static_cast<float>(x), dice.between(0, 0.3F), static_cast<float>(z)});
      if (x > 0 && z > 0)
        triangles.insert(triangles.end(), {{at, at - 1, at - kSide}, {at - 1, at - kSide - 1, at - kSide}});
    }
  }
  const MeshInstance ground{std::make_shared<const Mesh>(points, triangles)};
  const Shape spike = std::make_shared<const Hull>(
      std::vector<Vec3>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
      std::vector<uint16_t>{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}, std::array<uint16_t, 4>{3, 3, 3, 3});
  const auto saved_with = [&](uint32_t threads) {
    const auto executor = make_thread_pool(threads);
    World world({}, *executor);
    world.add_body({.shape = ground, .motion = Motion::fixed});
    for (uint32_t i = 0; i < points.size(); i += 4) {
      world.add_body({.shape = i % 3 == 0 ? Box{splat(0.3F)} : spike,
                      .pose = {points[i] + Vec3{0, 0.7F, 0}},
                      .velocity = {1, 0, 0}});
    }
    advance(world, 45);
    REQUIRE(world.counts().manifolds > 900);
    return world.save();
  };
  const std::vector<std::byte> reference = saved_with(1);
  uint32_t threads = 1;
  at_every_simd_level([&] { CHECK((saved_with(++threads) == reference)); });
}

TEST_CASE("a world that is solved region by region moves as a small one does") {
  const Pit pit(150);
  // Bystanders that touch nothing make the world large, and spread the pit's bodies over all its regions.
  const auto poses_among = [&](int bystanders_each, uint32_t threads) {
    const auto executor = make_thread_pool(threads);
    World world({.sleep = false}, *executor);
    std::vector<BodyId> bodies;
    for (const BodyDef& def : pit.defs) {
      const auto count = static_cast<uint32_t>(bodies.size());
      bodies.push_back(world.add_body(def));
      if (count > 8 && count % 12 < 4) world.add_joint(pit.joint(count), bodies[count - 1], bodies[count]);
      for (int i = 0; i < bystanders_each; ++i)
        world.add_body(ball({200 + 2 * static_cast<float>(i), 0, 2 * static_cast<float>(count)}));
    }
    advance(world, 40);
    std::vector<Transform> poses;
    poses.reserve(bodies.size());
    for (const BodyId body : bodies) poses.push_back(world.state(body).pose);
    return poses;
  };
  CHECK((poses_among(420, 2) == poses_among(0, 1)));
}

TEST_CASE("a steady step allocates nothing") {
  World world = Pit(60).build(serial_executor(), {.sleep = false});
  advance(world, 1500);
  const size_t before = test::allocation_count();
  advance(world, 100);
  const size_t after = test::allocation_count();
  CHECK(world.counts().manifolds > 60);
  CHECK(after == before);
}

TEST_CASE("sleepers take no part in a step") {
  World world({});
  world.add_body(slab());
  for (int i = 0; i < 40; ++i) world.add_body(crate({2 * static_cast<float>(i), 0.5F, 0}));
  BodyDef roller = ball({0, 0.5F, 5});
  roller.velocity = {1, 0, 0};
  const BodyId rolling = world.add_body(roller);
  advance(world, 60);
  world.step();
  CHECK(world.counts().awake == 1);
  CHECK(std::vector(world.changed().begin(), world.changed().end()) == std::vector{rolling});
}

TEST_CASE("a trigger that appears around a sleeper finds it and lets it sleep") {
  World world({});
  world.add_body(slab());
  const BodyId sleeper = world.add_body(crate({0, 0.5F, 0}));
  advance(world, 60);
  const BodyId zone =
      world.add_body({.shape = Sphere{3}, .surface = {.trigger = true}, .motion = Motion::fixed});
  CHECK_FALSE(world.at_rest());
  run(world, 3);
  REQUIRE(world.events().size() == 1);
  CHECK(world.events()[0].type == EventType::trigger_enter);
  CHECK(world.events()[0].a == zone);
  CHECK(world.state(sleeper).asleep);
  CHECK(world.at_rest());
}

TEST_CASE("a body that is about to sleep is still pushed out of a new wall") {
  const int steps = GENERATE(range(30, 43));
  World world({});
  world.add_body(slab());
  const BodyId body = world.add_body(crate({0, 0.5F, 0}));
  run(world, steps);
  world.add_body(slab({0.6F, 0.5F, 0}, splat(0.5F)));
  run(world, 90);
  CHECK(position(world, body).x == Approx(-0.4).margin(0.005));
}

TEST_CASE("a restored world gives a new joint the same id") {
  const BodyDef def = ball({});
  const JointDef joint;
  World world({});
  const BodyId body = world.add_body(def);
  const JointId first = world.add_joint(joint, body, {}), second = world.add_joint(joint, body, {});
  world.remove_joint(second);
  world.remove_joint(first);
  advance(world, 1);
  World restored({});
  restored.restore(
      world.save(), [&](BodyId) -> const BodyDef& { return def; },
      [&](JointId) -> const JointDef& { return joint; });
  CHECK(restored.add_joint(joint, body, {}) == world.add_joint(joint, body, {}));
}

TEST_CASE("a saved world with a wild number in it is refused, or reports finite touches") {
  // The ball is paired with the crate, and does not touch it.
  std::array defs{slab(), crate({0, 0.5F, 0}), ball({0.95F, 1.45F, 0.95F})};
  defs[1].stay_events = true;
  World world({});
  for (const BodyDef& def : defs) world.add_body(def);
  run(world, 3);
  const JointDef joint;
  int refused = 0;
  for (const float wild : {3e38F, -3e38F, kInfinity, -kInfinity}) {
    for (size_t at = 0; at + sizeof wild <= world.save().size(); ++at) {
      CAPTURE(wild, at);
      std::vector<std::byte> saved = world.save();
      std::memcpy(&saved[at], &wild, sizeof wild);
      World restored({});
      try {
        restored.restore(
            saved, [&](BodyId id) -> const BodyDef& { return defs[(id.slot - 1) % defs.size()]; },
            [&](JointId) -> const JointDef& { return joint; });
      } catch (const std::invalid_argument&) {
        ++refused;
        continue;
      }
      restored.step();
      for (const Event& event : restored.events()) {
        const auto& [point, normal, depth, speed, impulse] = event.touch;
        REQUIRE((is_finite(point) && is_finite(normal) && is_finite(Vec3{depth, speed, impulse})));
      }
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("a saved world that is cut short is refused") {
  const BodyDef def = ball({});
  const JointDef joint;
  World world({});
  world.add_joint(joint, world.add_body(def), {});
  world.add_body(def);
  advance(world, 1);
  const std::vector<std::byte> saved = world.save();
  for (size_t size = 0; size < saved.size(); size += 3) {
    CHECK_THROWS_AS(World({}).restore(
                        std::span(saved).first(size), [&](BodyId) -> const BodyDef& { return def; },
                        [&](JointId) -> const JointDef& { return joint; }),
                    std::invalid_argument);
  }
}

}  // namespace arbiter::physics::testing
