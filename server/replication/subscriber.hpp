#pragma once

#include <atomic>

#include "replication/component_selector.hpp"
#include "replication/event_encoder.hpp"
#include "replication/geometry.hpp"
#include "replication/prediction_feed.hpp"
#include "replication/send_window.hpp"
#include "replication/state_selector.hpp"

namespace arbiter::replication {

/// What all the snapshots of one moment are written from. Their threads share it.
struct SnapshotSource {
  const ReplicatedState& world;
  const Settings& settings;
  GeometryStore& geometry;
  const room::Room* room = nullptr;  // Null for a recording. Its queries are for one thread at a time.
  Time now{};
  /// How many more bodies may come into view for now, over all clients, so that joins never stall a tick.
  std::atomic<ptrdiff_t> admissions = 0;
  /// What each client may still admit when those are used up.
  ptrdiff_t admissions_each = 0;
};

/// What the subscribers of one room share while one thread writes to them.
struct SnapshotScratch {
  SharedEvents shared_events;

  flatbuffers::FlatBufferBuilder builder;
  SnapshotEvents changes;
  EncodedEvents events;
  StateSelector::Scratch states;
  ComponentSelector<PlayerTable>::Scratch players;
  ComponentSelector<WheelTable>::Scratch wheels;
  PredictionFeed::Scratch prediction;
};

/// One client's stream of snapshots.
class Subscriber {
 public:
  Subscriber(const Subscription& subscription, const Settings& settings, std::shared_ptr<Channel> channel);
  Subscriber(const Subscriber&) = delete;

  /// The next snapshot resets the client's world, and starts from the present.
  void restart(std::shared_ptr<Channel> channel);
  /// Likewise, for a client that has kept nothing. After an `overrun` it is sent no more until it resumes.
  void start_over(const Subscription& subscription, std::shared_ptr<Channel> channel, bool overrun);
  /// Other subscribers may write meanwhile, each with its own scratch, unless both query the room.
  void write(SnapshotSource& source, uint32_t input, SnapshotScratch& scratch, wire::Bytes& out);
  bool queries_room() const { return subscription_.predicts; }

  const Subscription& subscription() const { return subscription_; }
  void follow(room::BodyNumber body);
  PredictionFeed& prediction() { return prediction_; }
  InterestSet& view() { return view_; }
  SendWindow& window() { return window_; }
  Channel& channel() const { return states_.channel(); }
  void miss_sample() { states_.miss_sample(view_); }

  bool overrun() const { return overrun_; }
  /// None until its first snapshot after a start or a restart.
  std::optional<Journal::Cursor> cursor() const { return cursor_; }
  /// Of its last snapshot.
  Version sent() const { return sent_; }
  bool up_to_date(const ReplicatedState& world) const {
    return cursor_ && sent_ == world.version() && view_.settled() && !states_.partial() &&
           !players_.behind() && !wheels_.behind() && geometry_.empty();
  }

 private:
  /// The fields of a snapshot that hold players and wheels.
  struct Components {
    flatbuffers::Offset<flatbuffers::Vector<const wire::PlayerUpdate*>> players;
    List<wire::VehicleUpdate> vehicles;
    flatbuffers::Offset<flatbuffers::Vector<uint8_t>> packed_players, packed_vehicles;
  };

  /// Likewise for a predictor.
  struct Prediction {
    flatbuffers::Offset<flatbuffers::Vector<uint8_t>> bits;
    List<wire::BodyInfo> postures;
  };

  std::chrono::duration<double> interval(const Settings& settings) const;
  size_t budget_bytes(const Settings& settings) const;
  const EncodedEvents& gather(SnapshotSource& source, SnapshotScratch& scratch);
  List<wire::BodyInfo> describe(const SnapshotSource& source, std::span<const Slot> slots,
                                SnapshotScratch& scratch);
  Components write_components(const ReplicatedState& world, size_t max_bytes, SnapshotScratch& scratch);
  Prediction write_prediction(const SnapshotSource& source, SnapshotScratch& scratch);

  Subscription subscription_;
  InterestSet view_;
  StateSelector states_;
  ComponentSelector<PlayerTable> players_{subscription_.packed};
  ComponentSelector<WheelTable> wheels_{subscription_.packed};
  PredictionFeed prediction_;
  GeometryQueue geometry_;
  SendWindow window_;
  std::optional<Journal::Cursor> cursor_;
  Version sent_ = 0;
  bool overrun_ = false;
};

}  // namespace arbiter::replication
