// Every pair of shapes, at random, against the reference.

#include "physics/tuning.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/narrowphase/reference.hpp"

namespace arbiter::physics::test {
namespace {

constexpr uint32_t kRounds = 60;
constexpr float kClose = 0.0005F;

template <class Check>
void with_random_pair(Kind kind_a, Kind kind_b, uint32_t seed, Check check) {
  INFO(name_of(kind_a) << " and " << name_of(kind_b) << ", seed " << seed);
  Dice dice(seed * 64 + static_cast<uint32_t>(kind_a) * 8 + static_cast<uint32_t>(kind_b));
  const Placed a = random_placed(dice, kind_a), b = random_placed(dice, kind_b);
  check(a, b, dice);
}

template <class Check>
void for_each_random_pair(Check check) {
  for (const Kind kind_a : kAllKinds) {
    for (const Kind kind_b : kMovingKinds) {
      for (uint32_t seed = 0; seed < kRounds; ++seed) with_random_pair(kind_a, kind_b, seed, check);
    }
  }
}

/// b, moved until it is about `separation` from a.
Placed brought_to(const Placed& a, Placed b, float separation) {
  for (int pass = 0; pass < 2; ++pass) {
    const Slab slab = widest_slab(a, b);
    b = shifted(b, slab.normal * (separation - slab.width));
  }
  return b;
}

/// Each point within the margin lies midway between the two surfaces.
void check_points(const Placed& a, const Placed& b, const Patch& patch, Vec3 motion = {}) {
  const Placed then = shifted(b, motion * patch.time);
  for (uint32_t i = 0; i < patch.count; ++i) {
    const float separation = patch.separations[i] + dot(motion, patch.normal) * patch.time;
    const Vec3 point = then.pose.position + patch.points[i], half = patch.normal * (separation / 2);
    if (separation > tuning::kSpeculativeDistance_m) continue;
    CHECK(height_over(a, point - half) < 0.004F);
    CHECK(height_over(then, point + half) < 0.004F);
  }
}

/// The least separation along the way, by ternary search: it is a convex function of time.
float nearest_pass(const Placed& a, const Placed& b, Vec3 motion) {
  float low = 0, high = 1;
  const auto at = [&](float time) { return widest_slab(a, shifted(b, motion * time)).width; };
  for (int i = 0; i < 12; ++i) {
    const float third = (high - low) / 3;
    at(low + third) < at(high - third) ? high -= third : low += third;
  }
  return at((low + high) / 2);
}

void check_touching(const Placed& a, const Placed& far, Dice& dice) {
  const Placed b = brought_to(a, far, dice.between(-0.02F, 0.01F));
  const std::vector<Patch> patches = patches_of(a, b);
  const float reference = widest_slab(a, b).width;
  if (patches.empty()) {
    CollisionScratch scratch;
    CHECK(collide(a, b, {}, scratch) > 0);
    CHECK(reference > -0.002F);
    return;
  }
  REQUIRE(patches.size() == 1);
  const float across = width_across(a, b, patches[0].normal);
  CHECK(length(patches[0].normal) == Approx(1).margin(1e-5));
  CHECK(least_separation(patches) > across - kClose);
  if (across > 0) return;
  // A triangle's face takes any shape that dips under it by less than the slop.
  CHECK(across >
        reference - (std::holds_alternative<MeshInstance>(a.shape) ? tuning::kLinearSlop_m : kClose));
  CHECK(least_separation(patches) < across + kClose);
  check_points(a, b, patches[0]);
}

}  // namespace

TEST_CASE("shapes that touch get the depth, normal and points of the reference") {
  for_each_random_pair(check_touching);
}

TEST_CASE("so do those that touch in rare ways") {
  using enum Kind;
  SECTION("a segment just clear of a triangle's face, which few directions show") {
    with_random_pair(triangle, segment, GENERATE(83U, 307U, 800U), check_touching);
  }
  SECTION("a segment that reaches under a triangle from beyond its edge") {
    with_random_pair(triangle, segment, GENERATE(246U, 597U, 1110U), check_touching);
  }
  SECTION("a cylinder whose side presses on a face just past its edge") {
    with_random_pair(cylinder, box, GENERATE(587U, 1170U), check_touching);
    with_random_pair(cylinder, hull, 739, check_touching);
  }
  SECTION("sides that are nearly parallel, and meet at an end") {
    with_random_pair(capsule, cylinder, GENERATE(1099U, 1198U), check_touching);
    with_random_pair(cylinder, segment, 397, check_touching);
  }
  SECTION("a triangle's acute corner in a cylinder's side") {
    with_random_pair(triangle, cylinder, GENERATE(320U, 568U, 1464U), check_touching);
  }
}

TEST_CASE("a simplex cache, however old, changes no contact") {
  const Kind kind = GENERATE(Kind::sphere, Kind::capsule, Kind::box, Kind::hull);
  for (uint32_t seed = 0; seed < kRounds; ++seed) {
    with_random_pair(Kind::hull, kind, seed, [](const Placed& a, Placed b, Dice& dice) {
      SimplexCache cache{{{{255, 7}, {3, 200}, {1, 2}}}};
      CollisionScratch scratch;
      for (const float degrees : {0.0F, 0.1F, 0.1F, 2.0F, 90.0F}) {
        b.pose.rotation = normalize(turn(dice.direction(), degrees) * b.pose.rotation);
        b = brought_to(a, b, dice.between(-0.004F, 0.01F));
        const std::vector<Patch> cold = patches_of(a, b);
        collide(a, b, {}, scratch, &cache);
        REQUIRE(scratch.patches.size() == cold.size());
        if (cold.empty()) continue;
        CHECK(least_separation(scratch.patches) == Approx(least_separation(cold)).margin(kClose));
        check_points(a, b, scratch.patches[0]);
      }
    });
  }
}

TEST_CASE("shapes that overlap deeply get the shortest way out") {
  for_each_random_pair([](const Placed& a, const Placed& b, Dice&) {
    const float reference = widest_slab(a, b).width;
    CollisionScratch scratch;
    const float distance = collide(a, b, {}, scratch);
    if (scratch.patches.empty()) {
      CHECK(distance > 0);
      CHECK(distance < max(reference, 0) + 0.02F);
    } else if (!std::holds_alternative<MeshInstance>(a.shape)) {  // A face pushes straight back.
      CHECK(width_across(a, b, scratch.patches[0].normal) > reference - kClose - 0.01F * std::abs(reference));
      CHECK(least_separation(scratch.patches) < 0.021F);
    }
    if (std::abs(reference) < 0.02F) return;
    CHECK(overlaps(a, b.shape, b.pose, UINT32_MAX) == (reference < 0));
  });
}

TEST_CASE("a sweep stops at the first touch, and passes a near miss in silence") {
  for_each_random_pair([](Placed a, const Placed& near, Dice& dice) {
    const Placed passing = brought_to(a, near, dice.between(-0.2F, 0.1F));
    const Vec3 motion = dice.direction() * dice.between(8, 33);
    const Placed b = shifted(passing, motion * -dice.between(0.4F, 0.9F));
    if (widest_slab(a, b).width < 0.03F) return;

    const std::vector<Patch> patches = patches_of(a, b, {motion, motion});
    const Ray ray{b.pose.position, normalize(motion), length(motion)};
    const auto hit = shapecast(a, b.shape, b.pose.rotation, ray, UINT32_MAX);
    const Placed end = shifted(b, motion);
    a.surface.trigger = true;
    CHECK((test_trigger(a, end, motion) != TriggerOverlap::nothing) == hit.has_value());
    if (patches.empty()) {
      CHECK_FALSE(hit);
      CHECK(nearest_pass(a, b, motion) > -0.01F);
      return;
    }
    // A plane that parts the two until then, and a point that both have then, prove the first touch.
    const Patch& patch = patches.at(0);
    CHECK(dot(motion, patch.normal) < 0);
    CHECK(std::abs(width_across(a, shifted(b, motion * patch.time), patch.normal)) < kClose);
    CHECK(least_separation(patches) == Approx(width_across(a, b, patch.normal)).margin(2 * kClose));
    check_points(a, b, patch, motion);
    if (!hit) return;
    const Placed stopped = shifted(b, ray.direction * hit->distance);
    CHECK(std::abs(width_across(a, stopped, hit->normal)) < kClose);
    CHECK(height_over(a, hit->point) < 0.002F);
    CHECK(height_over(stopped, hit->point) < 0.002F);
  });
}

TEST_CASE("results do not depend on where in the world a pair is") {
  for_each_random_pair([](Placed a, Placed b, Dice&) {
    const Vec3 far{8192, -4096, 2048};
    a = shifted(shifted(a, far), -far);
    b = shifted(shifted(b, far), -far);
    const std::vector<Patch> here = patches_of(a, b), there = patches_of(shifted(a, far), shifted(b, far));
    REQUIRE(here.size() == there.size());
    for (size_t i = 0; i < here.size(); ++i) CHECK((here[i].points == there[i].points));
  });
}

}  // namespace arbiter::physics::test
