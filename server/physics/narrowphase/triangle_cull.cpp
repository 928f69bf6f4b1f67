// The octree finds every triangle in a box, and a ball touches about one in eight of them. The rest go here,
// four at a time: b's height over a triangle and its distance beyond an edge are at right angles, so
// together they bound its distance.

#include "physics/narrowphase/triangle_cull.hpp"

#include <algorithm>
#include <cstring>

#include "physics/narrowphase/lanes.hpp"

namespace arbiter::physics::collision {
namespace {

using FourTriangles = std::array<const Triangle*, 4>;

Vec3x4 load_corner(const FourTriangles& triangles, size_t corner) {
  static_assert(offsetof(Triangle, corners) == 0 && sizeof(Triangle) >= 2 * sizeof(Vec3) + sizeof(Float4));
  Float4 rows[4];
  for (size_t i = 0; i < 4; ++i) {
    std::memcpy(&rows[i], reinterpret_cast<const std::byte*>(triangles[i]) + corner * sizeof(Vec3),
                sizeof(Float4));
  }
  const Float4 xy01 = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
  const Float4 xy23 = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
  const Float4 z01 = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
  const Float4 z23 = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
  return {__builtin_shufflevector(xy01, xy23, 0, 1, 4, 5), __builtin_shufflevector(xy01, xy23, 2, 3, 6, 7),
          __builtin_shufflevector(z01, z23, 0, 1, 4, 5)};
}

/// b's core, swept, lies within `center` plus or minus each of the arms.
template <size_t kArms>
void cull(const PlacedMesh& mesh, Vec3 center, const std::array<Vec3, kArms>& arms, float radius,
          std::vector<Triangle>& triangles) {
  const auto span = [&](const Vec3x4& direction) {
    Float4 sum{};
    for (const Vec3 arm : arms) sum += abs4(dot4(direction, arm));
    return sum;
  };
  const Vec3 shift = mesh.offset - center;
  const size_t count = triangles.size();
  size_t kept = 0;
  for (size_t first = 0; first < count; first += 4) {
    FourTriangles four;
    for (size_t i = 0; i < 4; ++i) four[i] = &triangles[std::min(first + i, count - 1)];
    Vec3x4 corners[3];
    for (size_t i = 0; i < 3; ++i) corners[i] = load_corner(four, i) * all(mesh.scale) + all(shift);
    const Vec3x4 edges[3] = {corners[1] - corners[0], corners[2] - corners[1], corners[0] - corners[2]};
    Vec3x4 normal = cross4(edges[0], edges[1]);
    normal = normal * (1 / sqrt4(max4(dot4(normal, normal), all(1e-30F))));
    const Float4 height = max4(abs4(dot4(corners[0], normal)) - span(normal), all(0));
    const Float4 room = radius * radius - height * height;
    Mask4 near = (room >= 0) & (kLaneIndex < static_cast<int32_t>(count - first));
    for (size_t i = 0; i < 3; ++i) {
      const Vec3x4 inward = cross4(normal, edges[i]);
      const Float4 beyond = max4(dot4(corners[i], inward) - span(inward), all(0));
      near &= beyond * beyond <= room * dot4(edges[i], edges[i]);
    }
    for (uint32_t left = bits(near); left != 0; left &= left - 1)
      triangles[kept++] = *four[__builtin_ctz(left)];
  }
  triangles.resize(kept);
}

}  // namespace

void find_near_triangles(const PlacedMesh& mesh, const Convex& b, Vec3 motion, float margin,
                         std::vector<Triangle>& found) {
  const Aabb box = bounds_of(b);
  mesh.find(grow(sweep(box, motion), margin), found);
  const Vec3 half_way = motion * 0.5F;
  if (b.kind == Convex::point)
    return cull<1>(mesh, b.center + half_way, {half_way}, b.rounding + margin, found);
  if (b.kind == Convex::segment)
    return cull<2>(mesh, b.center + half_way, {half_way, b.half}, b.rounding + margin, found);
  const bool boxed = b.kind != Convex::hull;
  const Mat3 arms = boxed ? b.axes * diagonal(b.half) : diagonal(box.half_size());
  cull<4>(mesh, (boxed ? b.center : box.center()) + half_way, {half_way, arms.x, arms.y, arms.z}, margin,
          found);
}

}  // namespace arbiter::physics::collision
