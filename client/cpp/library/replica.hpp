#pragma once

#include <unordered_map>

#include "client/cpp/library/delta.hpp"
#include "client/cpp/library/geometry.hpp"
#include "schema/packed_bodies.hpp"

namespace arbiter::client {

/// The client's copy of the world, as of the newest snapshot, and the packed decoder's state.
class Replica {
 public:
  /// A predictor gets the geometry. Throws ProtocolError, after which the replica is of no more use.
  Delta apply(const wire::Snapshot& snapshot, float tick_rate, bool first, Predictor* predictor = nullptr);
  const World& world() const { return world_; }

 private:
  struct Entry {
    Body* body = nullptr;
    wire::Track track;
    bool moving = false;
  };

  Entry& entry(uint32_t id);
  void read_descriptions(const wire::Snapshot& snapshot, Delta& delta);
  void unpack_bodies(std::span<const uint8_t> bytes, float tick_rate, Delta& delta);
  void stop_unchanged(const Delta& delta);
  void read_players(const wire::Snapshot& snapshot, Delta& delta);
  void read_vehicles(const wire::Snapshot& snapshot, Delta& delta);
  void read_values(const wire::Snapshot& snapshot, Delta& delta);
  Delta::Addition addition_of(uint32_t id) const;
  void read_events(const wire::Snapshot& snapshot, Delta& delta);
  const wire::Precision& precision() const;

  World world_;
  std::unordered_map<uint32_t, Entry> entries_;
  std::vector<uint32_t> moving_;  // The packed bodies that were given a velocity.
  wire::Precision precision_;
  bool is_compact_ = false;
  GeometryAssembler assembler_;
};

}  // namespace arbiter::client
