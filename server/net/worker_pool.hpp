#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "host/rooms/run_queue.hpp"
#include "host/scheduler.hpp"

namespace arbiter::net {

/// The threads that run rooms, in the order that a host::RunQueue gives. There is one for each core and a
/// spare, and more while slow runs hold them all, which end after an idle second. The thread that ran last is
/// woken first, since its memory is cached.
class WorkerPool final : public host::Scheduler {
 public:
  explicit WorkerPool(uint32_t cores);
  /// Waits for the jobs.
  ~WorkerPool() override;

  host::Waker start(host::Job job, host::Time period) override;
  bool has_threads() const override { return true; }
  /// Waits until every job is over.
  void wait();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Threads = std::list<std::jthread>;

  void work(Threads::iterator self);
  // These need the lock.
  void add_thread();
  void run(host::RunQueue::JobId id, Lock& lock);
  host::Time next_wake_up() const;
  /// False if the thread has been spare for long.
  bool sleep(std::condition_variable& alarm, Lock& lock);
  void wake_thread_if_needed();

  const uint32_t cores_;
  std::mutex mutex_;  // Guards what follows.
  std::condition_variable jobs_over_;
  host::RunQueue queue_;
  std::unordered_map<host::RunQueue::JobId, host::Job> jobs_;
  uint32_t free_threads_ = 0;                // Those that are not in a job.
  host::Time timer_at_ = host::Time::max();  // When one of them will wake by itself.
  host::Time timer_fired_{};
  std::vector<std::condition_variable*> sleepers_;  // In the order in which they fell asleep.
  bool quitting_ = false;
  std::jthread retired_;  // The last to end. The next one joins it.
  Threads threads_;
};

}  // namespace arbiter::net
