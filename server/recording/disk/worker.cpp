#include "recording/disk/worker.hpp"

#include <condition_variable>
#include <csignal>
#include <map>
#include <mutex>
#include <thread>

#include "base/threads.hpp"

namespace arbiter::recording {

struct Worker::Queue {
  std::mutex mutex;
  std::condition_variable posted, finished;
  std::multimap<SteadyClock::time_point, std::function<void()>> jobs;
  uint32_t running = 0;
  bool stopped = false;

  bool has_due_job() const { return !jobs.empty() && jobs.begin()->first <= SteadyClock::now(); }

  [[noreturn]] void run() {
    // A file past its size limit must fail a write, not end the process.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    wake_without_preempting();

    std::unique_lock lock(mutex);
    for (;;) {
      if (jobs.empty() || stopped) {
        posted.wait(lock);
      } else if (!has_due_job()) {
        posted.wait_until(lock, SteadyClock::time_point(jobs.begin()->first));
      } else {
        run_first(lock);
      }
    }
  }

  void run_first(std::unique_lock<std::mutex>& lock) {
    std::function<void()> job = std::move(jobs.extract(jobs.begin()).mapped());
    if (!jobs.empty()) posted.notify_one();  // Another thread takes over the watch.
    ++running;
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
    --running;
    finished.notify_all();
  }
};

Worker::Worker(uint32_t threads) : queue_(std::make_shared<Queue>()) {
  for (uint32_t i = 0; i < threads; ++i) std::thread([queue = queue_] { queue->run(); }).detach();
}

void Worker::stop() {
  std::unique_lock lock(queue_->mutex);
  queue_->finished.wait_for(lock, std::chrono::seconds(1),
                            [&] { return queue_->running == 0 && !queue_->has_due_job(); });
  queue_->stopped = true;
}

void Worker::post(std::function<void()> job, SteadyClock::duration delay) {
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->jobs.emplace(SteadyClock::now() + delay, std::move(job));
  }
  queue_->posted.notify_one();
}

}  // namespace arbiter::recording
