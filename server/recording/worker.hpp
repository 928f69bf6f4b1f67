#pragma once

#include <functional>
#include <memory>

namespace arbiter::recording {

/// A thread that runs jobs in the order given. Those who post them bound how many wait.
class Worker {
 public:
  Worker();
  /// Waits a few seconds for the jobs that are left. A hung disk cannot keep the process from ending.
  ~Worker();

  void post(std::function<void()> job);

  /// Notes that the job that is running has taken too long, which spares others the wait to find that out.
  void declare_stuck();
  /// Whether that job is still running.
  bool is_stuck() const;

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace arbiter::recording
