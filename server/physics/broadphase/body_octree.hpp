#pragma once

#include <cstdint>
#include <vector>

#include "physics/math/function_ref.hpp"
#include "physics/shapes/octree_settings.hpp"
#include "physics/shapes/ray.hpp"

namespace arbiter::physics {

/// An octree of boxes that seldom change: a world's static bodies, or its sleepers. Ids are small and dense.
/// What is found never depends on the tree's history, though the order may.
class BodyOctree {
 public:
  explicit BodyOctree(OctreeSettings settings = {}, bool planar = false);

  void insert(uint32_t id, const Aabb& box);
  void remove(uint32_t id);
  bool empty() const;

  /// Appends the ids whose boxes overlap `box`.
  void find(const Aabb& box, std::vector<uint32_t>& found) const;

  /// Visits, roughly nearest first, the ids whose boxes the ray meets once they are grown by `half_size`.
  /// `visit` returns how far the ray still has to look; boxes at just that distance are still visited.
  void cast(const Ray& ray, Vec3 half_size, FunctionRef<float(uint32_t)> visit) const;

  OctreeStats stats() const;
  /// Appends each node's box, for drawing.
  void cells(std::vector<Aabb>& boxes) const;
};

}  // namespace arbiter::physics
