#pragma once

#include <bitset>
#include <optional>
#include <set>

#include "room/frame.hpp"
#include "schema/world_generated.h"

namespace arbiter::replication {

/// How hard a contact begins.
struct Impact {
  float speed_mps = 0;
  float impulse_ns = 0;

  bool reaches(const Impact& least) const {
    return (least.speed_mps == 0 || speed_mps >= least.speed_mps) &&
           (least.impulse_ns == 0 || impulse_ns >= least.impulse_ns);
  }
  friend bool operator==(const Impact&, const Impact&) = default;
};

/// All that a filter tests and that can change, as it was at a pair's enter event. The pair's later events
/// are judged by the same, so a client never hears one half of a contact, and no filter needs a memory.
struct Onset {
  Impact impact;
  uint32_t layers = 0;                    // Of both bodies.
  std::vector<room::BodyNumber> drivers;  // The players that drive either.
};

/// An event, as a filter sees it.
struct EventFacts {
  fb::EventType type{};
  std::array<const room::BodyInfo*, 2> bodies{};  // Null for none.
  const Onset& onset;

  bool reaches(const Impact& least) const;
};

/// As wire::EventFilter.
struct EventFilter {
  using Types = std::bitset<static_cast<size_t>(fb::EventType::MAX) + 1>;

  Types types = ~Types();
  bool own = false;
  std::set<std::string> names;
  std::set<room::BodyNumber> ids;
  uint32_t layers = 0;
  Impact least;

  /// `player` is the client's body, or 0.
  bool picks(const EventFacts& event, room::BodyNumber player) const;
  friend bool operator==(const EventFilter&, const EventFilter&) = default;
};

/// A client hears what any of them picks; without a list, everything.
using EventFilters = std::optional<std::vector<EventFilter>>;

}  // namespace arbiter::replication
