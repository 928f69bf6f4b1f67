#pragma once

#include "recording/cursors.hpp"

namespace arbiter::cli {

/// Finds the tick at which a run of `simulate --inputs` departs from its recorded match, and the likely
/// cause.
class DepartureFinder {
 public:
  /// The match must start at tick 0, and outlast it. `room` is the run's.
  DepartureFinder(const recording::Recording& match, room::RoomDescription room)
      : match_(match), recorded_(match, 0), room_(std::move(room)) {}

  /// Takes each frame of the run, from tick 0.
  void follow(std::span<const room::Command> commands, const room::Frame& frame);
  /// Empty while every state and message has been the match's.
  const std::string& report() const { return report_; }

 private:
  std::string cause(std::span<const room::Command> commands) const;
  /// The tick soon after this one at which the match has the command.
  std::optional<uint32_t> find_later(const room::Command& command) const;

  const recording::Recording& match_;
  recording::TickCursor recorded_;
  room::RoomDescription room_;
  std::string report_;
};

}  // namespace arbiter::cli
