#pragma once

#include <vector>

#include "scene/gltf/file.hpp"

namespace arbiter::scene::gltf {

// Each reads an accessor of any component type, with its stride, normalisation and sparse values applied.
// It throws Error if the accessor is of another kind, is out of range or holds a number that is not finite.

std::vector<uint32_t> read_indices(File& file, Json accessor);
std::vector<Vec3> read_vectors(File& file, Json accessor);
std::vector<Quat> read_rotations(File& file, Json accessor);

}  // namespace arbiter::scene::gltf
