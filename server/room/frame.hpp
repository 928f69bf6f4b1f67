#pragma once

#include <memory>
#include <string>
#include <vector>

#include "physics/event.hpp"
#include "room/command.hpp"

namespace arbiter::room {

/// A body's number in its room: from 1, rising, and never given twice.
using BodyNumber = uint32_t;

/// What never changes about a body.
struct BodyInfo {
  BodyNumber id = 0;
  BodyDescription description;
  bool player = false;
};

struct BodyUpdate {
  BodyNumber id = 0;
  physics::BodyState state;
};

struct Event {
  physics::EventType type{};
  BodyNumber a = 0, b = 0;
  std::string joint;  // For joint_break: its name, or "#ID".
  physics::Touch touch;
};

/// The outcome of a query, of a spawn, or of any command that was refused and so changed nothing.
struct Answer {
  enum class Kind : uint8_t { refused, spawned, hit, miss, overlap };

  uint32_t command = 0;  // Its index among the tick's commands.
  Kind kind{};
  std::string error;
  std::vector<BodyNumber> bodies;  // The one spawned or hit, or those overlapped.
  float distance = 0;
  Vec3 point;
  Vec3 normal;
};

/// What one tick changed. Its size follows the bodies that changed, never the sleepers.
/// Apply `added`, then `updates`; read the answers and events; then apply `removed`.
struct Frame {
  uint32_t tick = 0;
  uint64_t hash = 0;                                   // Of the whole state after the tick.
  std::vector<std::shared_ptr<const BodyInfo>> added;  // By id. Static bodies too.
  std::vector<BodyUpdate> updates;                     // By id. Every added body that is still there has one.
  std::vector<BodyNumber> removed;                     // By id.
  std::vector<Answer> answers;
  std::vector<Event> events;
  std::vector<SetValue> values;  // The shared values that were set.
};

}  // namespace arbiter::room
