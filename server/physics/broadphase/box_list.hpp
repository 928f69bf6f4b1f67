#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "physics/math/aabb.hpp"

namespace arbiter::physics {

/// Boxes in no order, which a query tests one and all, in SIMD.
class BoxList {
 public:
  /// As many boxes as the widest vector holds: the low x, y and z, then the high.
  struct alignas(64) Block {
    static constexpr uint32_t kSize = 16;

    std::array<std::array<float, kSize>, 6> sides{};
  };

  uint32_t size() const { return static_cast<uint32_t>(ids_.size()); }
  const std::vector<uint32_t>& ids() const { return ids_; }
  void clear() { ids_.clear(); }

  /// Returns the index for set_box().
  uint32_t add(uint32_t id) {
    if (size() == blocks_.size() * Block::kSize) blocks_.emplace_back();
    ids_.push_back(id);
    return size() - 1;
  }

  void set_box(uint32_t index, const Aabb& box) {
    auto& sides = blocks_[index / Block::kSize].sides;
    for (int axis = 0; axis < 3; ++axis) {
      sides[axis][index % Block::kSize] = box.min[axis];
      sides[3 + axis][index % Block::kSize] = box.max[axis];
    }
  }

  /// Appends the ids whose boxes overlap `box`.
  void find(const Aabb& box, std::vector<uint32_t>& found) const;

 private:
  std::vector<Block> blocks_;
  std::vector<uint32_t> ids_;
};

}  // namespace arbiter::physics
