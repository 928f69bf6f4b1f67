#pragma once

#include <deque>

#include "replication/settings.hpp"
#include "schema/framing.hpp"

namespace arbiter::replication {

/// The snapshots that a client has not acknowledged, and how many there may be.
///
/// A fixed number would either throttle a distant client or leave a slow one stale. So a client may have as
/// many on their way as it has just read in one bare round trip and a little more. By Little's law, a
/// snapshot then queues for only that little more, however slowly the client reads.
class SendWindow {
 public:
  uint32_t next_sequence() const { return acknowledged_ + static_cast<uint32_t>(unacked_.size()) + 1; }
  bool has_room(Time now);
  Time round_trip() const { return round_trip_; }
  /// `interval` is the usual time from one to the next.
  void send(std::span<const uint8_t> snapshot, Time interval, Time now);
  /// False for a snapshot that was never sent.
  bool acknowledge(uint32_t sequence, Time now);

  /// Starts over on a new connection, and appends what came after the client's last snapshot. False, with
  /// nothing appended, if that snapshot is not one that the client can have stopped at.
  bool resend_after(uint32_t sequence, Time now, wire::Bytes& out);
  /// Forgets the unacknowledged snapshots. Their numbers are not given again.
  void abandon();

 private:
  struct Unacked {
    wire::Bytes snapshot;
    Time sent{};
    bool alone = false;  // With none before it to queue behind.
  };

  /// Between the acknowledgements of a client that keeps up.
  Time longest_gap() const;
  void measure(const Unacked& sent, Time now);
  /// Acknowledgements that come closer together than this show that a slow client has recovered.
  Time recovered_pace() const { return reading_time_ * 3 / 4; }

  std::deque<Unacked> unacked_;
  std::deque<Time> recent_acks_;  // Their times, over about one round trip up to the last.
  Time interval_{};
  uint32_t acknowledged_ = 0;
  Time round_trip_{};  // With no queueing.
  Time measured_{};    // When a snapshot last went alone.
  bool draining_ = false;

  // A client that reads slowly gets one snapshot at a time (stop-and-wait), since a second would queue.
  uint32_t slow_reads_ = 0;  // In a row.
  Time reading_time_{};      // Of the last of those.
  Time last_slow_read_{};
  Time last_ack_{};
  Time quickest_ = Time::max();
};

}  // namespace arbiter::replication
