#pragma once

#include "host/rules/command_queue.hpp"
#include "host/rules/pose_history.hpp"
#include "host/settings.hpp"
#include "room/mirror.hpp"

namespace arbiter::host {

/// Decides how far in the past each player sees one room, and answers queries at that moment.
class LagCompensator {
 public:
  LagCompensator(const room::Room& room, CommandQueue& queue, const Timeline& timeline, RoomControl& control,
                 const Settings& settings)
      : room_(room), queue_(queue), timeline_(timeline), control_(control), settings_(settings) {}

  /// Call it after each tick, when the mirror has taken the frame. Poses are kept once the room `has_clients`
  /// that play.
  void follow(std::span<const room::Command> commands, const room::Frame& frame, const room::Mirror& mirror,
              bool has_clients);
  /// The room must admit the query, and have the player. Counts `work` down as Room::ask() does.
  room::Answer ask(const QueryAsSeen& asked, uint32_t& work);

 private:
  room::SetLag lag_of(const std::string& player);
  room::SetLag lag_of(const std::string& player, const Sight& sight) const;
  room::SetLag queued_lag_of(const std::string& player) const;
  Moment moment_before(float ticks) const;
  /// A cast `from_player` starts where that player saw its own body.
  room::Raycast aimed(room::Raycast cast, const room::SetLag& lag) const;
  Time max_rewind() const;
  uint32_t in_ticks(Time time) const;
  uint32_t tick() const { return room_.current_tick(); }

  const room::Room& room_;
  CommandQueue& queue_;
  const Timeline& timeline_;
  RoomControl& control_;
  const Settings& settings_;
  std::optional<PoseHistory> history_;
  std::map<room::BodyNumber, room::SetLag> lags_;  // The last of each player.
};

}  // namespace arbiter::host
