#pragma once

#include <deque>

#include "arbiter/client/session.hpp"

namespace arbiter::client {

/// The server's tick as a function of the client's time. Of the last few pings it trusts the quickest, which
/// had the least room to be lopsided.
class ServerClock {
 public:
  /// A first guess, and a new pace in ticks a second: 0 while paused.
  void restart(double tick, double rate, Time now);
  void add_ping(Time sent, double tick, Time now);

  double tick(Time now) const;
  double rate() const { return rate_; }
  Time round_trip() const { return best_.round_trip; }
  /// Pings go often at first, and then once a second.
  bool settled() const;

 private:
  struct Sample {
    Time time{};
    double tick = 0;
    Time round_trip{};
  };

  std::deque<Sample> samples_;
  Sample best_;
  double rate_ = 0;
  Time restarted_{};
};

/// The tick to draw: as new as it can be while the next snapshot nearly always comes in time.
class DrawClock {
 public:
  /// Forgets how late snapshots have been.
  void restart() { arrivals_.clear(); }
  /// Shows this tick next, even if it is an earlier one.
  void jump(uint32_t tick);
  /// A snapshot came, `gap_ticks` after the one before it.
  void add_arrival(uint32_t tick, uint32_t gap_ticks, Time now);
  /// It never goes back, nor past `limit`, and it changes its delay by changing its speed a little.
  double advance(double rate, double limit, Time now);

 private:
  struct Arrival {
    Time time{};
    double needed_from = 0;  // The tick from which on it was needed.
  };

  double target(double rate, Time now) const;

  std::deque<Arrival> arrivals_;
  double tick_ = 0;
  std::optional<Time> advanced_;
};

}  // namespace arbiter::client
