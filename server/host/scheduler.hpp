#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "host/link.hpp"
#include "physics/math/function_ref.hpp"

namespace arbiter::host {

using Clock = FunctionRef<Time()>;

/// Does what is due, and gives the time at which it wants to run again, or nothing once it is over.
using Job = std::function<std::optional<Time>(Clock)>;

/// Runs a job soon, whatever time it asked for. Safe from any thread, and after the job is over.
using Alarm = std::function<void()>;

/// Gives rooms their time.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// The job first runs as soon as it can, but not within this call.
  virtual Alarm start(Job job) = 0;
};

/// Runs every job on the caller's thread and by the caller's clock, so that tests are exact.
class SteppedScheduler final : public Scheduler {
 public:
  Alarm start(Job job) override;
  /// Runs the jobs until none is due.
  void advance(Time now);

  size_t jobs() const { return entries_.size(); }
  /// How often a job has run.
  uint64_t runs() const { return runs_; }

 private:
  struct Entry {
    Job job;
    std::shared_ptr<Time> due;
  };

  std::list<Entry> entries_;
  uint64_t runs_ = 0;
};

}  // namespace arbiter::host
