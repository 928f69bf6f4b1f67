#pragma once

#include <cstddef>
#include <memory>

namespace arbiter {

/// An array that is filled anew on each use: growing neither copies nor clears it, so spare room costs no
/// memory.
template <class T>
class Scratch {
 public:
  T* take(size_t count) {
    if (count > capacity_) {
      capacity_ = count + count / 2;
      items_.reset();
      items_ = std::make_unique_for_overwrite<T[]>(capacity_);
    }
    return items_.get();
  }

  T* data() const { return items_.get(); }
  T& operator[](size_t index) const { return items_[index]; }

 private:
  std::unique_ptr<T[]> items_;
  size_t capacity_ = 0;
};

}  // namespace arbiter
