#pragma once

#include <cstdint>

namespace arbiter::physics {

struct OctreeSettings {
  uint32_t max_depth = 16;
  uint32_t max_items = 8;  // A node with more splits, unless it is at the greatest depth.

  friend bool operator==(const OctreeSettings&, const OctreeSettings&) = default;
};

/// An octree's shape, for reports.
struct OctreeStats {
  uint32_t nodes = 0;
  uint32_t leaves = 0;
  uint32_t depth = 0;
  uint32_t fullest_leaf = 0;
  uint64_t bytes = 0;
};

}  // namespace arbiter::physics
