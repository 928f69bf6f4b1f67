#pragma once
// GJK and EPA work on the Minkowski difference a - b, which contains the origin when a and b overlap. They
// use doubles: floats lose the normal between shapes of many metres that are a micron apart.

#include <array>

#include "physics/math/dvec3.hpp"
#include "physics/narrowphase/separating_axis.hpp"

namespace arbiter::physics::collision {

inline DVec3 to_dvec3(Vec v) { return widen(v.plain()); }

struct SimplexVertex {
  DVec3 point;
  std::array<uint8_t, 2> indices;  // Of the vertices of a and b, unless one is a cylinder.
  Vec on_b;                        // Relative to its centre.
};

inline bool have_vertices(const Convex& a, const Convex& b) {
  return a.kind != Convex::cylinder && b.kind != Convex::cylinder;
}

inline SimplexVertex minkowski_point(const Convex& a, const Convex& b, Vec on_a, Vec on_b,
                                     std::array<uint8_t, 2> indices) {
  return {to_dvec3(a.center) - to_dvec3(b.center) + to_dvec3(on_a) - to_dvec3(on_b), indices, on_b};
}

inline SimplexVertex minkowski_vertex(const Convex& a, const Convex& b, std::array<uint8_t, 2> indices) {
  return minkowski_point(a, b, vertex(a, indices[0]), vertex(b, indices[1]), indices);
}

/// The support point of the cores' Minkowski difference along `direction`.
inline SimplexVertex minkowski_support(const Convex& a, const Convex& b, DVec3 direction) {
  static_assert(Hull::kMaxVertices <= 256);
  const Vec d = narrow(direction);
  if (!have_vertices(a, b)) return minkowski_point(a, b, support(a, d), support(b, -d), {});
  return minkowski_vertex(
      a, b, {static_cast<uint8_t>(support_vertex(a, d)), static_cast<uint8_t>(support_vertex(b, -d))});
}

struct Simplex {
  std::array<SimplexVertex, 4> vertices;
  uint32_t count;

  /// Of up to three vertices.
  SimplexCache cache() const {
    return {{vertices[0].indices, vertices[count > 1 ? 1 : 0].indices, vertices[count - 1].indices}};
  }
  /// Whether its three vertices come from an edge of a and an edge of b, and so are half of a parallelogram.
  bool is_of_two_edges() const {
    const auto is_edge_of = [&](size_t shape) {
      const uint8_t p = vertices[0].indices[shape], q = vertices[1].indices[shape],
                    r = vertices[2].indices[shape];
      return int{p == q} + int{q == r} + int{r == p} == 1;
    };
    return is_edge_of(0) && is_edge_of(1);
  }
  /// The point of b that belongs to the point `at` of its span.
  Vec on_b(DVec3 at) const;
};

struct GjkResult {
  Simplex simplex;
  bool apart = false;
  Vec normal;  // From a to b. This and the rest hold only if the cores are apart.
  float distance = 0;
  bool is_out_of_reach = false;  // The distance is then only a lower bound, and there is no point.
  Vec on_b;
};

/// The closest points of two cores. If they overlap, the caller goes on to epa().
GjkResult gjk(const Convex& a, const Convex& b, const Reach& reach = {}, SimplexCache start = {});

struct EpaResult {
  Vec normal;
  Simplex face;  // Of the Minkowski difference, or of the last polytope within it.
  bool edges_cross =
      false;  // The face is half of the parallelogram of two edges, and the origin is under that.
};

/// The direction of least penetration of two cores, from GJK's last simplex. One of them has a volume.
EpaResult epa(const Convex& a, const Convex& b, const Simplex& simplex);

}  // namespace arbiter::physics::collision
