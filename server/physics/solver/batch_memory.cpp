#include "physics/solver/batch_memory.hpp"

#include <utility>
#include <vector>

#include "physics/memory/mutex.hpp"

namespace arbiter::physics {
namespace {

constexpr size_t kBorrowedLines = (256 << 10) / sizeof(BatchMemory::Line);

/// It never has more blocks than there have been threads in a step at once.
struct BlockPool {
  Mutex mutex;
  std::vector<Scratch<BatchMemory::Line>> blocks;
};

BlockPool& block_pool() {
  static BlockPool pool;
  return pool;
}

}  // namespace

std::byte* BatchMemory::take(size_t bytes) {
  const size_t lines = bytes / sizeof(Line) + 1;
  if (lines > kBorrowedLines) return own_.take(lines)->bytes.data();
  BlockPool& pool = block_pool();
  const std::lock_guard lock(pool.mutex);
  if (!pool.blocks.empty()) {
    borrowed_ = std::move(pool.blocks.back());
    pool.blocks.pop_back();
  }
  return borrowed_.take(kBorrowedLines)->bytes.data();
}

void BatchMemory::release() {
  if (borrowed_.data() == nullptr) return;
  BlockPool& pool = block_pool();
  const std::lock_guard lock(pool.mutex);
  pool.blocks.push_back(std::exchange(borrowed_, {}));
}

}  // namespace arbiter::physics
