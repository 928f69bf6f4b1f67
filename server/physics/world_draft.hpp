#pragma once

#include "physics/memory/byte_log.hpp"
#include "physics/world.hpp"

namespace arbiter::physics {

struct EditLog;

/// World::save(), spread over many steps so that none of them is slow.
///
/// This is the pre-copy of live migration (Clark et al., 2005). What sleeps or is static is copied a slice at
/// a time, and again whenever it changes. What is awake is copied last, into memory that is already mapped.
class WorldDraft {
 public:
  /// Told of each slot that is copied. The serial is 0 for a free one.
  using OnBody = FunctionRef<void(BodyId)>;

  /// Call it after each World::forget_changes(), until it returns true. It then holds the world as it is now.
  bool advance(const World& world, OnBody on_body, bool at_once);
  /// What World::save() would have given then. For any thread, once.
  std::vector<std::byte> take_bytes();

 private:
  void copy_edits(WorldState& world, OnBody on_body);
  /// Whether it has been through them all.
  bool copy_idle(WorldState& world, OnBody on_body, size_t size_limit);
  void copy_awake(WorldState& world, OnBody on_body);
  void copy_body(WorldState& world, uint32_t slot, OnBody on_body);
  void copy_pair(WorldState& world, uint32_t position);

  std::shared_ptr<EditLog> edits_;
  ByteLog items_;  // The later of two copies holds.
  uint32_t next_slot_ = 1, next_pair_ = 0;

  // As of the last step:
  uint32_t slots_ = 0, active_pairs_ = 0, pairs_ = 0;
  std::vector<std::byte> counters_, slot_lists_, joints_and_vehicles_;
};

}  // namespace arbiter::physics
