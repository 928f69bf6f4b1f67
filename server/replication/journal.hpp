#pragma once

#include <deque>

#include "replication/grid.hpp"
#include "replication/values.hpp"
#include "schema/bits.hpp"

namespace arbiter::replication {

/// What the journal keeps of each event beyond the event itself, since some client needs it.
struct EventDetail {
  bool codes = false;
  bool onsets = false;
};

/// What one tick did that must be sent reliably, since no later state replaces it.
struct JournalEntry {
  struct Addition {
    Slot slot = 0;
    BoundingSphere sphere;
  };
  struct EventSlots {
    Slot a = kNoSlot, b = kNoSlot;
  };

  uint32_t tick = 0;
  std::vector<Addition> added;
  std::vector<Slot> redefined;
  std::vector<wire::Event> events;
  std::vector<EventSlots> event_slots;     // For each event.
  std::vector<std::string> broken_joints;  // For each joint_break.
  /// Each event in the packed encoding, made once for all clients: event i has the bits from code_starts[i]
  /// up to the next start.
  wire::BitWriter codes;
  std::vector<uint32_t> code_starts;
  std::vector<Onset> onsets;  // For each event.
  std::vector<Slot> removed;
  std::vector<ValueChange> values;
  size_t description_bytes = 0;  // The added bodies' geometry and text, which the entry keeps alive.
};

/// The entries that some client has yet to be sent. Each client has only a cursor into it, so a slow one
/// costs no time, and many cost no more memory than one.
class Journal {
 public:
  using Cursor = uint64_t;

  Cursor end() const { return first_ + entries_.size(); }
  const JournalEntry& operator[](Cursor cursor) const { return entries_[cursor - first_].entry; }
  size_t bytes_from(Cursor cursor) const {
    return cursor == end() ? 0 : bytes_ever_ - entries_[cursor - first_].bytes_before;
  }

  void append(JournalEntry entry) {
    size_t bytes = entry.description_bytes + entry.added.size() * kBodyBytes +
                   (entry.redefined.size() + entry.removed.size()) * sizeof(Slot) +
                   entry.events.size() * (sizeof(wire::Event) + sizeof(JournalEntry::EventSlots)) +
                   entry.codes.bytes().size() + entry.code_starts.size() * sizeof(uint32_t) +
                   entry.onsets.size() * sizeof(Onset);
    for (const std::string& joint : entry.broken_joints) bytes += sizeof(std::string) + joint.size();
    for (const ValueChange& value : entry.values)
      bytes += sizeof value + value.key.size() + value.text.size() + value.after.size_bytes();
    if (bytes == 0) return;
    entries_.push_back({std::move(entry), bytes_ever_});
    bytes_ever_ += sizeof(Stored) + bytes;
  }

  /// Drops the entries before the cursor, passing each to `on_drop`.
  void trim(Cursor keep, FunctionRef<void(const JournalEntry&)> on_drop) {
    for (; first_ < keep; ++first_) {
      on_drop(entries_.front().entry);
      entries_.pop_front();
    }
  }

 private:
  /// About what is kept of a body that came and went, until every client has been told.
  static constexpr size_t kBodyBytes = 512;

  struct Stored {
    JournalEntry entry;
    uint64_t bytes_before = 0;
  };

  std::deque<Stored> entries_;
  Cursor first_ = 0;
  uint64_t bytes_ever_ = 0;
};

}  // namespace arbiter::replication
