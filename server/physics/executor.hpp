#pragma once

#include <cstdint>
#include <memory>

#include "physics/math/function_ref.hpp"

namespace arbiter::physics {

/// Runs a world's parallel loops. No result depends on how it divides them.
class Executor {
 public:
  /// Handles the items [begin, end). No two calls that run at once have the same `worker`, and 0 is
  /// the calling thread.
  using Task = FunctionRef<void(uint32_t begin, uint32_t end, uint32_t worker)>;

  virtual ~Executor() = default;
  virtual uint32_t workers() const = 0;

  /// Covers [0, count) and waits. `grain` is the fewest items that are worth handing to another thread.
  virtual void for_each(uint32_t count, uint32_t grain, Task task) = 0;
};

/// Runs everything on the calling thread. Any number of worlds may share it.
Executor& serial_executor();

/// A pool of `threads`, counting the caller; 0 takes every core. For one world at a time.
std::unique_ptr<Executor> make_thread_pool(uint32_t threads);

}  // namespace arbiter::physics
