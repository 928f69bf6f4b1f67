#include "host/sessions/client_stream.hpp"

#include <cassert>
#include <utility>

namespace arbiter::host {
namespace {

using namespace std::chrono_literals;

/// With this much waiting for its socket, a player or a spectator is sent nothing more for now.
constexpr size_t kCongestedBytes = 1 << 20;
/// How far each may overdraw the byte budget. Answers may go further, so snapshots cannot crowd them out.
constexpr Time kSnapshotDebt = 500ms, kAnswerDebt = 750ms;
/// Bytes a second, for the answers to a client that has no budget.
constexpr double kDefaultAnswerRate = 4 << 20;
/// Allows for a client's frame time and jitter, beside its round trip and two intervals of interpolation.
constexpr Time kViewSlack = 50ms;

void append(Bytes& to, const Bytes& from) { to.insert(to.end(), from.begin(), from.end()); }

}  // namespace

ClientStream::~ClientStream() {
  if (client_) replicator_.remove(*client_);
}

void ClientStream::connect(Hello& hello) {
  assert(!link_ && out_.empty() && after_snapshot_.empty());
  link_ = std::move(hello.link);
  if (hello.rules && hello.takes_turns) turns_ = Turns{};
  const float tick_rate = replicator_.settings().tick_rate;
  const bool controller = role_ == wire::Role::controller;
  const float default_rate = controller ? tick_rate : static_cast<float>(settings_.snapshot_rate);
  const uint32_t limit = controller ? 0 : settings_.byte_budget;
  const bool own_budget = hello.byte_budget != 0 && (limit == 0 || hello.byte_budget < limit);
  subscription_ = {.packed = hello.packed,
                   .compact = hello.compact,
                   .interval_ticks = replication::interval_for(
                       hello.snapshot_rate > 0 ? hello.snapshot_rate : default_rate, tick_rate),
                   .byte_budget = own_budget ? hello.byte_budget : limit,
                   .geometry = hello.geometry,
                   .body = subscription_.body,
                   .player = role_ == wire::Role::player,
                   .controller = controller,
                   .name = subscription_.name,
                   .predicts = hello.predictor == room::kExcerptVersion && hello.geometry,
                   .events = std::move(hello.events)};
}

void ClientStream::start(Welcome welcome, std::optional<uint32_t> resumed_after, Time now) {
  assert(link_ && !started_);
  started_ = true;
  welcome.body = subscription_.body;
  welcome.snapshot_interval = subscription_.interval_ticks;
  welcome.in_step = in_step();
  const Bytes first = encode_welcome(welcome);
  out_.insert(out_.begin(), first.begin(), first.end());
  if (client_) {
    replicator_.resume(*client_, subscription_, resumed_after.value_or(0), now, out_);
  } else {
    client_ = replicator_.add(subscription_);
  }
}

ClientStream::Closing ClientStream::close(wire::Reason reason, std::string_view text) {
  assert(link_);
  if (!std::exchange(started_, false)) discard_output();
  append(out_, std::exchange(after_snapshot_, {}));
  append(out_, encode_goodbye(reason, text));
  return {std::move(link_), std::exchange(out_, {})};
}

void ClientStream::follow(room::BodyNumber body) {
  subscription_.body = body;
  if (client_) replicator_.follow(*client_, body);
}

void ClientStream::look(const View& view) {
  if (client_) replicator_.look(*client_, view.center, view.radius_m);
}

void ClientStream::note_input(uint32_t tick, int32_t slack) {
  if (client_) replicator_.note_input(*client_, tick, slack);
}

bool ClientStream::acknowledge(uint32_t snapshot, Time now) {
  return client_ && replicator_.acknowledge(*client_, snapshot, now);
}

void ClientStream::send(const Bytes& message, Order order) {
  assert(link_);
  append(order == Order::at_once ? out_ : after_snapshot_, message);
}

bool ClientStream::answer(const Bytes& message, Order order, Time now) {
  send(message, order);
  if (role_ != wire::Role::controller) budget_.spend(cost_of(message.size()), now);
  if (after_snapshot_.size() <= settings_.limits.max_queued_bytes) return true;
  after_snapshot_ = Bytes();
  return false;
}

bool ClientStream::too_slow() const {
  assert(started_);
  return link_->queued_bytes() + after_snapshot_.size() > settings_.limits.max_queued_bytes ||
         replicator_.overrun(*client_);
}

std::optional<replication::SnapshotRequest> ClientStream::begin_snapshot(Cadence cadence, uint32_t last_input,
                                                                         Time now) {
  assert(started_);
  const uint32_t tick = replicator_.tick(), interval = subscription_.interval_ticks;
  const bool overdue = cadence == Cadence::overdue && snapshot_tick_ / interval != tick / interval;
  const bool force = overdue || cadence == Cadence::at_once || in_step() || !after_snapshot_.empty();
  const bool budgeted = subscription_.byte_budget != 0;
  const bool allowed =
      (!budgeted || budget_.debt(now) <= kSnapshotDebt) && (role_ == wire::Role::controller || !congested());

  snapshot_start_ = out_.size();
  if (allowed) return replication::SnapshotRequest{*client_, last_input, force, &out_};
  end_snapshot(replication::Outcome::held, now);
  return {};
}

void ClientStream::end_snapshot(replication::Outcome outcome, Time now) {
  using replication::Outcome;
  if (outcome == Outcome::sent) {
    snapshot_tick_ = replicator_.tick();
    // Events are never held back, so a snapshot is charged at most one interval's bytes.
    if (subscription_.byte_budget != 0)
      budget_.spend(std::min(cost_of(out_.size() - snapshot_start_), snapshot_interval()), now);
  }
  // Rules start on their first Activity, so it waits until they have all of a large world.
  if (up_to_date() || (outcome != Outcome::held && !in_step()))
    append(out_, std::exchange(after_snapshot_, {}));
  if (turns_ && out_.size() > snapshot_start_) append(out_, encode_turn(++turns_->sent));
}

bool ClientStream::finish_turn(uint32_t turn) {
  if (!turns_ || turn > turns_->sent) return false;
  turns_->answered = std::max(turns_->answered, turn);
  return true;
}

void ClientStream::flush() {
  if (!has_output()) return;
  link_->send(out_);
  out_.clear();
  if (out_.capacity() > kKeptBufferBytes) out_.shrink_to_fit();
}

void ClientStream::discard_output() {
  out_.clear();
  after_snapshot_.clear();
}

bool ClientStream::may_answer(Time now) const {
  return budget_.debt(now) <= kAnswerDebt + snapshot_interval() && !congested() &&
         after_snapshot_.size() < kCongestedBytes;
}

size_t ClientStream::max_answer_bytes() const {
  return static_cast<size_t>(bytes_per_second() * in_seconds(kSnapshotDebt));
}

Time ClientStream::snapshot_interval() const {
  return from_seconds(subscription_.interval_ticks / double{replicator_.settings().tick_rate});
}

Time ClientStream::view_delay() const {
  return (client_ ? replicator_.round_trip(*client_) : Time::zero()) + 2 * snapshot_interval() + kViewSlack;
}

bool ClientStream::congested() const { return link_->queued_bytes() + out_.size() > kCongestedBytes; }

double ClientStream::bytes_per_second() const {
  if (subscription_.byte_budget == 0) return kDefaultAnswerRate;
  return std::max<double>(subscription_.byte_budget,
                          replication::kMinSnapshotBytes / in_seconds(snapshot_interval()));
}

}  // namespace arbiter::host
