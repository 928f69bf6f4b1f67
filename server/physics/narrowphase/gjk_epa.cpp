// Hulls and cylinders against anything. GJK or EPA finds the normal, which is then snapped to a feature's.

#include <optional>

#include "physics/narrowphase/feature.hpp"
#include "physics/narrowphase/gjk_epa.hpp"
#include "physics/narrowphase/separating_axis.hpp"
#include "physics/tuning.hpp"

namespace arbiter::physics::collision {
namespace {

/// The fast path: the support point of `other` is over a face of `box`, and penetrates it little.
std::optional<SeparatingAxis> box_face_axis(const Convex& box, const Convex& other) {
  const Vec p = transpose_times(box.axes, other.center - box.center);
  const Vec out = abs(p) - box.half;
  const int axis = out.x() >= out.y() && out.x() >= out.z() ? 0 : out.y() >= out.z() ? 1 : 2;
  const Vec normal = box.axes[axis] * sign(p[axis]);
  const Vec lowest = support(other, -normal);
  const Vec beyond = abs(p + transpose_times(box.axes, lowest)) - box.half;
  const float separation = out[axis] + dot(lowest, normal);
  const float aside = max(beyond[(axis + 1) % 3], beyond[(axis + 2) % 3]);
  if (separation < -tuning::kLinearSlop_m || aside > min(separation, 0)) return std::nullopt;
  return SeparatingAxis{normal, separation, other.center + lowest - normal * (separation / 2)};
}

/// The same for a hull. One with many faces has few that are large enough.
std::optional<SeparatingAxis> hull_face_axis(const Convex& hull, const Convex& other) {
  constexpr size_t kMaxFaces = 12;
  const std::span<const Hull::Face> faces = hull.polyhedron->faces();
  if (faces.size() > kMaxFaces) return std::nullopt;
  const auto height = [](const Hull::Face& face, Vec3 point) {
    return dot(face.normal, point) - face.offset;
  };
  const Vec3 center =
      transpose_times(hull.axes, other.center - hull.center).plain() + hull.polyhedron->centroid();
  const Hull::Face* front = faces.data();
  float highest = -kInfinity;
  for (const Hull::Face& face : faces) {
    front = height(face, center) > highest ? &face : front;
    highest = max(highest, height(face, center));
  }
  const Vec normal = hull.axes * front->normal, lowest = support(other, -normal);
  const float gap = highest + dot(lowest, normal);
  if (gap < -tuning::kLinearSlop_m) return std::nullopt;
  const Vec3 foot = center + transpose_times(hull.axes, lowest).plain() - front->normal * gap;
  float aside = -kInfinity;
  for (const Hull::Face& face : faces) aside = max(aside, &face == front ? -kInfinity : height(face, foot));
  if (aside > 2 * min(gap, 0)) return std::nullopt;
  const float separation = gap - other.convex_radius;
  return SeparatingAxis{normal, separation,
                        other.center + lowest - normal * (other.convex_radius + separation / 2)};
}

/// The normal, either way round, of the supporting feature if that is a face.
std::optional<Vec> supporting_face(const Convex& c, Vec direction, std::optional<uint32_t> tip_vertex) {
  if (c.kind <= Convex::segment) return std::nullopt;
  if (c.kind == Convex::triangle) return c.normal;
  if (c.kind == Convex::hull) {
    const Vec3 local = transpose_times(c.axes, direction).plain();
    const Hull::Corner tip =
        c.polyhedron->corner_facing(tip_vertex ? *tip_vertex : c.polyhedron->support(local), local);
    return c.axes * c.polyhedron->faces()[tip.face].normal;
  }
  const Feature feature(c, direction);
  return feature.is_face() ? std::optional(feature.normal) : std::nullopt;
}

/// An upper bound of the cores' separation along `normal`, since the simplex lies in their difference.
float most_separation(const Simplex& simplex, Vec normal) {
  constexpr double kRounding_m = 1e-5;
  double most = HUGE_VAL;
  for (const SimplexVertex& vertex : std::span(simplex.vertices).first(simplex.count))
    most = std::min(most, -dot(vertex.point, to_dvec3(normal)));
  return static_cast<float>(most + kRounding_m);
}

/// Snaps to a face normal, or one perpendicular to a side, if it separates as well. True for a face.
bool snap_to_features(const Convex& a, const Convex& b, const Simplex& simplex, SeparatingAxis& axis) {
  const auto accept = [&](Vec normal, float tolerance) {
    normal *= sign(dot(normal, axis.normal));
    const float needed = axis.separation - tolerance;
    if (most_separation(simplex, normal) - a.convex_radius - b.convex_radius < needed) return false;
    const float separation = separation_along(a, b, normal);
    if (separation < needed) return false;
    axis.normal = normal;
    axis.separation = separation;
    return true;
  };
  const auto tip_of = [&](size_t shape) {
    return have_vertices(a, b) ? std::optional<uint32_t>(simplex.vertices[0].indices[shape]) : std::nullopt;
  };
  const std::optional<Vec> face_a = supporting_face(a, axis.normal, tip_of(0));
  if (face_a && accept(*face_a, kFacePreference_m)) return true;
  const std::optional<Vec> face_b = supporting_face(b, -axis.normal, tip_of(1));
  if (face_b && accept(*face_b, kFacePreference_m)) return true;
  if (face_a && face_b) return false;

  const Feature on_a(a, axis.normal), on_b(b, -axis.normal);
  for (const Feature* side : {&on_a, &on_b}) {
    if (!side->is_edge()) continue;
    const Vec edge = normalize(side->corner(1) - side->corner(0));
    const bool side_by_side = on_a.is_edge() && on_b.is_edge();
    if (side_by_side && accept(normalize(reject(b.center - a.center, edge), axis.normal), 1e-6F)) break;
    if (accept(normalize(reject(axis.normal, edge), axis.normal), 1e-6F)) break;
  }
  return false;
}

/// A body may have been given another shape since the cache was filled.
bool fits(const SimplexCache& cache, const Convex& a, const Convex& b) {
  const auto has_all = [&](const Convex& c, size_t shape) {
    const auto& [p, q, r] = cache.vertices;
    return c.kind != Convex::hull ||
           std::max({p[shape], q[shape], r[shape]}) < c.polyhedron->vertices().size();
  };
  return has_all(a, 0) && has_all(b, 1);
}

/// The fast path for a pair in contact: the cached triangle is still a face of the Minkowski difference, and
/// the origin is over it, or just under it.
std::optional<SeparatingAxis> cached_face_axis(const Convex& a, const Convex& b, const SimplexCache& cache) {
  const auto& [first, second, third] = cache.vertices;
  if (first == second || second == third || a.kind != Convex::hull || b.kind == Convex::cylinder)
    return std::nullopt;
  const Simplex face{
      {minkowski_vertex(a, b, first), minkowski_vertex(a, b, second), minkowski_vertex(a, b, third)}, 3};
  const DVec3 p = face.vertices[0].point, q = face.vertices[1].point, r = face.vertices[2].point;
  const DVec3 across = cross(q - p, r - p);
  const double squared = length_squared(across);
  const double least_weight =
      std::min({dot(cross(q, r), across), dot(cross(r, p), across), dot(cross(p, q), across)});
  if (squared < 1e-16 || least_weight < 0) return std::nullopt;

  const DVec3 inside = to_dvec3(a.center - b.center);
  const DVec3 normal = across * std::copysign(1 / std::sqrt(squared), dot(across, p - inside));
  const double depth = dot(p, normal);
  if (depth > tuning::kLinearSlop_m || dot(minkowski_support(a, b, normal).point, normal) > depth + 1e-6)
    return std::nullopt;
  SeparatingAxis axis{narrow(normal), static_cast<float>(-depth) - a.convex_radius - b.convex_radius};
  axis.set_point(b.center + face.on_b({}) - axis.normal * (b.convex_radius + axis.separation / 2));
  snap_to_features(a, b, face, axis);
  return axis;
}

SeparatingAxis penetration_axis(const Convex& a, const Convex& b, const Simplex& simplex,
                                SimplexCache& cache) {
  const EpaResult deepest = epa(a, b, simplex);
  cache = deepest.face.cache();
  SeparatingAxis axis{deepest.normal, separation_along(a, b, deepest.normal)};
  if (snap_to_features(a, b, deepest.face, axis)) return axis;
  axis.set_point(deepest.edges_cross ? b.center + deepest.face.on_b({}) -
                                           axis.normal * (b.convex_radius + axis.separation / 2)
                                     : witness_point(a, b, axis));
  return axis;
}

}  // namespace

SeparatingAxis gjk_epa(const Convex& a, const Convex& b, const Reach& reach, SimplexCache& cache) {
  if (b.kind == Convex::box) {
    if (const auto axis = box_face_axis(b, a)) return {-axis->normal, axis->separation, axis->point};
  }
  if (a.kind == Convex::hull) {
    if (const auto axis = hull_face_axis(a, b)) return *axis;
  }
  if (!fits(cache, a, b)) cache = {};
  if (const auto axis = cached_face_axis(a, b, cache)) return *axis;
  const GjkResult nearest = gjk(a, b, reach, cache);
  if (!nearest.apart) return penetration_axis(a, b, nearest.simplex, cache);
  cache = nearest.simplex.cache();
  SeparatingAxis axis{nearest.normal, nearest.distance - a.convex_radius - b.convex_radius};
  if (nearest.is_out_of_reach) return axis;
  axis.set_point(nearest.on_b - axis.normal * (b.convex_radius + axis.separation / 2));
  if (b.kind != Convex::point || nearest.distance <= 0.0005F) snap_to_features(a, b, nearest.simplex, axis);
  return axis;
}

Vec witness_point(const Convex& a, const Convex& b, const SeparatingAxis& axis) {
  if (axis.has_point) return axis.point;
  // Once they are moved apart along the normal, GJK's closest points are where they were deepest.
  constexpr float kClearance_m = 0.0005F;
  const Vec offset = axis.normal * max(0, kClearance_m - axis.separation - a.convex_radius - b.convex_radius);
  const GjkResult nearest = gjk(a, moved(b, offset));
  const Vec on_b = nearest.apart ? nearest.on_b - offset : b.center + support(b, -axis.normal);
  return on_b - axis.normal * (b.convex_radius + axis.separation / 2);
}

}  // namespace arbiter::physics::collision
