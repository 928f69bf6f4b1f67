// Contacts whose right values are known.

#include "physics/shapes/compound.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/narrowphase/reference.hpp"

namespace arbiter::physics::test {
namespace {

constexpr float kRoot2 = 1.41421356F;
const Box kCube{splat(0.5F)};
const Placed kFloor{Box{{50, 1, 50}}, {{0, -1, 0}}};

void check_contact(const std::vector<Patch>& patches, Vec3 normal, float separation, uint32_t count) {
  REQUIRE(patches.size() == 1);
  CHECK(length(patches[0].normal - normal) < 1e-4F);
  CHECK(least_separation(patches) == Approx(separation).margin(2e-5));
  CHECK(patches[0].count == count);
}

Shape compound_of(std::vector<Child> children) {
  return std::make_shared<const Compound>(std::move(children));
}

}  // namespace

TEST_CASE("corners, edges and faces meet with exact normals and depths") {
  const Placed block{Box{splat(1)}};
  check_contact(patches_of(block, {Sphere{0.5F}, {{1.2F, 1.2F, 1.1F}}}), Vec3{2, 2, 1} / 3, -0.2F, 1);
  check_contact(patches_of(block, {Box{splat(1)}, {{0.5F, 0.2F, 1.9F}}}), {0, 0, 1}, -0.1F, 4);
  check_contact(patches_of(block, {Capsule{0.3F, 0.6F}, {{1.15F, 0, 1.15F}}}), Vec3{1, 0, 1} / kRoot2,
                0.15F * kRoot2 - 0.3F, 2);
  const auto crossed =
      patches_of({kCube, {{}, turn({1, 0, 0}, 45)}}, {kCube, {{0, kRoot2 - 0.05F, 0}, turn({0, 0, 1}, 45)}});
  CHECK(length(crossed.at(0).normal - Vec3{0, 1, 0}) < 1e-5F);
  CHECK(least_separation(crossed) == Approx(-0.05).margin(1e-5));
}

TEST_CASE("a cylinder lies on two points and stands on four") {
  const Cylinder drum{0.5F, 0.4F};
  for (float degrees = 0; degrees < 90; degrees += 7) {
    const Quat spun = turn({0, 1, 0}, degrees), lying = turn({1, 0, 0}, 90) * spun;
    check_contact(patches_of(kFloor, {drum, {{3, 0.499F, 1}, lying}}), {0, 1, 0}, -0.001F, 2);
    check_contact(patches_of(kFloor, {drum, {{3, 0.399F, 1}, spun}}), {0, 1, 0}, -0.001F, 4);
    check_contact(patches_of({drum}, {drum, {{0.02F, 0.799F, 0}, spun}}), {0, 1, 0}, -0.001F, 4);
    check_contact(patches_of({drum}, {drum, {{0.999F, 0.1F, 0}, spun}}), {1, 0, 0}, -0.001F, 2);
    // Near the rim of a wide platform, where no polygon inside the circle would reach.
    const Vec3 at_edge = rotate(spun, {19, 1.499F, 0});
    check_contact(patches_of({Cylinder{20, 1}}, {kCube, {at_edge}}), {0, 1, 0}, -0.001F, 4);
  }
}

TEST_CASE("shapes with one centre get a way out") {
  for (const Kind kind : kMovingKinds) {
    Dice dice(3);
    const Placed shape = random_placed(dice, kind);
    const auto patches = patches_of(shape, shape);
    INFO(name_of(kind));
    REQUIRE(patches.size() == 1);
    CHECK(least_separation(patches) == Approx(width_across(shape, shape, patches[0].normal)).margin(1e-3));
  }
}

TEST_CASE("a sphere at 2000 m/s meets another at the root of the quadratic") {
  const Placed post{Sphere{0.1F}};
  const Vec3 motion{2000.0F / 60, 0, 0};
  const auto patches = patches_of(post, {Sphere{0.1F}, {{-20, 0.12F, 0}}}, {motion, motion});
  check_contact(patches, {-0.8F, 0.6F, 0}, 0.8F * 19.84F, 1);
  CHECK(patches[0].time == Approx(19.84F / motion.x));
  CHECK(length(patches[0].points[0] + patches[0].normal * 0.1F) < 1e-5F);
  CHECK(patches_of(post, {Sphere{0.1F}, {{-20, 0.202F, 0}}}, {motion, motion}).empty());
}

TEST_CASE("a gap that turning may close gets a contact") {
  const Placed paddle{Box{{2, 0.05F, 0.5F}}}, ball{Sphere{0.1F}, {{1.5F, 0.45F, 0}}};
  CHECK(patches_of(paddle, ball).empty());
  check_contact(patches_of(paddle, ball, {.spin = 0.5F}), {0, 1, 0}, 0.3F, 1);
}

TEST_CASE("planar contacts push within the plane, however thin the shapes are") {
  const RelativeMotion planar{.planar = true};
  const Box card{{0.5F, 0.5F, 0.001F}};
  const Placed line{Segment{{-5, 0, 0}, {5, 0, 0}}};
  check_contact(patches_of({card}, {card, {{0.9F, 0.2F, 0}}}, planar), {1, 0, 0}, -0.1F, 4);
  check_contact(patches_of(line, {card, {{1, 0.4F, 0}}}, planar), {0, 1, 0}, -0.1F, 2);
  check_contact(patches_of(line, {Capsule{0.1F, 0.5F}, {{1, -0.4F, 0}}}, planar), {0, -1, 0}, -0.2F, 1);
  const Placed coin{Cylinder{0.5F, 0.01F}, {{}, turn({1, 0, 0}, 90)}};
  const auto coins = patches_of(coin, shifted(coin, {0.54F, 0.72F, 0}), planar);
  CHECK(length(coins.at(0).normal - Vec3{0.6F, 0.8F, 0}) < 0.01F);
  CHECK(least_separation(coins) == Approx(-0.1).margin(1e-3));
  CHECK(patches_of({Box{{5, 5, 0.5F}}, {{0, 0, -0.999F}}}, {Sphere{0.5F}}, planar).empty());
}

TEST_CASE("each child of a compound has its own filter, trigger and material") {
  const Placed parts{compound_of({{kCube, {{-2, 0, 0}}},
                                  {kCube, {{0, 0, 0}}, {}, Filter{2, 2}},
                                  {kCube, {{2, 0, 0}}, {}, {}, true},
                                  {kCube, {{4, 0, 0}}, Material{.friction = 0}},
                                  {kCube, {{6, 0, 0}}}})};
  const auto ball_over = [](float x) { return Placed{Sphere{0.5F}, {{x, 0.9F, 0}}}; };
  check_contact(patches_of(parts, ball_over(-2)), {0, 1, 0}, -0.1F, 1);
  CHECK(patches_of(parts, ball_over(0)).empty());
  CHECK(patches_of(parts, ball_over(2)).empty());
  CHECK(patches_of(parts, ball_over(4)).at(0).parts == 3 << 16);
  CHECK(test_trigger(parts, ball_over(2), {}) == TriggerOverlap::inside);
  CHECK(test_trigger(parts, ball_over(-2), {}) == TriggerOverlap::nothing);
  CHECK(test_trigger(parts, ball_over(4), {4, 0, 0}) == TriggerOverlap::crossed);
  CHECK(overlaps(parts, Sphere{0.5F}, {{0, 0.9F, 0}}, 2));
  CHECK_FALSE(overlaps(parts, Sphere{0.5F}, {{0, 0.9F, 0}}, 1));
  CHECK(shapecast(parts, Sphere{0.25F}, {}, {{-1, 0, 0}, {1, 0, 0}, 100}, 1).value().distance ==
        Approx(4.25));
  // The two of one material share a patch.
  CHECK(patches_of(kFloor, shifted(parts, {0, 0.5F, 0})).size() == 2);
}

TEST_CASE("a mesh or a plane sets off a trigger, and is one") {
  const Surface trigger{.trigger = true};
  const Placed sheet{grid_of(2, [](float, float) { return 0.0F; })}, ground{Plane{}};
  for (const Placed& open : {sheet, ground}) {
    CHECK(test_trigger(Placed{kCube, {{0, 0.4F, 0}}, trigger}, open, {}) == TriggerOverlap::inside);
    CHECK(test_trigger(Placed{kCube, {{0, 2, 0}}, trigger}, open, {0, -3, 0}) == TriggerOverlap::crossed);
    CHECK(test_trigger(Placed{kCube, {{0, 2, 0}}, trigger}, open, {0, 3, 0}) == TriggerOverlap::nothing);
    CHECK(test_trigger(Placed{open.shape, {}, trigger}, Placed{kCube}, {}) == TriggerOverlap::inside);
    CHECK(test_trigger(Placed{open.shape, {}, trigger}, sheet, {}) == TriggerOverlap::nothing);
  }
}

TEST_CASE("a cast that starts in touch may slide or leave, and one in overlap gets the way out") {
  for (const Placed& ground : {kFloor, Placed{grid_of(5, [](float, float) { return 0.0F; })}}) {
    const auto cast = [&](float height, Vec3 direction) {
      return shapecast(ground, Capsule{0.25F, 0.25F}, {}, {{0.3F, height, 0.1F}, direction, 3}, 1);
    };
    CHECK_FALSE(cast(0.5F, {0.6F, 0, 0.8F}));
    CHECK_FALSE(cast(0.5F, {0, 1, 0}));
    CHECK(cast(0.5F, {0, -1, 0}).value().distance == 0);
    CHECK(cast(2.1F, {0.6F, -0.8F, 0}).value().distance == Approx(2));
    CHECK(cast(0.4F, {1, 0, 0}).value().normal == Vec3{0, 1, 0});
  }
}

}  // namespace arbiter::physics::test
