#pragma once

#include <string>
#include <vector>

#include "room/description.hpp"

namespace arbiter::scene {

/// Up to 64 places where the player's body fits, side by side on one stretch of open floor. There are none
/// if there is no such floor, or if gravity does not point down.
std::vector<Vec3> find_spawn_points(const room::RoomDescription& room);

struct SpawnProblem {
  uint32_t index = 0;
  std::string text;
};

/// The given spawn points that are inside a wall, or have nothing under them.
std::vector<SpawnProblem> inspect_spawn_points(const room::RoomDescription& room);

}  // namespace arbiter::scene
