#pragma once
// From the narrow phase's patches to the solver's manifolds.

#include "physics/narrowphase/collide.hpp"
#include "physics/solver/manifold.hpp"

namespace arbiter::physics {

/// Fills in a new manifold. `from_a` and `from_b` lead from each centre of mass to the origin of the patch's
/// points.
void build_manifold(Manifold& manifold, const Patch& patch, Vec3 from_a, Vec3 from_b, const Material& a,
                    const Material& b);

/// Warm starting: copies the impulses of the pair's most similar old manifold. Each old one is used once.
void warm_start_manifold(Manifold& manifold, Manifold* old_manifolds);

}  // namespace arbiter::physics
