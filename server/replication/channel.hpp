#pragma once

#include <mutex>

#include "replication/replicated_state.hpp"
#include "schema/compact_bodies.hpp"

namespace arbiter::replication {

/// One body's part in a snapshot.
struct Record {
  room::BodyNumber id = 0;
  Slot slot = 0;
  /// Null for an exact state, which is read from the ReplicatedState.
  const wire::BitWriter* source = nullptr;
  uint32_t first_bit = 0;
  uint32_t size_bits = 8 * sizeof(wire::BodyUpdate);
};

/// The states in a snapshot, as they go on the wire.
struct States {
  std::vector<wire::BodyUpdate> exact;
  wire::BitWriter packed;

  /// The records are sorted by id. The exact ones are taken out of the list.
  void assemble(const ReplicatedState& world, std::vector<Record>& records, bool compact);
  size_t size_bytes() const { return exact.size() * sizeof(wire::BodyUpdate) + packed.bytes().size(); }
};

/// The encoding that is shared by all clients with one format and the same snapshot ticks. It encodes each
/// changed body once, as for a client that sees everything and misses nothing. A real client reuses that
/// record if its track of the body, which is the baseline of the delta, is the same.
///
/// Many threads may call its const functions at once.
class Channel {
 public:
  /// A client's track of a body, which the channel may take as its own if it has none.
  struct Seed {
    Channel* channel = nullptr;
    BodyRef body;
    wire::Track track;
  };

  Channel(const Subscription& subscription, uint32_t phase, wire::Precision precision)
      : packed_(subscription.packed),
        compact_(subscription.compact),
        interval_ticks_(subscription.interval_ticks),
        phase_(phase),
        precision_(precision) {}

  bool serves(const Subscription& subscription, uint32_t phase) const {
    return subscription.packed == packed_ && subscription.compact == compact_ &&
           subscription.interval_ticks == interval_ticks_ && phase == phase_;
  }
  bool is_snapshot_tick(uint32_t tick) const { return tick % interval_ticks_ == phase_; }
  /// Follows each ReplicatedState::apply().
  void note_changes(const ReplicatedState& world);
  /// Codes what changed since the last sample.
  void sample(const ReplicatedState& world);

  Version sampled() const { return sampled_; }
  /// Of the last sample, by id.
  std::span<const Record> records() const { return records_; }
  /// The bodies that have one.
  const SlotSet& recorded() const { return recorded_; }
  uint32_t index_of(Slot recorded) const { return *record_indices_.find(recorded); }
  /// Whether the records are sorted by slot too, as they are until a slot is used again.
  bool in_slot_order() const { return in_slot_order_; }
  /// The track that the record of this index was coded against.
  wire::Track track_before(size_t index) const { return packed_ ? tracks_before_[index] : wire::Track(); }
  /// All of those records together.
  const States& states(const ReplicatedState& world) const;
  /// The bodies that have changed since, by id. Some may be gone.
  std::span<const BodyRef> pending() const { return pending_; }

  /// Static bodies are sent exactly: a level is too large for a rounded rotation.
  bool packs(const ReplicatedState::Body& body) const { return packed_ && !body.fixed; }
  bool is_compact() const { return compact_; }
  /// Moves the track on to the pose.
  void write_record(wire::BitWriter& out, wire::Track& track, const wire::Pose& pose, uint32_t tick) const {
    (compact_ ? wire::write_compact_record : wire::write_record)(out, track, pose, tick, precision_);
  }
  const wire::Precision& precision() const { return precision_; }
  /// The shared track of a body. If there is none yet, it starts as `first`.
  wire::Track& track(BodyRef body, const wire::Track& first = {});
  /// Null if there is none. A body that has become static keeps the track that it had, as clients do.
  const wire::Track* find_track(BodyRef body) const;
  /// The same, or else the track that every body starts with.
  wire::Track peek_track(BodyRef body) const;

 private:
  struct Entry {
    room::BodyNumber id = 0;
    wire::Track track;
  };

  bool packed_, compact_;
  uint32_t interval_ticks_;
  uint32_t phase_;
  wire::Precision precision_;
  SparseArray<Entry> entries_;
  std::vector<BodyRef> pending_;
  Version sampled_ = 0;
  Version noted_since_ = 0;

  std::vector<Record> records_;
  SlotSet recorded_;
  bool in_slot_order_ = true;
  SparseArray<uint32_t> record_indices_;
  std::vector<wire::Track> tracks_before_;
  wire::BitWriter codes_;

  mutable std::mutex mutex_;  // Guards what follows, which is made on demand.
  mutable States states_;
  mutable bool assembled_ = false;
};

}  // namespace arbiter::replication
