#include "recording/worker.hpp"

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

namespace arbiter::recording {

struct Worker::Queue {
  std::mutex mutex;
  std::condition_variable posted, emptied;
  std::deque<std::function<void()>> jobs;
  bool busy = false;
  bool stuck = false;

  [[noreturn]] void run() {
    // A file past its size limit must fail a write, not end the process.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    std::unique_lock lock(mutex);
    for (;;) {
      posted.wait(lock, [&] { return !jobs.empty(); });
      std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      busy = true;
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      busy = stuck = false;
      if (jobs.empty()) emptied.notify_all();
    }
  }
};

Worker::Worker() : queue_(std::make_shared<Queue>()) {
  std::thread([queue = queue_] { queue->run(); }).detach();
}

Worker::~Worker() {
  std::unique_lock lock(queue_->mutex);
  queue_->emptied.wait_for(lock, std::chrono::seconds(5),
                           [&] { return queue_->stuck || (queue_->jobs.empty() && !queue_->busy); });
}

void Worker::post(std::function<void()> job) {
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->jobs.push_back(std::move(job));
  }
  queue_->posted.notify_one();
}

void Worker::declare_stuck() {
  const std::lock_guard lock(queue_->mutex);
  queue_->stuck = queue_->busy;
}

bool Worker::is_stuck() const {
  const std::lock_guard lock(queue_->mutex);
  return queue_->stuck;
}

}  // namespace arbiter::recording
