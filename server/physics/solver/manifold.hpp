#pragma once

#include <array>
#include <cstdint>

#include "physics/math/vec3.hpp"

namespace arbiter::physics {

/// A contact manifold: one frame, and up to four points in its plane, in the world's axes. It persists from
/// step to step while the pair is recycled. world/manifolds.cpp makes it.
struct alignas(64) Manifold {
  /// The separation of an unused point.
  static constexpr float kNoPoint = 1e9F;

  Vec3 normal;  // From a to b.
  float friction = 0;
  Vec3 tangent;  // The frame's third axis is normal x tangent.
  float restitution = 0;
  Vec3 anchor_a;  // From each centre of mass to the middle of the patch, in m.
  float static_friction = 0;
  Vec3 anchor_b;
  float surface = 0;  // From that middle to a's surface, along the normal.

  // The solver keeps these up to date, in m and N s. Events read only their cache line.
  std::array<float, 4> separations{kNoPoint, kNoPoint, kNoPoint, kNoPoint};
  std::array<float, 4> impulses{};  // Of one sub-step, to warm start the next.
  Vec3 friction_impulse;            // Likewise: about the normal, and along the two tangents.
  float step_impulse = 0;           // Along the normal, over the whole of the last step.

  uint32_t count = 0;
  uint32_t parts = 0;        // As in Patch.
  Manifold* next = nullptr;  // Of the same pair.

  // Each point's lever arm, in m: the moment of its unit impulse about each of the two tangents.
  std::array<float, 4> arm1{};
  std::array<float, 4> arm2{};

  // Surface effects, which are 0 for most. Their vectors are along the normal and the two tangents.
  Vec3 belt_slip;         // The velocity of b against a at which friction rests, in m/s.
  float rolling_arm = 0;  // The torque against rolling, over the normal force, in m.
  Vec3 rolling_impulse;   // Of one sub-step, in N m s.
  float unused = 0;

  /// The sum of the points' impulses.
  float load() const { return (impulses[0] + impulses[1]) + (impulses[2] + impulses[3]); }
  float least_separation() const {
    return min(min(separations[0], separations[1]), min(separations[2], separations[3]));
  }
};

static_assert(sizeof(Manifold) == 192);

}  // namespace arbiter::physics
