#pragma once

#include "scene/assembly.hpp"
#include "scene/gltf/asset.hpp"

namespace arbiter::scene::gltf {

/// Whether its scene has colliders, triggers or bodies of KHR_physics_rigid_bodies.
bool has_rigid_bodies(const Asset& asset);

/// Adds those bodies and their joints, named after their nodes. Throws Error.
void add_rigid_bodies(Asset& asset, const LevelPlacement& level, Assembly& assembly);

}  // namespace arbiter::scene::gltf
