#pragma once

#include "physics/math/vec3.hpp"
#include "physics/shapes/octree_settings.hpp"

namespace arbiter::physics {

struct WorldSettings {
  float tick_rate = 60;  // Steps a second.
  Vec3 gravity{0, -9.81F, 0};
  bool sleep = true;
  float bounce_threshold = 1;  // m/s; slower impacts do not bounce.
  bool planar = false;         // All motion is in the xy plane, and all rotation about z.
  float kill_height = -1000;
  OctreeSettings octree;
};

}  // namespace arbiter::physics
