#pragma once

#include "host/sessions/room_message.hpp"
#include "host/sessions/server_messages.hpp"
#include "host/sessions/token_bucket.hpp"
#include "host/settings.hpp"
#include "replication/replicator.hpp"

namespace arbiter::host {

/// Which runs of a room send a snapshot.
enum class Cadence : uint8_t {
  regular,  // The ticks that the client's interval divides.
  overdue,  // This one, if such a tick was among those that ran in a batch.
  at_once,  // This one, since no tick is coming.
};

/// Where a message goes in the stream.
enum class Order : uint8_t {
  at_once,
  after_snapshot,  // Behind a snapshot of the present tick, which it forces. It cannot overtake any event.
};

/// Everything that one session is sent, over one connection after another. It chooses when a snapshot goes
/// out, and the replicator chooses what is in it. Nothing leaves before flush().
class ClientStream {
 public:
  /// A connection that is over, with what it is still to be sent.
  struct Closing {
    std::shared_ptr<Link> link;
    Bytes last_bytes;
  };

  ClientStream(replication::Replicator& replicator, const Settings& settings, wire::Role role,
               std::string name)
      : replicator_(replicator), settings_(settings), role_(role), subscription_{.name = std::move(name)} {}
  ClientStream(const ClientStream&) = delete;
  ~ClientStream();

  /// Takes the hello's link, and what it subscribes to.
  void connect(Hello& hello);
  /// Sends the Welcome, and starts the snapshots or takes them up after the one given.
  void start(Welcome welcome, std::optional<uint32_t> resumed_after, Time now);
  Closing close(wire::Reason reason, std::string_view text);
  bool connected() const { return link_ != nullptr; }
  bool started() const { return started_; }

  /// Centres the view on a player's body.
  void follow(room::BodyNumber body);
  void look(const View& view);
  /// A predicted input has come, so many ticks before it was needed.
  void note_input(uint32_t tick, int32_t slack);
  /// False for a snapshot that was never sent.
  bool acknowledge(uint32_t snapshot, Time now);

  void send(const Bytes& message, Order order = Order::at_once);
  /// The same for an answer, which counts towards the budget. False if too much is waiting to be sent.
  bool answer(const Bytes& message, Order order, Time now);
  /// Whether the client is too far behind to go on.
  bool too_slow() const;
  /// What to ask of the replicator, unless the client may have no snapshot for now.
  std::optional<replication::SnapshotRequest> begin_snapshot(Cadence cadence, uint32_t last_input, Time now);
  /// Follows the replicator's answer to that, with nothing sent in between.
  void end_snapshot(replication::Outcome outcome, Time now);
  bool has_output() const { return started_ && !out_.empty(); }
  /// One write.
  void flush();
  void discard_output();

  /// Whether the client reads what it is sent, and its budget allows more.
  bool may_answer(Time now) const;
  size_t max_answer_bytes() const;
  /// Whether it has been sent all of the newest tick.
  bool up_to_date() const { return !started_ || replicator_.up_to_date(*client_); }
  bool in_step() const { return turns_.has_value(); }
  /// False for a turn that was never sent.
  bool finish_turn(uint32_t turn);
  uint32_t turns_answered() const { return turns_ ? turns_->answered : 0; }
  /// Whether it is in step, and has yet to hear or to answer something.
  bool owes_turn() const {
    return turns_ && started_ &&
           (turns_->answered != turns_->sent || !after_snapshot_.empty() || !up_to_date());
  }
  Time snapshot_interval() const;
  /// How old the picture on its screen may be, as far as the server can measure.
  Time view_delay() const;

 private:
  /// Rules that are in step get one after all that they could answer.
  struct Turns {
    uint32_t sent = 0, answered = 0;
  };

  bool congested() const;
  Time cost_of(size_t bytes) const { return from_seconds(static_cast<double>(bytes) / bytes_per_second()); }
  double bytes_per_second() const;

  replication::Replicator& replicator_;
  const Settings& settings_;
  const wire::Role role_;
  replication::Subscription subscription_;
  std::optional<replication::ClientId> client_;  // From the first start() on.
  uint32_t snapshot_tick_ = 0;                   // Of the last one sent.
  TokenBucket budget_;
  std::optional<Turns> turns_;

  std::shared_ptr<Link> link_;
  bool started_ = false;
  Bytes out_, after_snapshot_;
  size_t snapshot_start_ = 0;  // In `out_`.
};

}  // namespace arbiter::host
