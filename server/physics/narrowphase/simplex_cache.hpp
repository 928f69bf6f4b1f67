#pragma once

#include <array>
#include <cstdint>

namespace arbiter::physics {

/// The vertices of two polyhedra that spanned their closest features at the last test. GJK starts from them,
/// so a pair that has barely turned takes one iteration (Cameron, "Enhancing GJK: Computing Minimum and
/// Penetration Distances between Convex Polyhedra", 1997). Any value is valid, and all zeros is a cold start.
struct SimplexCache {
  /// Of each corner of a triangle, whose last corner is repeated if it has fewer.
  std::array<std::array<uint8_t, 2>, 3> vertices{};

  friend bool operator==(const SimplexCache&, const SimplexCache&) = default;
};

}  // namespace arbiter::physics
