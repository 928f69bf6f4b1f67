#pragma once

#include <list>
#include <unordered_map>

#include "host/sessions/server_context.hpp"
#include "host/sessions/session.hpp"

namespace arbiter::host {

/// The room's part in the life of a session.
class SessionObserver {
 public:
  /// False for a replay, whose players become spectators.
  virtual bool takes_players() const { return false; }
  virtual bool has_body(std::string_view /*name*/) const { return false; }
  /// Adds what only the room knows.
  virtual void complete(Welcome&) const = 0;
  /// Throws wire::ProtocolError if the player cannot have a body. The room welcomes it, now or later.
  virtual void on_player_joining(Session&) {}
  virtual void on_welcomed(Session&, bool resumed) = 0;
  /// The session has lost its connection, or is over.
  virtual void on_disconnected(Session&) {}

 protected:
  ~SessionObserver() = default;
};

/// One room's sessions: it admits, resumes, drops and expires them, and sends each its stream.
class SessionTable {
 public:
  SessionTable(ServerContext& context, std::string room, std::shared_ptr<Mailbox> mailbox,
               replication::Replicator replicator, SessionObserver& observer);

  /// Resumes the session that the hello's token names, or starts one, or refuses the client.
  void admit(ConnectionId connection, Hello& hello, Time now);
  /// Adds a player of a resumed recording, as lost.
  Session& restore(std::string player, const Digest& token) {
    return add(wire::Role::player, std::move(player), token);
  }
  void welcome(Session& session, Time now, std::optional<uint32_t> resumed_after = {});
  /// Ends the connection. The session may resume.
  void drop(Session& session, wire::Reason reason, std::string_view text, Time now);
  /// Ends the session.
  void dismiss(Session& session, wire::Reason reason, std::string_view text, Time now);
  /// Ends the lost session that had this connection.
  void evict(ConnectionId connection, Time now);
  /// Ends the sessions whose grace period is over, and erases all that have ended.
  void expire(Time now);
  void ban(const Session& player, Time duration, Time now);
  /// Ends every connection, and tells the observer nothing.
  void close_all(wire::Reason reason, std::string_view text);

  /// Null if there is none.
  Session* connected(ConnectionId connection);

  auto begin() { return sessions_.begin(); }
  auto end() { return sessions_.end(); }
  bool empty() const { return sessions_.empty(); }
  /// Any session but the rules'.
  bool has_clients() const {
    return std::ranges::any_of(sessions_,
                               [](const Session& each) { return !each.over() && !each.is_rules(); });
  }
  RoomCounts counts() const;

  /// Give it each frame.
  replication::Replicator& replicator() { return replicator_; }
  uint32_t tick() const { return replicator_.tick(); }
  /// Does nothing if the connection has ended.
  void answer(ConnectionId connection, const Bytes& message, Order order, Time now);
  /// Adds `status`, and the snapshots that are due, to the streams. Returns whether there is any output.
  bool publish(const Bytes& status, Cadence cadence, Time now, physics::Executor& executor);
  /// One write for each client.
  void flush();
  /// Whether every client has been sent all of the newest tick, and the rules have answered it.
  bool up_to_date() const;

 private:
  /// Among those that are not over.
  Session* find(FunctionRef<bool(const Session&)> matches);
  Session* namesake(const std::string& name);
  Session& add(wire::Role role, std::string name, const Digest& token);
  void join(ConnectionId connection, Hello& hello, Time now);
  void connect(Session& session, ConnectionId connection, Hello& hello, Time now);
  void disconnect(Session& session, wire::Reason reason, std::string_view text);
  std::string unused_name();
  void log(const Session& session, std::string_view what, Time now);

  ServerContext& context_;
  const std::string room_;
  const std::shared_ptr<Mailbox> mailbox_;
  SessionObserver& observer_;
  replication::Replicator replicator_;
  std::list<Session> sessions_;
  std::unordered_map<ConnectionId, Session*> by_connection_;
  std::vector<ClientStream::Closing> closing_;
  std::vector<replication::SnapshotRequest> requests_;  // Scratch,
  std::vector<ClientStream*> requesters_;               // and whose each one is.
  Bans bans_;
  uint32_t names_given_ = 0;
};

}  // namespace arbiter::host
