#pragma once

#include <optional>

#include "scene/assembly.hpp"
#include "scene/mesh_files.hpp"

namespace arbiter::scene {

/// Adds a level's bodies and joints. `name` must have been taken already. Throws Error.
void add_level(const std::filesystem::path& file, const std::optional<std::string>& name,
               const LevelPlacement& placement, MeshFiles& files, Assembly& assembly);

}  // namespace arbiter::scene
