#pragma once

#include <span>
#include <vector>

#include "physics/shapes/mesh.hpp"

namespace arbiter::scene {

/// Adds the n - 2 triangles of a polygon of n >= 3 corners. It may be concave, not quite flat, or joined to a
/// hole by a doubled edge. A convex one becomes a fan from its first corner, as renderers draw it.
void triangulate(std::span<const Vec3> points, std::span<const uint32_t> corners,
                 std::vector<physics::TriangleIndices>& triangles);

}  // namespace arbiter::scene
