#include "physics/limits.hpp"
#include "physics/shapes/mesh.hpp"
#include "tests/unit/world/fixtures.hpp"

namespace arbiter::physics::testing {
namespace {

/// A flat square of 3,200 triangles, 40 m wide, with a corner at the origin.
BodyDef paved_square() {
  constexpr uint32_t kSide = 41;
  std::vector<Vec3> vertices;
  std::vector<TriangleIndices> triangles;
  for (uint32_t z = 0; z < kSide; ++z) {
    for (uint32_t x = 0; x < kSide; ++x) {
      vertices.push_back({static_cast<float>(x), 0, static_cast<float>(z)});
      const uint32_t i = z * kSide + x;
      if (x > 0 && z > 0)
        triangles.insert(triangles.end(), {{i, i - kSide, i - 1}, {i - 1, i - kSide, i - kSide - 1}});
    }
  }
  return {.shape = MeshInstance{std::make_shared<Mesh>(vertices, triangles)}, .motion = Motion::fixed};
}

}  // namespace

TEST_CASE("a ray finds whichever static body is left alone") {
  World world({});
  std::vector<BodyId> slabs;
  for (const float x : {0.0F, 10.0F, 20.0F}) slabs.push_back(world.add_body(slab({x, -1, 0}, splat(1))));
  world.remove_body(slabs[0]);
  world.remove_body(slabs[2]);
  CHECK_FALSE(world.raycast({{0, 5, 0}, {0, -1, 0}}));
  const Hit hit = world.raycast({{10, 5, 0}, {0, -1, 0}}).value_or(Hit{});
  CHECK(hit.body == slabs[1]);
  CHECK(hit.distance == 5);
}

TEST_CASE("a query stops when its work runs out, and the next is whole") {
  World world({});
  world.add_body(paved_square());
  const Box lid{{30, 1, 30}};
  const Ray down{{20, 5, 20}, {0, -1, 0}, 10};
  std::vector<BodyId> found;

  uint32_t work = 50;
  SECTION("a cast") { world.shapecast(lid, {}, down, {.work = &work}); }
  SECTION("an overlap") { world.overlap(lid, {{20, 0, 20}}, {.work = &work}, found); }
  CHECK(work == 0);

  work = 100;
  CHECK(world.shapecast(Sphere{0.2F}, {}, down, {.work = &work}).value_or(Hit{}).distance ==
        Approx(4.8).margin(1e-3));
  CHECK((work > 0 && work < 100));
  CHECK(world.shapecast(lid, {}, down).value_or(Hit{}).distance == Approx(4).margin(1e-3));
}

TEST_CASE("a cylinder's half height has the bounds of any half size") {
  const auto accepted = [](float half_height) {
    return check(BodyDef{.shape = Cylinder{1, half_height}, .motion = Motion::fixed}).empty();
  };
  CHECK_FALSE(accepted(0.0003F));
  CHECK(accepted(0.0005F));
  CHECK(accepted(100'000));
}

}  // namespace arbiter::physics::testing
