#include "replication/send_window.hpp"

#include <utility>

namespace arbiter::replication {
namespace {

using namespace std::chrono_literals;

constexpr Time kMaxQueueing = 80ms;
constexpr size_t kMinWindow = 2;
constexpr size_t kMaxRecentAcks = 64;
/// A full window may mean that the path got longer, and only a snapshot that travels alone can tell.
constexpr Time kRemeasureEvery = 5s;
/// One slow read may be a stall.
constexpr uint32_t kSlowReadsForStopAndWait = 2;

}  // namespace

bool SendWindow::has_room(Time now) {
  // On a long path a recovery would not show under stop-and-wait, so a second snapshot is tried now and then.
  if (quickest_ >= recovered_pace() - interval_ && now - last_slow_read_ > kRemeasureEvery) {
    slow_reads_ = std::min(slow_reads_, kSlowReadsForStopAndWait - 1);
  }
  if (slow_reads_ >= kSlowReadsForStopAndWait) return unacked_.empty();

  // The eighth lets the window grow quickly on a long path.
  const bool full = unacked_.size() >= std::max(recent_acks_.size() * 9 / 8, kMinWindow);
  draining_ = !unacked_.empty() && (draining_ || (full && now - measured_ > kRemeasureEvery));
  return !full && !draining_;
}

void SendWindow::send(std::span<const uint8_t> snapshot, Time interval, Time now) {
  interval_ = interval;
  if (unacked_.empty()) measured_ = now;
  unacked_.push_back({{snapshot.begin(), snapshot.end()}, now, unacked_.empty()});
}

bool SendWindow::acknowledge(uint32_t sequence, Time now) {
  if (sequence >= next_sequence()) return false;
  for (; acknowledged_ < sequence; ++acknowledged_) {
    measure(unacked_.front(), now);
    unacked_.pop_front();
    recent_acks_.push_back(now);
    const Time memory = round_trip_ + longest_gap();
    while (recent_acks_.size() > kMaxRecentAcks || now - recent_acks_.front() >= memory)
      recent_acks_.pop_front();
  }
  return true;
}

// A held snapshot waits up to an interval for its tick. The window grows only if it allows for that.
Time SendWindow::longest_gap() const { return std::max(kMaxQueueing, interval_ * 5 / 4); }

void SendWindow::measure(const Unacked& sent, Time now) {
  const Time took = now - sent.sent;
  const Time since_last = now - std::exchange(last_ack_, now);
  quickest_ = std::min(quickest_, took);
  // A slow client is still busy with the last snapshot, so even one that goes alone may have waited.
  const bool may_have_waited = slow_reads_ > 0 && took < reading_time_ * 5 / 4;
  round_trip_ = sent.alone && !may_have_waited ? took : std::min(round_trip_, took);
  if (sent.alone) {
    // One that was sent just as the client came to read is quick too, so it is the pace that counts.
    if (since_last < recovered_pace() && slow_reads_ > 0) --slow_reads_;
  } else if (since_last > longest_gap() && took > round_trip_ + kMaxQueueing) {
    slow_reads_ = std::min(slow_reads_ + 1, kSlowReadsForStopAndWait);
    reading_time_ = since_last;
    last_slow_read_ = now;
  } else {
    slow_reads_ = 0;
  }
}

bool SendWindow::resend_after(uint32_t sequence, Time now, wire::Bytes& out) {
  if (sequence == 0 || sequence < acknowledged_ || !acknowledge(sequence, now)) return false;
  recent_acks_.clear();
  slow_reads_ = 0;
  measured_ = now;
  for (Unacked& sent : unacked_) {
    out.insert(out.end(), sent.snapshot.begin(), sent.snapshot.end());
    sent.sent = now;
    sent.alone = &sent == &unacked_.front();
  }
  return true;
}

void SendWindow::abandon() {
  const uint32_t last = next_sequence() - 1;
  *this = {};
  acknowledged_ = last;
}

}  // namespace arbiter::replication
