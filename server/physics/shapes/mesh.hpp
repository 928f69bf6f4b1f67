#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "physics/math/aabb.hpp"
#include "physics/shapes/octree_settings.hpp"

namespace arbiter::physics {

using TriangleIndices = std::array<uint32_t, 3>;

struct Triangle {
  std::array<Vec3, 3> corners;  // Counter-clockwise from the front.
  /// Bit i is set if the edge from corner i to the next can be felt from the front: it is a rim or a ridge,
  /// not an inner edge of flat or hollow ground. Bit 3 + i says the same from behind.
  uint8_t sharp_edges = 0;
  uint32_t index = 0;
};

/// An immutable two-sided triangle surface with its octree.
class Mesh {
 public:
  /// Welds repeated vertices and drops triangles of no area. A mesh made from another's vertices(),
  /// triangles() and settings() is the same in every bit and order, which is how recordings store one.
  /// Throws std::invalid_argument for an index out of range or a point that is not finite.
  Mesh(std::vector<Vec3> vertices, std::vector<TriangleIndices> triangles, OctreeSettings settings = {});

  std::span<const Vec3> vertices() const;
  std::span<const TriangleIndices> triangles() const;
  OctreeSettings settings() const;
  Aabb bounds() const;
  uint32_t dropped_triangles() const;
  OctreeStats stats() const;

  /// Appends the triangles whose bounds overlap `box`, in an order that no SIMD level changes.
  void find(const Aabb& box, std::vector<Triangle>& found) const;
};

}  // namespace arbiter::physics
