#pragma once

#include "physics/narrowphase/parts.hpp"

namespace arbiter::physics::collision {

/// Replaces `found` with the mesh's triangles, leaving out most of those that b does not come within
/// `margin` of as it moves. They keep their order.
void find_near_triangles(const PlacedMesh& mesh, const Convex& b, Vec3 motion, float margin,
                         std::vector<Triangle>& found);

}  // namespace arbiter::physics::collision
