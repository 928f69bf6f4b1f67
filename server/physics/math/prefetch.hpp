#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace arbiter {

/// Prefetches a record, or the one `ahead` places after it. The address need not be valid.
template <class Record>
[[gnu::always_inline]] inline void prefetch(const Record* record, size_t ahead = 0) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(record) + ahead * sizeof(Record);
  constexpr size_t kLine = 64, kStraddle = kLine - std::min(alignof(Record), kLine);
  for (size_t offset = 0; offset < sizeof(Record) + (sizeof(Record) > kLine ? kStraddle : 0);
       offset += kLine) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset));
  }
}

}  // namespace arbiter
