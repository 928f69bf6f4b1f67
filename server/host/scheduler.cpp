#include "host/scheduler.hpp"

#include <algorithm>

namespace arbiter::host {

Alarm SteppedScheduler::start(Job job) {
  const auto due = std::make_shared<Time>(Time::min());
  entries_.push_back({std::move(job), due});
  return [due] { *due = Time::min(); };
}

void SteppedScheduler::advance(Time now) {
  const auto is_due = [now](const Entry& entry) { return *entry.due <= now; };
  while (std::ranges::any_of(entries_, is_due)) {
    entries_.remove_if([&](Entry& entry) {
      if (!is_due(entry)) return false;
      ++runs_;
      *entry.due = Time::max();
      const std::optional<Time> next = entry.job([now] { return now; });
      if (next) *entry.due = std::min(*entry.due, *next);
      return !next;
    });
  }
}

}  // namespace arbiter::host
