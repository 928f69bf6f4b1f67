#pragma once

#include <cstddef>
#include <cstdint>

namespace arbiter {

/// Starts loading a record into the cache. It may be null.
template <class Record>
[[gnu::always_inline]] inline void prefetch(const Record* record) {
  for (size_t offset = 0; offset < sizeof(Record); offset += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): adding to a null pointer would be undefined.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(record) + offset));
  }
}

}  // namespace arbiter
