#pragma once
// Level geometry is often many pieces laid flush. A body that slides over one piece sinks in a hair's
// breadth, and so meets the rim of the next. Without knowing any neighbour, such a rim is told by how low it
// is.

#include <optional>

#include "physics/narrowphase/contact.hpp"

namespace arbiter::physics::collision {

/// The height of the highest ledge across `normal` that b passes over unfelt.
float ledge_height(const Convex& b, Vec normal);

/// Whether b only skims a's face with the normal `face`, so that the touch is a seam's.
bool skims(const Convex& a, const Convex& b, Vec face, const Touch& touch, const Path& path);

/// The normal of a face of a that b skims.
std::optional<Vec> find_seam_face(const Convex& a, const Convex& b, const Touch& touch, const Path& path);

}  // namespace arbiter::physics::collision
