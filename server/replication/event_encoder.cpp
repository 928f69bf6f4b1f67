#include "replication/event_encoder.hpp"

#include "schema/packed_events.hpp"

namespace arbiter::replication {

[[gnu::flatten]] void EncodedEvents::encode(SnapshotEvents& changes, uint32_t tick,
                                            const wire::Precision* precision) {
  plain.clear();
  packed.clear();
  std::swap(broken_joints, changes.broken_joints);
  if (!precision) {
    for (const auto [entry, index] : changes.events) plain.push_back(entry->events[index]);
    plain.insert(plain.end(), changes.view_events.begin(), changes.view_events.end());
    return;
  }

  const auto count = static_cast<uint32_t>(changes.events.size() + changes.view_events.size());
  if (count == 0) return;
  wire::EventListWriter list(packed, count, changes.events.empty() ? tick : changes.events[0].entry->tick,
                             tick);
  for (const auto [entry, index] : changes.events) {
    list.begin_event(entry->tick);
    const uint32_t first_bit = entry->code_starts[index];
    packed.copy(entry->codes, first_bit, entry->code_starts[index + 1] - first_bit);
  }
  for (const wire::Event& event : changes.view_events) {
    list.begin_event(tick);
    wire::write_event(packed, event, *precision);
  }
}

SharedEvents::Lookup SharedEvents::find(const Subscription& client, Journal::Cursor from) {
  constexpr size_t kMaxEntries = 8;
  if (client.events && std::ranges::any_of(*client.events, &EventFilter::own)) return {};
  for (Entry& entry : std::span(entries_).first(used_)) {
    if (entry.from == from && entry.packed == client.packed && entry.controller == client.controller &&
        entry.filters == client.events)
      return {&entry.events, /*ready=*/true};
  }
  if (used_ == kMaxEntries) return {};
  if (used_ == entries_.size()) entries_.emplace_back();
  Entry& entry = entries_[used_++];
  entry.from = from;
  entry.packed = client.packed;
  entry.controller = client.controller;
  entry.filters = client.events;
  return {&entry.events};
}

}  // namespace arbiter::replication
