#pragma once

#include "physics/world.hpp"
#include "room/directory.hpp"

namespace arbiter::room {

// Each query must have been admitted.
Answer answer(const physics::World& world, const Directory& directory, const Raycast& query);
Answer answer(const physics::World& world, const Directory& directory, const Shapecast& query);
Answer answer(const physics::World& world, const Directory& directory, const Overlap& query);

template <class T>
concept Query = std::is_same_v<T, Raycast> || std::is_same_v<T, Shapecast> || std::is_same_v<T, Overlap>;

}  // namespace arbiter::room
