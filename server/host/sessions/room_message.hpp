#pragma once
// The messages in a room's mailbox. Those that came from a client have been validated.

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "host/link.hpp"
#include "host/sessions/input_buffer.hpp"
#include "host/sessions/request.hpp"
#include "host/sessions/secrets.hpp"
#include "replication/event_filter.hpp"
#include "schema/framing.hpp"

namespace arbiter::host {

class Account;

struct Hello {
  std::shared_ptr<Link> link;
  wire::Role role{};
  std::string name, room;
  Digest controller_secret{};
  std::string join_token, resume_token;
  uint32_t last_snapshot = 0;
  bool packed = false, compact = false;
  bool geometry = true;
  float snapshot_rate = 0;
  uint32_t byte_budget = 0;
  bool takes_turns = false;
  uint32_t predictor = 0;
  replication::EventFilters events;
  std::string scene;   // From its token, for a room that it opens.
  bool rules = false;  // It is a controller that the server started.
  /// If set, the client is refused with this, unless it resumes a session or controls an open room.
  std::optional<wire::ProtocolError> newcomer_refusal;
  std::shared_ptr<Account> account;  // None for a controller.
};

struct Disconnect {
  bool for_good = false;  // Otherwise the client may resume.
};

struct Ack {
  uint32_t snapshot = 0;
};

struct View {
  std::optional<Vec3> center;
  float radius_m = 0;
};

struct Ping {
  uint64_t time_us = 0;
};

/// The rules have answered a turn.
struct Done {
  uint32_t turn = 0;
};

/// The rules threw.
struct Fault {
  std::string text;
};

/// The room's scene file has changed.
struct Reload {
  std::shared_ptr<const RoomScene> scene;
};

/// The session that had this connection may no longer resume.
struct Evict {};

/// Tells the main room that another has opened or closed.
struct RoomListChange {
  std::string room;
  bool open = false;
};

/// The server is stopping.
struct Shutdown {};

struct RoomMessage {
  using Content = std::variant<std::unique_ptr<Hello>, Disconnect, Ack, StampedInput, View, Ping, RequestText,
                               Request, Done, Fault, Evict, RoomListChange, Reload, Shutdown>;

  ConnectionId from = 0;
  Content content;
};

/// Throws wire::ProtocolError unless it is empty, or could name a player or a room. `key` leads the text.
void check_name(std::string_view name, const char* key);

/// Throws wire::ProtocolError for what the verifier lets through, but the protocol does not.
RoomMessage::Content read_message(const wire::ToServer& message);

}  // namespace arbiter::host
