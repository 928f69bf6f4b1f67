#pragma once

#include <deque>

#include "physics/world_draft.hpp"
#include "room/room.hpp"

namespace arbiter::room {

/// What a checkpoint holds of a body, beyond the world's part.
struct SavedBody {
  physics::BodyId id;
  std::shared_ptr<const BodyInfo> info;
  physics::Filter filter;
  BodyNumber ignored = 0;
};

/// What it holds beyond the bodies and the world.
struct SavedRoom {
  uint32_t tick = 0, last_body = 0, last_joint = 0;
  Checkpoint rest;
};

/// Room::checkpoint(), spread over many ticks so that none of them is slow. See physics::WorldDraft.
class CheckpointDraft {
 public:
  /// Call it after each tick of one room, until it returns true. It then holds the room as it is now. A small
  /// room needs one call, as does any with `at_once`.
  bool advance(const Room& room, bool at_once = false);
  /// What Room::checkpoint() would have given then. For any thread, once.
  Checkpoint take();

 private:
  physics::WorldDraft world_;
  std::deque<SavedBody> bodies_;  // Of two in one slot the later holds. A free slot has no info.
  SavedRoom room_;
};

}  // namespace arbiter::room
