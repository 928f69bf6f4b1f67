#pragma once

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <algorithm>
#include <cstddef>
#include <new>
#include <vector>

namespace arbiter {

/// Asks for transparent huge pages under an array that fills at least `kLeastPages` of them.
template <class T, size_t kLeastPages = 3>
struct LargeAllocator {
  using value_type = T;
  template <class Other>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other = LargeAllocator<Other, kLeastPages>;
  };

  LargeAllocator() = default;
  template <class Other>
  explicit LargeAllocator(const LargeAllocator<Other, kLeastPages>&) {}
  friend bool operator==(LargeAllocator, LargeAllocator) = default;

  T* allocate(size_t count) {
    void* memory = ::operator new(count * sizeof(T), alignment(count));
#ifdef __linux__
    // Only a hint: nothing is lost if the kernel refuses.
    if (is_large(count)) madvise(memory, count * sizeof(T) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, size_t count) { ::operator delete(memory, alignment(count)); }

 private:
  static constexpr size_t kHugePage = size_t{2} << 20;

  static bool is_large(size_t count) { return count * sizeof(T) >= kLeastPages * kHugePage; }
  static std::align_val_t alignment(size_t count) {
    return std::align_val_t{is_large(count) ? kHugePage : std::max(alignof(T), alignof(std::max_align_t))};
  }
};

/// For large arrays with random access, such as those with an item for each body.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

/// For one that is allocated once and filled. A huge page wastes nothing there, and spares 511 page faults.
template <class T>
using FullVector = std::vector<T, LargeAllocator<T, 1>>;

}  // namespace arbiter
