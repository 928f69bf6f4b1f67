#pragma once

#include <map>

#include "encoding/decoder.hpp"
#include "encoding/excerpt_stream.hpp"

namespace arbiter::prediction {

/// The player's surroundings as the server has last told of them. It only decodes: a Rollback takes the news.
struct ServerState {
  using Bytes = room::BodyExcerpt::Bytes;

  struct Body {
    encoding::ExcerptRole role{};
    std::vector<uint32_t> geometry;  // It may come later than the body.
    Bytes description;
    room::BodyExcerpt excerpt;
    uint32_t state_tick = 0;
    bool has_constraints = false;  // Those of that tick.
    bool is_new = true;            // Its description.
    bool state_is_new = false;
    bool is_leaving = false;
  };

  struct Joint {
    room::BodyNumber a = 0, b = 0;
    Bytes description;
  };

  /// Takes a snapshot's `prediction`.
  void read(std::span<const uint8_t> bits);
  /// Whether a body's excerpt is as of the header's tick. Those that are awake take turns.
  bool is_current(const Body& body) const {
    return body.state_tick == header.tick || body.excerpt.motion.asleep != 0;
  }
  /// The ticks between the last two snapshots.
  uint32_t last_gap() const { return gaps_[0]; }
  /// Whether a later snapshot may be of this tick, to judge by the last few.
  bool may_report(uint32_t tick) const {
    return (tick - header.tick) % std::max(std::ranges::min(gaps_), 1U) == 0;
  }

  encoding::ExcerptHeader header;
  std::optional<physics::WorldSettings> world;
  std::map<room::BodyNumber, Body> bodies;
  std::map<uint32_t, Joint> joints;

  // Whoever takes the news clears these.
  bool world_is_new = false;
  std::vector<room::BodyNumber> gone_bodies;
  std::vector<uint32_t> gone_joints;  // Or changed.

 private:
  void read_entry(encoding::ExcerptEntry entry, encoding::ExcerptReader& in);
  void read_body(room::BodyNumber number, encoding::ExcerptReader& in);
  Body& known(room::BodyNumber number);

  /// The last descriptions, from which the next ones are coded.
  Bytes last_body_, last_player_, last_joint_;
  std::array<uint32_t, 8> gaps_{};  // The ticks from each of the last snapshots to the next.
};

/// The root of a FlatBuffer. Throws BadInput unless it passes the verifier.
template <class Table>
const Table& verified(std::span<const std::byte> bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  if (!flatbuffers::Verifier(data, bytes.size()).VerifyBuffer<Table>(nullptr))
    throw BadInput("a description is damaged");
  return *flatbuffers::GetRoot<Table>(data);
}

}  // namespace arbiter::prediction
