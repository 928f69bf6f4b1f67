#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "physics/math/aabb.hpp"
#include "physics/shapes/float4.hpp"

namespace arbiter::physics {

/// A convex polyhedron with its faces. `fitting` makes one from a cloud of points.
class Hull {
 public:
  static constexpr uint32_t kMaxVertices = 256;

  struct Face {
    Vec3 normal;         // Outward.
    float offset = 0;    // The plane is dot(normal, x) = offset, in m.
    uint16_t first = 0;  // Into corners().
    uint16_t count = 0;
  };

  /// It runs counter-clockwise about the first of its faces.
  struct Edge {
    std::array<uint16_t, 2> ends, faces;
    float cosine = 0;  // Between the faces' normals.
  };

  /// A vertex, as a corner of one face.
  struct Corner {
    uint16_t face = 0;
    uint16_t place = 0;  // In the face's ring.
  };

  /// `corners` lists each face's vertices in turn, counter-clockwise from outside.
  /// Throws std::invalid_argument unless they form a closed convex solid.
  Hull(std::vector<Vec3> vertices, std::vector<uint16_t> corners, std::span<const uint16_t> face_sizes);

  std::span<const Vec3> vertices() const { return vertices_; }
  std::span<const uint16_t> corners() const { return corners_; }
  std::span<const Face> faces() const { return faces_; }
  std::span<const Edge> edges() const { return edges_; }
  /// The centre of its volume.
  Vec3 centroid() const { return centroid_; }
  /// From the centroid to the nearest face.
  float inner_radius() const { return inner_radius_; }
  /// A vertex relative to the centroid. The last lane is 0.
  Float4 arm(uint32_t vertex) const { return arms_[vertex]; }

  /// The support mapping: the index of the vertex farthest along `direction`. Ties go to the lowest.
  uint32_t support(Vec3 direction) const { return farthest(quads_, direction); }
  /// A vertex, on the adjacent face whose normal is closest to `direction`.
  Corner corner_facing(uint32_t vertex, Vec3 direction) const {
    const uint32_t first = fan_starts_[vertex];
    return fans_[4 * first + farthest({&fan_normals_[first], fan_starts_[vertex + 1] - first}, direction)];
  }
  /// The box around the hull once it is turned.
  Aabb bounds(const Mat3& rotation) const;

 private:
  /// Four vectors side by side. The last quad of a list is filled up with its first vector.
  struct Quad {
    Float4 x, y, z;

    Float4 dot(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
  };

  static void append_quads(std::span<const Vec3> vectors, std::vector<Quad>& quads);

  /// The index of the vector that has the greatest dot product with `direction`. Ties go to the lowest.
  static uint32_t farthest(std::span<const Quad> quads, Vec3 direction) {
    return arg_max(quads.size(), [&](size_t i) { return quads[i].dot(direction); });
  }

  void list_fans();

  std::vector<Quad> quads_;
  std::vector<Vec3> vertices_;
  std::vector<uint16_t> corners_;
  std::vector<Face> faces_;
  std::vector<Edge> edges_;
  std::vector<Float4> arms_;
  std::vector<Quad> fan_normals_;     // Of the faces round each vertex, which starts a new quad.
  std::vector<Corner> fans_;          // One for each lane of those.
  std::vector<uint32_t> fan_starts_;  // By vertex: its first quad.
  Vec3 centroid_;
  float inner_radius_ = kInfinity;
};

/// Visits the three corners of each triangle of the hull's surface, counter-clockwise from outside.
template <class Visit>
void for_each_triangle(const Hull& hull, const Visit& visit) {
  for (const Hull::Face& face : hull.faces()) {
    const auto corner = [&](uint32_t i) { return hull.vertices()[hull.corners()[face.first + i]]; };
    for (uint32_t i = 2; i < face.count; ++i) visit(corner(0), corner(i - 1), corner(i));
  }
}

}  // namespace arbiter::physics
