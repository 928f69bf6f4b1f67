#pragma once

#include <chrono>
#include <cstddef>

#include "replication/event_filter.hpp"

namespace arbiter::replication {

/// Since any fixed moment. It is passed in, never read.
using Time = std::chrono::nanoseconds;

/// The same for all of a room's clients.
struct Settings {
  float tick_rate = 60;
  /// A player sees the bodies that come this near to its own, until they are farther by the margin too.
  float interest_radius_m = kInfinity;
  float interest_margin_m = 0;
  /// Only controllers hear of a contact that begins with less.
  Impact least_impact;

  uint32_t steps_per_metre = 1024;  // 1 to wire::kMaxStepsPerMetre.
  uint32_t rotation_steps = 1024;   // wire::kMinRotationSteps to wire::kMaxRotationSteps.

  /// Events wait for slow clients in one journal, which the room's clients share. A client is given up when
  /// more than this waits for it, and it has had no snapshot for a second.
  size_t max_backlog_bytes = 8 << 20;

  friend bool operator==(const Settings&, const Settings&) = default;
};

/// A snapshot may be this large under any budget.
inline constexpr size_t kMinSnapshotBytes = 256;

/// What one client asked for, within the server's limits.
struct Subscription {
  bool packed = false;
  bool compact = false;         // With `packed`: its bodies are in the compact encoding.
  uint32_t interval_ticks = 1;  // From one snapshot to the next.
  uint32_t byte_budget = 0;     // Bytes a second; 0 is no limit.
  bool geometry = true;
  room::BodyNumber body = 0;  // A player's, or 0 until it has one.
  bool player = false;        // A client that is not, and has no body, starts by seeing everything.
  bool controller = false;    // It sees every private value.
  std::string name;           // A player's, by which private values are addressed to it.
  bool predicts = false;      // A player with the room's own engine.
  EventFilters events;

  friend bool operator==(const Subscription&, const Subscription&) = default;
};

/// The interval that comes nearest to a rate of snapshots a second, from every tick to once a second.
uint32_t interval_for(float snapshot_rate, float tick_rate);

}  // namespace arbiter::replication
