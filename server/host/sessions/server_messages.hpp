#pragma once
// Every message to a client but the Snapshot, which replication writes. Each is framed, and ready to send.

#include "host/rules/room_control.hpp"
#include "schema/framing.hpp"

namespace arbiter::host {

using wire::Bytes;

struct Welcome {
  wire::Role role{};
  std::string name, room, resume_token;
  uint32_t body = 0;
  bool resumed = false;
  uint32_t last_input = 0;
  uint32_t tick = 0;
  float tick_rate = 0;
  uint32_t snapshot_interval = 0;
  std::string scene;
  uint32_t seed = 0;
  bool in_step = false;
};

struct Status {
  uint32_t tick = 0;
  bool paused = false;
  float speed = 1;
  bool playback = false;
  uint32_t first_tick = 0, last_tick = 0;
  float mean_tick_ms = 0, max_tick_ms = 0;
  uint32_t late_ticks = 0;
  bool draining = false;
};

Bytes encode_welcome(const Welcome& welcome);
Bytes encode_goodbye(wire::Reason reason, std::string_view text);
Bytes encode_pong(uint64_t time_us, uint32_t tick, float fraction);
Bytes encode_status(const Status& status);
Bytes encode_turn(uint32_t number);
Bytes encode_note(uint32_t tick, std::string_view text);
Bytes encode_results(uint32_t id, uint32_t tick, std::string_view json);
Bytes encode_refusal(uint32_t id, uint32_t tick, std::string_view error);
/// Refuses a request because the room has ended.
Bytes encode_closing(uint32_t id, uint32_t tick, wire::Reason reason);
Bytes encode_activity(uint32_t tick, std::span<const Notice> notices, bool whole);

}  // namespace arbiter::host
