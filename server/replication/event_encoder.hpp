#pragma once

#include "replication/interest_set.hpp"

namespace arbiter::replication {

/// A snapshot's events, as they go on the wire.
struct EncodedEvents {
  std::vector<wire::Event> plain;
  wire::BitWriter packed;
  std::vector<const std::string*> broken_joints;

  /// Takes the events of a snapshot of this tick. With a precision they are packed.
  void encode(SnapshotEvents& changes, uint32_t tick, const wire::Precision* precision);
};

/// The events that were encoded at the present tick for clients that see every body, so that the next such
/// client with the same filters and the same last snapshot gets them for nothing.
class SharedEvents {
 public:
  struct Lookup {
    EncodedEvents* events = nullptr;  // Null if the client's cannot be shared.
    bool ready = false;               // If not, the caller must encode them.
  };

  Lookup find(const Subscription& client, Journal::Cursor from);
  /// The room has changed.
  void clear() { used_ = 0; }

 private:
  struct Entry {
    Journal::Cursor from = 0;
    bool packed = false, controller = false;
    EventFilters filters;
    EncodedEvents events;
  };

  std::vector<Entry> entries_;  // Those past `used_` only keep their memory.
  size_t used_ = 0;
};

}  // namespace arbiter::replication
