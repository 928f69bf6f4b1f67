#pragma once

#include <span>
#include <utility>

#include "physics/math/prefetch.hpp"
#include "physics/narrowphase/simplex_cache.hpp"
#include "physics/solver/body_records.hpp"
#include "physics/solver/graph_coloring.hpp"
#include "physics/solver/manifold.hpp"

namespace arbiter::physics {

/// Two bodies whose fat AABBs overlap. If either is dynamic, b is.
struct Pair {
  enum Flag : uint8_t {
    kCollides = 1,
    kSenses = 2,    // One is a trigger for the other.
    kTouching = 4,  // Between collision_enter and collision_exit.
    kBInsideA = 8,  // Between trigger_enter and trigger_exit.
    kAInsideB = 16,
    kOverlapped = 32,  // Penetrating at the start of this step, and not yet reported.
    kStayEvents = 64,
    kSupports = 128,                                // One is the ground of a wheel of the other.
    kFiltered = kCollides | kSenses | kStayEvents,  // Those that filter_pair() decides.
  };

  uint32_t a = 0, b = 0;
  Manifold* manifolds = nullptr;
  uint8_t flags = 0;
  uint8_t single_points = 0;  // The point count if there is exactly one manifold, or 0. Saves a cache miss.
  SimplexCache simplex;
  uint32_t id = 0;

  // The poses at the last narrow phase, and the relative motion, in m, after which it must run again.
  // For two bodies in contact that turn together, the poses turn with them, and the distance is negated.
  Vec3 offset;
  float recycle_distance = 0;
  Quat rotation_a, rotation_b;

  bool joins_island() const { return manifolds != nullptr || (flags & kSupports) != 0; }
  bool turns_as_one() const { return manifolds != nullptr && recycle_distance < 0; }
};

/// Where a manifold is now on a, in the world. A ball takes a recycled one along as it rolls.
inline Vec3 point_on_a(const Pair& pair, const Manifold& manifold, const BodyMotion& a, const BodyMotion& b) {
  const Vec3 moved = b.turn_radius == 0 && a.velocity == Vec3{} ? b.center - a.center - pair.offset : Vec3{};
  return a.center + manifold.anchor_a + (moved - manifold.normal * dot(moved, manifold.normal));
}

/// How far ahead a walk over pairs prefetches.
inline constexpr size_t kPairsAhead = 32;

/// Contact recycling, as in Erin Catto's Box3D: a pair skips the narrow phase while its bodies have barely
/// moved relative to each other, and the solver keeps its separations up to date. So does a pair with no
/// contact whose bounding spheres stay apart. Moves the others to the front, in order, and returns how many.
size_t keep_stale_pairs(std::span<Pair*> pairs, const BodyRecords& bodies, float step_s, float gravity_mps2);

/// Such a pair's anchors rotate, though there is no relative motion.
bool turn_together(const BodyMotion& a, const BodyMotion& b);
/// Recycles its manifolds by turning them too. Returns false if b has moved too far in a's frame for that.
bool carry_manifolds(Pair& pair, const BodyRecords& bodies, float step_s);

inline constexpr uint32_t kPairsPerChunk = 256;

/// A compact copy of a pair that has manifolds or was touching. It is a third of the size of a Pair, and many
/// pairs are neither, so the solver and the events read far less memory.
struct ContactPair {
  Manifold* manifolds;
  uint32_t position;
  SolverBody a, b;
  uint8_t flags, single_points;
};

/// Prefetches the manifolds of one chunk breadth first: all the first ones, then all the second, and so on.
/// Their cache misses then overlap, which they cannot along one linked list.
inline void prefetch_lists(std::span<const ContactPair> pairs) {
  assert(pairs.size() <= kPairsPerChunk);
  std::array<const Manifold*, kPairsPerChunk> row;
  size_t count = 0;
  const auto keep = [&](const Manifold* manifold) {
    row[count] = manifold;
    count += manifold != nullptr ? 1 : 0;
  };
  for (const ContactPair& pair : pairs) keep(pair.single_points == 0 ? pair.manifolds : nullptr);
  while (count > 0) {
    const std::span<const Manifold*> loading(row.data(), std::exchange(count, 0));
    for (const Manifold* manifold : loading) prefetch(&manifold->separations);
    for (const Manifold* manifold : loading) keep(manifold->next);
  }
}

}  // namespace arbiter::physics
