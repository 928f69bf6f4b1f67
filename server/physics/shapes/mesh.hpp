#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "physics/math/aabb.hpp"
#include "physics/math/large_vector.hpp"
#include "physics/shapes/octree.hpp"
#include "physics/shapes/triangle_batch.hpp"

namespace arbiter::physics {

using TriangleIndices = std::array<uint32_t, 3>;

/// Of one degree: an edge that bends less is inactive.
inline constexpr double kFlatEdgeSine = 0.0175;

/// An immutable two-sided triangle surface with its octree.
class Mesh {
 public:
  static constexpr size_t kRows = 9;

  /// Welds repeated vertices and drops triangles of no area. A mesh made from another's vertices(),
  /// triangles() and settings() is the same in every bit and order, which is how recordings store one.
  /// Throws std::invalid_argument for an index out of range or a point that is not finite.
  Mesh(std::vector<Vec3> vertices, std::vector<TriangleIndices> triangles, OctreeSettings settings = {});

  std::span<const Vec3> vertices() const { return vertices_; }
  std::span<const TriangleIndices> triangles() const { return triangles_; }
  Triangle triangle(uint32_t index) const {
    const auto& [a, b, c] = triangles_[index];
    return {{vertices_[a], vertices_[b], vertices_[c]}, active_edges_[index], index};
  }
  /// A copy of a leaf's triangles for SIMD: nine rows of `leaf.count` floats, which are the three corners' x,
  /// then their y and their z. Going through the indices would cost two dependent cache misses.
  const float* rows(OctreeLink leaf) const { return &rows_[kRows * leaf.index]; }
  std::span<const OctreeNode> nodes() const { return nodes_; }
  OctreeSettings settings() const { return settings_; }
  /// Empty if no triangle is left.
  Aabb bounds() const { return bounds_; }
  uint32_t dropped_triangles() const { return dropped_triangles_; }
  /// Its `bytes` count the vertices and triangles too.
  OctreeStats stats() const { return stats_; }

  /// Visits the triangles whose bounds overlap `box`. No SIMD level changes their order, or the batches.
  void find(const Aabb& box, TriangleVisitor visit) const;

  struct Hit {
    float distance = 0;  // In lengths of the ray's direction, which need not be 1 here.
    uint32_t triangle = UINT32_MAX;
    Vec3 normal;  // Faces the ray.

    explicit operator bool() const { return triangle != UINT32_MAX; }
  };
  /// The nearest triangle along the ray. Ties go to the lowest index.
  Hit cast(const Ray& ray) const;

 private:
  void lay_out_rows();

  std::vector<Vec3> vertices_;
  std::vector<TriangleIndices> triangles_;
  std::vector<uint8_t> active_edges_;
  FullVector<float> rows_;  // Padded, so that the kernels can always load whole vectors.
  std::vector<OctreeNode> nodes_;
  Aabb bounds_;
  float extent_ = 0;  // The largest coordinate.
  OctreeSettings settings_;
  OctreeStats stats_;
  uint32_t dropped_triangles_ = 0;
};

/// Triangle::active_edges for each triangle of a welded mesh, for internal-edge removal. It uses the
/// neighbours' positions and not their winding, so flipped, doubled and non-manifold faces need no repair.
std::vector<uint8_t> find_active_edges(std::span<const Vec3> vertices,
                                       std::span<const TriangleIndices> triangles);

/// Whether the point, in the mesh's own space, is in the volume that its triangles bound. Cracks, flipped
/// faces, overlapping shells and one missing side do not change the answer. A sheet encloses nothing.
bool encloses(const Mesh& mesh, Vec3 point);

}  // namespace arbiter::physics
