#include "host/visitor.hpp"

#include <fmt/format.h>

#include "host/lobby.hpp"
#include "host/messages.hpp"

namespace arbiter::host {
namespace {

/// A client is flooding if its room has yet to read as much as this many of its largest messages.
constexpr size_t kMaxUnreadMessages = 16;

}  // namespace

Visitor::Visitor(std::shared_ptr<Lobby> lobby, std::weak_ptr<Link> link, ConnectionId id)
    : lobby_(std::move(lobby)),
      link_(std::move(link)),
      id_(id),
      reader_(lobby_->venue().settings.limits.max_message_bytes) {}

Visitor::~Visitor() { leave(/*for_good=*/false); }

void Visitor::receive(std::span<const uint8_t> bytes, Time now) {
  if (over_) return;
  try {
    reader_.feed(bytes);
    while (const wire::ToServer* message = over_ ? nullptr : reader_.next()) {
      Letter::Content content = read_letter(*message);
      auto* hello = std::get_if<std::unique_ptr<Hello>>(&content);
      if ((hello != nullptr) == (room_ != nullptr)) {
        throw wire::ProtocolError(wire::Reason::malformed,
                                  "the first message, and no other, must be a Hello");
      }
      if (hello) {
        enter(std::move(*hello), now);
      } else {
        forward(std::move(content));
      }
    }
  } catch (const wire::ProtocolError& error) {
    refuse(error.reason(), error.what(), now);
  }
}

void Visitor::end_handshake(Time now) {
  if (!over_ && !room_) refuse(wire::Reason::timed_out, "no Hello came in time", now);
}

void Visitor::enter(std::unique_ptr<Hello> hello, Time now) {
  const Limits& limits = lobby_->venue().settings.limits;
  const uint32_t limit =
      hello->role == wire::Role::controller ? limits.max_request_bytes : limits.max_message_bytes;
  hello->link = link_.lock();
  room_ = lobby_->enter(id_, std::move(hello), now);
  ++lobby_->venue().connections;
  reader_.limit(limit);
  max_unread_bytes_ = kMaxUnreadMessages * limit;
}

void Visitor::forward(Letter::Content content) {
  if (std::holds_alternative<Hangup>(content)) return leave(/*for_good=*/true);
  const auto* request = std::get_if<Request>(&content);
  const size_t bytes = sizeof(Letter) + (request ? request->steps.size() : 0);

  Letter letter{id_, std::move(content)};
  const std::optional<uint64_t> round = room_->post(letter);
  if (!round) return;  // The room has said goodbye already.
  if (std::exchange(round_, *round) != *round) unread_bytes_ = 0;
  unread_bytes_ += bytes;
  if (unread_bytes_ > max_unread_bytes_) {
    throw wire::ProtocolError(wire::Reason::flooding, "messages came faster than the room reads them");
  }
}

void Visitor::refuse(wire::Reason reason, std::string_view text, Time now) {
  lobby_->venue().refusals.write(now, fmt::format("closed connection {}: {}", id_, text));
  if (const auto link = link_.lock()) turn_away(*link, reason, text);
  leave(/*for_good=*/true);
}

void Visitor::leave(bool for_good) {
  if (std::exchange(over_, true) || !room_) return;
  --lobby_->venue().connections;
  Letter hangup{id_, Hangup{for_good}};
  room_->post(hangup);
}

}  // namespace arbiter::host
