// EPA, the expanding polytope algorithm: the penetration normal of two convex shapes (van den Bergen,
// "Proximity Queries and Penetration Depth Computation on 3D Game Objects", 2001).

#include <algorithm>

#include "physics/narrowphase/fixed_list.hpp"
#include "physics/narrowphase/gjk_epa.hpp"
#include "physics/narrowphase/separating_axis.hpp"

namespace arbiter::physics::collision {
namespace {

constexpr uint32_t kMaxPolytopeVertices = 64;
constexpr double kEpaTolerance_m = 1e-5;

DVec3 unit_or_zero(DVec3 a) { return a * (1 / std::sqrt(dot(a, a) + 1e-200)); }

/// A convex polytope inside a - b. It need not contain the origin: faces that exclude it expand first.
class Polytope {
 public:
  struct Face {
    DVec3 normal;
    double offset;
    std::array<uint8_t, 3> corners;
  };

  explicit Polytope(const std::array<SimplexVertex, 4>& corners) {
    const auto edge = [&](size_t i) { return corners[i].point - corners[0].point; };
    const size_t first = dot(cross(edge(1), edge(2)), edge(3)) > 0 ? 1 : 0;
    for (const size_t i : {first, 1 - first, size_t{2}, size_t{3}}) vertices_.push_back(corners[i]);
    add_face(0, 1, 2);
    add_face(1, 0, 3);
    add_face(2, 1, 3);
    add_face(0, 2, 3);
  }

  Face nearest_face() const { return *std::ranges::min_element(faces_, {}, &Face::offset); }

  Simplex simplex_of(const Face& face) const {
    return {{vertices_[face.corners[0]], vertices_[face.corners[1]], vertices_[face.corners[2]]}, 3};
  }

  /// Replaces the faces that `corner` sees with a fan to their horizon. False when there is no room.
  bool grow(const SimplexVertex& corner) {
    if (vertices_.full()) return false;
    using Edge = std::array<uint8_t, 2>;
    FixedList<Edge, 6 * kMaxPolytopeVertices> horizon;
    for (uint32_t i = faces_.size(); i-- > 0;) {
      if (dot(faces_[i].normal, corner.point) <= faces_[i].offset + 1e-10) continue;
      for (size_t k = 0; k < 3; ++k) {
        const uint8_t from = faces_[i].corners[k], to = faces_[i].corners[(k + 1) % 3];
        const Edge* twin = std::ranges::find(horizon, Edge{to, from});
        if (twin == horizon.end()) {
          horizon.push_back({from, to});
        } else {
          horizon.remove(static_cast<uint32_t>(twin - horizon.begin()));
        }
      }
      faces_.remove(i);
    }
    if (horizon.empty() || faces_.size() + horizon.size() > 2 * kMaxPolytopeVertices) return false;
    vertices_.push_back(corner);
    for (const Edge& edge : horizon) add_face(edge[0], edge[1], static_cast<uint8_t>(vertices_.size() - 1));
    return true;
  }

 private:
  void add_face(uint8_t i, uint8_t j, uint8_t k) {
    const DVec3 corner = vertices_[i].point;
    const DVec3 normal = unit_or_zero(cross(vertices_[j].point - corner, vertices_[k].point - corner));
    faces_.push_back({normal, length_squared(normal) > 0.5 ? dot(normal, corner) : HUGE_VAL, {i, j, k}});
  }

  FixedList<SimplexVertex, kMaxPolytopeVertices> vertices_;
  FixedList<Face, 2 * kMaxPolytopeVertices> faces_;
};

/// Completes a point, an edge or a triangle to a tetrahedron.
std::array<SimplexVertex, 4> make_tetrahedron(const Convex& a, const Convex& b, const Simplex& simplex) {
  assert(simplex.count >= 1 && simplex.count <= 4);
  std::array<SimplexVertex, 4> corners = simplex.vertices;
  const auto from_first = [&](const SimplexVertex& corner) { return corner.point - corners[0].point; };
  for (uint32_t i = simplex.count; i < 4; ++i) {
    const DVec3 across = i == 1   ? DVec3{0, 1, 0}
                         : i == 2 ? to_dvec3(perpendicular(narrow(unit_or_zero(from_first(corners[1])))))
                                  : unit_or_zero(cross(from_first(corners[1]), from_first(corners[2])));
    const SimplexVertex ahead = minkowski_support(a, b, across),
                        behind = minkowski_support(a, b, across * -1);
    corners[i] = dot(from_first(ahead), across) > -dot(from_first(behind), across) ? ahead : behind;
  }
  return corners;
}

}  // namespace

EpaResult epa(const Convex& a, const Convex& b, const Simplex& simplex) {
  Polytope polytope(make_tetrahedron(a, b, simplex));
  Polytope::Face best{{0, 1, 0}, 0, {0, 1, 2}};
  double depth = HUGE_VAL;
  for (uint32_t step = 0; step < kMaxPolytopeVertices; ++step) {
    const Polytope::Face face = polytope.nearest_face();
    if (face.offset == HUGE_VAL) break;
    const SimplexVertex corner = minkowski_support(a, b, face.normal);
    if (dot(corner.point, face.normal) < depth) {
      depth = dot(corner.point, face.normal);
      best = face;
    }
    if (depth - face.offset < kEpaTolerance_m || !polytope.grow(corner)) break;
  }
  const Simplex face = polytope.simplex_of(best);
  return {narrow(best.normal), face, depth - best.offset < kEpaTolerance_m && face.is_of_two_edges()};
}

/// The same in two dimensions: a polygon expands inside the projection of a - b.
SeparatingAxis epa_planar(const Convex& a, const Convex& b, Vec depth_axis) {
  constexpr size_t kMaxCorners = 32;
  SeparatingAxis best{{}, -kInfinity};
  const auto probe = [&](Vec normal) {
    const Vec corner = reject(a.center - b.center + support(a, normal) - support(b, -normal), depth_axis);
    const float separation = -dot(corner, normal) - a.convex_radius - b.convex_radius;
    if (separation > best.separation) best = {normal, separation};
    return corner;
  };
  const Vec u = perpendicular(depth_axis), v = cross(depth_axis, u);
  std::array<Vec, kMaxCorners> corners{probe(u), probe(v), probe(-u), probe(-v)};

  for (size_t count = 4; count < kMaxCorners; ++count) {
    size_t nearest = 0;
    float distance = kInfinity;
    Vec outward;
    for (size_t i = 0; i < count; ++i) {
      const Vec edge = corners[(i + 1) % count] - corners[i];
      const Vec normal = normalize(cross(edge, depth_axis));
      if (length_squared(edge) < 1e-10F || dot(normal, corners[i]) >= distance) continue;
      nearest = i;
      distance = dot(normal, corners[i]);
      outward = normal;
    }
    if (distance == kInfinity) break;
    corners[count] = probe(outward);
    if (dot(corners[count], outward) < distance + 1e-5F) break;
    std::rotate(&corners[nearest + 1], &corners[count], &corners[count] + 1);
  }
  return best;
}

}  // namespace arbiter::physics::collision
