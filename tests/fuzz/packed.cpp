// The `packed` and `compact` decoders. Whatever they accept must be sound, and must come through the encoder
// unchanged.

#include <cmath>
#include <map>

#include "schema/compact_bodies.hpp"
#include "schema/packed_components.hpp"
#include "schema/packed_events.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace arbiter::fuzz {
namespace {

using wire::BitReader;
using wire::BitWriter;

// A precision starts a new stream, packed or compact. The others start with a byte of ticks since the last.
constexpr char kPrecision = 'P', kCompactPrecision = 'C';
constexpr char kBodies = 'B', kEvents = 'E', kPlayer = 'L', kWheels = 'W';

struct Record {
  uint32_t id = 0;
  wire::Pose pose;

  friend bool operator==(const Record&, const Record&) = default;
};

/// One end of a connection.
struct End {
  wire::Precision precision{1024, 1024};
  bool compact = false;
  uint32_t tick = 0;
  std::map<uint32_t, wire::Track> tracks;

  std::vector<Record> read_bodies(BitReader in) {
    std::vector<Record> records;
    const auto read = [&](uint32_t id) {
      (compact ? wire::read_compact_record : wire::read_record)(in, tracks[id], tick, precision);
      records.push_back({id, tracks[id].pose});
    };
    compact ? wire::read_bodies(in, read, wire::AdaptiveOrders()) : wire::read_bodies(in, read);
    return records;
  }

  BitWriter write(const std::vector<Record>& records) {
    BitWriter out;
    const auto write_run = [&](std::span<const Record> run) {
      for (const Record& record : run)
        (compact ? wire::write_compact_record : wire::write_record)(out, tracks[record.id], record.pose, tick,
                                                                    precision);
    };
    compact ? wire::write_runs(out, records, &Record::id, write_run, wire::AdaptiveOrders())
            : wire::write_runs(out, records, &Record::id, write_run);
    return out;
  }

  std::vector<wire::Event> read_events(BitReader in) const {
    std::vector<wire::Event> events;
    wire::read_events(in, events, tick, precision);
    return events;
  }

  BitWriter write(const std::vector<wire::Event>& events) const {
    BitWriter out;
    wire::write_events(out, events, tick, precision);
    return out;
  }
};

/// What `first` decodes, `relay` encodes again for `second`.
struct Stream {
  End first, relay, second;

  void pass(uint32_t ticks) { first.tick = relay.tick = second.tick += ticks; }

  void check_bodies(BitReader in) {
    const std::vector<Record> records = first.read_bodies(in);
    for (const Record& record : records) {
      const fb::Quat q = wire::dequantise(record.pose, first.precision).rotation();
      expect(std::abs(q.x() * q.x() + q.y() * q.y() + q.z() * q.z() + q.w() * q.w() - 1) < 1e-5F,
             "a rotation has length 1");
    }
    const BitWriter again = relay.write(records);
    expect(relayed([&] { return second.read_bodies(BitReader(again.bytes())); }) == records,
           "poses come through again");
    expect(first.tracks == relay.tracks && relay.tracks == second.tracks, "all ends remember the same");
  }

  void check_events(BitReader in) const {
    BitReader ahead = in;
    const std::vector<wire::Event> events = first.read_events(in);
    expect(wire::count_events(ahead) == events.size(), "the count is that of the events");
    const BitWriter bits = relay.write(events);
    const std::vector<wire::Event> again =
        relayed([&] { return second.read_events(BitReader(bits.bytes())); });
    const auto exact_fields = [](const wire::Event& e) {
      return std::tuple(e.tick(), e.a(), e.b(), e.type(), e.of_view(),
                        std::bit_cast<uint32_t>(e.touch().speed()));
    };
    expect(std::ranges::equal(events, again, {}, exact_fields, exact_fields), "events come through again");
  }

  static void check_player(BitReader in) {
    const wire::PlayerUpdate player = wire::read_player(in, 1);
    const float size = std::hypot(player.look().x(), player.look().y(), player.look().z());
    expect(size == 0 || std::abs(size - 1) < 1e-5F, "a look has length 1 or none");
    BitWriter bits;
    wire::write_player(bits, player);
    BitReader back(bits.bytes());
    const wire::PlayerUpdate again = relayed([&] { return wire::read_player(back, 1); });
    const auto exact_fields = [](const auto& p) {
      return std::tuple(p.drives(), p.control(), p.crouching());
    };
    expect(exact_fields(again) == exact_fields(player) &&
               std::abs(again.look().y() - player.look().y()) < 0.002F,
           "a player comes through again");
  }

  void check_wheels(BitReader in) const {
    const std::vector<fb::WheelState> wheels = wire::read_wheels(in, first.precision);
    BitWriter bits;
    wire::write_wheels(bits, wheels, relay.precision);
    BitReader back(bits.bytes());
    const auto again = relayed([&] { return wire::read_wheels(back, second.precision); });
    const auto exact_fields = [](const auto& w) {
      return std::tuple(w.steer(), w.roll(), w.slip(), w.grounded());
    };
    expect(std::ranges::equal(wheels, again, {}, exact_fields, exact_fields), "wheels come through again");
  }

  template <class Read>
  static std::invoke_result_t<Read> relayed(Read read) {
    try {
      return read();
    } catch (const wire::ProtocolError& error) {
      throw std::logic_error(std::string("the encoder's own bits were refused: ") + error.what());
    }
  }
};

Part part_of(char kind, uint8_t ticks, const BitWriter& bits) {
  return {kind, static_cast<char>(ticks) + std::string(bits.bytes().begin(), bits.bytes().end())};
}

/// Bodies that fall, spin and go to sleep, with an event of each type, a player and a vehicle.
Input seed_with(wire::Precision precision, bool compact) {
  Input input{{compact ? kCompactPrecision : kPrecision,
               {reinterpret_cast<const char*>(&precision), sizeof precision}}};
  End server{precision, compact};
  for (const uint8_t ticks : {1, 3, 3, 3, 3, 3, 3, 3, 3, 6, 200, 3}) {
    server.tick += ticks;
    std::vector<Record> records;
    for (const uint32_t id : {1, 2, 3, 700}) {
      const float t = static_cast<float>(server.tick * id) / 60;
      const fb::Transform pose({t, -t * t, 1}, {0, std::sin(t), 0, std::cos(t)});
      records.push_back({id, wire::quantise({pose, {}, {}, id == 3 && ticks == 6}, precision)});
    }
    input.push_back(part_of(kBodies, ticks, server.write(records)));
  }
  std::vector<wire::Event> events;
  for (const fb::EventType type : fb::EnumValuesEventType()) {
    events.emplace_back(events.size() / 2, 1, 700, type, false, fb::Touch({1, 2, 3}, {0, 1, 0}, 0.01F, 4, 9));
  }
  input.push_back(part_of(kEvents, 0, server.write(events)));
  BitWriter player, wheels;
  wire::write_player(player, {1, {1, -2, 3}, 700, fb::Control::walk, true});
  wire::write_wheels(wheels, std::vector(4, fb::WheelState(0.05F, -0.4F, 3, 0.5F, true)), precision);
  input.insert(input.end(), {part_of(kPlayer, 0, player), part_of(kWheels, 0, wheels)});
  return input;
}

}  // namespace

std::vector<Input> seeds() {
  std::vector<Input> inputs;
  for (const wire::Precision precision :
       {wire::Precision(1024, 1024), wire::Precision(1, wire::kMinRotationSteps),
        wire::Precision(wire::kMaxStepsPerMetre, wire::kMaxRotationSteps)}) {
    for (const bool compact : {false, true}) inputs.push_back(seed_with(precision, compact));
  }
  return inputs;
}

bool run(const Input& input) {
  Stream stream;
  try {
    for (const auto& [kind, text] : input) {
      const wire::Bytes bytes(text.begin(), text.end());  // With no spare byte to hide an overrun.
      if (wire::Precision precision;
          (kind == kPrecision || kind == kCompactPrecision) && bytes.size() == sizeof precision) {
        std::memcpy(&precision, bytes.data(), sizeof precision);
        const End fresh{precision, kind == kCompactPrecision};
        if (wire::is_valid(precision)) stream = {fresh, fresh, fresh};
      } else if (!bytes.empty()) {
        stream.pass(bytes[0]);
        const BitReader in{std::span(bytes).subspan(1)};
        if (kind == kPlayer) {
          Stream::check_player(in);
        } else if (kind == kWheels) {
          stream.check_wheels(in);
        } else {
          kind == kEvents ? stream.check_events(in) : stream.check_bodies(in);
        }
      }
    }
  } catch (const wire::ProtocolError& error) {
    expect(error.reason() == wire::Reason::malformed, "bad bits are malformed");
  }
  return true;
}

}  // namespace arbiter::fuzz
