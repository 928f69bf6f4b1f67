#pragma once
// What rules and controllers need of their room, beyond its simulation and its timeline.

#include "host/rules/batch.hpp"
#include "host/timeline.hpp"
#include "room/frame.hpp"
#include "room/limits.hpp"

namespace arbiter::host {

/// Where a request's reply goes.
struct ReplyAddress {
  ConnectionId connection = 0;
  uint32_t request = 0;
  bool rules = false;  // That the server started.
};

/// Something that a player or another room did.
struct Notice {
  wire::Change change{};
  std::string name;
  room::PlayerInput input;
  std::string data;  // JSON.
};

/// A point between two ticks.
struct Moment {
  uint32_t tick = 0;
  float fraction = 0;
};

/// A body that a player predicts, and draws a share of the way from the others' moment to its own.
struct SeenBody {
  room::BodyNumber id = 0;
  float share = 0;
};

/// The moment that a player says was on its screen.
struct Sight {
  /// After a press the sight stays at its moment for this long, so that the rules have time to judge a shot.
  static constexpr float kPressMemory_s = 0.2F;

  Moment seen;
  uint32_t waited_ticks = 0;       // How long the input that says so was buffered.
  uint32_t ticks_since_press = 0;  // 0 unless it is of a press.
  Time view_delay{};               // How old the server measures that the player's picture may be.
  /// How far behind the tick of that input it was seeing its own body, if it says.
  std::optional<float> own_lag_ticks{};
  Vec3 look{};  // At the press, if it is of one and gives that lag.
  std::vector<SeenBody> bodies{};
};

class RoomControl {
 public:
  virtual bool draining() const = 0;

  /// Nothing if no client has this player.
  virtual std::optional<Sight> sight_of(const std::string& player) = 0;
  /// Bans a player who is about to be removed, and keeps the reason for its Goodbye.
  virtual void kick(const std::string& player, std::string reason, Time ban) = 0;
  virtual room::Problem refusal(const OpenRoom& step) = 0;
  virtual void open_room(const OpenRoom& step) = 0;
  /// Whether the room is paused by the rules that the server started, and so will not tick for them.
  virtual bool paused_by_rules() const = 0;
  virtual void send_message(const Message& message, uint32_t tick) = 0;
  virtual void reply(ReplyAddress to, const Reply& reply) = 0;
  /// Refuses a request whose tick will not come.
  virtual void cancel(ReplyAddress to) = 0;
  virtual void tell_controllers(std::span<const Notice> notices) = 0;
  virtual void log_rules_failure(std::string_view cause) = 0;

 protected:
  ~RoomControl() = default;
};

}  // namespace arbiter::host
