#include "host/rooms/room_runner.hpp"

#include <algorithm>

namespace arbiter::host {
namespace {

using namespace std::chrono_literals;

constexpr Time kStatusInterval = 1s;
/// A room at rest still sends ten snapshots a second, if a client wants that many.
constexpr Time kLeastBatch = 100ms;
/// While no ticks run, how often a client that is held back by its byte budget is sent some more.
constexpr Time kRetryInterval = 50ms;
/// How long a room that has ended waits for clients to take its last tick.
constexpr Time kLastSnapshotTime = 500ms;

}  // namespace

std::optional<Time> RoomRunner::run(Clock clock) {
  const Time now = meter_.begin_run(clock);
  if (std::exchange(flush_deferred_, false)) {
    room_->recorder()->settle();
    meter_.lap(Phase::record);
  }
  timeline_.set_now(now);
  if (pace_ == Pace::stopped) timeline_.restart();
  // The ticks that were put off come before the messages, which arrived after them.
  while (pace_ == Pace::batched && tick_is_due() && !timeline_.stepping()) run_tick();

  mailbox_.take(messages_);
  for (RoomMessage& message : messages_) dispatch(message);
  messages_.clear();
  requests_.answer_clients();
  room_->on_requests_read();
  sessions_.expire(now);
  begin_closing_if_ended();

  const bool ticks = tick_is_due();
  if (ticks && !timeline_.stepping()) room_->context().monitor.tick_delay.add(now - timeline_.next_due());
  if (ticks) run_tick();
  const bool no_tick_coming = timeline_.ended() || timeline_.next_due() == Time::max();
  publish(no_tick_coming ? Cadence::at_once : pace_ == Pace::batched ? Cadence::overdue : Cadence::regular);
  if (const Time end = meter_.lap(Phase::send); ticks && timeline_.is_late(end))
    meter_.count_late_tick(sessions_.tick(), end - timeline_.next_due(), timeline_.period());
  room_->context().log_recordings(now);

  const std::optional<Time> next = close_if_over() ? std::nullopt : std::optional(plan_next_run());
  report(next.value_or(Time::max()));
  // This comes last, since another thread may now use the sessions until the next run.
  if (flush_deferred_) room_->recorder()->commit_later([this] { sessions_.flush(); });
  return next;
}

void RoomRunner::dispatch(RoomMessage& message) {
  if (const auto* hello = std::get_if<std::unique_ptr<Hello>>(&message.content)) {
    const Timeline::Ending* const ending = timeline_.ended();
    if (ending) return (*hello)->link->close(encode_goodbye(ending->reason, ending->text));
    sessions_.admit(message.from, **hello, timeline_.now());
  } else if (const auto* change = std::get_if<RoomListChange>(&message.content)) {
    room_->on_room_list_change(*change);
  } else if (const auto* reload = std::get_if<Reload>(&message.content)) {
    if (!timeline_.ended()) room_->reload(reload->scene);
  } else if (std::holds_alternative<Shutdown>(message.content)) {
    timeline_.end_after(0, "the server is stopping", wire::Reason::stopping);
  } else if (std::holds_alternative<Evict>(message.content)) {
    sessions_.evict(message.from, timeline_.now());
  } else if (Session* from = sessions_.connected(message.from)) {
    dispatch(*from, message.content);
  }
}

void RoomRunner::dispatch(Session& from, RoomMessage::Content& content) {
  using enum wire::Reason;
  const Time now = timeline_.now();
  const bool player = from.role() == wire::Role::player;
  if (const auto* input = std::get_if<StampedInput>(&content)) {
    if (player) return from.take_input(*input, sessions_.tick() + 1, timeline_.paused());
    // A replay makes spectators of players, so there it is no fault.
    if (room_->takes_players()) sessions_.dismiss(from, unauthorized, "only a player may send input", now);
  } else if (const auto* ack = std::get_if<Ack>(&content)) {
    if (from.stream().acknowledge(ack->snapshot, now)) return;
    sessions_.dismiss(from, malformed, "acknowledged a snapshot that was never sent", now);
  } else if (const auto* done = std::get_if<Done>(&content)) {
    if (from.stream().finish_turn(done->turn)) return;
    sessions_.dismiss(from, malformed, "finished a turn that was never sent", now);
  } else if (const auto* fault = std::get_if<Fault>(&content)) {
    if (!from.is_rules())
      return sessions_.dismiss(from, unauthorized, "only the rules may send a fault", now);
    Monitor& monitor = room_->context().monitor;
    ++monitor.rules.errors;
    monitor.fault_log.write(now, "the rules of " + room_label(room_->spec().name) + " threw " + fault->text);
  } else if (const auto* view = std::get_if<View>(&content)) {
    if (!player) return from.stream().look(*view);
    sessions_.dismiss(from, unauthorized, "a player's view follows its body", now);
  } else if (const auto* disconnect = std::get_if<Disconnect>(&content)) {
    if (disconnect->for_good) return sessions_.dismiss(from, leaving, "left", now);
    sessions_.drop(from, leaving, "connection lost", now);
  } else if (const auto* ping = std::get_if<Ping>(&content)) {
    requests_.add(from, *ping);
  } else {
    requests_.add(from, std::get<Request>(std::move(content)));
  }
}

bool RoomRunner::tick_is_due() const {
  const Time now = timeline_.now();
  return !timeline_.ended() && timeline_.next_due() <= now && room_->earliest_tick() <= now;
}

void RoomRunner::run_tick() {
  timeline_.begin_tick();
  meter_.lap(Phase::input);
  room_->tick();
  requests_.track_inspected_bodies();
  meter_.lap(Phase::step);
  meter_.count_tick();
  begin_closing_if_ended();
  requests_.answer_controllers();
  begin_closing_if_ended();  // One of those may have ended it.
}

void RoomRunner::begin_closing_if_ended() {
  if (close_by_ || !timeline_.ended()) return;
  close_by_ = room_->context().settings.simulation ? Time::max() : timeline_.now() + kLastSnapshotTime;
  room_->on_ending();
  requests_.answer_controllers();
}

void RoomRunner::publish(Cadence cadence) {
  meter_.lap(Phase::input);
  const Time now = timeline_.now();
  const bool with_status = timeline_.take_changed() || now >= status_due_;
  if (with_status) status_due_ = now + kStatusInterval;
  const Bytes status = with_status ? encode_status(room_->status()) : Bytes();
  if (!sessions_.publish(status, cadence, now, *room_->spec().executor)) return;
  meter_.lap(Phase::send);
  // If the disk stalls, it is the next run that stops waiting, so one must be coming soon.
  flush_deferred_ = room_->recorder() && room_->context().scheduler.has_threads() &&
                    cadence == Cadence::regular && !timeline_.stepping() && sessions_.has_clients();
  if (!flush_deferred_) commit_and_flush();
}

void RoomRunner::commit_and_flush() {
  flush_deferred_ = false;
  if (recording::Recorder* recorder = room_->recorder()) recorder->commit();
  meter_.lap(Phase::record);
  sessions_.flush();
}

bool RoomRunner::close_if_over() {
  if (close_by_) {
    if (!sessions_.up_to_date() && timeline_.now() < *close_by_) return false;
    // The players stay in the recording, so that they can come back to a resumed match.
    sessions_.close_all(timeline_.ended()->reason, timeline_.ended()->text);
  } else {
    const bool wanted = room_->spec().permanent || timeline_.kept_open_until() > timeline_.now();
    if (wanted || sessions_.has_clients() || !room_->settled() || !mailbox_.close_if_empty()) return false;
    if (sessions_.empty()) return true;
    sessions_.close_all(wire::Reason::finished, "the room is empty");
  }
  commit_and_flush();
  return true;
}

void RoomRunner::abandon() {
  for (Session& session : sessions_) session.stream().discard_output();
  sessions_.close_all(wire::Reason::finished, "the room has failed");
  sessions_.flush();
}

Time RoomRunner::plan_next_run() {
  const Time now = timeline_.now();
  Time next = timeline_.next_due();
  Urgency wakes = Urgency::prompt;
  pace_ = close_by_ || next == Time::max() ? Pace::stopped
          : timeline_.stepping()           ? Pace::real_time
                                           : room_->pace();
  if (pace_ == Pace::stopped) {
    wakes = Urgency::acknowledgement;
    const bool all_sent = sessions_.up_to_date() && !requests_.clients_are_waiting();
    next = sessions_.empty() ? Time::max() : all_sent ? status_due_ : now + kRetryInterval;
  } else if (pace_ == Pace::batched) {
    wakes = Urgency::input;
    Time batch = Timeline::kMaxDebt / 2;
    for (Session& session : sessions_) {
      if (session.connected()) batch = std::min(batch, session.stream().snapshot_interval());
    }
    // All rooms use the same multiples of the clock, so that one wake-up of a thread serves many.
    batch = std::max(batch / kLeastBatch * kLeastBatch, kLeastBatch);
    next = (now / batch + 1) * batch;
  } else if (const Time earliest = room_->earliest_tick(); next <= now && earliest > now) {
    wakes = Urgency::acknowledgement;
    next = std::min(earliest, now + kRetryInterval);
  }
  if (timeline_.kept_open_until() > now) next = std::min(next, timeline_.kept_open_until());
  return mailbox_.listen(wakes) ? now : next;
}

void RoomRunner::report(Time next_run) {
  RoomCounts counts = sessions_.counts();
  if (const room::Room* room = room_->simulation()) {
    const physics::WorldCounts simulated = room->world().counts();
    counts.bodies = simulated.bodies;
    counts.awake = simulated.awake;
  }
  meter_.end_run(sessions_.tick(), timeline_.paused(), counts, next_run);
}

}  // namespace arbiter::host
