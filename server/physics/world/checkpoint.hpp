#pragma once
// The parts of a checkpoint, in their order. The bodies' serials follow the counters, and the counts of
// active and of all pairs precede the pairs.

#include "base/archive.hpp"
#include "physics/memory/byte_log.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {

void save_counters(ArchiveWriter write, const WorldState& world);
void save_slot_lists(ArchiveWriter write, const WorldState& world);
void log_body(ByteLog& write, WorldState& world, uint32_t slot);
void log_pair(ByteLog& write, Pair& pair);
void save_joints_and_vehicles(ArchiveWriter write, WorldState& world);

}  // namespace arbiter::physics
