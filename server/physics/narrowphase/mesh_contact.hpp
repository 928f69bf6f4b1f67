#pragma once

#include "physics/narrowphase/convex_contact.hpp"
#include "physics/narrowphase/parts.hpp"

namespace arbiter::physics::collision {

/// A mesh triangle that b may touch.
struct Candidate {
  Candidate(const Basis& corners, Vec normal, uint32_t active)
      : triangle(corners, normal), active_edges(active) {}

  Convex triangle;
  uint32_t active_edges;  // As in Triangle, with the side that faces b as the front.
  bool on_face = false;   // b's deepest point projects inside the triangle.
  bool has_axis = false;  // The mid phase has left the separating axis in `toi`.
  float rank = 0;         // Orders those with one time of impact, the lowest first.
  TimeOfImpact toi;
};

/// Holds all that comes within `margin` of a piece as it moves: `center`, plus or minus each of the arms,
/// grown by `radius`.
struct SweptBounds {
  /// `box` is the piece's extent.
  SweptBounds(const Convex& b, const Extent& box, Vec motion, float margin);

  Vec center;
  std::array<Vec, 4> arms;  // The first is half the motion.
  uint32_t arm_count;
  float radius;  // m
};

/// Visits the batch's triangles, in order, culling most of those that are outside b's bounds.
void for_each_candidate(const PlacedMesh& mesh, const TriangleBatch& batch, const Convex& b,
                        const SweptBounds& bounds, FunctionRef<void(const Candidate&)> visit);

/// Appends the contacts of a mesh and the convex b to `scratch.patches`. Returns at most their separation.
float collide_mesh(const PlacedMesh& mesh, const Collider& b, const SweepPath& path,
                   CollisionScratch& scratch);

}  // namespace arbiter::physics::collision
