#pragma once

#include "physics/joint.hpp"
#include "scene/json.hpp"

namespace arbiter::scene::gltf {

/// The limits and drives of an item of `physicsJoints`. Throws Error.
physics::JointDef read_joint(Json json);

}  // namespace arbiter::scene::gltf
