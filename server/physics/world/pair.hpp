#pragma once

#include <span>

#include "physics/solver/body_records.hpp"
#include "physics/solver/manifold.hpp"

namespace arbiter::physics {

/// Two bodies whose boxes overlap. If either is dynamic, b is.
struct Pair {
  enum Flag : uint8_t {
    kCollides = 1,
    kSenses = 2,
    kTouching = 4,  // Between collision_enter and collision_exit.
    kBInsideA = 8,  // Between trigger_enter and trigger_exit.
    kAInsideB = 16,
    kOverlapped = 32,  // At the start of this step, and not yet reported.
    kStayEvents = 64,
  };

  uint32_t a = 0, b = 0;
  Manifold* manifolds = nullptr;
  uint8_t flags = 0;
  uint8_t lone_points = 0;  // Those of the only manifold, or 0: it spares the scheduler a look.
  uint32_t id = 0;

  // Where the bodies were when they were last collided, and how far they may move before that is done again.
  Vec3 offset;
  float slack = 0;
  Quat rotation_a, rotation_b;
};

/// How far ahead a walk over pairs prefetches.
inline constexpr size_t kPairsAhead = 32;

/// Lists in `stale` the pairs that have used up their slack, or will in the coming step, and returns how
/// many. For the rest, what the last collision found still holds (Catto's contact recycling): the solver has
/// kept the separations up to date.
size_t find_stale_pairs(std::span<Pair> pairs, const BodyMotion* motions, float step_s, Pair** stale);

}  // namespace arbiter::physics
