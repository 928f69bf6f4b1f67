#pragma once
// A game's rules in C++. They hear and do what a controller does; docs/controllers.md is the reference.

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "physics/event.hpp"
#include "room/command.hpp"

namespace arbiter::host {

/// A ray in the world as the player saw it, up to a second ago. It passes through that player.
struct RaycastAsSeen {
  room::Raycast raycast;
  std::string player;
};

/// Puts a player there, at rest.
struct Move {
  std::string player;
  Vec3 position;
};

struct Kick {
  std::string player;
  std::string reason;
};

struct Message {
  std::string text;
  std::string player;  // Empty for every client in the room.
};

struct Pause {
  bool paused = true;
};

/// Pauses the room, and runs these ticks as fast as it can. It ends its batch.
struct Advance {
  uint32_t ticks = 1;
};

/// Whether the room stays when its last client has gone.
struct KeepOpen {
  bool keep = true;
};

/// Ends the room. The main room takes the server with it.
struct Close {
  std::string reason;
};

using Step = std::variant<room::Command, RaycastAsSeen, Move, Kick, Message, Pause, Advance, KeepOpen, Close>;

struct Result {
  /// A queued command has been checked, and applies at the next tick.
  enum class Type : uint8_t { done, queued, spawned, hit, miss, overlap };

  Type type = Type::done;
  uint32_t id = 0;                  // Of the body that was spawned or hit.
  std::vector<std::string> bodies;  // The name of that body, or of those overlapped.
  float distance = 0;
  Vec3 point;
  Vec3 normal;
};

struct Reply {
  uint32_t tick = 0;            // The first whose state shows what the batch did.
  std::string error;            // If there is one, nothing of the batch applied.
  std::vector<Result> results;  // One for each step.
};

/// Bodies are given by name, or as "#ID" if they have none.
struct Event {
  physics::EventType type{};
  std::string a, b;   // In a trigger event, `a` is the trigger.
  std::string joint;  // For joint_break.
  physics::Touch touch;
};

/// One room, between two ticks.
class Game {
 public:
  /// Empty for the main room.
  virtual const std::string& room() const = 0;
  virtual uint32_t tick() const = 0;
  virtual std::optional<physics::BodyState> body(std::string_view name) const = 0;
  /// A shared value; empty if it is not set.
  virtual std::string value(const std::string& key) const = 0;

  /// Queues a batch for the next tick, whole or not at all. Queries are answered at once, so a batch may
  /// hold commands or queries, but not both.
  virtual Reply apply(std::vector<Step> batch) = 0;
  /// The same, from the JSON that a controller would send.
  virtual Reply apply_json(std::string_view batch) = 0;

 protected:
  ~Game() = default;
};

/// Called after each tick, on the room's thread and in the order given here. If one throws, the error is
/// logged and the match goes on without its rules.
class Rules {
 public:
  virtual ~Rules() = default;

  /// Once, before the first tick. After a resume, on_join() follows for each player who is there.
  virtual void on_start(Game&) {}
  virtual void on_leave(Game&, const std::string& /*player*/) {}
  virtual void on_join(Game&, const std::string& /*player*/) {}
  /// When what a player holds has changed.
  virtual void on_input(Game&, const std::string& /*player*/, const room::PlayerInput&) {}
  virtual void on_event(Game&, const Event&) {}
  virtual void on_tick(Game&) {}
};

}  // namespace arbiter::host
