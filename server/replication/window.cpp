#include "replication/window.hpp"

namespace arbiter::replication {
namespace {

using namespace std::chrono_literals;

constexpr Time kMaxQueueing = 80ms;
constexpr size_t kMinFlights = 2;
constexpr size_t kMaxFlights = 64;
/// A full window may mean that the path got longer, and only a snapshot that travels alone can tell.
constexpr Time kRemeasureEvery = 5s;

}  // namespace

bool Window::has_room(Time now) {
  while (!recent_acks_.empty() && now - recent_acks_.front() >= round_trip_ + kMaxQueueing) {
    recent_acks_.pop_front();
  }
  const bool full = flights_.size() >= std::max(recent_acks_.size(), kMinFlights);
  draining_ = !flights_.empty() && (draining_ || (full && now - measured_ > kRemeasureEvery));
  return !full && !draining_;
}

void Window::send(std::span<const uint8_t> snapshot, Time now) {
  if (flights_.empty()) measured_ = now;
  flights_.push_back({{snapshot.begin(), snapshot.end()}, now, flights_.empty()});
}

bool Window::acknowledge(uint32_t sequence, Time now) {
  if (sequence >= next_sequence()) return false;
  for (; acknowledged_ < sequence; ++acknowledged_) {
    const Time took = now - flights_.front().sent;
    round_trip_ = flights_.front().alone ? took : std::min(round_trip_, took);
    flights_.pop_front();
    recent_acks_.push_back(now);
    if (recent_acks_.size() > kMaxFlights) recent_acks_.pop_front();
  }
  return true;
}

bool Window::resend_after(uint32_t sequence, Time now, wire::Bytes& out) {
  if (sequence == 0 || sequence < acknowledged_ || !acknowledge(sequence, now)) return false;
  recent_acks_.clear();
  measured_ = now;
  for (Flight& flight : flights_) {
    out.insert(out.end(), flight.snapshot.begin(), flight.snapshot.end());
    flight.sent = now;
    flight.alone = &flight == &flights_.front();
  }
  return true;
}

void Window::abandon() {
  acknowledged_ = next_sequence() - 1;
  flights_.clear();
  recent_acks_.clear();
}

}  // namespace arbiter::replication
