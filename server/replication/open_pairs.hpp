#pragma once

#include <array>
#include <span>

#include "replication/event_filter.hpp"
#include "replication/slot_set.hpp"
#include "replication/sparse_array.hpp"

namespace arbiter::replication {

/// The pairs that have had an enter event and no exit, listed by body. A floor may be in thousands, so
/// nothing here walks the longer of a pair's two lists.
class OpenPairs {
 public:
  struct Pair {
    std::array<Slot, 2> bodies{};  // As in its events.
    bool trigger = false;
    physics::Touch touch;
    Onset onset;
    std::array<uint32_t, 2> places{};  // In each body's list.
  };

  void open(Slot a, Slot b, bool trigger, const physics::Touch& touch, Onset onset);
  /// Null if it is not open.
  const Pair* find(Slot a, Slot b, bool trigger) const;
  void close(const Pair& pair) { erase(static_cast<uint32_t>(&pair - pairs_.data())); }
  void close_all(Slot body);

  /// Indices for operator[].
  std::span<const uint32_t> of(Slot body) const {
    const std::vector<uint32_t>* const list = lists_.find(body);
    return list ? *list : std::span<const uint32_t>();
  }
  const Pair& operator[](uint32_t index) const { return pairs_[index]; }

 private:
  void erase(uint32_t index);

  std::vector<Pair> pairs_;
  std::vector<uint32_t> free_;
  SparseArray<std::vector<uint32_t>> lists_;
};

}  // namespace arbiter::replication
