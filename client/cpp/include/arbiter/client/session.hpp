#pragma once
// One client's side of the protocol, with no sockets, threads or clock. Most games want Client instead.

#include <chrono>
#include <functional>
#include <optional>
#include <span>

#include "arbiter/client/input.hpp"
#include "arbiter/client/world.hpp"

namespace arbiter::client {

/// A moment on any clock that never goes back, or a length of time.
using Time = std::chrono::nanoseconds;

enum class Role : uint8_t { spectator, player, controller };
/// `compact` gives the values of `packed` in fewer bytes, and costs both ends more time.
enum class Encoding : uint8_t { plain, packed, compact };

/// How much is made of each snapshot.
enum class Detail : uint8_t {
  summary,  // It is acknowledged and counted, and the world stays empty. For load tests.
  newest,   // world() is kept.
  drawn,    // draw() works too, and must be called: the server is told to wait when 1024 are not drawn.
};

class Predictor;
/// In the library arbiter::prediction.
std::unique_ptr<Predictor> make_predictor();

/// True or false. It is a type of its own so that only a program that sets it links the engine.
class Predict {
 public:
  Predict() = default;
  Predict(bool on) : make_(on ? &make_predictor : nullptr) {}

  explicit operator bool() const { return make_ != nullptr; }

 private:
  friend class Session;

  std::unique_ptr<Predictor> (*make_)() = nullptr;
};

/// Picks the events that pass all of its tests. A contact or a stay in a trigger is judged once, as it
/// begins.
struct EventFilter {
  std::vector<EventType> types{};  // Any, if empty.
  /// One of the event's bodies must be the player's or the vehicle that it drives, be among `bodies`, or be
  /// in one of `layers`. If none of the three is set, any body will do.
  bool own = false;
  std::vector<std::string> bodies{};  // By name, or as "#ID".
  uint32_t layers = 0;
  /// For collisions: the least speed of approach in m/s, and impulse in N s, of their collision_enter.
  float min_speed = 0, min_impulse = 0;
};

struct Options {
  Role role = Role::spectator;
  std::string name;        // A player's. The server picks one, if empty.
  std::string room;        // The main room, if empty.
  std::string join_token;  // For a server with a join secret. It supplies the name and the room, if empty.
  std::string controller_secret;
  std::string resume_token;  // From the Welcome of an earlier run of the program.

  Encoding encoding = Encoding::packed;
  float snapshot_rate = 0;   // A second; 0 takes the server's default.
  uint32_t byte_budget = 0;  // Bytes a second; 0 takes the server's limit.
  bool geometry = true;
  Detail detail = Detail::newest;

  std::string ca_file;  // For a Client with TLS: PEM certificates to trust, in place of the system's.

  /// A player's draw() shows it, and the bodies near it, as its input will leave them. This implies
  /// Detail::drawn and `geometry`, and needs the library arbiter::prediction.
  Predict predict{};
  /// For a Client, to try a worse link: this much is added to the round trip, and up to the jitter more.
  Time added_latency{}, added_jitter{};

  /// The server sends only the events that one of these picks, and so none for an empty list. By default,
  /// all.
  std::optional<std::vector<EventFilter>> events{};
};

struct Welcome {
  std::string name;
  std::string room;
  std::string resume_token;
  uint32_t body = 0;  // A player's, once it has one.
  float tick_rate = 60;
  bool resumed = false;
  std::string scene{};  // Among its game's. Empty for the main one.
  uint32_t seed = 0;    // For a controller's random numbers.
  bool in_step =
      false;  // The server started this controller, and each tick waits until its handlers have run.
};

struct Goodbye {
  std::string reason;  // A name from the protocol's Reason, such as "kicked".
  std::string text;
};

/// One snapshot, which has just been applied to world().
struct Snapshot {
  uint32_t tick = 0;
  bool reset = false;        // The world was replaced.
  bool joining = false;      // Some bodies in view are still to come.
  uint32_t event_count = 0;  // Also with Detail::summary, which leaves `events` empty.
  std::span<const Event> events;
  /// For each input that this snapshot is the first to show, the time since it was given.
  std::span<const Time> input_latencies;
  /// The values that changed or came into view, by tick. None with Detail::summary.
  std::span<const ValueChange> values{};
};

/// How prediction is doing. The counts run from the start of the session.
struct PredictionStats {
  bool active = false;   // The last picture was predicted.
  uint32_t bodies = 0;   // That are simulated, not counting static ones.
  float lead_ticks = 0;  // From the newest snapshot to the predicted moment.
  /// How far a replay has moved the player, or the vehicle that it drives.
  float last_correction_m = 0, largest_correction_m = 0;
  uint64_t ticks = 0;        // Predicted for the first time.
  uint64_t corrections = 0;  // The replays that moved the player by a millimetre or more.
  uint64_t replays = 0;      // One for each snapshot that disagreed about any body.
  uint64_t replayed_ticks = 0;
  uint64_t late_inputs = 0;  // They missed their ticks.
  uint64_t bytes = 0;        // Received for the predictor.
};

/// The room's clock and load.
struct Status {
  uint32_t tick = 0;
  bool paused = false;
  float speed = 1;
  bool playback = false;  // A recording is being served, from first_tick to last_tick.
  uint32_t first_tick = 0, last_tick = 0;
  float mean_tick_ms = 0, max_tick_ms = 0;
  uint32_t late_ticks = 0;
  bool draining = false;  // The server takes no new clients, and will stop when its matches end.
};

struct Reply {
  uint32_t request = 0;
  uint32_t tick = 0;
  std::string error;     // Empty if the request applied.
  std::string results;   // JSON.
  std::string reason{};  // If the error is only that the room is closing, its goodbye's. Otherwise empty.
};

/// What a controller hears of players and rooms.
struct Notice {
  enum class Change : uint8_t { joined, left, input, dropped, resumed, room_opened, room_closed, told };

  Change change{};
  std::string name;
  Input input;
  std::string data{};  // For `told`: JSON.
};

/// Each is called as its message arrives, and may call the session, save receive(). Any may be empty.
struct Handlers {
  std::function<void(const Welcome&)> welcome;
  std::function<void(const Snapshot&)> snapshot;
  std::function<void(const Status&)> status;
  std::function<void(const Reply&)> reply;
  /// `whole` lists all that is there already.
  std::function<void(uint32_t tick, std::span<const Notice>, bool whole)> activity;
  std::function<void(uint32_t tick, std::string_view text)> note;
  /// For rules in step that act after their handlers have returned: all of a turn has come. If this is set,
  /// the room waits for Session::finish_turn().
  std::function<void(uint32_t turn)> turn{};
};

/// A session outlives its connections: each new one resumes it, with no event, press or body lost.
class Session {
 public:
  enum class State : uint8_t {
    offline,  // It needs a connection. Close the old one, if there is one.
    greeting,
    joined,
    ended,  // For good; see goodbye().
  };

  /// Throws std::invalid_argument if any but a player is to predict.
  explicit Session(Options options, Handlers handlers = {});
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  // For whatever carries the bytes:

  void connected(Time now);
  void disconnected();
  /// The next bytes from the server, split anywhere. If they are not valid, the session ends.
  void receive(std::span<const uint8_t> bytes, Time now);
  /// Appends all that should be sent now. Call it after receive(), and at least ten times a second.
  void send(std::vector<uint8_t>& out, Time now);

  // For the game:

  /// Call it as often as you like. Every press and release is sent, and steering at most once a tick.
  /// Throws std::invalid_argument for a number that is not finite.
  void set_input(const Input& input, Time now);
  /// Moves a spectator's view. Without a centre it sees everything; a radius of 0 is the scene's.
  void set_view(std::optional<Vec3> center, float radius = 0);
  /// Sends a controller's steps, as JSON. Returns the number that the reply will have.
  uint32_t request(std::string_view steps);
  /// Gives the rules a player's JSON value, of up to 2,048 bytes. It is a request, whose reply tells of a
  /// refusal.
  uint32_t tell(std::string_view json) { return request(R"({"tell":{"data":)" + std::string(json) + "}}"); }
  /// Lets the room go on, once it has the requests made so far. See Handlers::turn.
  void finish_turn(uint32_t turn);
  /// For rules in step: the server logs and counts this exception, and `simulate` fails.
  void report_fault(std::string_view text);
  /// Ends the session, so that the server need not keep the body.
  void leave();

  State state() const;
  const Welcome& welcome() const;
  const Goodbye& goodbye() const;
  const Status& status() const;
  /// As of the newest snapshot.
  const World& world() const;
  /// Smooth, and slightly late but for what is predicted. It needs Detail::drawn, and lasts until the next
  /// call. With prediction, call send() after it.
  const Picture& draw(Time now);

  /// The server's tick at this moment, by the synchronised clock.
  double server_tick(Time now) const;
  Time round_trip() const;
  const PredictionStats& prediction() const;
  /// Of the inputs given, how many no snapshot has shown yet.
  size_t inputs_in_flight() const;

 private:
  struct Core;
  std::unique_ptr<Core> core_;
};

}  // namespace arbiter::client
