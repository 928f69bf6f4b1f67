#pragma once

#include "arbiter/client/world.hpp"

namespace arbiter::client {

/// One snapshot, decoded.
struct Delta {
  struct Update {
    uint32_t id = 0;
    BodyState state;
  };

  uint32_t tick = 0;
  bool reset = false;
  bool partial = false;  // A body that has no update may have moved.
  std::vector<Body> added;
  std::vector<Update> updates;
  std::vector<Event> events;
  std::vector<uint32_t> removed;
  std::vector<std::pair<std::string, std::string>> values;
  /// Null for geometry that is forgotten.
  std::vector<std::pair<uint32_t, std::shared_ptr<const Geometry>>> geometry;

  /// Sets the world's tick, values and geometry: all but its bodies.
  void apply_rest(World& world) const {
    world.tick = tick;
    for (const auto& [key, value] : values) {
      world.values[key] = value;
      if (value.empty()) world.values.erase(key);
    }
    for (const auto& [id, data] : geometry) {
      world.geometry[id] = data;
      if (!data) world.geometry.erase(id);
    }
  }
};

}  // namespace arbiter::client
