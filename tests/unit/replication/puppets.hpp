#pragma once
// A replicator fed with frames made by hand, and real client sessions at the other end.

#include <list>
#include <set>

#include "arbiter/client/session.hpp"
#include "replication/replicator.hpp"
#include "tests/support/catch.hpp"

namespace arbiter::test {

using room::BodyNumber;

struct Viewer {
  /// It checks that each pair's enters and exits alternate.
  explicit Viewer(client::Detail detail);
  Viewer(const Viewer&) = delete;

  bool sees(BodyNumber body) const { return session.world().bodies.contains(body); }
  Vec3 position(BodyNumber body) const;

  replication::ClientId id{};
  replication::Outcome outcome{};
  bool reading = true;
  std::vector<uint8_t> unread;
  size_t last_bytes = 0;  // Of the last snapshot written.
  uint32_t sequence = 0;

  bool joining = true;
  uint32_t resets = 0;
  std::vector<client::Event> events;
  std::vector<client::ValueChange> values;
  std::set<std::pair<BodyNumber, BodyNumber>> open_pairs;
  client::Session session;
};

class Puppets {
 public:
  explicit Puppets(const replication::Settings& settings = {}) : replicator({}, settings) {}

  // These go into the next frame.
  BodyNumber spawn(Vec3 position, physics::BodyDef def = {.shape = physics::Sphere{0.5F}});
  void move(BodyNumber id, const physics::BodyState& state);
  void move(BodyNumber id, Vec3 position) { move(id, physics::BodyState{.pose = {position}}); }
  void redefine(BodyNumber id, const physics::BodyDef& def);
  void touch(BodyNumber a, BodyNumber b, bool touching);
  void remove(BodyNumber id);

  Viewer& add(const replication::Subscription& subscription, client::Detail detail = client::Detail::newest);
  /// Takes the frame, and serves every viewer.
  void tick(uint32_t count = 1);
  void serve(Viewer& viewer, bool force = false);

  room::Frame frame;
  std::map<BodyNumber, physics::BodyState> states;
  std::set<std::pair<BodyNumber, BodyNumber>> pairs;
  replication::Time now{};
  replication::Replicator replicator;
  std::list<Viewer> viewers;
  physics::Executor* executor = &physics::serial_executor();

 private:
  void serve(std::span<Viewer* const> served, bool force);

  std::set<BodyNumber> moved_;
  std::map<BodyNumber, physics::BodyDef> redefined_;
  BodyNumber last_id_ = 0;
};

}  // namespace arbiter::test
