#pragma once

#include "host/rules/lag_compensator.hpp"

namespace arbiter::host {

/// Carries out the batches of one room's controllers and rules. A batch is first planned, which changes
/// nothing and may refuse it; so it applies whole or not at all, but for its optional steps.
class BatchExecutor {
 public:
  BatchExecutor(const room::Room& room, CommandQueue& queue, Timeline& timeline, RoomControl& control,
                const Settings& settings);

  /// Returns the reply, unless that will go to `reply_to` after a tick.
  std::optional<Reply> execute(const Batch& batch, std::optional<ReplyAddress> reply_to);
  /// Call it after each tick, as LagCompensator::follow().
  void follow(std::span<const room::Command> commands, const room::Frame& frame, bool has_clients);
  /// Sends the replies that were waiting for this tick.
  void finish_pending(const room::Frame& frame);
  /// Sends those that were waiting for a tick that will not come.
  void cancel_pending();
  bool has_pending() const { return !pending_.empty(); }

  /// The room as of the last frame. Unlike the room, it still has the bodies that the frame removed.
  const room::Mirror& mirror() const { return mirror_; }
  /// Of an answer from the last frame, or since.
  Result result_of(const room::Answer& answer) const;

 private:
  /// A batch that has been checked.
  struct Plan {
    std::vector<room::Command> commands;
    std::vector<uint32_t> places;  // Of each command.
    bool changes = false, asks = false;
    std::optional<bool> pause;
    uint32_t ticks = 0;           // To step.
    std::vector<Result> results;  // By place.

    bool skips(uint32_t place) const { return results[place].type == Result::Type::skipped; }
  };
  /// A reply that waits for its tick.
  struct Pending {
    ReplyAddress reply_to;
    uint32_t applies_at = 0, reply_at = 0;
    uint32_t first_command = 0;  // Among those of its tick.
    std::vector<uint32_t> places;
    std::vector<Result> results;
  };

  // These throw Refusal.
  Plan plan(const Batch& batch);
  void plan_step(const Step& step, uint32_t place, Plan& plan);
  Result ask_as_seen(const QueryAsSeen& asked, uint32_t place);
  /// Leaves the plan with the places of the commands that were queued.
  void enqueue(const Batch& batch, Plan& plan);
  void ask_now(const Batch& batch, Plan& plan);

  void act(const Step& step, uint32_t ticks_to_run);
  bool is_player(const std::string& name) const;
  uint32_t tick() const { return room_.current_tick(); }

  const room::Room& room_;
  CommandQueue& queue_;
  Timeline& timeline_;
  RoomControl& control_;
  const Settings& settings_;
  room::Mirror mirror_;
  LagCompensator lag_compensator_;
  std::vector<Pending> pending_;  // Each has a command in the queue, or is the one that steps.
};

}  // namespace arbiter::host
