#include <algorithm>
#include <random>

#include "scene/geometry/polygon.hpp"
#include "tests/unit/scene/support.hpp"

namespace arbiter::scene::test {
namespace {

const std::string kQuad = "mtllib gone.mtl\nv 0 0 0\nv 0 0 2\nv 3 0 2\nv 3 0 0\nusemtl stone\nf 1 2 3 4\n";

Scene from_obj(const std::string& text) { return Folder().load("level.obj", text); }

/// The area of the triangles that face +z, and of those that face away.
std::pair<float, float> triangulated_areas(const std::vector<Vec3>& points) {
  std::vector<uint32_t> corners(points.size());
  for (uint32_t i = 0; i < corners.size(); ++i) corners[i] = i;
  std::vector<physics::TriangleIndices> triangles;
  triangulate(points, corners, triangles);
  REQUIRE(triangles.size() == points.size() - 2);
  std::pair<float, float> areas;
  for (const auto [a, b, c] : triangles) {
    const float area = cross(points[b] - points[a], points[c] - points[a]).z / 2;
    (area > 0 ? areas.first : areas.second) += std::abs(area);
  }
  return areas;
}

}  // namespace

TEST_CASE("an OBJ file reads the same however it was saved") {
  for (const std::string& text :
       {kQuad, "\xEF\xBB\xBF" + kQuad.substr(16), replaced(kQuad, "\n", "\r\n"), replaced(kQuad, "\n", "\r"),
        replaced(kQuad, " ", " \t"), replaced(kQuad, "\n", " # note \\\n"), kQuad.substr(0, kQuad.size() - 1),
        replaced(kQuad, "1 2 3 4", "-4 -3 -2 -1"), replaced(kQuad, "1 2 3 4", "1/1/1 2//1 3/2 4"),
        replaced(kQuad, "1 2 3 4", "1 2 \\\r\n 3\\\n4"), replaced(kQuad, "3 0 2", "+3. .0 2e0 0.5 0.5 nan"),
        replaced(kQuad, "stone", "C:\\stone\\"), "f 1 2 3 4\n" + replaced(kQuad, "f 1", "l 1"),
        kQuad + "v 99 99 99\nf 1 5\n"}) {
    INFO(text);
    const Scene scene = from_obj(text);
    CHECK(scene.totals.triangles == 2);
    CHECK(scene.totals.bounds == Aabb{{0, 0, 0}, {3, 0, 2}});
    CHECK(area_of(mesh_of(scene)) == 6);
  }
}

TEST_CASE("a bad OBJ file is refused with its line") {
  const std::vector<std::array<std::string, 3>> faults{
      {"3 0 2", "3 nan 2", "level.obj:4: the coordinate \"nan\""},
      {"3 0 2", "3,5 0 2", "level.obj:4: the coordinate \"3,5\""},
      {"3 0 2", "3 0", "level.obj:4: a vertex needs three"},
      {"3 0 2", "3 0 1e39", "level.obj:4: a coordinate does not fit"},
      {"v 3 0 2",
       "v\xC2\xA0"
       "3 0 2",
       "level.obj:4:"},
      {"3 4", "3 5", "level.obj:7: vertex 5 is out of range: there are 4"},
      {"3 4", "3 0", "vertex 0 is out of range"},
      {"3 4", "3 -5", "vertex -5 is out of range"},
      {"3 4", "3 4294967297", "is not a vertex number"},
      {" 3 4\n", "", "ends in the middle of a face"},
      {"f 1 2 3 4", "", "it has no triangles"},
      {"f 1 2 3 4", "f 1 1 2", "none of its triangles has any area"},
      {"mtllib", "version https://git-lfs", "Git LFS"},
  };
  for (const auto& fault : faults)
    CHECK_HOLDS(error_of([&] { from_obj(replaced(kQuad, fault[0], fault[1])); }), fault[2]);
}

TEST_CASE("repeated vertices are welded, and triangles of no area are counted") {
  const Scene scene =
      from_obj("v 0 0 0\nv 0 0 1\nv 1 0 1\nv 0 0 0\nv 1 0 1\nv 1 0 0\nf 1 2 3\nf 4 5 6\nf 1 4 2\n");
  CHECK(mesh_of(scene).vertices().size() == 4);
  CHECK(scene.totals.triangles == 3);
  CHECK(scene.totals.dropped_triangles == 1);
  CHECK(warns_of(scene, "1 of its 3 triangles have no area"));
}

TEST_CASE("a file of points alone can be fitted") {
  CHECK(load_points(Folder().write("cloud.obj", "v 1 2 3\nv 4 5 6\n")) ==
        std::vector<Vec3>{{1, 2, 3}, {4, 5, 6}});
}

TEST_CASE("concave polygons are covered exactly once") {
  // Skylines, which have many corners in line, from every starting corner.
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const int columns = 2 + round % 9;
    std::vector<Vec3> points{{0, 0, 0}, {static_cast<float>(columns), 0, 0}};
    float area = 0;
    for (int x = columns; x > 0; --x) {
      const auto height = static_cast<float>(1 + random() % 3);
      points.insert(points.end(),
                    {{static_cast<float>(x), height, 0}, {static_cast<float>(x - 1), height, 0}});
      area += height;
    }
    std::ranges::rotate(points, points.begin() + round % std::ssize(points));
    CHECK(triangulated_areas(points) == std::pair{area, 0.F});
  }
}

TEST_CASE("a hole that is joined by a doubled edge stays open") {
  std::vector<Vec3> wall{{0, 0, 0}, {4, 0, 0}, {4, 4, 0}, {0, 4, 0}, {0, 0, 0},
                         {1, 1, 0}, {1, 3, 0}, {3, 3, 0}, {3, 1, 0}, {1, 1, 0}};
  for (size_t start = 0; start < wall.size(); ++start) {
    std::ranges::rotate(wall, wall.begin() + 1);
    CHECK(triangulated_areas(wall) == std::pair{12.F, 0.F});
  }
}

}  // namespace arbiter::scene::test
