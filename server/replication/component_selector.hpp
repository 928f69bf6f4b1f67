#pragma once

#include "replication/interest_set.hpp"

namespace arbiter::replication {

/// Chooses the items of one ComponentTable for one client's snapshot: all in view that have changed or, under
/// a budget, each in its turn.
template <class Table>
class ComponentSelector {
 public:
  using Item = typename Table::Item;

  struct Choice {
    std::vector<const Item*> items;  // By id.
    wire::BitWriter packed;          // Their list, for a packed client.
    size_t size_bits = 0;            // About; only of a shared choice.
  };

  /// Serves every client of a room.
  struct Scratch {
    Choice own;
    /// All that changed after `since`, up to `version`, for the clients that see everything.
    Choice shared;
    Version since = 0, version = 0;
    bool packed = false;
  };

  explicit ComponentSelector(bool packed) : packed_(packed) {}

  /// Chooses about `max_bytes` of items. Those of the bodies that the snapshot
  /// describes, and of those that the view follows, are sent whatever they cost.
  const Choice& choose(const ReplicatedState& world, const Table& table, const InterestSet& view,
                       const SnapshotEvents& changes, size_t max_bytes, Scratch& scratch);
  /// Whether the last choice left changes for later.
  bool behind() const { return behind_; }

 private:
  const Choice& choose_all(const ReplicatedState& world, const Table& table, Scratch& scratch) const;
  void choose_own(const ReplicatedState& world, const Table& table, const InterestSet& view,
                  const SnapshotEvents& changes, size_t max_bytes, std::vector<const Item*>& chosen);
  void encode(Choice& choice) const;
  Version changed(const Item& item) const { return packed_ ? item.packed_changed : item.plain_changed; }
  bool is_stale(const Item& item) { return changed(item) > complete_ && changed(item) > sent_[item.slot]; }
  size_t size_bits(const Item& item) const;

  bool packed_;
  bool behind_ = false;
  Version complete_ = 0;       // The client has every change in its view up to this one.
  SparseArray<Version> sent_;  // By slot.
  size_t next_turn_ = 0;       // An index into the table.
};

}  // namespace arbiter::replication
