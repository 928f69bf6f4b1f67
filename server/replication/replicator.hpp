#pragma once

#include "physics/executor.hpp"
#include "replication/subscriber.hpp"

namespace arbiter::replication {

enum class ClientId : uint32_t {};

enum class Outcome : uint8_t {
  sent,
  /// No snapshot is due, or the client has the newest tick already.
  nothing,
  /// The client must acknowledge first. It will then get the newest state, and every event.
  held,
  /// It fell too far behind: disconnect it. It can be resumed, with a fresh world.
  overrun,
};

/// Asks for a Snapshot message to be appended to `out`, if one is due.
struct SnapshotRequest {
  ClientId client{};
  uint32_t input = 0;  // The last of the client's inputs that was applied.
  /// Makes the newest tick due, for a paused room or a reply. Ask again after an acknowledgement for as long
  /// as the outcome is `held`.
  bool force = false;
  wire::Bytes* out = nullptr;
  Outcome outcome = Outcome::nothing;  // Set by the replicator.
};

/// Turns one room's frames into each client's snapshots. It has no sockets, clocks or threads of its own.
/// A Subscriber writes each snapshot: its InterestSet chooses the bodies, and its StateSelector their states.
class Replicator {
 public:
  /// Starts from Room::whole(), and compresses the geometry that the store lacks.
  Replicator(const room::Frame& whole, const Settings& settings,
             std::shared_ptr<GeometryStore> geometry = std::make_shared<GeometryStore>());

  /// Prepares it for copy(). It must have had no client, and must not change afterwards.
  void freeze() { world_.freeze(); }
  /// For any thread, once it is frozen. The two share the memory of the bodies that do not change.
  Replicator copy() const { return {world_, settings_, geometry_}; }

  const Settings& settings() const { return settings_; }
  uint32_t tick() const { return world_.tick(); }

  /// Takes the next tick's frame. None may be left out.
  void advance(const room::Frame& frame);
  /// Jumps to another tick, earlier or later. Each client's next snapshot resets its world.
  void reset(const room::Frame& whole);

  /// Players can predict only in a room that is simulated. It must be at the tick of the last frame whenever
  /// a snapshot is written.
  void predict_from(const room::Room& room) { room_ = &room; }

  ClientId add(const Subscription& subscription);
  /// A client whose connection is lost should stay for as long as it may resume.
  void remove(ClientId client) { clients_.at(static_cast<size_t>(client)).reset(); }
  /// Goes on over a new connection. If it can go on from the last snapshot that the client applied, it
  /// appends the ones that were lost and no event is missed. Otherwise the next snapshot is a reset.
  void resume(ClientId client, const Subscription& subscription, uint32_t last_snapshot, Time now,
              std::vector<uint8_t>& out);

  /// Gives a player another body.
  void follow(ClientId client, room::BodyNumber body) { at(client).follow(body); }
  /// Moves a spectator's view. Without a centre it sees everything; a radius of 0 is the room's.
  void look(ClientId client, std::optional<Vec3> center, float radius_m) {
    at(client).view().look(center, radius_m);
  }
  /// A predicted input has come, so many ticks before it was needed.
  void note_input(ClientId client, uint32_t tick, int32_t slack) {
    at(client).prediction().note_input(tick, slack);
  }
  /// False for a snapshot that was never sent.
  bool acknowledge(ClientId client, uint32_t snapshot, Time now) {
    return at(client).window().acknowledge(snapshot, now);
  }

  /// Call it after each advance(), with at most one request for each client. If many snapshots are due, the
  /// executor's threads share them.
  void write(std::span<SnapshotRequest> requests, Time now, physics::Executor& executor);
  /// The same for one client.
  Outcome write(ClientId client, uint32_t input, bool force, Time now, std::vector<uint8_t>& out);
  /// Whether the client has been sent the newest tick, and every body and geometry in its view. If the
  /// room is paused, go on forcing snapshots until it has.
  bool up_to_date(ClientId client) const { return at(client).up_to_date(world_); }
  /// Whether write() would give `overrun`.
  bool overrun(ClientId client) const { return at(client).overrun(); }
  /// From a snapshot to its acknowledgement, with no queueing. 0 until there has been one.
  Time round_trip(ClientId client) const { return at(client).window().round_trip(); }

 private:
  Replicator(ReplicatedState world, const Settings& settings, std::shared_ptr<GeometryStore> geometry);

  Subscriber& at(ClientId client) const { return *clients_.at(static_cast<size_t>(client)); }
  std::shared_ptr<Channel> channel_for(const Subscription& subscription);
  void trim_journal();
  void grant_admissions();
  /// Makes all the changes to what clients share that a snapshot needs. It is due if the outcome is `sent`.
  Outcome prepare(Subscriber& client, bool force, Time now);
  void write_due(SnapshotSource& source, physics::Executor& executor);

  ReplicatedState world_;
  Settings settings_;
  std::shared_ptr<GeometryStore> geometry_;
  const room::Room* room_ = nullptr;
  std::vector<std::shared_ptr<Channel>> channels_;
  std::vector<std::unique_ptr<Subscriber>> clients_;  // By id, with gaps.
  EventDetail event_detail_;                          // What any client so far has needed.
  Time granted_{};                                    // When admissions were last granted without a tick.
  ptrdiff_t admissions_ = 0, admissions_each_ = 0;    // See SnapshotSource.
  std::vector<const SnapshotRequest*> due_;
  std::vector<std::unique_ptr<SnapshotScratch>> scratches_;  // For each thread that has written.
};

}  // namespace arbiter::replication
