#pragma once

#include <mutex>

namespace arbiter {

#ifdef __wasi__  // It has no threads.
struct Mutex {
  void lock() {}
  void unlock() {}
};
#else
using Mutex = std::mutex;
#endif

}  // namespace arbiter
