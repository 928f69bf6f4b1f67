#include "physics/shapes/mesh.hpp"

#include <algorithm>
#include <numeric>

#include "physics/math/dvec3.hpp"

namespace arbiter::physics {
namespace {

constexpr size_t kMaxNeighbours = 32;  // Of one edge. Further ones are compared only with these.
constexpr uint8_t kFront = 1, kBehind = 8;

/// Reads edges by id: the triangle's index * 4 + the corner that the edge starts at.
class EdgeReader {
 public:
  EdgeReader(std::span<const Vec3> vertices, std::span<const TriangleIndices> triangles)
      : vertices_(vertices), triangles_(triangles) {}

  uint32_t low(uint32_t edge) const { return std::min(corner(edge, 0), corner(edge, 1)); }
  uint32_t high(uint32_t edge) const { return std::max(corner(edge, 0), corner(edge, 1)); }

  /// Clears the bits of the sides from which two triangles meet flat or concave at an edge that they share.
  void hide(uint32_t edge, uint32_t other, std::span<uint8_t> active) const {
    const DVec3 start = point(edge, 0), along = point(edge, 1) - start, wing = point(other, 2) - start;
    const DVec3 normal = cross(along, point(edge, 2) - start);
    const DVec3 wing_normal = cross(wing, along);  // Equal to `normal` on flat ground.
    const double rise = dot(wing, normal);
    const double level = kFlatEdgeSine * kFlatEdgeSine * length_squared(normal) * length_squared(wing_normal);
    const bool is_bent = rise * rise * length_squared(along) > level;
    // What is not bent is flat, or else folded back like a doubled face.
    const int if_flat = dot(wing_normal, normal) > 0 ? kFront | kBehind : 0;
    const auto clear = [&](uint32_t id, bool rises) {
      const int if_bent = rises ? kFront : kBehind;
      active[id / 4] &= static_cast<uint8_t>(~((is_bent ? if_bent : if_flat) << (id % 4)));
    };
    const bool is_wound_alike = corner(edge, 0) != corner(other, 0);
    clear(edge, rise > 0);
    clear(other, (rise > 0) == is_wound_alike);
  }

 private:
  uint32_t corner(uint32_t edge, uint32_t ahead) const {
    static constexpr std::array<uint8_t, 5> kWrapped{0, 1, 2, 0, 1};
    return triangles_[edge / 4][kWrapped[edge % 4 + ahead]];
  }
  DVec3 point(uint32_t edge, uint32_t ahead) const { return widen(vertices_[corner(edge, ahead)]); }

  std::span<const Vec3> vertices_;
  std::span<const TriangleIndices> triangles_;
};

}  // namespace

std::vector<uint8_t> find_active_edges(std::span<const Vec3> vertices,
                                       std::span<const TriangleIndices> triangles) {
  const EdgeReader reader(vertices, triangles);
  const auto for_each_edge = [&](auto visit) {
    for (uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
      for (uint32_t corner = 0; corner < 3; ++corner) visit(4 * triangle + corner);
    }
  };

  // A counting sort by the lower vertex, which leaves each vertex's end in `ends`.
  std::vector<uint32_t> ends(vertices.size());
  std::vector<uint32_t> edges(3 * triangles.size());
  for_each_edge([&](uint32_t edge) { ++ends[reader.low(edge)]; });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for_each_edge([&](uint32_t edge) { edges[ends[reader.low(edge)]++] = edge; });

  std::vector<uint8_t> active(triangles.size(), 0b111'111);
  std::vector<uint64_t> around;  // One vertex's edges: the higher vertex << 32 | the id.
  uint32_t start = 0;
  for (const uint32_t end : ends) {
    around.clear();
    for (; start < end; ++start) around.push_back(uint64_t{reader.high(edges[start])} << 32 | edges[start]);
    const auto hide_if_shared = [&](size_t i, size_t j) {
      if (around[i] >> 32 == around[j] >> 32)
        reader.hide(static_cast<uint32_t>(around[i]), static_cast<uint32_t>(around[j]), active);
    };
    // Most vertices have so few edges that comparing them all costs less than sorting them.
    const bool is_sorted = around.size() > kMaxNeighbours;
    if (is_sorted) std::ranges::sort(around);
    for (size_t i = 1, first = 0; i < around.size(); ++i) {
      if (is_sorted && around[i] >> 32 != around[first] >> 32) first = i;
      for (size_t j = first; j < std::min(i, first + kMaxNeighbours); ++j) hide_if_shared(i, j);
    }
  }
  return active;
}

}  // namespace arbiter::physics
