#pragma once

#include "scene/geometry/model.hpp"
#include "scene/gltf/file.hpp"

namespace arbiter::scene::gltf {

/// Decodes a primitive's KHR_draco_mesh_compression, given its accessor of positions. Throws Error.
Soup decode_draco(File& file, Json extension, Json positions);

}  // namespace arbiter::scene::gltf
