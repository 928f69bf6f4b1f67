#pragma once

#ifdef __linux__
#include <sched.h>
#endif

namespace arbiter {

/// When the calling thread wakes, it takes a free core, or else waits for the running thread's turn to end.
/// On a busy machine it then does its work in batches, and does not cut each tick short. Only a hint.
inline void wake_without_preempting() {
#ifdef __linux__
  const sched_param parameters{};
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &parameters);
#endif
}

}  // namespace arbiter
