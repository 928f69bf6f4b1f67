// A height field against the mesh of the same triangles.

#include "physics/shapes/height_field.hpp"

#include <map>
#include <set>

#include "tests/unit/shapes/samples.hpp"

namespace arbiter::physics {
namespace {

/// Hills, plains, cliffs and creases of about a degree, on a grid that may be long, thin or coarse.
HeightField random_field(samples::Dice& dice) {
  const auto side = [&] { return dice.one_of({2U, 3U, 5U, 6U, 17U, 18U, 70U}); };
  const HeightField::Grid grid{side(), side(), dice.spread(0.1F, 4), dice.spread(0.1F, 4)};
  const float roughness = dice.one_of({0.0F, 0.01F, 0.3F, 5.0F});
  std::vector<float> heights(grid.columns * grid.rows);
  for (uint32_t i = 0; i < heights.size(); ++i) {
    const uint32_t row = i / grid.columns;
    const float hill =
        std::sin(static_cast<float>(i % grid.columns) / 5) * std::cos(static_cast<float>(row) / 7);
    heights[i] = roughness * (4 * max(hill, 0) + (dice.chance(0.3F) ? dice.between(-1, 1) : 0));
  }
  return {grid, heights};
}

std::vector<Triangle> all_triangles(const HeightField& field) {
  std::vector<Triangle> all;
  for (uint32_t row = 0; row + 1 < field.grid().rows; ++row) {
    for (uint32_t column = 0; column + 1 < field.grid().columns; ++column)
      std::ranges::copy(field.triangles(column, row), std::back_inserter(all));
  }
  return all;
}

std::shared_ptr<const Mesh> mesh_like(const HeightField& field) {
  samples::Soup soup;
  for (const Triangle& triangle : all_triangles(field))
    soup.add(triangle.corners[0], triangle.corners[1], triangle.corners[2]);
  return soup.mesh();
}

void for_each_random_field(const auto& check) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    samples::Dice dice(seed);
    check(random_field(dice), dice);
  }
}

Vec3 point_near(const HeightField& field, samples::Dice& dice) {
  return field.bounds().center() + dice.within(field.bounds().half_size() * 1.2F + splat(0.5F));
}

}  // namespace

TEST_CASE("a height field is centred, with x fastest, and its diagonals run from +x -z to -x +z") {
  const HeightField field({3, 2, 2, 4}, {0, 1, 0, 0, 0, 8});
  CHECK(field.bounds() == Aabb{{-2, 0, -2}, {2, 8, 2}});
  CHECK(field.point(1, 0) == Vec3{0, 1, -2});
  CHECK(field.triangle_count() == 4);
  CHECK(field.cast({{-1, 10, 0}, {0, -1, 0}})->distance == 9.5F);
  CHECK(field.cast({{1, 10, 0}, {0, -1, 0}})->distance == 10);

  const ShapeHit from_below = field.cast({{-1.5F, -1, -1.5F}, {0, 1, 0}}).value();
  CHECK(from_below.distance == 1.25F);
  CHECK(samples::near(from_below.normal, normalize(Vec3{1, -2, 0})));
  CHECK(field.encloses({1.9F, 3, 1.9F}));
  for (const Vec3 outside : {Vec3{1, 3, 0}, {1, -0.1F, 0}, {2.1F, 3, 1.9F}})
    CHECK_FALSE(field.encloses(outside));
}

TEST_CASE("a height field has the active edges of its mesh") {
  for_each_random_field([](const HeightField& field, samples::Dice&) {
    const auto key_of = [](const Triangle& triangle) {
      const auto& [a, b, c] = triangle.corners;
      return std::array{a.x, a.z, b.x, b.z, c.x, c.z};
    };
    const auto mesh = mesh_like(field);
    std::map<std::array<float, 6>, int> wanted, got;
    for (uint32_t i = 0; i < mesh->triangles().size(); ++i)
      wanted[key_of(mesh->triangle(i))] = mesh->triangle(i).active_edges;
    for (const Triangle& triangle : all_triangles(field)) got[key_of(triangle)] = triangle.active_edges;
    CHECK((got == wanted));
  });
}

TEST_CASE("a height field finds the triangles whose bounds overlap a box") {
  for_each_random_field([](const HeightField& field, samples::Dice& dice) {
    const std::vector<Triangle> all = all_triangles(field);
    for (int i = 0; i < 10; ++i) {
      const Vec3 middle = point_near(field, dice);
      const Aabb box =
          i == 0 ? box_around({}, splat(kInfinity)) : box_around(middle, abs(dice.vector(0.1F, 100)));
      std::vector<Triangle> found;
      field.find(box, [&](const TriangleBatch& batch) {
        for (uint32_t k = 0; k < batch.count; ++k) found.push_back(batch[k]);
        return true;
      });
      std::set<uint32_t> indices;
      for (const Triangle& triangle : found) indices.insert(triangle.index);
      CHECK(indices.size() == found.size());
      CHECK(std::ranges::all_of(all, [&](const Triangle& triangle) {
        return indices.contains(triangle.index) ? overlaps(grow(box, 0.01F), triangle.bounds())
                                                : !overlaps(box, triangle.bounds());
      }));
    }
  });
}

TEST_CASE("a search of a height field ends when its visitor has had enough") {
  const HeightField field({200, 200}, std::vector<float>(40'000));
  int batches = 0;
  field.find(field.bounds(), [&](const TriangleBatch&) { return ++batches < 3; });
  CHECK(batches == 3);
}

TEST_CASE("rays hit a height field where they hit its mesh") {
  int hits = 0;
  for_each_random_field([&](const HeightField& field, samples::Dice& dice) {
    const auto mesh = mesh_like(field);
    for (int i = 0; i < 200; ++i) {
      const Vec3 from = point_near(field, dice), to = point_near(field, dice);
      const Vec3 along = dice.one_of({splat(1), splat(1), Vec3{0, 1, 0}, Vec3{1, 0, 1}, Vec3{0, 1, 1}});
      const Ray ray{from, normalize((to - from) * along), i % 2 == 0 ? kInfinity : length(to - from)};
      const Mesh::Hit wanted = mesh->cast(ray);
      const std::optional<ShapeHit> got = field.cast(ray);
      REQUIRE(got.has_value() == static_cast<bool>(wanted));
      if (!got) continue;
      ++hits;
      CHECK(std::abs((got->distance - wanted.distance) * dot(got->normal, ray.direction)) < 1e-3F);
      CHECK(samples::near(got->normal, wanted.normal, 1e-3F));
    }
  });
  CHECK(hits > 2000);
}

TEST_CASE("no ray slips through a height field at a sample or an edge") {
  for_each_random_field([](const HeightField& field, samples::Dice& dice) {
    for (int i = 0; i < 100; ++i) {
      const uint32_t column = dice.below(field.grid().columns - 1), row = dice.below(field.grid().rows - 1);
      const std::array<Vec3, 3> corners = field.triangles(column, row)[i % 2].corners;
      const Vec3 target =
          corners[i % 3] + (corners[(i + 1) % 3] - corners[i % 3]) * dice.one_of({0.0F, 0.5F});
      CHECK(field.cast({target + Vec3{0, 100, 0}, {0, -1, 0}}).value().distance == Approx(100).margin(0.01));
      // It starts above the surface and ends below it, both within the rim.
      const Vec3 aside =
          Vec3{field.bounds().max.x - std::abs(target.x), 0, field.bounds().max.z - std::abs(target.z)};
      const Vec3 up = dice.within(aside * 0.9F) + Vec3{0, 2 * field.bounds().half_size().y + 0.1F, 0};
      CHECK(field.cast({target + up, normalize(-up)}));
    }
  });
}

TEST_CASE("a swept box visits every triangle of a height field that it passes") {
  for_each_random_field([](const HeightField& field, samples::Dice& dice) {
    const std::vector<Triangle> all = all_triangles(field);
    for (int i = 0; i < 4; ++i) {
      const Vec3 from = point_near(field, dice), to = point_near(field, dice),
                 half = abs(dice.vector(0.1F, 20));
      const Ray ray{from, normalize(to - from), length(to - from)};
      std::set<uint32_t> visited;
      field.cast(ray, half, [&](const Triangle& triangle) {
        visited.insert(triangle.index);
        return ray.max_distance;
      });
      CHECK(std::ranges::all_of(all, [&](const Triangle& triangle) {
        const Aabb box = triangle.bounds();
        return visited.contains(triangle.index) ||
               !raycast(Box{box.half_size() + half}, {box.center()}, {}, ray, UINT32_MAX);
      }));
    }
  });
}

TEST_CASE("a height field takes under a fifteenth of its mesh's memory") {
  const HeightField field({129, 129}, std::vector<float>(129 * 129));
  CHECK(field.bytes() * 15 < mesh_like(field)->stats().bytes);
}

TEST_CASE("a height field refuses a grid that it cannot hold") {
  CHECK_THROWS_WITH(HeightField({1, 4}, {0, 0, 0, 0}), "columns must be from 2 to 16385, not 1");
  CHECK_THROWS_WITH(HeightField({2, 65536}, {}), "rows must be from 2 to 16385, not 65536");
  CHECK_THROWS_WITH(HeightField({5000, 5000}, {}),
                    Catch::Matchers::StartsWith("5000 by 5000 samples is past the limit"));
  CHECK_THROWS_WITH(HeightField({2, 2}, {0, 0, 0}),
                    "heights must have 4 numbers for 2 columns and 2 rows, not 3");
  CHECK_THROWS_WITH(HeightField({2, 2}, {0, 0, NAN, 0}), "heights must be finite");
  CHECK_THROWS_WITH(HeightField({2, 2, 1, GENERATE(0.F, -1.F, NAN)}, {0, 0, 0, 0}),
                    "spacing must be positive");
}

}  // namespace arbiter::physics
