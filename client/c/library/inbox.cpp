#include "client/c/library/inbox.hpp"

#include <utility>

#include "client/c/library/convert.hpp"

namespace arbiter::c {
namespace {

constexpr uint32_t kind_of(client::EventType type) {
  return ARBITER_COLLISION_ENTER + static_cast<uint32_t>(type);
}
constexpr uint32_t kind_of(client::Notice::Change change) {
  return ARBITER_PLAYER_JOINED + static_cast<uint32_t>(change);
}
constexpr uint32_t kToPredictedKind = ARBITER_PREDICTED_COLLISION_ENTER - ARBITER_COLLISION_ENTER;
static_assert(ARBITER_TRIGGER_ENTER + kToPredictedKind == ARBITER_PREDICTED_TRIGGER_ENTER);
static_assert(kind_of(client::EventType::rest) == ARBITER_REST);
static_assert(kind_of(client::Notice::Change::told) == ARBITER_PLAYER_TOLD);

void describe(const client::Event& event, arbiter_message& message) {
  message.a = to_c(event.a.get());
  message.b = to_c(event.b.get());
  message.name = to_c(event.joint);
  message.point = to_c(event.point);
  message.normal = to_c(event.normal);
  message.depth = event.depth;
  message.speed = event.speed;
  message.impulse = event.impulse;
  message.predicted = event.predicted;
}

}  // namespace

client::Handlers Inbox::handlers() {
  client::Handlers handlers;
  handlers.welcome = [this](const client::Welcome& welcome) {
    in_step_ = welcome.in_step;
    entries_.push_back({.kind = ARBITER_WELCOME, .flag = welcome.resumed});
  };
  handlers.snapshot = [this](const client::Snapshot& snapshot) { add(snapshot); };
  handlers.reply = [this](const client::Reply& reply) {
    const bool failed = !reply.error.empty();
    entries_.push_back({ARBITER_REPLY, reply.tick, reply.request, failed, reply.reason,
                        failed ? reply.error : reply.results});
  };
  handlers.activity = [this](uint32_t tick, std::span<const client::Notice> notices, bool whole) {
    add(tick, notices, whole);
  };
  handlers.note = [this](uint32_t tick, std::string_view text) {
    entries_.push_back({.kind = ARBITER_NOTE, .tick = tick, .text = std::string(text)});
  };
  handlers.turn = [this](uint32_t turn) {
    turn_ = turn;
    release();
  };
  return handlers;
}

void Inbox::add(const client::Snapshot& snapshot) {
  if (!draws_) {
    for (const client::Event& event : snapshot.events) add(event);
  }
  for (const client::ValueChange& change : snapshot.values) {
    entries_.push_back({.kind = ARBITER_VALUE,
                        .tick = change.tick,
                        .name = change.key,
                        .text = change.value,
                        .more = change.body});
  }
  entries_.push_back({.kind = ARBITER_TICK, .tick = snapshot.tick});
}

void Inbox::add(const client::Event& event) {
  entries_.push_back({.kind = kind_of(event.type), .tick = event.tick, .flag = event.of_view, .more = event});
}

void Inbox::add(uint32_t tick, std::span<const client::Notice> notices, bool whole) {
  if (whole) entries_.push_back({ARBITER_ROSTER_BEGIN, tick});
  for (const client::Notice& notice : notices) {
    entries_.push_back(
        {.kind = kind_of(notice.change), .tick = tick, .name = notice.name, .text = notice.data});
    if (notice.change == client::Notice::Change::input) entries_.back().more = to_c(notice.input);
  }
  if (whole) entries_.push_back({ARBITER_ROSTER_END, tick});
}

void Inbox::add(const client::Picture& picture) {
  const auto tick = static_cast<uint32_t>(picture.tick);
  if (picture.reset) entries_.push_back({ARBITER_WORLD_RESET, tick});
  for (const uint32_t id : picture.removed) entries_.push_back({ARBITER_BODY_REMOVED, tick, id});
  for (const uint32_t id : picture.added) entries_.push_back({ARBITER_BODY_ADDED, tick, id});
  for (const uint32_t id : picture.redefined) entries_.push_back({ARBITER_BODY_REDEFINED, tick, id});
  for (const client::Event& event : picture.events) add(event);

  if (picture.jumped)
    entries_.push_back({ARBITER_PREDICTED_JUMP, static_cast<uint32_t>(picture.predicted_tick)});
  for (const client::Event& event : picture.predicted_events) {
    add(event);
    entries_.back().kind += kToPredictedKind;
  }
}

arbiter_message Inbox::next() {
  arbiter_message message{.a = to_c(nullptr), .b = to_c(nullptr), .name = kNoText, .text = kNoText};
  if (taken_ == available()) return message;
  const Entry& entry = entries_[taken_++];
  message.kind = entry.kind;
  message.tick = entry.tick;
  message.flag = entry.flag;
  message.name = to_c(entry.name);
  message.text = to_c(entry.text);
  (entry.kind == ARBITER_REPLY ? message.request : message.a.id) = entry.number;
  message.input = std::get_if<arbiter_input>(&entry.more);
  if (const auto* event = std::get_if<client::Event>(&entry.more)) describe(*event, message);
  if (const auto* body = std::get_if<std::shared_ptr<const client::BodyInfo>>(&entry.more))
    message.a = to_c(body->get());
  return message;
}

void Inbox::discard() {
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<ptrdiff_t>(available()));
  taken_ = whole_turns_end_ = 0;
}

std::optional<uint32_t> Inbox::take_turn() { return std::exchange(turn_, {}); }

}  // namespace arbiter::c
