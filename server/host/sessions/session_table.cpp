#include "host/sessions/session_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

namespace arbiter::host {

using wire::Reason;
using wire::Role;

SessionTable::SessionTable(ServerContext& context, std::string room, std::shared_ptr<Mailbox> mailbox,
                           replication::Replicator replicator, SessionObserver& observer)
    : context_(context),
      room_(std::move(room)),
      mailbox_(std::move(mailbox)),
      observer_(observer),
      replicator_(std::move(replicator)) {}

void SessionTable::admit(ConnectionId connection, Hello& hello, Time now) {
  if (hello.role == Role::player && !observer_.takes_players()) hello.role = Role::spectator;

  // A join token is for one player, so it cannot be used with another's resume token.
  const bool any_name = hello.role != Role::player || !context_.access.authenticator().needs_tokens();
  const Digest token = digest_of(hello.resume_token);
  Session* const known = find([&](const Session& session) {
    return !hello.resume_token.empty() && same_digest(session.token_digest_, token) &&
           session.role() == hello.role && (any_name || session.name() == hello.name);
  });
  if (!known) return join(connection, hello, now);

  if (known->connected()) drop(*known, Reason::replaced, "another connection resumed this session", now);
  connect(*known, connection, hello, now);
  log(*known, "resumed", now);
  welcome(*known, now, hello.last_snapshot);
}

void SessionTable::join(ConnectionId connection, Hello& hello, Time now) {
  const bool is_player = hello.role == Role::player;
  const std::shared_ptr<Link> link = hello.link;
  sessions_.remove_if(std::mem_fn(&Session::over));
  Session* session = nullptr;
  try {
    // Rules that are behind may dial twice for a name that has been opened again.
    if (hello.rules && find([](const Session& each) { return each.is_rules(); }))
      throw wire::ProtocolError(Reason::finished, "the room has its rules already");
    const Session* other = is_player && !hello.name.empty() ? namesake(hello.name) : nullptr;
    context_.access.admit_to_room(hello, bans_, sessions_.size(), other ? &other->name() : nullptr, now);
    hello.resume_token = new_token();
    std::string name = !is_player ? "" : hello.name.empty() ? unused_name() : hello.name;
    session = &add(hello.role, std::move(name), digest_of(hello.resume_token));
    connect(*session, connection, hello, now);
    is_player ? observer_.on_player_joining(*session) : welcome(*session, now);
    log(*session, "joined", now);
  } catch (const wire::ProtocolError& error) {
    by_connection_.erase(connection);
    if (session) sessions_.pop_back();
    context_.monitor.log_refusal(error.reason(), link->peer(), error.what(), now);
    link->close(encode_goodbye(error.reason(), error.what()));
  }
}

Session& SessionTable::add(Role role, std::string name, const Digest& token) {
  Session& session = sessions_.emplace_back(role, std::move(name), replicator_, context_.settings);
  session.name_key_ = context_.access.name_key(session.name());
  session.token_digest_ = token;
  return session;
}

std::string SessionTable::unused_name() {
  for (;;) {
    std::string name = fmt::format("player-{}", ++names_given_);
    if (!namesake(name) && !observer_.has_body(name)) return name;
  }
}

void SessionTable::connect(Session& session, ConnectionId connection, Hello& hello, Time now) {
  assert(!session.over() && !by_connection_.contains(connection));
  session.stream().connect(hello);
  session.rules_ = hello.rules;
  session.connection_ = connection;
  session.token_ = std::move(hello.resume_token);
  session.account_ = std::move(hello.account);
  session.since_ = now;
  session.lost_charge_.reset();
  by_connection_[connection] = &session;
}

void SessionTable::welcome(Session& session, Time now, std::optional<uint32_t> resumed_after) {
  Welcome message{.role = session.role(),
                  .name = session.name(),
                  .room = room_,
                  .resume_token = std::exchange(session.token_, {}),
                  .resumed = resumed_after.has_value(),
                  .last_input = session.inputs().last_received(),
                  .tick = tick(),
                  .tick_rate = replicator_.settings().tick_rate};
  observer_.complete(message);
  session.stream().start(std::move(message), resumed_after, now);
  observer_.on_welcomed(session, resumed_after.has_value());
}

void SessionTable::disconnect(Session& session, Reason reason, std::string_view text) {
  if (!session.connected()) return;
  if (reason == Reason::malformed || reason == Reason::unauthorized || reason == Reason::too_slow)
    context_.monitor.count_refusal(reason);
  closing_.push_back(session.stream().close(reason, text));
  by_connection_.erase(session.connection());
}

void SessionTable::drop(Session& session, Reason reason, std::string_view text, Time now) {
  assert(session.connected());
  // Until it is welcomed it has no resume token.
  if (!session.stream().started() || session.is_rules()) return dismiss(session, reason, text, now);
  disconnect(session, reason, text);
  session.stay_ += now - *std::exchange(session.since_, now);
  if (session.account_ && reason != Reason::replaced)
    session.lost_charge_ = session.account_->keep_session(mailbox_, session.connection(), session.stay_);
  log(session, fmt::format("dropped out ({})", text), now);
  observer_.on_disconnected(session);
}

void SessionTable::dismiss(Session& session, Reason reason, std::string_view text, Time now) {
  assert(!session.over());
  disconnect(session, reason, text);
  session.over_ = true;
  log(session, reason == Reason::leaving ? "left" : fmt::format("is out ({})", text), now);
  observer_.on_disconnected(session);
}

void SessionTable::evict(ConnectionId connection, Time now) {
  if (Session* lost = find([&](const Session& s) { return !s.connected() && s.connection() == connection; }))
    dismiss(*lost, Reason::timed_out, "its client has left too many sessions behind", now);
}

void SessionTable::expire(Time now) {
  for (Session& session : sessions_) {
    if (session.connected() || session.over()) continue;
    if (!session.since_) session.since_ = now;  // It was restored.
    if (now - *session.since_ >= context_.settings.grace)
      dismiss(session, Reason::timed_out, "did not come back", now);
  }
  sessions_.remove_if(std::mem_fn(&Session::over));
}

void SessionTable::ban(const Session& player, Time duration, Time now) {
  bans_.add(player.name_key_, player.account_.get(), duration, now);
}

void SessionTable::close_all(Reason reason, std::string_view text) {
  for (Session& session : sessions_) disconnect(session, reason, text);
}

Session* SessionTable::connected(ConnectionId connection) {
  const auto found = by_connection_.find(connection);
  return found == by_connection_.end() ? nullptr : found->second;
}

Session* SessionTable::find(FunctionRef<bool(const Session&)> matches) {
  const auto found =
      std::ranges::find_if(sessions_, [&](const Session& s) { return !s.over() && matches(s); });
  return found == sessions_.end() ? nullptr : &*found;
}

Session* SessionTable::namesake(const std::string& name) {
  const std::string key = context_.access.name_key(name);
  return find([&](const Session& session) { return session.name_key_ == key; });
}

RoomCounts SessionTable::counts() const {
  RoomCounts counts;
  for (const Session& session : sessions_) {
    if (session.over() || session.is_rules()) continue;
    if (session.role() == Role::player) ++(session.connected() ? counts.players : counts.away);
    if (session.role() == Role::spectator)
      ++(session.connected() ? counts.spectators : counts.away_spectators);
    if (session.role() == Role::controller && session.connected()) ++counts.controllers;
  }
  return counts;
}

void SessionTable::answer(ConnectionId connection, const Bytes& message, Order order, Time now) {
  Session* const session = connected(connection);
  if (session && !session->stream().answer(message, order, now))
    drop(*session, Reason::too_slow, "the client asked for more than it reads", now);
}

bool SessionTable::publish(const Bytes& status, Cadence cadence, Time now, physics::Executor& executor) {
  // These come first, since controllers are told of them.
  for (Session& session : sessions_) {
    if (session.stream().started() && session.stream().too_slow())
      drop(session, Reason::too_slow, "the client fell too far behind in reading", now);
  }

  requests_.clear();
  requesters_.clear();
  for (Session& session : sessions_) {
    ClientStream& stream = session.stream();
    if (!stream.started()) continue;
    stream.send(status);
    if (const auto request = stream.begin_snapshot(cadence, session.inputs().last_applied(), now)) {
      requests_.push_back(*request);
      requesters_.push_back(&stream);
    }
  }
  replicator_.write(requests_, now, executor);
  for (size_t i = 0; i < requests_.size(); ++i) requesters_[i]->end_snapshot(requests_[i].outcome, now);
  return !closing_.empty() || std::ranges::any_of(sessions_, &ClientStream::has_output, &Session::stream);
}

void SessionTable::flush() {
  for (Session& session : sessions_) session.stream().flush();
  for (const auto& [link, last_bytes] : std::exchange(closing_, {})) link->close(last_bytes);
}

bool SessionTable::up_to_date() const {
  return std::ranges::all_of(sessions_, [](const Session& session) {
    return session.stream_.up_to_date() && !session.stream_.owes_turn();
  });
}

void SessionTable::log(const Session& session, std::string_view what, Time now) {
  if (session.is_rules()) return;  // Their supervisor says what becomes of them.
  const std::string who = session.role() == Role::player
                              ? fmt::format("player \"{}\"", session.name())
                              : fmt::format("a {}", wire::EnumNameRole(session.role()));
  context_.monitor.session_log.write(now, fmt::format("{}: {} {}", room_label(room_), who, what));
}

}  // namespace arbiter::host
