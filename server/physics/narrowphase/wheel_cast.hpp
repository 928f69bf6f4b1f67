#pragma once

#include "physics/narrowphase/collide.hpp"

namespace arbiter::physics {

/// A wheel, as a sphere that is lowered along its suspension.
struct WheelCast {
  Vec3 start;  // Of its centre.
  Vec3 up;     // Of unit length.
  float radius = 0;
  float length = 0;  // m
  Filter filter;

  /// All that it can land on.
  Aabb bounds() const { return sweep(box_around(start - up * radius, splat(radius)), up * -length); }
};

struct WheelHit {
  float distance = 0;  // m
  Vec3 normal;
  Material material;
};

/// The first hit that a wheel can stand on. Unlike a shape cast, it passes by walls, which are too steep, and
/// by all that is higher than the bottom of the sphere at its start.
std::optional<WheelHit> cast_wheel(const Collider& ground, const WheelCast& cast);

}  // namespace arbiter::physics
