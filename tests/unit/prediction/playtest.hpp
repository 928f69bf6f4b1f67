#pragma once
// The real host and real sessions on a fake clock: players who draw 60 frames a second over slow links, and a
// controller beside the server that knows where everything really was.

#include <list>
#include <random>

#include "client/cpp/library/delay_line.hpp"
#include "client/cpp/library/motion.hpp"
#include "host/host.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/stepped_scheduler.hpp"
#include "tests/support/witness.hpp"

namespace arbiter::test {

using namespace std::chrono_literals;
using client::Time;

struct Route {
  Time round_trip = 150ms;
  Time jitter = 20ms;  // Up to this much more, half each way.
  /// The share of packets that are lost. TCP sends one again a round trip and 50 ms later, and all wait for
  /// it.
  double loss = 0;
};

class Playtest;

/// One player, with its link.
class Tester : public Witness {
 public:
  Tester(client::Options options, Route its_route) : Witness(std::move(options)), route(its_route) {}

  const client::PredictionStats& stats() const { return session.prediction(); }
  const client::Body& drawn(std::string_view name) const;
  client::Vec3 at() const { return drawn(session.welcome().name).state.position; }

  Route route;
  client::Input input;  // Given before each frame.
  /// Called after each frame is drawn.
  std::function<void(const client::Picture&)> on_frame;
  const client::Picture* picture = nullptr;
  bool draws = true;   // A hidden tab does not.
  bool runs = true;    // A process that is suspended does nothing at all.
  bool online = true;  // Without it the connection is lost, and with it made again.
  size_t bytes = 0;    // Received.

 private:
  friend class Playtest;
  struct Line;

  std::shared_ptr<Line> line_;
  std::unique_ptr<host::Receiver> receiver_;
  Time next_frame_{};
};

class Playtest {
 public:
  explicit Playtest(scene::Scene scene, host::Settings settings = {});
  explicit Playtest(const std::string& scene, host::Settings settings = {});
  ~Playtest();

  /// Waits until its pictures have settled.
  Tester& join(const std::string& name, Route route = {}, bool predict = true, float snapshot_rate = 0);
  void pass(Time time);
  /// A controller's request, which must apply.
  std::string must(std::string_view steps);
  void reload(const std::string& scene) {
    host_.reload(host_.prepare({{"", scene::parse(scene, "scene.json")}}));
  }
  /// Passes on bytes as if the player had sent them.
  void send_as(Tester& tester, std::span<const uint8_t> bytes) const {
    tester.receiver_->receive(bytes, now);
  }

  /// Where a player's feet were on the server, at a moment that has passed there.
  client::Vec3 truth(uint32_t body, double tick) const;
  double chance() { return std::uniform_real_distribution<double>()(random_); }

  Time now = 1000s;
  Tester referee;

 private:
  friend class Tester;

  void carry(Tester& tester);
  Time due(const Route& route);

  std::mt19937 random_{1};
  SteppedScheduler scheduler_;
  std::list<Tester> testers_;
  host::Host host_;
  std::map<uint32_t, std::map<uint32_t, client::Vec3>> truth_;  // By body, and then by tick.
};

/// How far a player's own body was drawn from where the server came to have it, frame by frame.
class Accuracy {
 public:
  /// Call it after each frame.
  void note(const Tester& tester);
  /// In m, sorted. Frames whose moment the server has yet to reach are left out.
  std::vector<float> errors(const Playtest& test) const;

 private:
  struct Frame {
    uint32_t body = 0;
    double tick = 0;
    client::Vec3 position;
  };

  std::vector<Frame> frames_;
};

}  // namespace arbiter::test
