#pragma once

#include <deque>
#include <unordered_map>

#include "host/rules/room_control.hpp"
#include "room/frame.hpp"

namespace arbiter::host {

/// Where bodies were in recent ticks, and what shape they had, for lag compensation. Only changes are kept,
/// so sleepers cost nothing.
class PoseHistory {
 public:
  struct Definition {
    std::shared_ptr<const room::BodyInfo> info;
    float radius = 0;  // About its origin.
  };
  /// A body as it was. It lasts until the next advance().
  struct Rewound {
    room::BodyNumber id = 0;
    Transform pose;
    const Definition* definition = nullptr;
  };

  explicit PoseHistory(const room::Frame& whole);

  void advance(const room::Frame& frame, size_t kept_ticks);

  /// The nearest moment that is kept. The functions below take no other.
  Moment clamp(Moment moment) const;
  /// Whether a body that is there now was there then, just as it is.
  bool unchanged_since(room::BodyNumber id, Moment moment) const {
    return bodies_.at(id).moved <= moment.tick;
  }
  /// The other bodies that were there then and still are, by id.
  std::vector<Rewound> changed_since(Moment moment) const;
  /// One body that is there now. If it was not there then, as it first was.
  Rewound rewind(room::BodyNumber id, Moment moment) const;

 private:
  struct Body {
    std::unique_ptr<const Definition> definition;
    Transform pose;
    uint32_t added = 0, moved = 0;  // Ticks. A redefinition counts as a move.
  };
  /// One tick's move of a body, which had been at `from`, with that definition, ever since the tick `since`.
  struct Movement {
    room::BodyNumber id = 0;
    uint32_t since = 0;
    Transform from, to;
    const Definition* definition = nullptr;  // Only while the body is there.
  };
  struct Changes {
    std::vector<Movement> movements;  // By id.
    std::vector<std::unique_ptr<const Definition>> replaced;
  };

  const std::vector<Movement>& movements_in(uint32_t tick) const {
    return ticks_[ticks_.size() - 1 - (tick_ - tick)].movements;
  }
  /// From a body's first movement after the moment, which is in `tick`.
  static Rewound undo(const Movement& movement, uint32_t tick, Moment moment);

  std::unordered_map<room::BodyNumber, Body> bodies_;  // Never iterated.
  std::deque<Changes> ticks_;                          // Up to the last.
  uint32_t tick_ = 0;
};

}  // namespace arbiter::host
