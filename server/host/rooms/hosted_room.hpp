#pragma once

#include "host/monitoring/room_meter.hpp"
#include "host/sessions/session_table.hpp"
#include "host/timeline.hpp"
#include "recording/recorder.hpp"

namespace arbiter::host {

/// All that sets one room apart from another. The main room is a room with its own spec; see host.cpp.
struct RoomSpec {
  std::string name;  // As the wire and recordings give it.
  std::shared_ptr<const RoomScene> scene;
  /// It stays open while it is empty, and ticks in real time while it is at rest.
  bool permanent = false;
  std::optional<uint32_t> tick_limit;
  physics::Executor* executor = &physics::serial_executor();
  std::filesystem::path record_to;    // A file or a folder. Empty records nothing.
  std::filesystem::path resume_from;  // A recording to go on with, in place of the scene.
  Time opened_at{};
  Time linger_end = Time::min();  // It waits until then for its first client.
  std::shared_ptr<Mailbox> mailbox;
};

/// How often a room needs to run.
enum class Pace : uint8_t {
  real_time,  // At each tick.
  batched,    // When a snapshot is due or a message comes, since its ticks change nothing.
  stopped,    // When a message comes. Its clock stands still.
};

/// The base of LiveRoom and ReplayRoom: a source of frames, with its sessions and its timeline.
/// A RoomRunner drives it, on one thread at a time.
class HostedRoom : public SessionObserver {
 public:
  virtual ~HostedRoom() = default;

  /// Makes the next frame, and gives it to the replicator.
  virtual void tick() = 0;
  /// A tick that is due still waits until then, or until a message changes this.
  virtual Time earliest_tick() const { return Time::min(); }
  /// Whether it may close once it is empty.
  virtual bool settled() const { return true; }
  /// The slowest that would do, for now.
  virtual Pace pace() = 0;
  /// Answers a Batch, a PlayerMessage or a PlaybackControl, now or later.
  virtual void request(ReplyAddress reply_to, const Request& request) = 0;
  /// The requests that came together have all been passed on.
  virtual void on_requests_read() {}
  virtual void on_room_list_change(const RoomListChange&) {}
  /// Starts again from another version of its scene.
  virtual void reload(const std::shared_ptr<const RoomScene>& /*scene*/) {}
  /// Null unless it is being recorded.
  virtual recording::Recorder* recorder() { return nullptr; }
  /// No more ticks will run.
  virtual void on_ending() {}
  /// Null for a recording.
  virtual const room::Room* simulation() const { return nullptr; }
  virtual Status status() const;

  ServerContext& context() const { return context_; }
  const RoomSpec& spec() const { return spec_; }
  SessionTable& sessions() { return sessions_; }
  const SessionTable& sessions() const { return sessions_; }
  Timeline& timeline() { return timeline_; }
  const Timeline& timeline() const { return timeline_; }
  RoomMeter& meter() { return meter_; }
  /// When the present run began.
  Time now() const { return timeline_.now(); }

 protected:
  HostedRoom(ServerContext& context, RoomSpec spec, replication::Replicator replicator);
  void complete(Welcome& welcome) const override;
  void on_welcomed(Session& session, bool resumed) override;
  void set_scene(std::shared_ptr<const RoomScene> scene) { spec_.scene = std::move(scene); }

 private:
  ServerContext& context_;
  RoomSpec spec_;
  SessionTable sessions_;
  Timeline timeline_;
  RoomMeter meter_;
};

}  // namespace arbiter::host
