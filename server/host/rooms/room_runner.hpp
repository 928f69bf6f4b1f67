#pragma once

#include "host/rooms/request_queue.hpp"

namespace arbiter::host {

/// A room's job: it reads the mailbox, runs and publishes the ticks that are due, and plans its next run.
class RoomRunner {
 public:
  explicit RoomRunner(std::unique_ptr<HostedRoom> room) : room_(std::move(room)) {}

  /// As a Job.
  std::optional<Time> run(Clock clock);
  /// After run() has thrown: says goodbye to the clients, and nothing else.
  void abandon();

 private:
  void dispatch(RoomMessage& message);
  void dispatch(Session& from, RoomMessage::Content& content);
  bool tick_is_due() const;
  void run_tick();
  void begin_closing_if_ended();
  void publish(Cadence cadence);
  void commit_and_flush();
  bool close_if_over();
  Time plan_next_run();
  void report(Time next_run);

  const std::unique_ptr<HostedRoom> room_;
  SessionTable& sessions_ = room_->sessions();
  Timeline& timeline_ = room_->timeline();
  RoomMeter& meter_ = room_->meter();
  Mailbox& mailbox_ = *room_->spec().mailbox;
  RequestQueue requests_{*room_};
  std::vector<RoomMessage> messages_;
  Pace pace_ = Pace::stopped;
  bool flush_deferred_ = false;  // The last run left its output for the recording to release.
  Time status_due_ = Time::min();
  std::optional<Time> close_by_;  // Set once the room has ended.
};

}  // namespace arbiter::host
