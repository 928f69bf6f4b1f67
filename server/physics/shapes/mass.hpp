#pragma once

#include "physics/shapes/shape.hpp"

namespace arbiter::physics {

/// A shape's mass at density 1.
struct MassProperties {
  float volume = 0;
  Vec3 center;
  Vec3 inertia;  // Principal moments about the centre.
  Quat axes;     // Takes the principal axes to the shape's. Exactly the identity for the simple shapes.
};

/// Meshes and planes have no volume, and a segment counts as a thin rod. A compound's trigger children
/// count only if it has no others.
MassProperties mass_properties(const Shape& shape);

}  // namespace arbiter::physics
