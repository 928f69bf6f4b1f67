#include "physics/executor.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace arbiter::physics {
namespace {

class SerialExecutor final : public Executor {
 public:
  uint32_t workers() const override { return 1; }
  void for_each(uint32_t count, uint32_t /*grain*/, Task task) override {
    if (count > 0) task(0, count, 0);
  }
};

class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(uint32_t threads)
      : threads_(threads),
        allowance_(tbb::global_control::max_allowed_parallelism, threads),
        arena_(static_cast<int>(threads)) {}

  uint32_t workers() const override { return threads_; }

  void for_each(uint32_t count, uint32_t grain, Task task) override {
    const uint32_t shares = std::min(threads_, count / grain);
    if (shares < 2) return serial_executor().for_each(count, grain, task);
    // Equal shares that stay with their threads keep each thread's data in its own cache.
    const auto start = [&](uint64_t share) { return static_cast<uint32_t>(share * count / shares); };
    const auto run = [&](uint32_t share) { task(start(share), start(share + 1), share); };
    arena_.execute([&] { tbb::parallel_for(0U, shares, run, tbb::static_partitioner{}); });
  }

 private:
  uint32_t threads_;
  tbb::global_control allowance_;
  tbb::task_arena arena_;
};

}  // namespace

Executor& serial_executor() {
  static SerialExecutor executor;
  return executor;
}

std::unique_ptr<Executor> make_thread_pool(uint32_t threads) {
  if (threads == 0) threads = static_cast<uint32_t>(tbb::this_task_arena::max_concurrency());
  if (threads == 1) return std::make_unique<SerialExecutor>();
  return std::make_unique<ThreadPool>(threads);
}

}  // namespace arbiter::physics
