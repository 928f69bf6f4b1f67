#include <algorithm>
#include <cstring>

#include "tests/unit/shapes/samples.hpp"

namespace arbiter::physics {
namespace {

using namespace samples;

std::vector<uint32_t> found_in(const Mesh& mesh, const Aabb& box) {
  std::vector<uint32_t> indices;
  mesh.find(box, [&](const TriangleBatch& found) {
    for (uint32_t i = 0; i < found.count; ++i) {
      if (found[i].corners == mesh.triangle(found[i].index).corners) indices.push_back(found[i].index);
    }
    return true;
  });
  return indices;
}

/// How the edge along z is felt on a triangle that faces up from x < 0, when others hinge on it and reach to
/// `tips`: 1 from the front, 2 from behind.
int hinge_sharpness(const std::vector<Vec3>& tips, bool flipped = false) {
  const Vec3 a{0, 0, 1}, b{0, 0, 0};
  Soup soup;
  soup.add(a, b, {-1, 0, 0});
  for (const Vec3 tip : tips) soup.add(flipped ? a : b, flipped ? b : a, tip);
  const uint8_t sharp = soup.mesh()->triangle(0).active_edges;
  return (sharp & 1) | (sharp >> 2 & 2);
}

TEST_CASE("a mesh finds exactly the triangles that brute force finds") {
  Dice dice(1);
  const Soup soup = clutter(dice, 600);
  for (const OctreeSettings settings : kOctreeSettings) {
    const auto mesh = soup.mesh(settings);
    std::vector<Aabb> boxes;
    for (uint32_t i = 0; i < mesh->triangles().size(); ++i) {
      const auto [a, b, c] = mesh->triangle(i).corners;
      boxes.push_back({min(min(a, b), c), max(max(a, b), c)});
    }
    for (int trial = 0; trial < 60; ++trial) {
      const Vec3 corner = boxes[trial].max;
      const Aabb box = trial == 0       ? Aabb{splat(-kInfinity), splat(kInfinity)}
                       : trial % 4 == 0 ? Aabb{corner, corner}
                                        : dice.box(10, 3);
      std::vector<uint32_t> expected, found = found_in(*mesh, box);
      for (uint32_t i = 0; i < boxes.size(); ++i) {
        if (overlaps(boxes[i], box)) expected.push_back(i);
      }
      at_each_simd_level([&] { REQUIRE(found_in(*mesh, box) == found); });
      std::ranges::sort(found);
      REQUIRE(found == expected);
    }
  }
}

TEST_CASE("a mesh's octree keeps to its settings") {
  Dice dice(2);
  const Soup soup = clutter(dice, 3000);
  for (uint32_t depth = 0; depth <= 4; ++depth) CHECK(soup.mesh({depth, 1})->stats().depth == depth);
  for (const uint32_t items : {1, 5, 40}) CHECK(soup.mesh({16, items})->stats().fullest_leaf == items);
}

TEST_CASE("flat ground spends no level of its octree on height") {
  const OctreeStats stats = grid(32, [](float x, float z) { return Vec3{x, 0, z}; }).mesh({16, 4})->stats();
  CHECK(stats.leaves == 512);
  CHECK(stats.depth == 3);
  CHECK(stats.nodes == 1 + 8 + 64);
}

TEST_CASE("a mesh made from another's data is the same in every bit") {
  Dice dice(3);
  Soup soup = clutter(dice, 1000);
  soup.add({-0.0F, 0, 0}, {1, 0, 0}, {0, 1, 0});
  soup.add({5, 5, 5}, {5, 5, 5}, {6, 5, 5});
  const auto same = [](auto a, auto b) { return std::ranges::equal(std::as_bytes(a), std::as_bytes(b)); };
  for (const OctreeSettings settings : kOctreeSettings) {
    const auto first = soup.mesh(settings);
    const Mesh second({first->vertices().begin(), first->vertices().end()},
                      {first->triangles().begin(), first->triangles().end()}, first->settings());
    CHECK(same(first->vertices(), second.vertices()));
    CHECK(same(first->triangles(), second.triangles()));
    CHECK(same(first->nodes(), second.nodes()));
    for (uint32_t i = 0; i < second.triangles().size(); ++i) {
      REQUIRE(first->triangle(i).active_edges == second.triangle(i).active_edges);
    }
  }
}

TEST_CASE("a mesh welds its vertices and drops triangles of no area") {
  Soup soup = grid(2, [](float x, float z) { return Vec3{x, z == 1 ? -0.0F : 0, z}; });
  soup.add({0, 0, 1}, {0, 0, 2}, {0, 3, 1});
  soup.add({0, 0, 0}, {1, 1, 1}, {2, 2, 2});
  soup.add({9, 9, 9}, {9, 9, 9}, {0, 0, 0});
  const auto mesh = soup.mesh();
  CHECK(mesh->vertices().size() == 10);
  CHECK(mesh->triangles().size() == 9);
  CHECK(mesh->dropped_triangles() == 2);
  CHECK(mesh->bounds() == Aabb{{0, 0, 0}, {2, 3, 2}});
}

TEST_CASE("a mesh with no triangles meets nothing") {
  const Mesh mesh({{1, 2, 3}}, {{0, 0, 0}});
  CHECK(found_in(mesh, {splat(-9), splat(9)}).empty());
  CHECK_FALSE(mesh.cast({{}, {1, 0, 0}}));
  CHECK(mesh.vertices().empty());
}

TEST_CASE("a mesh refuses bad data") {
  CHECK_THROWS_WITH(Mesh({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 3}}),
                    "a mesh has the index 3, but only 3 points");
  CHECK_THROWS_AS(Mesh({{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}}, {{0, 1, 2}}), std::invalid_argument);
}

TEST_CASE("an edge is sharp where it is a rim or a ridge") {
  const bool flipped = GENERATE(false, true);
  CHECK(hinge_sharpness({}, flipped) == 3);
  CHECK(hinge_sharpness({{1, 0, 0}}, flipped) == 0);
  CHECK(hinge_sharpness({{1, -0.015F, 40}}, flipped) == 0);
  CHECK(hinge_sharpness({{1, -0.02F, 40}}, flipped) == 1);
  CHECK(hinge_sharpness({{-1, -0.5F, 0}}, flipped) == 1);
  CHECK(hinge_sharpness({{0, 1, 0}}, flipped) == 2);
  CHECK(hinge_sharpness({{-1, 0, 0}}, flipped) == 3);             // A doubled face hides nothing.
  CHECK(hinge_sharpness({{-1, 0, 0}, {1, 0, 0}}, flipped) == 0);  // Two-sided flat ground.
  CHECK(hinge_sharpness({{0, -1, 0}, {1, 0, 0}}, flipped) == 0);  // Flat ground on a hidden wall.
  CHECK(hinge_sharpness({{0, -1, 0}, {0, 1, 0}}, flipped) == 0);  // A shelf on a wall.
}

}  // namespace
}  // namespace arbiter::physics
