#pragma once

#include <cassert>
#include <cstdint>
#include <memory>

namespace arbiter::physics::collision {

/// A vector of fixed capacity on the stack. Unlike a std::array, it does not construct unused items.
template <class T, uint32_t kCapacity>
class FixedList {
 public:
  FixedList() {}

  void push_back(const T& item) { emplace_back(item); }
  void emplace_back(const auto&... arguments) {
    assert(!full());
    std::construct_at(&items_[size_++], arguments...);
  }
  /// Moves the last item into the hole.
  void remove(uint32_t index) {
    assert(index < size_);
    items_[index] = items_[--size_];
  }
  void clear() { size_ = 0; }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ == kCapacity; }
  const T& operator[](uint32_t index) const { return items_[index]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }

 private:
  uint32_t size_ = 0;
  union {
    T items_[kCapacity];
  };
};

}  // namespace arbiter::physics::collision
