#pragma once

#include <functional>
#include <optional>

#include "host/link.hpp"
#include "physics/math/function_ref.hpp"

namespace arbiter::host {

using Clock = FunctionRef<Time()>;

/// Does the work that is due. Returns when it wants to run again, or nothing once it is over.
using Job = std::function<std::optional<Time>(Clock)>;

/// Runs a job soon, whatever time it asked for. Safe from any thread, and after the job is over.
using Waker = std::function<void()>;

/// Runs jobs: net::WorkerPool on threads, and the tests' scheduler on a fake clock.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// The first run comes soon, but not within this call, and may block. Runs of one job never overlap.
  /// Each should end within `period` of the time that it asked for.
  virtual Waker start(Job job, Time period) = 0;

  /// Whether jobs run on threads in real time. If not, all that a run causes must happen within it.
  virtual bool has_threads() const { return false; }

  /// For work that may block.
  void run_once(std::function<void(Clock)> work) {
    const auto job = [work = std::move(work)](Clock clock) {
      work(clock);
      return std::optional<Time>();
    };
    start(job, Time::zero());
  }
};

}  // namespace arbiter::host
