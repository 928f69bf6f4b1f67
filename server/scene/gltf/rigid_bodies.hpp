#pragma once

#include "scene/assembly.hpp"
#include "scene/gltf/asset.hpp"

namespace arbiter::scene::gltf {

/// Adds the bodies and joints of KHR_physics_rigid_bodies, named after their nodes. Throws Error.
void add_rigid_bodies(Asset& asset, const LevelPlacement& level, Assembly& assembly);

}  // namespace arbiter::scene::gltf
