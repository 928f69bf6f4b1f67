#pragma once
// The narrow phase's interface: contacts, triggers, overlaps and shape casts. All are thread-safe.

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "physics/narrowphase/simplex_cache.hpp"
#include "physics/shapes/mesh.hpp"
#include "physics/shapes/ray.hpp"

namespace arbiter::physics {

struct Collider {
  const Shape& shape;
  const Surface& surface;
  Transform pose;
};

/// The plane of another contact of b, for internal-edge removal. A piece of the level that is wholly behind
/// it may push b only along its normal.
struct Occluder {
  Vec3 normal;
  float offset = 0;  // From b's origin, in m.
  float depth = 0;   // m; it does not apply to a part of b that reaches farther behind it.
};

/// How b is predicted to move relative to a in the coming step, in m.
struct RelativeMotion {
  Vec3 motion;          // The displacement of b less that of a, gravity included.
  Vec3 coasting;        // The same without gravity. Internal edges are judged by this.
  float spin = 0;       // A bound on how far rotation can close the two surfaces.
  bool level = false;   // a is static or kinematic, so it may have internal edges with its neighbours.
  bool planar = false;  // Normals must lie in the xy plane.
  std::span<const Occluder> occluders;  // Highest rank first.
  // For the children of a long compound b, which have paths of their own.
  Vec3 turn;            // b's rotation vector.
  Vec3 center_of_mass;  // In b's space.
  float spin_of_a = 0;  // a's part of `spin`.
};

/// The most patches that a pair gets.
inline constexpr uint32_t kMaxPatches = 8;

/// A contact patch: up to four points that share a normal. The world turns each into a Manifold.
struct Patch {
  Vec3 normal;     // From a to b.
  float time = 0;  // The time of impact, as a fraction of `motion`; 0 if they are close already.
  uint32_t count = 0;
  bool at_edge = false;  // A speculative contact with an edge or a vertex of the level, and not a face.
  uint32_t parts = 0;    // The index of a's child << 16 | that of b's; 0 for a shape that has none.
  /// Midway between the surfaces at `time`, as offsets from b's origin along the world's axes.
  std::array<Vec3, 4> points;
  std::array<float, 4> separations{};  // Along the normal at time 0, in m. Negative in penetration.
  Vec3 swing;  // What b's turn adds to `motion`, for a child that was swept along its own path.

  float least_separation() const {
    return *std::min_element(separations.begin(), separations.begin() + count);
  }
  /// How far b's part has moved at `time`.
  Vec3 travel(Vec3 motion) const { return (motion + swing) * time; }
  /// The point on a's surface, relative to b's present origin.
  Vec3 point_on_a(uint32_t i, Vec3 motion) const {
    const Vec3 way = travel(motion);
    return points[i] + way - normal * ((separations[i] + dot(way, normal)) / 2);
  }
  /// Whether all its points on a are behind the plane of `front`, to within the linear slop.
  bool is_behind(const Patch& front, Vec3 motion) const;
};

/// The materials of the two children that a patch's `parts` names, or of the shapes themselves.
std::array<const Material*, 2> materials_of(const Collider& a, const Collider& b, uint32_t parts);

namespace collision {
struct Candidate;
}

/// The number of convex tests that a query may still make. At 0 it stops, and its result is invalid.
struct WorkBudget {
  uint32_t* tests = nullptr;  // Null for no limit.

  bool spend(size_t count = 1) const {
    return tests == nullptr || (*tests -= static_cast<uint32_t>(std::min<size_t>(*tests, count))) > 0;
  }
};

/// Memory that one thread reuses from call to call.
struct CollisionScratch {
  CollisionScratch();
  CollisionScratch(const CollisionScratch&);
  CollisionScratch& operator=(const CollisionScratch&);
  ~CollisionScratch();

  std::vector<Patch> patches;
  std::vector<collision::Candidate> candidates;
  std::vector<collision::Candidate*> pending;
  std::vector<Occluder> occluders;
  uint32_t cost = 0;  // A running total of the work done, in tests of two convex pieces.
};

/// Generates contacts. Replaces `scratch.patches` with those of the solid parts of a and b that are within
/// the speculative distance, or that the motion brings into touch. A near miss gets none that would stop it.
/// b has no mesh or plane. Children with equal materials share patches. If there are no patches, it returns a
/// lower bound of the distance in m, or 0 if that is unknown. Two convex shapes read and renew `cache`.
float collide(const Collider& a, const Collider& b, const RelativeMotion& relative, CollisionScratch& scratch,
              SimplexCache* cache = nullptr);

enum class TriggerOverlap : uint8_t { nothing, crossed, inside };

/// Whether a solid part of `visitor` is inside a trigger part of `trigger` now, or else crossed one during
/// the relative `motion` that brought it here.
TriggerOverlap test_trigger(const Collider& trigger, const Collider& visitor, Vec3 motion);

/// Whether `shape` overlaps a solid part of `target` whose layer is in `mask`. `shape` has no mesh or plane.
bool overlaps(const Collider& target, const Shape& shape, const Transform& pose, uint32_t mask,
              WorkBudget budget = {});

struct CastHit {
  float distance = 0;
  Vec3 point;
  Vec3 normal;  // Out of the target. For an initial overlap, the direction of least penetration.
};

/// The first hit of `shape`, moved along a finite ray, on the parts that overlaps() tests.
std::optional<CastHit> shapecast(const Collider& target, const Shape& shape, Quat rotation, const Ray& ray,
                                 uint32_t mask, WorkBudget budget = {});

}  // namespace arbiter::physics
