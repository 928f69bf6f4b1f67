#pragma once

#include "replication/channel.hpp"
#include "replication/view.hpp"

namespace arbiter::replication {

/// The states that one client is owed.
///
/// A known body is either in step, when the client's track of it is the channel's and it costs only a copy of
/// the shared record, or a straggler, with a track and records of its own. A body straggles when it comes
/// into view or misses a sample, and is back in step as soon as the two tracks agree again.
class StateFeed {
 public:
  /// Memory that is only used within write(), and so serves every client.
  struct Scratch {
    struct Bid {
      float urgency = 0;
      uint32_t index = 0;
      bool straggler = false;
    };

    std::vector<uint32_t> in_step;  // Indices of the channel's records.
    std::vector<Bid> bids;
    std::vector<Record> records;
    wire::BitWriter codes;
    States states;
  };

  explicit StateFeed(std::shared_ptr<Channel> channel)
      : channel_(std::move(channel)), taken_(channel_->sampled()) {}

  Channel& channel() const { return *channel_; }
  /// Gives up on the channel's last sample, unless it was sent. This must come before the next.
  void miss_sample(const View& view);

  /// The states for a snapshot of the present, in about `max_bytes`. `added` are the bodies new to the view,
  /// which are sent whatever they cost.
  const States& write(const Ledger& ledger, const View& view, std::span<const Slot> added, size_t max_bytes,
                      Scratch& scratch);
  /// Whether the last write left changes for later.
  bool partial() const { return partial_; }

 private:
  struct Straggler {
    BodyRef body;
    wire::Track track;
    Ledger::Version sent = 0;  // The client has the state of this version; 0 for an older one.
    uint32_t waited = 0;       // Snapshots.
    bool added = false;
  };

  bool in_step(const View& view, Slot slot) const { return view.knows(slot) && straggles_[slot] == 0; }
  void straggle(const Straggler& straggler);
  void sort_stragglers();
  /// They must be sorted.
  template <class Predicate>
  void drop_stragglers(Predicate drop);
  void straggle_pending(const Ledger& ledger, const View& view);
  void send(const Ledger& ledger, Straggler& straggler, Scratch& scratch);
  bool surely_fits(size_t max_bytes, const Scratch& scratch) const;
  void send_all(const Ledger& ledger, Scratch& scratch);
  void send_most_urgent(const Ledger& ledger, const View& view, size_t max_bytes, Scratch& scratch);
  bool caught_up(const Ledger& ledger, const Straggler& straggler);

  std::shared_ptr<Channel> channel_;
  Ledger::Version taken_;  // The last sample that was sent or given up on.
  std::vector<Straggler> stragglers_;
  size_t sorted_ = 0;               // So many of them are in order of id.
  std::vector<uint8_t> straggles_;  // By slot.
  bool partial_ = false;
};

}  // namespace arbiter::replication
