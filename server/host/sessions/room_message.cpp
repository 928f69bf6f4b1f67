#include "host/sessions/room_message.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "encoding/values.hpp"
#include "host/settings.hpp"
#include "room/limits.hpp"
#include "room/names.hpp"

namespace arbiter::host {
namespace {

using encoding::from_fb;

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw wire::ProtocolError(wire::Reason::malformed, std::string(otherwise));
}

std::string read_name(const flatbuffers::String* text, const char* key) {
  std::string name = from_fb(text);
  check_name(name, key);
  return name;
}

replication::EventFilter read_event_filter(const wire::EventFilter& given) {
  constexpr uint32_t kMaxBodies = 64;
  replication::EventFilter filter{
      .own = given.own(), .layers = given.layers(), .least = {given.min_speed(), given.min_impulse()}};
  for (const float least : {given.min_speed(), given.min_impulse()})
    require(std::isfinite(least) && least >= 0,
            "events: min_speed and min_impulse must be finite, and not negative");
  if (given.types() && given.types()->size() > 0) {
    filter.types.reset();
    for (const fb::EventType type : *given.types()) {
      if (type <= fb::EventType::MAX) filter.types.set(static_cast<size_t>(type));  // Else of a newer client.
    }
  }
  if (!given.bodies()) return filter;
  require(given.bodies()->size() <= kMaxBodies,
          fmt::format("events: a filter names over {} bodies", kMaxBodies));
  for (const flatbuffers::String* body : *given.bodies()) {
    require(body->size() > 0, "events: a body's name is empty");
    if (const room::BodyNumber id = room::number_in(body->string_view())) {
      filter.ids.insert(id);
    } else {
      filter.names.insert(body->str());
    }
  }
  return filter;
}

replication::EventFilters read_event_filters(const wire::Hello& hello) {
  constexpr uint32_t kMaxFilters = 8;
  if (!hello.events()) return {};
  require(hello.events()->size() <= kMaxFilters, fmt::format("events: over {} filters", kMaxFilters));
  std::vector<replication::EventFilter> filters;
  for (const wire::EventFilter* filter : *hello.events()) filters.push_back(read_event_filter(*filter));
  return filters;
}

std::unique_ptr<Hello> read_hello(const wire::Hello& hello) {
  if (hello.version() != wire::kProtocolVersion) {
    throw wire::ProtocolError(wire::Reason::wrong_version,
                              fmt::format("this server speaks version {} of the protocol, not {}",
                                          wire::kProtocolVersion, hello.version()));
  }
  require(hello.role() <= wire::Role::MAX, "role: unknown");
  require(hello.encoding() <= wire::Encoding::MAX, "encoding: unknown");
  require(std::isfinite(hello.snapshot_rate()) && hello.snapshot_rate() >= 0,
          "snapshot_rate: must be finite, and not negative");
  return std::make_unique<Hello>(
      Hello{.role = hello.role(),
            .name = read_name(hello.name(), "name"),
            .room = read_name(hello.room(), "room"),
            .controller_secret = digest_of(trimmed(from_fb(hello.controller_secret()))),
            .join_token = from_fb(hello.join_token()),
            .resume_token = from_fb(hello.resume_token()),
            .last_snapshot = hello.last_snapshot(),
            .packed = hello.encoding() != wire::Encoding::plain,
            .compact = hello.encoding() == wire::Encoding::compact,
            .geometry = hello.geometry(),
            .snapshot_rate = hello.snapshot_rate(),
            .byte_budget = hello.byte_budget(),
            .takes_turns = hello.takes_turns(),
            .predictor = hello.predictor(),
            .events = read_event_filters(hello)});
}

std::vector<SeenBody> read_seen_bodies(const wire::Input& message) {
  std::vector<SeenBody> bodies;
  if (!message.seen_bodies()) return bodies;
  require(message.seen_bodies()->size() <= room::kMaxPredictedBodies, "an input has too many seen_bodies");
  for (const wire::SeenBody* body : *message.seen_bodies()) {
    require(std::isfinite(body->share()), "an input holds a number that is not finite");
    bodies.push_back({body->id(), clamp(body->share(), 0, 1)});
  }
  return bodies;
}

StampedInput read_input(const wire::Input& message) {
  const auto input = wire::input_in<room::PlayerInput>(message);
  require(room::check(input).empty() && std::isfinite(message.seen_fraction()) &&
              std::isfinite(message.own_fraction()),
          "an input holds a number that is not finite");
  require(message.sequence() != 0, "an input's sequence starts from 1");
  return {message.sequence(),
          message.tick(),
          {message.seen_tick(), clamp(message.seen_fraction(), 0, 1)},
          input,
          message.predicted(),
          {message.own_tick(), clamp(message.own_fraction(), 0, 1)},
          read_seen_bodies(message)};
}

View read_view(const wire::View& message) {
  const View view{encoding::optional_from_fb(message.center()), message.radius()};
  require(is_finite(view.center.value_or(Vec3{})) && std::isfinite(view.radius_m) && view.radius_m >= 0,
          "a view must be finite, and its radius not negative");
  return view;
}

}  // namespace

void check_name(std::string_view name, const char* key) {
  if (name.empty()) return;
  require(name.size() <= kMaxNameBytes, fmt::format("{}: longer than {} bytes", key, kMaxNameBytes));
  const room::Problem problem = room::check_name(name, key);
  require(problem.empty(), problem);
  require(printable(name) == name, fmt::format("{}: has a control character", key));
}

RoomMessage::Content read_message(const wire::ToServer& message) {
  if (const auto* ack = message.message_as_Ack()) return Ack{ack->snapshot()};
  if (const auto* input = message.message_as_Input()) return read_input(*input);
  if (const auto* ping = message.message_as_Ping()) return Ping{ping->time_us()};
  if (const auto* view = message.message_as_View()) return read_view(*view);
  if (const auto* request = message.message_as_Request())
    return RequestText{request->id(), from_fb(request->steps())};
  if (const auto* done = message.message_as_Done()) return Done{done->turn()};
  if (const auto* fault = message.message_as_Fault()) return Fault{printable(from_fb(fault->text()))};
  if (const auto* hello = message.message_as_Hello()) return read_hello(*hello);
  require(message.message_as_Goodbye() != nullptr, "a message is of an unknown type");
  return Disconnect{.for_good = true};
}

}  // namespace arbiter::host
