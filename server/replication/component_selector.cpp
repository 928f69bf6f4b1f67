#include "replication/component_selector.hpp"

#include "schema/packed_bodies.hpp"

namespace arbiter::replication {
namespace {

size_t plain_bytes(const wire::PlayerUpdate& player) { return sizeof player; }
size_t plain_bytes(const std::vector<fb::WheelState>& wheels) {
  constexpr size_t kTableBytes = 20;
  return kTableBytes + wheels.size() * sizeof(fb::WheelState);
}

}  // namespace

template <class Table>
auto ComponentSelector<Table>::choose(const ReplicatedState& world, const Table& table,
                                      const InterestSet& view, const SnapshotEvents& changes,
                                      size_t max_bytes, Scratch& scratch) -> const Choice& {
  if (view.knows_everything() && !behind_ && changes.added.empty() && changes.redefined.empty()) {
    const Choice& all = choose_all(world, table, scratch);
    if (all.size_bits / 8 < max_bytes) {
      complete_ = world.version();
      return all;
    }
  }
  choose_own(world, table, view, changes, max_bytes, scratch.own.items);
  encode(scratch.own);
  return scratch.own;
}

template <class Table>
auto ComponentSelector<Table>::choose_all(const ReplicatedState& world, const Table& table,
                                          Scratch& scratch) const -> const Choice& {
  Choice& all = scratch.shared;
  if (scratch.since == complete_ && scratch.version == world.version() && scratch.packed == packed_)
    return all;
  scratch.since = complete_;
  scratch.version = world.version();
  scratch.packed = packed_;
  all.items.clear();
  all.size_bits = 0;
  for (const Item& item : table.last_change() > complete_ ? table.items() : std::span<const Item>()) {
    if (changed(item) <= complete_) continue;
    all.items.push_back(&item);
    all.size_bits += size_bits(item);
  }
  encode(all);
  return all;
}

template <class Table>
void ComponentSelector<Table>::choose_own(const ReplicatedState& world, const Table& table,
                                          const InterestSet& view, const SnapshotEvents& changes,
                                          size_t max_bytes, std::vector<const Item*>& chosen) {
  chosen.clear();
  behind_ = false;
  const std::span<const Item> items = table.items();
  if (items.empty()) return;
  const auto take = [&](const Item& item) {
    sent_[item.slot] = world.version();
    chosen.push_back(&item);
  };

  for (const std::vector<Slot>* described : {&changes.added, &changes.redefined}) {
    for (const Slot slot : *described) {
      if (const Item* item = table.find(world[slot].id); item && view.knows(slot)) take(*item);
    }
  }
  for (const room::BodyNumber id : view.followed()) {
    if (const Item* item = table.find(id); item && is_stale(*item)) take(*item);
  }

  const size_t count = table.last_change() > complete_ ? items.size() : 0;
  size_t index = next_turn_, bits = 0;
  for (size_t turn = 0; turn < count; ++turn, ++index) {
    if (index >= items.size()) index = 0;
    const Item& item = items[index];
    if (!view.knows(table.slots()[index]) || !is_stale(item)) continue;
    behind_ = bits / 8 >= max_bytes;
    if (behind_) break;
    bits += size_bits(item);
    take(item);
  }
  next_turn_ = behind_ ? index : 0;
  if (!behind_) complete_ = world.version();
  std::ranges::sort(chosen);
}

template <class Table>
void ComponentSelector<Table>::encode(Choice& choice) const {
  wire::BitWriter& out = choice.packed;
  out.clear();
  if (!packed_ || choice.items.empty()) return;
  wire::write_list(out, choice.items, &Item::id,
                   [&](const Item* item) { out.copy(item->packed, 0, item->packed.size_bits()); });
}

template <class Table>
size_t ComponentSelector<Table>::size_bits(const Item& item) const {
  return packed_ ? item.packed.size_bits() + kRunBits : 8 * plain_bytes(item.plain);
}

template class ComponentSelector<PlayerTable>;
template class ComponentSelector<WheelTable>;

}  // namespace arbiter::replication
