#pragma once

#include <vector>

#include "physics/shapes/shape.hpp"
#include "scene/geometry/model.hpp"

namespace arbiter::scene {

/// A few hulls that together stand in for a mesh, so that it can move: one, if it is nearly convex.
/// Throws std::invalid_argument if its points lie on one line.
std::vector<physics::HullRef> convex_parts(const Soup& soup);

}  // namespace arbiter::scene
