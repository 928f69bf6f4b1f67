#pragma once

#include "room/directory.hpp"
#include "room/players/gait.hpp"

namespace arbiter::room {

/// Where a player should appear. The spawn points are taken in turn, from `next`, which is moved on; one
/// that a moving body occupies is passed over. If all are, the place is on open floor near one of them.
/// `self` is the player's body, if it has one yet.
Vec3 choose_spawn_place(const physics::World& world, const Directory& directory, const Gait& gait,
                        const PlayerSettings& settings, physics::BodyId self, uint32_t& next);

}  // namespace arbiter::room
