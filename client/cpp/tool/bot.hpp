#pragma once

#include <random>

#include "client/cpp/library/connection.hpp"
#include "client/cpp/library/delay_line.hpp"

namespace arbiter::client::tool {

/// Times, to a tenth of a millisecond, in a fixed amount of memory.
class Histogram {
 public:
  void add(Time time);
  /// 0 if it is empty.
  double quantile_ms(double share) const;

 private:
  static constexpr Time kStep = std::chrono::microseconds(100);
  static constexpr size_t kSteps = 100'000;

  std::vector<uint32_t> counts_ = std::vector<uint32_t>(kSteps);
  uint64_t total_ = 0;
};

/// What all the bots have seen.
struct BotStats {
  uint64_t snapshots = 0;
  uint64_t events = 0;
  uint64_t bytes = 0;
  uint64_t inputs = 0;
  uint64_t reconnects = 0;
  Histogram latencies;
  Histogram recent_latencies;
};

/// How bots behave, and how bad their links are.
struct BotSettings {
  Time input_period{};
  Time latency{};           // Added to the round trip, half each way.
  Time jitter{};            // Up to this much more, likewise.
  Time stall{};             // For so long a bot neither reads nor writes,
  Time stall_every{};       // about this often.
  bool full_input = false;  // They also look where they go, and sprint, crouch and drift.
  bool predict = false;     // They draw 60 pictures a second.
};

/// A scripted player. It walks or drives in arcs, and jumps now and then.
class Bot final : public Connection {
 public:
  /// It keeps `next_act` at the time when act() is due, so that finding the bots to serve touches no others.
  Bot(Network& network, Options options, const BotSettings& settings, BotStats& stats, Time& next_act,
      uint32_t seed);

  /// Does what is due.
  void act(Time now);
  void leave(Time now);

  const Status& first_status() const { return first_status_ ? *first_status_ : session().status(); }

 private:
  static Handlers handlers(Bot* bot);
  void opened() override;
  void incoming(std::span<const uint8_t> bytes, Time now) override;
  void outgoing(std::span<const uint8_t> bytes, Time now) override;
  bool drained() const override { return down_.empty(); }

  bool impaired() const { return settings_.latency + settings_.jitter + settings_.stall > Time{}; }
  void post(DelayLine& line, std::span<const uint8_t> bytes, Time now);
  void deliver(std::span<const uint8_t> bytes, Time now);
  void plan_next_act();
  void start_arc();
  void steer(Time now);
  double chance() { return std::uniform_real_distribution<double>()(random_); }
  Time part_of(Time whole) { return std::chrono::duration_cast<Time>(whole * chance()); }

  const BotSettings& settings_;
  BotStats& stats_;
  Time& next_act_;
  std::minstd_rand random_;
  std::optional<Status> first_status_;
  uint32_t unacknowledged_ = 0;
  bool leaving_ = false;

  Time next_input_{};
  Time next_picture_{};
  double heading_rad_ = 0;
  double turn_radps_ = 0;
  Input held_;

  DelayLine up_, down_;
  Time next_stall_{};
  std::optional<Time> stalled_until_;
};

}  // namespace arbiter::client::tool
