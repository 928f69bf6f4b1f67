#pragma once

#include <cstddef>
#include <memory>

#include "physics/math/large_vector.hpp"

namespace arbiter {

/// An array that is refilled on each use. take() neither copies nor clears, so unused pages stay unmapped.
template <class T>
class Scratch {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T* take(size_t count) {
    if (count > items_.get_deleter().capacity) {
      const size_t capacity = count + count / 2;
      items_ = {nullptr, Release{0}};
      items_ = {LargeAllocator<T>().allocate(capacity), Release{capacity}};
    }
    return items_.get();
  }

  T* data() const { return items_.get(); }
  T& operator[](size_t index) const { return items_[index]; }

 private:
  struct Release {
    size_t capacity;

    void operator()(T* items) const { LargeAllocator<T>().deallocate(items, capacity); }
  };

  std::unique_ptr<T[], Release> items_{nullptr, Release{0}};
};

}  // namespace arbiter
