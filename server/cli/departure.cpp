#include "cli/departure.hpp"

#include <fmt/format.h>

#include <set>

#include "host/room_scene.hpp"
#include "recording/simulation.hpp"

namespace arbiter::cli {
namespace {

using Commands = std::span<const room::Command>;

/// Rules that are later than the default --rules-timeout are restarted.
constexpr float kMostLateness_s = 5;

/// Two commands are the same if they are recorded alike.
recording::Bytes as_recorded(const room::Command& command) {
  recording::Bytes bytes;
  recording::TickEncoder().encode({&command, 1}, 0, bytes);
  return bytes;
}

/// The first of the commands that has no counterpart among the others, or null.
const room::Command* first_unmatched(Commands commands, Commands others) {
  std::multiset<recording::Bytes> unused;
  for (const room::Command& other : others) unused.insert(as_recorded(other));
  for (const room::Command& command : commands) {
    if (unused.extract(as_recorded(command)).empty()) return &command;
  }
  return nullptr;
}

std::vector<std::pair<std::string_view, std::string_view>> messages_in(Commands commands) {
  std::vector<std::pair<std::string_view, std::string_view>> messages;
  for (const room::Command& command : commands) {
    if (const auto* message = std::get_if<room::Message>(&command))
      messages.emplace_back(message->player, message->text);
  }
  return messages;
}

}  // namespace

void DepartureFinder::follow(Commands commands, const room::Frame& frame) {
  if (frame.tick == 0 || !report_.empty() || !recorded_.next()) return;
  if (frame.hash == recorded_.hash() && messages_in(commands) == messages_in(recorded_.commands())) return;
  report_ = fmt::format("this run departs from the match at tick {}: {}", frame.tick, cause(commands));
}

std::string DepartureFinder::cause(Commands commands) const {
  if (const room::Command* extra = first_unmatched(commands, recorded_.commands())) {
    if (const std::optional<uint32_t> tick = find_later(*extra)) {
      return fmt::format("its rules were probably late, since it has this tick's `{}` at tick {}",
                         room::name_of(*extra), *tick);
    }
    return fmt::format(
        "it does not have this tick's `{}`, so the rules, the script or the seed have changed, or its rules "
        "were late or restarted",
        room::name_of(*extra));
  }
  if (const room::Command* missing = first_unmatched(recorded_.commands(), commands)) {
    return fmt::format(
        "it has one more `{}`, so the rules or the script have changed, its rules were restarted, or a "
        "controller sent that",
        room::name_of(*missing));
  }
  if (!match_.is_of_this_revision()) return recording::describe_revisions(match_);
  if (!host::same_setup({.room = room_}, {.room = match_.setup().room})) return "the scene has changed";
  return "an earlier command differed, or came in another order, and shows only now";
}

std::optional<uint32_t> DepartureFinder::find_later(const room::Command& command) const {
  const recording::Bytes wanted = as_recorded(command);
  const auto is_wanted = [&](const room::Command& each) {
    return each.index() == command.index() && as_recorded(each) == wanted;
  };
  const auto most_ticks = static_cast<uint32_t>(kMostLateness_s * room_.world.tick_rate);
  recording::TickCursor later(match_, recorded_.tick());
  while (later.next() && later.tick() - recorded_.tick() <= most_ticks) {
    if (std::ranges::any_of(later.commands(), is_wanted)) return later.tick();
  }
  return {};
}

}  // namespace arbiter::cli
