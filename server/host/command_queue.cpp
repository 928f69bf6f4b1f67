#include "host/command_queue.hpp"

#include <fmt/format.h>

#include "host/log.hpp"

namespace arbiter::host {

CommandQueue::CommandQueue(const room::Room& room, std::span<const recording::ScriptStep> script)
    : room_(room), script_(script) {
  const bool resumed = room.current_tick() > 0;
  while (resumed && !script_.empty() && script_.front().tick <= room.current_tick())
    script_ = script_.subspan(1);
  add_script_steps();
}

std::optional<room::Answer> CommandQueue::add(std::span<const room::Command> commands) {
  if (commands.empty()) return {};
  const size_t before = commands_.size();
  if (before + commands.size() > kMaxCommands) {
    return room::Answer{.error = fmt::format("more than {} commands would wait for one tick", kMaxCommands)};
  }
  commands_.insert(commands_.end(), commands.begin(), commands.end());
  std::optional<room::Answer> refusal = room_.first_refusal(commands_);
  if (refusal) {
    commands_.resize(before);
    refusal->command -= before;
  }
  return refusal;
}

void CommandQueue::add_leave(const std::string& player) {
  commands_.emplace_back(room::Leave{player});
  if (room_.first_refusal(commands_)) commands_.pop_back();
}

std::span<const room::Command> CommandQueue::turn_over() {
  taken_.swap(commands_);
  commands_.clear();
  add_script_steps();
  return taken_;
}

void CommandQueue::add_script_steps() {
  const uint32_t tick = room_.current_tick() + 1;
  for (; !script_.empty() && script_.front().tick <= tick; script_ = script_.subspan(1)) {
    commands_.push_back(script_.front().command);
  }
  while (const auto refusal = commands_.empty() ? std::nullopt : room_.first_refusal(commands_)) {
    log(Level::warning, fmt::format("skipped a step of the script at tick {}: {}", tick, refusal->error));
    commands_.erase(commands_.begin() + refusal->command);
  }
}

}  // namespace arbiter::host
