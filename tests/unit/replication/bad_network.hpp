#pragma once
// The real host and real client sessions, on a fake clock and over lines that delay, split, stall and break.

#include <deque>
#include <list>
#include <random>

#include "host/host.hpp"
#include "tests/support/stepped_scheduler.hpp"
#include "tests/support/witness.hpp"

namespace arbiter::test {

using namespace std::chrono_literals;
using host::Time;

struct Weather {
  Time delay{};   // Each way.
  Time jitter{};  // Up to this much more.
  double stalls_a_second = 0;
  double breaks_a_second = 0;
  double bytes_a_second = 1e12;  // That the client reads.
};

/// One way of a connection. Like TCP, it keeps the order.
class Pipe {
 public:
  void push(std::span<const uint8_t> bytes, Time due);
  /// At most so many of the bytes that are due.
  wire::Bytes pop(size_t most, Time now);
  size_t size() const { return size_; }

 private:
  std::deque<std::pair<Time, wire::Bytes>> parcels_;
  size_t size_ = 0;
};

struct Traveller;

class BadNetwork {
 public:
  BadNetwork(const std::string& scene, host::Settings settings, uint32_t seed);
  ~BadNetwork();

  Traveller& add(client::Options options, Weather weather);
  /// Calls `each_step` every two milliseconds.
  void pass(Time time, const std::function<void()>& each_step = {});
  double chance() { return std::uniform_real_distribution<double>()(random_); }

  Time now = 1000s;
  std::list<Traveller> travellers;

 private:
  struct Line;
  friend struct Traveller;

  Time due(const Weather& weather);
  void carry(Traveller& traveller);

  std::mt19937 random_;
  SteppedScheduler scheduler_;
  host::Host host_;
};

struct Traveller : Witness {
  using Witness::Witness;

  Weather weather;
  uint32_t breaks = 0, stalls = 0;
  size_t bytes = 0;
  size_t most_queued_bytes = 0;

  std::shared_ptr<BadNetwork::Line> line;
  std::unique_ptr<host::Receiver> receiver;
  std::unique_ptr<host::Receiver> unnoticed;  // A broken connection that the server still takes for alive.
  Time quiet_until{};
  double credit_bytes = 0;
};

}  // namespace arbiter::test
