#pragma once

#include <array>
#include <cstddef>

#include "physics/math/scratch.hpp"

namespace arbiter::physics {

/// The memory of a region's batches, which lasts only while the region is solved. A small amount is borrowed
/// from a pool that all worlds share. So hundreds of small worlds use the same few blocks, which stay cached.
class BatchMemory {
 public:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::byte* take(size_t bytes);
  void release();

 private:
  Scratch<Line> own_, borrowed_;
};

}  // namespace arbiter::physics
