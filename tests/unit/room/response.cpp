// How bodies move and answer a collision, against closed-form values.

#include "physics/shapes/compound.hpp"
#include "tests/unit/room/harness.hpp"

namespace arbiter::room::test {

TEST_CASE("a second of free fall gives g and half of g") {
  Sim sim({ball("ball", {})});
  CHECK(sim.run(60).velocity("ball") == Near{{0, -kG, 0}, 0.001});
  CHECK(sim.position("ball").y == about(-kG / 2, 0.09));
}

TEST_CASE("a head-on impact follows the masses and the restitution") {
  const auto [e, mass_a, mass_b] =
      GENERATE(Vec3{1, 1, 1}, Vec3{0.5F, 1, 3}, Vec3{0, 2, 5}, Vec3{0.9F, 100, 1});
  Sim sim({ball("a", {-2, 0, 0}).velocity({4, 0, 0}).mass(mass_a).restitution(e).friction(0),
           ball("b", {2, 0, 0}).velocity({-1, 0, 0}).mass(mass_b).restitution(e).friction(0)},
          kNoGravity);
  const float impulse = (1 + e) * 5 / (1 / mass_a + 1 / mass_b);
  CHECK(sim.run(90).velocity("a") == Near{{4 - impulse / mass_a, 0, 0}, 0.03});
  CHECK(sim.velocity("b") == Near{{impulse / mass_b - 1, 0, 0}, 0.03});
  CHECK(sim.touch("a", "b").speed == about(5, 0.1));
  CHECK(sim.touch("a", "b").impulse == Approx(impulse).epsilon(0.02));
}

TEST_CASE("a static floor mirrors an elastic ball's velocity") {
  Sim sim({slab(), ball("ball", {0, 2, 0}).velocity({3, -4, 0}).restitution(1).friction(0)}, kNoGravity);
  CHECK(sim.run(60).velocity("ball") == Near{{3, 4, 0}, 0.02});
}

TEST_CASE("an elastic ball neither gains nor loses height") {
  Sim sim({slab(), ball("ball", {0, 5.5F, 0}).restitution(1)});
  CHECK(highest(sim.follow("ball", 2370)) <= 5.55F);
  CHECK(highest(sim.follow("ball", 130)) == about(5.375, 0.175));
}

TEST_CASE("overlap is shared out by inverse mass, and adds no speed") {
  Sim sim({ball("light", {-0.3F, 0, 0}).mass(1), ball("heavy", {0.3F, 0, 0}).mass(3)}, kNoGravity);
  CHECK(sim.run(120).position("light") == Near{{-0.6F, 0, 0}, 0.02});
  CHECK(sim.position("heavy") == Near{{0.4F, 0, 0}, 0.02});
  CHECK(sim.velocity("light") == Near{{}, 0.01});
  CHECK(sim.touch("light", "heavy").depth == about(0.4, 0.001));
  CHECK(sim.touch("light", "heavy").normal == Near{{1, 0, 0}, 0.001});
}

TEST_CASE("two bodies on one spot part evenly") {
  const physics::Shape shape =
      GENERATE(as<physics::Shape>{}, physics::Sphere{0.5F}, physics::Box{splat(0.5F)});
  Sim sim({Body("a", shape, {0, 5, 0}), Body("b", shape, {0, 5, 0})}, kNoGravity);
  const Vec3 a = sim.run(180).position("a"), b = sim.position("b");
  CHECK(length(a - b) == about(1.235, 0.265));
  CHECK((a + b) / 2 == Near{{0, 5, 0}, 0.002});
}

TEST_CASE("a first touch gives the least overlap and its direction") {
  const auto check = [](const Body& a, const Body& b, Vec3 normal, float depth) {
    const physics::Touch touch = Sim({a, b}, kNoGravity).run(2).touch("a", "b");
    CHECK(touch.normal == Near{normalize(normal), 0.001});
    CHECK(touch.depth == about(depth, 0.001));
  };
  const float root2 = std::sqrt(2.F);
  SECTION("face to face") {
    check(box("a", {}, splat(2)).aligned(), box("b", {0.5F, 0.2F, 1.9F}, splat(2)).aligned(), {0, 0, 1},
          0.1F);
  }
  SECTION("a ball on a corner") {
    check(box("a", {}, splat(2)).aligned().fixed(), ball("b", {1.2F, 1.2F, 1.1F}), {2, 2, 1}, 0.2F);
  }
  SECTION("crossed edges") {
    check(box("a", {}).turned({1, 0, 0}, 45).fixed(), box("b", {0, root2 - 0.05F, 0}).turned({0, 0, 1}, 45),
          {0, 1, 0}, 0.05F);
  }
  SECTION("a capsule along an edge") {
    check(box("a", {-1, 0, -1}, {2, 4, 2}).fixed(),
          Body("b", physics::Capsule{0.3F, 0.6F}, {0.15F, 0, 0.15F}), {1, 0, 1}, 0.3F - 0.15F * root2);
  }
}

TEST_CASE("an impulse off the centre spins a rigid body, but no particle or aligned box") {
  const auto kick = [](Body body, float spin) {
    Sim sim({body.mass(6)}, kNoGravity);
    sim.then(Impulse{"it", {6, 0, 0}, Vec3{0, 0.5F, 0}}).run(30);
    CHECK(sim.velocity("it") == Near{{1, 0, 0}, 0.001});
    CHECK(sim.spin("it") == Near{{0, 0, spin}, 0.01});
  };
  kick(box("it", {}), -3);
  kick(box("it", {}).particle(), 0);
  kick(box("it", {}).aligned(), 0);
}

TEST_CASE("a dumb-bell has its two balls' inertia") {
  const std::vector<physics::Child> ends = {{physics::Sphere{0.5F}, {{-1, 0, 0}, {}}},
                                            {physics::Sphere{0.5F}, {{1, 0, 0}, {}}}};
  Sim sim({Body("bell", std::make_shared<const physics::Compound>(ends), {}).mass(10)}, kNoGravity);
  CHECK(sim.then(Impulse{"bell", {0, 11, 0}, Vec3{1, 0, 0}}).run(5).spin("bell") == Near{{0, 0, 1}, 0.005});
}

TEST_CASE("a fast spin lasts") {
  Sim sim({ball("wheel", {}).spin({0, 0, 100})}, kNoGravity);
  CHECK(sim.run(60).spin("wheel") == Near{{0, 0, 100}, 0.1});
}

TEST_CASE("a glancing blow keeps momentum and starts a spin") {
  Sim sim({ball("ball", {-3, 0.4F, 0.1F}, 0.2F).mass(1).velocity({6, 0, 0}), box("crate", {}).mass(4)},
          kNoGravity);
  sim.run(90);
  CHECK(sim.velocity("ball") + 4 * sim.velocity("crate") == Near{{6, 0, 0}, 0.005});
  CHECK(sim.spin("crate").z < -0.5F);
}

TEST_CASE("friction ends a slide after v squared over 2 mu g, in a straight line") {
  Sim sim(
      {slab().friction(0.5F), box("crate", {0, 0.25F, 0}, {1, 0.5F, 1}).velocity({3, 0, 4}).friction(0.5F)});
  const float distance = 25 / kG;
  CHECK(sim.run(120).position("crate") == Near{{0.6F * distance, 0.25F, 0.8F * distance}, 0.08});
}

TEST_CASE("friction holds up to its angle and no further") {
  const float angle = radians(GENERATE(25.F, 35.F));
  const Vec3 gravity = Vec3{std::sin(angle), -std::cos(angle), 0} * kG;
  Sim sim({slab().friction(0.5F), box("crate", {0, 0.1F, 0}, {1, 0.2F, 1}).friction(0.5F)},
          {.gravity = gravity, .sleep = false});
  CHECK(sim.run(120).velocity("crate").x == about(2 * max(gravity.x + 0.5F * gravity.y, 0), 0.05));
}

TEST_CASE("a skidding ball ends up rolling at five sevenths of its speed") {
  Sim sim({slab(), ball("ball", {0, 0.5F, 0}).velocity({7, 0, 0})});
  CHECK(sim.run(120).velocity("ball").x == about(5, 0.1));
  CHECK(sim.spin("ball").z == about(-10, 0.2));
}

TEST_CASE("a skidding drum ends up rolling smoothly at two thirds of its speed") {
  const physics::Cylinder drum{0.5F, 0.5F};
  Sim sim({slab(), Body("drum", drum, {0, 0.5F, 0}).turned({1, 0, 0}, 90).velocity({6, 0, 0})});
  for (const auto& state : sim.run(60).follow("drum", 180)) REQUIRE(std::abs(state.velocity.y) < 0.1F);
  CHECK(sim.velocity("drum").x == about(4, 0.15));
}

TEST_CASE("a planar puck glances off a line and ignores a kick out of its plane") {
  const physics::Segment line{{-5, -5, 0}, {5, 5, 0}};
  Sim sim({Body("wall", line, {}).fixed(),
           ball("puck", {-3, 0, 0}).velocity({4, 0, 0}).restitution(1).friction(0)},
          {.gravity = {}, .planar = true});
  sim.run(69).then(Impulse{"puck", {0, 0, 500}}).run(11);
  CHECK(sim.velocity("puck") == Near{{0, 4, 0}, 0.03});
  CHECK(sim.position("puck").z == 0);
}

TEST_CASE("a column of thirty crooked crates stands for a minute") {
  Random random(2);
  Bodies bodies = {slab()};
  for (int i = 0; i < 30; ++i) {
    const Vec3 crooked = random.vector(0.01F);
    bodies.push_back(box("crate" + std::to_string(i), {crooked.x, 0.5F + static_cast<float>(i), crooked.z}));
  }
  const Vec3 top = Sim(bodies, kNoSleep).run(3600).position("crate29");
  CHECK(std::hypot(top.x, top.z) < 0.15F);
  CHECK(top.y > 29.25F);
}

TEST_CASE("a crate bears a hundred times its mass") {
  Sim sim({slab(), box("light", {0, 0.5F, 0}).mass(1), box("heavy", {0, 1.5F, 0}).mass(100)}, kNoSleep);
  CHECK(sim.run(300).position("heavy") == Near{{0, 1.5F, 0}, 0.04});
}

TEST_CASE("free collisions of any shapes keep momentum and make no energy") {
  const uint32_t seed = GENERATE(range(0U, 60U));
  CAPTURE(seed);
  Random random(seed);
  Bodies bodies;
  for (const Vec3 side : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    Body body("b" + std::to_string(bodies.size()), random.pick(solid_shapes(0.6F)), side * 3);
    body.def.pose.rotation = random.rotation();
    body.mass(random.between(0.5F, 20)).friction(random.between(0, 1)).restitution(random.between(0, 1));
    bodies.push_back(body.velocity(side * -6 + random.vector(0.4F)));
  }
  Sim sim(bodies, {.gravity = {}, .sleep = false});
  const auto totals = [&] {
    std::pair<Vec3, float> sum;
    for (const BodyDescription& body : bodies) {
      sum.first += sim.velocity(body.name) * *body.def.mass;
      sum.second += length_squared(sim.velocity(body.name)) * *body.def.mass / 2;
    }
    return sum;
  };
  const auto [momentum, energy] = totals();
  REQUIRE_FALSE(sim.run(90).events("enter").empty());
  CHECK(totals().first == Near{momentum, 0.01});
  CHECK(totals().second <= energy * 1.01F);
}

}  // namespace arbiter::room::test
