#pragma once

#include "physics/narrowphase/collide.hpp"
#include "physics/solver/manifold.hpp"

namespace arbiter::physics {

/// The solver's form of a patch. `from_a` and `from_b` lead from each centre of mass to the origin of its
/// points.
void build_manifold(Manifold& manifold, const Patch& patch, Vec3 from_a, Vec3 from_b, const Material& a,
                    const Material& b);

/// Warm starts a manifold from the likest of the pair's old ones, whose impulses are used up.
void inherit_impulses(Manifold& manifold, Manifold* old_manifolds);

}  // namespace arbiter::physics
