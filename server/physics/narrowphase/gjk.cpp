// GJK: the distance and closest points of two convex shapes (Gilbert, Johnson and Keerthi, "A Fast Procedure
// for Computing the Distance Between Complex Objects in Three-Dimensional Space", 1988, doi:10.1109/56.2083).
//
// Each iteration gets closer, so the new closest point lies on a feature with the newest vertex, the tip. It
// is therefore the closest point of the cone that the simplex's edges span from there.

#include <algorithm>
#include <bit>

#include "physics/narrowphase/gjk_epa.hpp"

namespace arbiter::physics::collision {
namespace {

constexpr int kMaxGjkIterations = 40;
constexpr double kGjkTolerance_m = 1e-6;

/// The point of a simplex that is closest to the origin, and the older vertices that span it with the tip.
struct ClosestPoint {
  DVec3 at;
  uint32_t count;
  uint32_t first, second;
};

/// An edge from the tip, with its dot products with itself and with the way to the origin.
struct ConeEdge {
  ConeEdge(DVec3 tip, DVec3 end) : along(end - tip), squared(dot(along, along)), toward(-dot(tip, along)) {}

  DVec3 along;
  double squared, toward;
};

/// Whether the origin projects into the triangle of two edges. It has no branch to mispredict.
bool is_over_face(const ConeEdge& e, const ConeEdge& f) {
  const double both = dot(e.along, f.along);
  const double u = e.toward * f.squared - f.toward * both, v = f.toward * e.squared - e.toward * both;
  return std::min(std::min(u, v), e.squared * f.squared - both * both - u - v) > 0;
}

/// How much nearer the edge's line gets to the origin, in m². Negative if it leads away.
double gain_of(const ConeEdge& e) { return e.toward * std::abs(e.toward) / (e.squared + 1e-200); }

ClosestPoint closest_on_edge(DVec3 tip, const ConeEdge& e, uint32_t end) {
  if (e.toward <= 0) return {tip, 0, 0, 0};
  return {tip + e.along * std::min(e.toward / e.squared, 1.0), 1, end, 0};
}

DVec3 closest_on_plane(DVec3 tip, DVec3 normal) { return normal * (dot(normal, tip) / dot(normal, normal)); }

ClosestPoint closest_on_triangle(const Simplex& s, DVec3 tip) {
  const ConeEdge edges[2] = {{tip, s.vertices[0].point}, {tip, s.vertices[1].point}};
  if (is_over_face(edges[0], edges[1]))
    return {closest_on_plane(tip, cross(edges[0].along, edges[1].along)), 2, 0, 1};
  const uint32_t best = gain_of(edges[1]) > gain_of(edges[0]) ? 1 : 0;
  return closest_on_edge(tip, edges[best], best);
}

ClosestPoint closest_on_tetrahedron(const Simplex& s, DVec3 tip) {
  const ConeEdge edges[3] = {
      {tip, s.vertices[0].point}, {tip, s.vertices[1].point}, {tip, s.vertices[2].point}};
  // Face i is opposite to edge i.
  const DVec3 normals[3] = {cross(edges[1].along, edges[2].along), cross(edges[2].along, edges[0].along),
                            cross(edges[0].along, edges[1].along)};
  const double volume = dot(normals[0], edges[0].along);
  uint32_t outside = 0, over = 0;
  for (uint32_t i = 0; i < 3; ++i) {
    outside |= static_cast<uint32_t>(dot(normals[i], tip) * volume >= 0) << i;
    over |= static_cast<uint32_t>(is_over_face(edges[(i + 1) % 3], edges[(i + 2) % 3])) << i;
  }
  if ((outside & over) != 0) {
    const auto face = static_cast<uint32_t>(std::countr_zero(outside & over));
    return {closest_on_plane(tip, normals[face]), 2, face == 0 ? 1U : 0U, face == 2 ? 1U : 2U};
  }
  if (outside == 0) return {{}, 3, 0, 1};
  const double gains[3] = {gain_of(edges[0]), gain_of(edges[1]), gain_of(edges[2])};
  const uint32_t better = gains[1] > gains[0] ? 1 : 0,
                 best = gains[2] > std::max(gains[0], gains[1]) ? 2 : better;
  return closest_on_edge(tip, edges[best], best);
}

ClosestPoint closest_with(const Simplex& s, DVec3 tip) {
  if (s.count == 0) return {tip, 0, 0, 0};
  if (s.count == 1) return closest_on_edge(tip, {tip, s.vertices[0].point}, 0);
  return s.count == 2 ? closest_on_triangle(s, tip) : closest_on_tetrahedron(s, tip);
}

/// Keeps the vertices that span the closest point.
void shrink_to(Simplex& s, const ClosestPoint& closest, const SimplexVertex& tip) {
  s.vertices[0] = s.vertices[closest.first];
  s.vertices[1] = s.vertices[closest.second];
  s.vertices[closest.count] = tip;
  s.count = closest.count + 1;
}

/// Fills the simplex from the cache, and returns its closest point.
DVec3 warm_start(const Convex& a, const Convex& b, const SimplexCache& cache, Simplex& s) {
  const auto& [first, second, third] = cache.vertices;
  s.vertices[0] = minkowski_vertex(a, b, first);
  s.vertices[1] = minkowski_vertex(a, b, second);
  s.count = first == second ? 0 : second == third ? 1 : 2;
  const SimplexVertex tip = minkowski_vertex(a, b, third);
  const ClosestPoint closest = closest_with(s, tip.point);
  shrink_to(s, closest, tip);
  return closest.at;
}

Vec first_direction(const Convex& a, const Convex& b) {
  const Vec middle = a.kind == Convex::triangle ? a.center + a.axes * Vec(splat(1.0F / 3)) : a.center;
  return normalize(b.center - middle);
}

}  // namespace

Vec Simplex::on_b(DVec3 at) const {
  const auto& [p, q, r, unused] = vertices;
  if (count == 1) return p.on_b;
  const DVec3 to_q = q.point - p.point, to_at = at - p.point;
  if (count == 2) return p.on_b + (q.on_b - p.on_b) * static_cast<float>(dot(to_at, to_q) / dot(to_q, to_q));
  const DVec3 to_r = r.point - p.point, normal = cross(to_q, to_r);
  const double per_area = 1 / dot(normal, normal);
  return p.on_b + (q.on_b - p.on_b) * static_cast<float>(dot(cross(to_at, to_r), normal) * per_area) +
         (r.on_b - p.on_b) * static_cast<float>(dot(cross(to_q, to_at), normal) * per_area);
}

[[gnu::flatten]] GjkResult gjk(const Convex& a, const Convex& b, const Reach& reach, SimplexCache start) {
  GjkResult result;
  Simplex& s = result.simplex;
  s.count = 0;
  DVec3 direction, closest, normal;
  double squared = HUGE_VAL, distance = HUGE_VAL;
  if (start != SimplexCache{} && have_vertices(a, b)) {
    closest = warm_start(a, b, start, s);
    squared = dot(closest, closest);
    distance = std::sqrt(squared);
    if (distance < kGjkTolerance_m) return result;
    direction = closest * (-1 / distance);
  } else {
    direction = to_dvec3(first_direction(a, b));
    closest = direction * -1;
  }
  double bound = 0;  // A lower bound of the distance.
  for (int step = 0; step <= kMaxGjkIterations; ++step) {
    // The search need not wait for the square root and the division.
    const SimplexVertex tip = minkowski_support(a, b, closest * -1);
    if (const double slab = -dot(tip.point, direction); slab > bound) {
      bound = slab;
      normal = direction;
      if (reach.excludes(narrow(normal), static_cast<float>(bound) - a.convex_radius - b.convex_radius)) {
        result.is_out_of_reach = true;
        if (s.count == 0) shrink_to(s, {}, tip);
        break;
      }
    }
    if (distance - bound < kGjkTolerance_m) break;

    const ClosestPoint next = closest_with(s, tip.point);
    const double next_squared = dot(next.at, next.at);
    if (!(next_squared < squared) && s.count > 0) break;
    closest = next.at;
    squared = next_squared;
    shrink_to(s, next, tip);

    distance = std::sqrt(squared);
    if (distance < kGjkTolerance_m) return result;
    direction = closest * (-1 / distance);
  }
  result.apart = bound > 0;
  result.normal = narrow(normal);
  result.distance = static_cast<float>(bound);
  if (!result.is_out_of_reach) result.on_b = b.center + s.on_b(closest);
  return result;
}

}  // namespace arbiter::physics::collision
