#pragma once

#include "replication/slot_set.hpp"
#include "room/frame.hpp"
#include "schema/bits.hpp"

namespace arbiter::replication {

/// Counts frames. Unlike a tick, it is never 0.
using Version = uint64_t;

/// About what it takes to name a body in a packed list, if its neighbours are not there.
inline constexpr size_t kRunBits = 12;

/// State that only some bodies have, such as a player's look or a vehicle's wheels. It is encoded once for
/// each change, however many clients there are.
template <class Plain>
class ComponentTable {
 public:
  struct Item {
    room::BodyNumber id = 0;
    Slot slot = 0;
    Version plain_changed = 0;
    Version packed_changed = 0;  // A change that rounding hides does not count.
    Plain plain{};
    wire::BitWriter packed;
  };

  /// encode(BitWriter&, Plain) writes the packed record.
  void set(room::BodyNumber id, Slot slot, Plain plain, Version version, const auto& encode) {
    auto item = std::ranges::lower_bound(items_, id, {}, &Item::id);
    if (item == items_.end() || item->id != id) {
      slots_.insert(slots_.begin() + (item - items_.begin()), slot);
      item = items_.insert(item, {id, slot});
    }
    item->plain = std::move(plain);
    item->plain_changed = last_change_ = version;
    code_.clear();
    encode(code_, item->plain);
    if (std::ranges::equal(code_.bytes(), item->packed.bytes())) return;
    std::swap(code_, item->packed);
    item->packed_changed = version;
  }

  void erase(room::BodyNumber id) {
    const Item* item = find(id);
    if (!item) return;
    const ptrdiff_t index = item - items_.data();
    slots_.erase(slots_.begin() + index);
    items_.erase(items_.begin() + index);
  }

  /// Null if the body has none.
  const Item* find(room::BodyNumber id) const {
    const auto item = std::ranges::lower_bound(items_, id, {}, &Item::id);
    return item != items_.end() && item->id == id ? &*item : nullptr;
  }

  /// By id.
  std::span<const Item> items() const { return items_; }
  /// Of each item, in an array of their own, since every view tests them.
  std::span<const Slot> slots() const { return slots_; }
  Version last_change() const { return last_change_; }

 private:
  std::vector<Item> items_;
  std::vector<Slot> slots_;
  Version last_change_ = 0;
  wire::BitWriter code_;
};

using PlayerTable = ComponentTable<wire::PlayerUpdate>;
using WheelTable = ComponentTable<std::vector<fb::WheelState>>;

}  // namespace arbiter::replication
