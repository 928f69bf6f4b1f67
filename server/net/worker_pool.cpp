#include "net/worker_pool.hpp"

#include <system_error>
#include <utility>

#include "net/clock.hpp"

namespace arbiter::net {

using host::Time;

namespace {

/// Rooms that come due within this of each other share a wake-up, which costs as much as a small room's tick.
constexpr Time kLeastTimerGap = std::chrono::milliseconds(1);
constexpr Time kSpareThreadLifetime = std::chrono::seconds(1);

}  // namespace

WorkerPool::WorkerPool(uint32_t cores) : cores_(cores), queue_(cores) {
  const Lock lock(mutex_);
  for (uint32_t i = 0; i <= cores; ++i) add_thread();
  if (threads_.empty()) throw std::runtime_error("cannot start a thread for the rooms");
}

WorkerPool::~WorkerPool() {
  wait();
  const Lock lock(mutex_);
  quitting_ = true;
  for (std::condition_variable* alarm : sleepers_) alarm->notify_one();
}

host::Waker WorkerPool::start(host::Job job, Time period) {
  const Lock lock(mutex_);
  const host::RunQueue::JobId id = queue_.add(period, now());
  jobs_[id] = std::move(job);
  wake_thread_if_needed();
  return [this, id] {
    const Lock held(mutex_);
    queue_.wake(id, now());
    wake_thread_if_needed();
  };
}

void WorkerPool::wait() {
  Lock lock(mutex_);
  jobs_over_.wait(lock, [&] { return jobs_.empty(); });
}

void WorkerPool::add_thread() {
  const auto self = threads_.emplace(threads_.end());
  try {
    *self = std::jthread([this, self] { work(self); });
    ++free_threads_;
  } catch (const std::system_error&) {
    threads_.erase(self);  // Jobs then wait for the threads that there are.
  }
}

void WorkerPool::work(Threads::iterator self) {
  std::jthread earlier;  // Joined after the lock is released.
  std::condition_variable alarm;
  Lock lock(mutex_);
  while (!quitting_) {
    if (const auto id = queue_.start(now())) {
      run(*id, lock);
    } else if (!sleep(alarm, lock)) {
      --free_threads_;
      earlier = std::exchange(retired_, std::move(*self));
      threads_.erase(self);
      return wake_thread_if_needed();
    }
  }
}

void WorkerPool::run(host::RunQueue::JobId id, Lock& lock) {
  // The run may block, so another thread must be there for what comes due meanwhile.
  if (--free_threads_ == 0) add_thread();
  wake_thread_if_needed();
  host::Job& job = jobs_.at(id);
  lock.unlock();
  const std::optional<Time> next = job([] { return now(); });
  if (!next) job = nullptr;
  lock.lock();
  ++free_threads_;
  queue_.finish(id, next, now());
  if (next) return;
  jobs_.erase(id);
  if (jobs_.empty()) jobs_over_.notify_all();
}

Time WorkerPool::next_wake_up() const {
  const Time next = queue_.next_start();
  return next == Time::min() ? next : std::max(next, timer_fired_ + kLeastTimerGap);
}

// One free thread keeps the timer, and the others wait to be woken.
bool WorkerPool::sleep(std::condition_variable& alarm, Lock& lock) {
  const auto is_spare = [&] { return free_threads_ > cores_ + 1 && !quitting_; };
  const Time next = next_wake_up();
  const bool keeps_timer = next < timer_at_;
  sleepers_.push_back(&alarm);
  bool timed_out = false;
  if (keeps_timer) {
    timer_at_ = next;
    if (alarm.wait_until(lock, Clock::time_point(next)) == std::cv_status::timeout) timer_fired_ = next;
    if (timer_at_ == next) timer_at_ = Time::max();
  } else if (is_spare()) {
    timed_out = alarm.wait_for(lock, kSpareThreadLifetime) == std::cv_status::timeout;
  } else {
    alarm.wait(lock);
  }
  const bool was_woken = std::erase(sleepers_, &alarm) == 0;
  return was_woken || !timed_out || !is_spare();
}

void WorkerPool::wake_thread_if_needed() {
  if (sleepers_.empty() || next_wake_up() >= timer_at_) return;
  sleepers_.back()->notify_one();
  sleepers_.pop_back();
}

}  // namespace arbiter::net
