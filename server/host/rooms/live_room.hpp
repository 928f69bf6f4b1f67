#pragma once

#include <set>

#include "host/rooms/hosted_room.hpp"
#include "host/rooms/supervised_rules.hpp"
#include "host/rules/recorded_players.hpp"
#include "host/rules/rules_host.hpp"
#include "recording/resume.hpp"

namespace arbiter::host {

/// A simulated room. It turns players' input and rules' batches into each tick's commands, and records them.
class LiveRoom final : public HostedRoom, private RoomControl {
 public:
  /// Starts from the spec's scene.
  static std::unique_ptr<LiveRoom> open(ServerContext& context, const RoomSpec& spec);
  static std::unique_ptr<LiveRoom> resume(ServerContext& context, const RoomSpec& spec,
                                          recording::Resumed resumed);

  LiveRoom(ServerContext& context, const RoomSpec& spec, std::unique_ptr<room::Room> room,
           replication::Replicator replicator);
  /// Waits a moment for the recording to reach the disk.
  ~LiveRoom() override;

  /// Waits until the recording's file is made, if there is to be one, and throws if it cannot be.
  void require_recording();

 private:
  /// A client whose body is in the room, or is queued to join.
  struct Player {
    Session* session = nullptr;
    room::BodyNumber body = 0;              // 0 until it has joined.
    std::optional<room::PlayerInput> held;  // As the room last heard.
    std::string kick_reason;
    std::vector<std::string> messages;  // For the rules, at the next tick that they will hear.
    TokenBucket message_rate;
  };

  // HostedRoom:
  void tick() override;
  Time earliest_tick() const override;
  bool settled() const override;
  Pace pace() override;
  void request(ReplyAddress reply_to, const Request& request) override;
  void on_requests_read() override { supervised_.check(room_->current_tick()); }
  void on_room_list_change(const RoomListChange& change) override;
  void reload(const std::shared_ptr<const RoomScene>& scene) override;
  recording::Recorder* recorder() override { return recorder_.get(); }
  void on_ending() override;
  const room::Room* simulation() const override { return room_.get(); }

  // SessionObserver:
  bool takes_players() const override { return true; }
  bool has_body(std::string_view name) const override { return static_cast<bool>(room_->find(name)); }
  void on_player_joining(Session& session) override;
  void on_welcomed(Session& session, bool resumed) override;
  void on_disconnected(Session& session) override;

  // RoomControl:
  bool draining() const override { return context().access.draining(); }
  std::optional<Sight> sight_of(const std::string& player) override;
  void kick(const std::string& player, std::string reason, Time ban) override;
  room::Problem refusal(const OpenRoom& step) override { return context().opener.refusal(step); }
  void open_room(const OpenRoom& step) override { context().opener.open(step, now()); }
  bool paused_by_rules() const override { return supervised_.hold_pause(); }
  void send_message(const Message& message, uint32_t tick) override;
  void reply(ReplyAddress to, const Reply& reply) override;
  void cancel(ReplyAddress to) override;
  void tell_controllers(std::span<const Notice> notices) override;
  void log_rules_failure(std::string_view cause) override;

  /// Makes what refers to `room_`.
  void connect_room();
  void record_to(recording::Destination destination, recording::Metadata metadata);
  CommandQueue::Hooks queue_hooks();
  Reply take_message(Player& player, const PlayerMessage& message);
  /// Tells a controller who and what is there.
  void introduce(Session& controller);
  void queue_messages(Player& player);
  void gather_input();
  /// It would close, but for its rules.
  bool deserted() const;
  void follow_players(const room::Frame& frame);
  Player* find_player(const std::string& name);
  /// Ends the session of a player whose body is gone, or is queued to leave.
  void dismiss(Player& player, wire::Reason reason, std::string_view text);

  std::unique_ptr<room::Room> room_;
  std::unique_ptr<recording::Recorder> recorder_;
  std::list<Player> players_;
  std::set<std::string> other_rooms_;  // Only the main room is told of them.
  std::optional<CommandQueue> queue_;
  std::optional<RulesHost> rules_;
  SupervisedRules supervised_;
  std::optional<RecordedPlayers> recorded_players_;
  uint32_t last_leave_tick_ = 0;
};

}  // namespace arbiter::host
