#include "schema/packed_events.hpp"

#include <cmath>

#include "schema/events.hpp"
#include "schema/packed_bodies.hpp"

namespace arbiter::wire {
namespace {

constexpr uint32_t kTypeBits = 4;
constexpr uint32_t kIdOrder = 9;
constexpr uint32_t kPointOrder = 14;
constexpr float kNormalSteps = 127;

void write_touch(BitWriter& out, const fb::Touch& touch, const Precision& precision) {
  for (const float metres : {touch.point().x(), touch.point().y(), touch.point().z()}) {
    out.number(zigzag(quantise(metres, precision)), kPointOrder);
  }
  for (const float part : {touch.normal().x(), touch.normal().y(), touch.normal().z()}) {
    out.bits(static_cast<uint32_t>(std::floor((std::clamp(part, -1.0F, 1.0F) + 1) * kNormalSteps + 0.5F)), 8);
  }
  // The top half of a float, rounded, keeps its whole range.
  for (const float size : {touch.depth(), touch.speed(), touch.impulse()}) {
    out.bits((std::bit_cast<uint32_t>(size) + 0x8000) >> 16, 16);
  }
}

fb::Touch read_touch(BitReader& in, const Precision& precision) {
  const auto metres = [&] {
    const double steps = static_cast<int32_t>(unzigzag(in.number(kPointOrder)));
    return static_cast<float>(steps / precision.steps_per_metre());
  };
  const auto part = [&] { return (static_cast<float>(in.bits(8)) - kNormalSteps) / kNormalSteps; };
  const auto size = [&] { return std::bit_cast<float>(in.bits(16) << 16); };
  // Braces are evaluated from left to right.
  return {{metres(), metres(), metres()}, {part(), part(), part()}, size(), size(), size()};
}

}  // namespace

EventListWriter::EventListWriter(BitWriter& out, uint32_t count, uint32_t first_tick, uint32_t snapshot_tick)
    : out_(out), last_tick_(first_tick) {
  out.number(count, kCountOrder);
  out.number(snapshot_tick - first_tick, 0);
}

void write_event(BitWriter& out, const Event& event, const Precision& precision) {
  out.bits(static_cast<uint32_t>(event.type()), kTypeBits);
  out.bits(event.of_view() ? 1 : 0, 1);
  out.number(event.a(), kIdOrder);
  out.number(event.b(), kIdOrder);
  if (has_touch(event.type())) write_touch(out, event.touch(), precision);
}

void write_events(BitWriter& out, std::span<const Event> events, uint32_t tick, const Precision& precision) {
  EventListWriter list(out, static_cast<uint32_t>(events.size()),
                       events.empty() ? tick : events.front().tick(), tick);
  for (const Event& event : events) {
    list.begin_event(event.tick());
    write_event(out, event, precision);
  }
}

uint32_t count_events(BitReader& in) { return in.number(kCountOrder); }

void read_events(BitReader& in, std::vector<Event>& events, uint32_t tick, const Precision& precision) {
  const uint32_t count = count_events(in);
  tick -= in.number(0);
  for (uint32_t i = 0; i < count; ++i) {
    tick += in.number(0);
    const auto type = static_cast<fb::EventType>(in.bits(kTypeBits));
    const bool of_view = in.bits(1) != 0;
    const uint32_t a = in.number(kIdOrder);
    const uint32_t b = in.number(kIdOrder);
    events.emplace_back(tick, a, b, type, of_view, has_touch(type) ? read_touch(in, precision) : fb::Touch());
  }
}

}  // namespace arbiter::wire
