#pragma once

#include "replication/channel.hpp"
#include "replication/interest_set.hpp"

namespace arbiter::replication {

/// Chooses the body states in one client's snapshot: all that have changed or, under a budget, those of the
/// highest priority.
///
/// A known body is synced if the client's track of it is the channel's, and then costs only a copy of the
/// shared record. It is unsynced, with a track and records of its own, from when it comes into view or misses
/// a sample until the two tracks agree again. While a body is static no record can bring them together, so it
/// is set aside as dormant.
class StateSelector {
 public:
  /// Memory that serves every client that one thread writes to.
  struct Scratch {
    struct Candidate {
      float priority = 0;
      uint32_t index = 0;
      bool unsynced = false;
    };

    std::vector<uint32_t> synced;  // Indices of the channel's records.
    SlotSet order;                 // The same, to sort them.
    std::vector<Candidate> candidates;
    std::vector<Record> records;
    wire::BitWriter codes;
    States states;
    /// The caller must hand these to their channels before the room changes.
    std::vector<Channel::Seed> seeds;
  };

  explicit StateSelector(std::shared_ptr<Channel> channel)
      : channel_(std::move(channel)), taken_(channel_->sampled()) {}

  Channel& channel() const { return *channel_; }
  /// Gives up on the channel's last sample, unless it was sent. This must come before the next.
  void miss_sample(const InterestSet& view);

  /// The states for a snapshot of the present, in about `max_bytes`. Those of the bodies that it adds or
  /// redefines are sent whatever they cost. It only reads the channel.
  const States& write(const ReplicatedState& world, const InterestSet& view, const SnapshotEvents& changes,
                      size_t max_bytes, Scratch& scratch);
  /// Whether the last write left changes for later.
  bool partial() const { return partial_; }

 private:
  struct UnsyncedBody {
    BodyRef body;
    wire::Track track;
    Version sent = 0;        // The client has the state of this version; 0 for an older one.
    uint32_t waited = 0;     // Snapshots.
    bool described = false;  // In this snapshot, so its state must go too.
  };

  bool synced(const InterestSet& view, Slot slot) const {
    return view.knows(slot) && !is_unsynced_.contains(slot);
  }
  void mark_unsynced(const UnsyncedBody& unsynced);
  void sort_unsynced();
  /// Call sort_unsynced() first.
  template <class Predicate>
  void drop_unsynced(Predicate drop);
  void mark_pending_unsynced(const ReplicatedState& world, const InterestSet& view);
  void mark_redefined(const ReplicatedState& world, std::span<const Slot> redefined, bool on_sample);
  void wake_dormant(const ReplicatedState& world);
  void set_dormant_aside(const ReplicatedState& world);
  void send(const ReplicatedState& world, UnsyncedBody& unsynced, Scratch& scratch);
  void list_synced(const InterestSet& view, Scratch& scratch) const;
  bool surely_fits(size_t max_bytes, const Scratch& scratch) const;
  void send_all(const ReplicatedState& world, Scratch& scratch);
  void send_by_priority(const ReplicatedState& world, const InterestSet& view, size_t max_bytes,
                        Scratch& scratch);
  bool caught_up(const ReplicatedState& world, const UnsyncedBody& unsynced, Scratch& scratch) const;

  std::shared_ptr<Channel> channel_;
  Version taken_;  // The last sample that was sent or given up on.
  std::vector<UnsyncedBody> unsynced_;
  size_t sorted_ = 0;    // The length of its prefix that is sorted by id.
  SlotSet is_unsynced_;  // The dormant are too.
  std::vector<UnsyncedBody> dormant_;
  Version dormant_checked_ = 0;
  bool partial_ = false;
};

}  // namespace arbiter::replication
