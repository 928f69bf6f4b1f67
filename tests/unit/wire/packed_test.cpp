#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "schema/compact_bodies.hpp"
#include "schema/packed_components.hpp"
#include "schema/packed_events.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"

namespace arbiter::wire {
namespace {

/// Other languages' decoders are checked against the same file, so its cases never change.
const nlohmann::json& vectors() {
  static const nlohmann::json document = [] {
    const auto root = std::filesystem::path(ARBITER_SOURCE_DIR);
    return nlohmann::json::parse(test::read_text(root / "schema/packed_vectors.json"));
  }();
  return document;
}

Bytes from_hex(const std::string& hex) {
  Bytes bytes;
  for (size_t i = 0; i < hex.size(); i += 2) bytes.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

Bytes bytes_of(const nlohmann::json& sample) { return from_hex(sample["hex"].get<std::string>()); }
Bytes bytes_of(const BitWriter& out) { return {out.bytes().begin(), out.bytes().end()}; }

struct Sent {
  uint32_t id = 0;
  Pose pose;

  friend bool operator==(const Sent&, const Sent&) = default;
};

struct Codec {
  decltype(&write_record) write;
  decltype(&read_record) read;
  uint32_t memory;  // The records that a track depends on.
};
constexpr Codec kPacked{write_record, read_record, 5}, kCompact{write_compact_record, read_compact_record, 8};

fb::BodyState state_at(fb::Vec3 position, std::array<float, 4> q, bool asleep = false) {
  const float norm = std::sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  return {{position, {q[0] / norm, q[1] / norm, q[2] / norm, q[3] / norm}}, {}, {}, asleep};
}

const Precision kUsual(1024, 1024);

/// Thrown, and spinning fast about a tilted axis.
Pose thrown(uint32_t tick) {
  const float t = static_cast<float>(tick) / 60, half_angle = 5 * t, sine = std::sin(half_angle);
  return quantise(
      state_at({3 * t, 9 * t - 4.9F * t * t, -t}, {0.6F * sine, 0, 0.8F * sine, std::cos(half_angle)}),
      kUsual);
}

}  // namespace

TEST_CASE("a scattered number has the bits of any other") {
  wire::BitWriter usual, scattered;
  for (uint32_t order = 0; order <= wire::kMaxOrder; ++order) {
    for (uint64_t value = 0; value <= UINT32_MAX; value += 1 + value / 64) {
      usual.number(static_cast<uint32_t>(value), order);
      scattered.scattered_number(static_cast<uint32_t>(value), order);
    }
  }
  CHECK(std::ranges::equal(usual.bytes(), scattered.bytes()));
}

TEST_CASE("numbers are coded as the test vectors say") {
  REQUIRE(vectors()["numbers"].size() == 28);
  for (const auto& sample : vectors()["numbers"]) {
    const Bytes bytes = bytes_of(sample);
    BitWriter out;
    out.number(sample["value"].get<uint32_t>(), sample["order"].get<uint32_t>());
    CHECK(bytes_of(out) == bytes);
    CHECK(out.size_bits() == sample["bits"].get<uint32_t>());
    CHECK(BitReader(bytes).number(sample["order"].get<uint32_t>()) == sample["value"].get<uint32_t>());
  }
}

TEST_CASE("bodies are coded as the test vectors say") {
  REQUIRE(vectors()["bodies"].size() == 6);
  for (const auto& sample : vectors()["bodies"]) {
    INFO(sample["name"].get<std::string>());
    const Precision precision(sample["steps_per_metre"].get<uint32_t>(),
                              sample["rotation_steps"].get<uint32_t>());
    std::map<uint32_t, Track> reading, writing;
    for (const auto& snapshot : sample["snapshots"]) {
      const uint32_t tick = snapshot["tick"].get<uint32_t>();
      const Bytes bytes = bytes_of(snapshot);
      std::vector<Sent> bodies;
      std::vector<int64_t> got, wanted;
      BitReader in(bytes);
      read_bodies(in, [&](uint32_t id) {
        read_record(in, reading[id], tick, precision);
        const auto& [p, q, axis, asleep] = bodies.emplace_back(Sent{id, reading[id].pose}).pose;
        got.insert(got.end(), {id, p[0], p[1], p[2], q[0], q[1], q[2], q[3], asleep ? 1 : 0});
      });
      for (const auto& body : snapshot["bodies"]) {
        for (const auto& number : body) wanted.push_back(number.get<int64_t>());
      }
      REQUIRE(got == wanted);

      BitWriter out;
      write_runs(out, bodies, &Sent::id, [&](std::span<const Sent> run) {
        for (const Sent& body : run) write_record(out, writing[body.id], body.pose, tick, precision);
      });
      REQUIRE(bytes_of(out) == bytes);
    }
  }
}

TEST_CASE("compact bodies are coded as the test vectors say") {
  REQUIRE(vectors()["compact"].size() == 6);
  for (const auto& sample : vectors()["compact"]) {
    INFO(sample["name"].get<std::string>());
    const Precision precision(sample["steps_per_metre"].get<uint32_t>(),
                              sample["rotation_steps"].get<uint32_t>());
    std::map<uint32_t, Track> twins, reading, writing;
    for (const auto& snapshot : sample["snapshots"]) {
      const uint32_t tick = snapshot[0].get<uint32_t>();
      const auto decode = [&](const Bytes& bytes, Codec codec, auto orders,
                              std::map<uint32_t, Track>& tracks) {
        std::vector<Sent> bodies;
        BitReader in(bytes);
        const auto read = [&](uint32_t id) {
          codec.read(in, tracks[id], tick, precision);
          bodies.push_back({id, tracks[id].pose});
        };
        read_bodies(in, read, orders);
        return bodies;
      };
      const Bytes bytes = from_hex(snapshot[2].get<std::string>());
      const std::vector<Sent> bodies =
          decode(from_hex(snapshot[1].get<std::string>()), kPacked, FixedOrders(), twins);
      REQUIRE(decode(bytes, kCompact, AdaptiveOrders(), reading) == bodies);

      BitWriter out;
      const auto write = [&](std::span<const Sent> run) {
        for (const Sent& body : run) write_compact_record(out, writing[body.id], body.pose, tick, precision);
      };
      write_runs(out, bodies, &Sent::id, write, AdaptiveOrders());
      REQUIRE(bytes_of(out) == bytes);
    }
  }
}

TEST_CASE("events are coded as the test vectors say") {
  REQUIRE(vectors()["events"].size() == 2);
  for (const auto& sample : vectors()["events"]) {
    const Precision precision(sample["steps_per_metre"].get<uint32_t>(), 1024);
    const Bytes bytes = bytes_of(sample);
    BitReader in(bytes);
    std::vector<Event> events;
    read_events(in, events, sample["tick"].get<uint32_t>(), precision);
    REQUIRE(events.size() == sample["events"].size());
    for (uint32_t i = 0; i < events.size(); ++i) {
      const auto& wanted = sample["events"][i];
      const Event& event = events[i];
      CHECK(std::string(fb::EnumNameEventType(event.type())) == wanted["type"].get<std::string>());
      CHECK(std::vector{event.tick(), event.a(), event.b()} == std::vector{wanted["tick"].get<uint32_t>(),
                                                                           wanted["a"].get<uint32_t>(),
                                                                           wanted["b"].get<uint32_t>()});
      CHECK(event.of_view() == wanted["of_view"].get<bool>());
      if (!wanted.contains("point")) continue;
      CHECK(event.touch().point().x() == wanted["point"][0].get<float>());
      CHECK(event.touch().normal().z() == wanted["normal"][2].get<float>());
      CHECK(event.touch().impulse() == wanted["impulse"].get<float>());
    }
    BitWriter out;
    write_events(out, events, sample["tick"].get<uint32_t>(), precision);
    CHECK(bytes_of(out) == bytes);
  }
}

TEST_CASE("any poses at any ticks come back to within half a step") {
  const Codec codec = GENERATE(kPacked, kCompact);
  std::mt19937 random(1);
  const auto any = [&](float size) { return std::uniform_real_distribution<float>(-size, size)(random); };
  for (const Precision precision :
       {Precision(1, 64), kUsual, Precision(kMaxStepsPerMetre, kMaxRotationSteps)}) {
    Track writing, reading;
    uint32_t tick = 0;
    for (int i = 0; i < 2000; ++i) {
      tick += std::array{0, 1, 1, 1, 1, 2, 5, 128, 129}[random() % 9];
      const float size = random() % 4 == 0 ? 1e5F : 1;
      const auto state =
          state_at({any(size), any(size), any(size)}, {any(1), any(1), any(1), any(1)}, random() % 9 == 0);
      BitWriter out;
      codec.write(out, writing, quantise(state, precision), tick, precision);
      BitReader in(out.bytes());
      codec.read(in, reading, tick, precision);
      REQUIRE(reading == writing);

      const fb::Transform pose = dequantise(reading.pose, precision);
      const float error_m = std::abs(pose.position().y() - state.pose().position().y());
      REQUIRE(error_m <= 0.5F / precision.steps_per_metre() + size * 1.2e-7F);
      REQUIRE(std::abs(pose.rotation().w() - state.pose().rotation().w()) <=
              2.0F / precision.rotation_steps());
      REQUIRE(reading.pose.asleep == state.asleep());
    }
  }
}

TEST_CASE("a thrown, spinning body takes under two bytes a record, and under 1.4 in compact") {
  const Codec codec = GENERATE(kPacked, kCompact);
  Track track;
  BitWriter out;
  for (uint32_t tick = 0; tick < 120; ++tick) codec.write(out, track, thrown(tick), tick, kUsual);
  CHECK(out.bytes().size() < (codec.write == kCompact.write ? 168U : 240U));
}

TEST_CASE("tracks with different pasts agree after a few records") {
  const Codec codec = GENERATE(kPacked, kCompact);
  Track early, late;
  BitWriter out;
  for (uint32_t tick = 0; tick < 50; ++tick) codec.write(out, early, thrown(tick), tick, kUsual);
  uint32_t records = 0;
  for (uint32_t tick = 50; !same_future(early, late, tick) && records < 10; ++tick, ++records) {
    codec.write(out, early, thrown(tick), tick, kUsual);
    codec.write(out, late, thrown(tick), tick, kUsual);
  }
  CHECK(records >= codec.memory - 1);
  CHECK(records <= codec.memory);
}

TEST_CASE("a stream that is cut short is an error, and noise is one or decodes to a unit rotation") {
  const Codec codec = GENERATE(kPacked, kCompact);
  Track track;
  BitWriter out;
  codec.write(out, track, thrown(30), 30, kUsual);
  for (size_t size = 0; size < out.bytes().size(); ++size) {
    BitReader in(out.bytes().first(size));
    Track fresh;
    CHECK_THROWS_WITH(codec.read(in, fresh, 30, kUsual), "packed data ends too soon");
  }

  std::mt19937 random(2);
  int refused = 0;
  for (uint32_t tick = 31; tick < 3000; ++tick) {
    Bytes noise(40);
    for (uint8_t& byte : noise) {
      const auto bits = random();
      byte = tick % 2 == 0 ? bits & bits >> 8 & bits >> 16 : bits | bits >> 8;  // Long codes, in either.
    }
    BitReader in(noise);
    try {
      codec.read(in, track, tick, kUsual);
      const fb::Quat q = dequantise(track.pose, kUsual).rotation();
      REQUIRE(q.x() * q.x() + q.y() * q.y() + q.z() * q.z() + q.w() * q.w() == Approx(1));
    } catch (const ProtocolError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("players are coded as the test vectors say") {
  const auto& sample = vectors()["players"].at(0);
  const Bytes bytes = bytes_of(sample);
  BitReader in(bytes);
  std::vector<PlayerUpdate> players;
  read_bodies(in, [&](uint32_t id) { players.push_back(read_player(in, id)); });
  REQUIRE(players.size() == sample["players"].size());
  for (size_t i = 0; i < players.size(); ++i) {
    const auto& wanted = sample["players"][i];
    const fb::Vec3 look = players[i].look();
    CHECK(players[i].id() == wanted["id"].get<uint32_t>());
    CHECK_THAT(std::vector({look.x(), look.y(), look.z()}),
               Catch::Matchers::Approx(wanted["look"].get<std::vector<float>>()));
    CHECK(players[i].crouching() == wanted["crouching"].get<bool>());
    CHECK(fb::EnumNameControl(players[i].control()) == wanted["control"].get<std::string>());
    CHECK(players[i].drives() == wanted["drives"].get<uint32_t>());
  }
  BitWriter out;
  write_list(out, players, &PlayerUpdate::id, [&](const PlayerUpdate& player) { write_player(out, player); });
  CHECK(bytes_of(out) == bytes);
}

TEST_CASE("vehicles are coded as the test vectors say") {
  const auto& sample = vectors()["vehicles"].at(GENERATE(0, 1));
  const Precision precision(sample["steps_per_metre"].get<uint32_t>(), 1024);
  const Bytes bytes = bytes_of(sample);
  BitReader in(bytes);
  using Vehicle = std::pair<uint32_t, std::vector<fb::WheelState>>;
  std::vector<Vehicle> vehicles;
  read_bodies(in, [&](uint32_t id) { vehicles.emplace_back(id, read_wheels(in, precision)); });
  REQUIRE(vehicles.size() == sample["vehicles"].size());
  for (size_t i = 0; i < vehicles.size(); ++i) {
    const auto& wanted = sample["vehicles"][i];
    CHECK(vehicles[i].first == wanted["id"].get<uint32_t>());
    REQUIRE(vehicles[i].second.size() == wanted["wheels"].size());
    auto numbers = wanted["wheels"].begin();
    for (const fb::WheelState& wheel : vehicles[i].second) {
      CHECK(wheel.compression() == Approx(numbers->at(0).get<float>()));
      CHECK(wheel.steer() == Approx(numbers->at(1).get<float>()));
      CHECK(wheel.roll() == Approx(numbers->at(2).get<float>()));
      CHECK(wheel.slip() == Approx(numbers->at(3).get<float>()));
      CHECK(wheel.grounded() == numbers++->at(4).get<bool>());
    }
  }
  BitWriter out;
  write_list(out, vehicles, &Vehicle::first,
             [&](const Vehicle& each) { write_wheels(out, each.second, precision); });
  CHECK(bytes_of(out) == bytes);
}

TEST_CASE("a look of any length keeps its direction to a milliradian") {
  std::mt19937 random(1);
  std::normal_distribution<double> any;
  const double scale = GENERATE(1e-30, 1.0, 1e37);
  double worst = 0;
  for (int i = 0; i < 20'000; ++i) {
    const double x = any(random), y = any(random), z = any(random), size = std::hypot(x, y, z);
    BitWriter out;
    write_player(out, {1,
                       fb::Vec3(static_cast<float>(x * scale), static_cast<float>(y * scale),
                                static_cast<float>(z * scale)),
                       0, fb::Control::walk, false});
    BitReader in(out.bytes());
    const fb::Vec3 look = read_player(in, 1).look();
    worst = std::max(worst, std::hypot(look.x() - x / size, look.y() - y / size, look.z() - z / size));
  }
  CHECK(worst < 0.0011);
}

TEST_CASE("a vehicle with too many wheels is refused") {
  BitWriter out;
  write_wheels(out, std::vector<fb::WheelState>(kMaxPackedWheels + 1), kUsual);
  BitReader in(out.bytes());
  CHECK_THROWS_AS(read_wheels(in, kUsual), ProtocolError);
}

}  // namespace arbiter::wire
