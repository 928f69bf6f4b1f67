#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "physics/math/vec3.hpp"

namespace arbiter::fitting {

struct Polyhedron {
  std::vector<Vec3> vertices;
  std::vector<std::vector<uint32_t>> faces;  // Counter-clockwise from outside.
};

/// The hull of a cloud that is not flat, by Qhull with the given options. Throws std::invalid_argument if
/// Qhull gives up.
Polyhedron run_qhull(std::span<const Vec3> points, const std::string& options);

}  // namespace arbiter::fitting
