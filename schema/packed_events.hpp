#pragma once
// Events in the `packed` encoding, which docs/reference/packed.md specifies.

#include <utility>

#include "schema/bits.hpp"

namespace arbiter::wire {

/// The events are in order, and none is later than the snapshot's tick.
void write_events(BitWriter& out, std::span<const Event> events, uint32_t tick, const Precision& precision);
/// The same in parts, for a writer that encodes each event once and copies it into many lists.
class EventListWriter {
 public:
  EventListWriter(BitWriter& out, uint32_t count, uint32_t first_tick, uint32_t snapshot_tick);
  /// Comes before the bits that write_event() gives for each.
  void begin_event(uint32_t tick) { out_.number(tick - std::exchange(last_tick_, tick), 0); }

 private:
  BitWriter& out_;
  uint32_t last_tick_;
};
void write_event(BitWriter& out, const Event& event, const Precision& precision);

/// Appends them to `events`.
void read_events(BitReader& in, std::vector<Event>& events, uint32_t tick, const Precision& precision);
/// Reads no further than the count.
uint32_t count_events(BitReader& in);

}  // namespace arbiter::wire
