#include "physics/broadphase/body_octree.hpp"

#include <algorithm>
#include <map>

#include "tests/unit/shapes/samples.hpp"

namespace arbiter::physics {
namespace {

using namespace samples;

float entry_distance(const Aabb& box, const Ray& ray) {
  const auto hit = raycast(Box{box.half_size()}, {box.center()}, {}, ray, UINT32_MAX);
  return hit ? hit->distance : kInfinity;
}

void compare_with_brute_force(const BodyOctree& tree, const std::map<uint32_t, Aabb>& boxes, Dice& dice) {
  const Aabb query = dice.box(20, 8);
  const Ray ray{dice.point(20), dice.below(2) == 0 ? dice.direction() : Vec3{1, 0, 0}, dice.between(0, 60)};
  const Vec3 half_size = abs(dice.point(2));
  const auto distance_to = [&](uint32_t id, float margin) {
    return entry_distance(grow({boxes.at(id).min - half_size, boxes.at(id).max + half_size}, margin), ray);
  };

  std::vector<uint32_t> found, met, expected;
  tree.find(query, found);
  tree.cast(ray, half_size, [&](uint32_t id) { return met.push_back(id), ray.max_distance; });
  float nearest = kInfinity, expected_nearest = kInfinity;
  tree.cast(ray, half_size,
            [&](uint32_t id) { return min(nearest = min(nearest, distance_to(id, 0)), ray.max_distance); });

  int faults = 0;
  for (const auto& [id, box] : boxes) {
    if (overlaps(box, query)) expected.push_back(id);
    const float distance = distance_to(id, 0);
    expected_nearest = min(expected_nearest, distance);
    const auto visits = std::ranges::count(met, id);
    const bool right = distance < kInfinity ? visits == 1 : visits == 0 || distance_to(id, 1e-3F) < kInfinity;
    faults += right ? 0 : 1;
  }
  std::ranges::sort(found);
  REQUIRE(found == expected);
  REQUIRE(faults == 0);
  REQUIRE(nearest == expected_nearest);
  REQUIRE(tree.empty() == boxes.empty());
}

Aabb cube_in_town(uint32_t id) {
  const uint32_t row = id / 500, column = id / 5 % 100, storey = id % 5;
  return box_around(
      {3.0F * static_cast<float>(column), static_cast<float>(storey), 3.0F * static_cast<float>(row)},
      splat(0.5F));
}

TEST_CASE("a body octree finds exactly what brute force finds, as bodies come and go") {
  Dice dice(1);
  const bool planar = GENERATE(false, true);
  for (const OctreeSettings settings : kOctreeSettings) {
    BodyOctree tree(settings, planar);
    std::map<uint32_t, Aabb> boxes;
    for (int step = 0; step < 6000; ++step) {
      const uint32_t id = step < 5500 ? dice.below(500) : step - 5500;
      const bool filling = step < 5500 && step / 1500 != 1;
      if (boxes.contains(id) && (!filling || dice.below(3) == 0)) {
        tree.remove(id);
        boxes.erase(id);
      } else if (!boxes.contains(id) && filling) {
        boxes[id] = id % 97 == 0 ? dice.box(20, 500) : id % 10 == 0 ? Aabb{} : dice.box(20, 1.5F);
        if (boxes[id].empty()) boxes[id] = {splat(1), splat(2)};
        tree.insert(id, boxes[id]);
      }
      if (step % 97 == 0 || step < 20) compare_with_brute_force(tree, boxes, dice);
    }
    CHECK(tree.empty());
    CHECK(tree.stats().nodes == 1);
  }
}

TEST_CASE("a body octree stays shallow when bodies arrive in order, and keeps to its settings") {
  const OctreeSettings settings = GENERATE(OctreeSettings{}, OctreeSettings{3, 2}, OctreeSettings{32, 20});
  BodyOctree tree(settings);
  tree.insert(50'000, bounds(Plane{}));
  for (uint32_t id = 0; id < 50'000; ++id) tree.insert(id, cube_in_town(id));
  const OctreeStats stats = tree.stats();
  CHECK(stats.depth <= std::min(settings.max_depth, 13U));  // The binary logarithm of the number of leaves.
  if (settings.max_depth > 3) CHECK(stats.fullest_leaf <= settings.max_items);

  std::vector<Aabb> cells;
  tree.cells(cells);
  CHECK(cells.size() == stats.nodes);
}

TEST_CASE("a body octree does not grow while its bodies drift") {
  BodyOctree tree;
  for (uint32_t step = 0; step < 50'000; ++step) {
    if (step >= 1000) tree.remove(step % 1000);
    tree.insert(step % 1000, cube_in_town(step));
    if (step % 1000 == 999) REQUIRE((tree.stats().bytes < 400'000 && tree.stats().depth <= 8));
  }
}

TEST_CASE("a ray passes along a leaf of any length") {
  BodyOctree tree({.max_depth = 0});
  for (uint32_t id = 0; id < 2000; ++id)
    tree.insert(id, box_around({static_cast<float>(id), 0, 0}, splat(0.4F)));
  uint32_t visits = 0;
  tree.cast({{-1, 0, 0}, {1, 0, 0}}, {}, [&](uint32_t) { return ++visits, kInfinity; });
  CHECK(visits == 2000);
}

TEST_CASE("a ray visits boxes that it only grazes, or that are just as far as it looks") {
  BodyOctree tree;
  tree.insert(0, {{1, 0, 0}, {2, 1, 1}});
  tree.insert(1, {{1, -1, -1}, {2, 0, 0}});
  at_each_simd_level([&] {
    int visits = 0;
    tree.cast({{}, {1, -0.0F, 0}, 1}, {}, [&](uint32_t) { return ++visits, 1.0F; });
    CHECK(visits == 2);
  });
}

}  // namespace
}  // namespace arbiter::physics
