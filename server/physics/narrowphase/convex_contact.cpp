#include "physics/narrowphase/convex_contact.hpp"

#include "physics/narrowphase/internal_edges.hpp"

namespace arbiter::physics::collision {
namespace {

using tuning::kTouchDistance_m;

/// Whether the middle of one is within the other's extent along `axis`, the depth of a planar world.
bool share_depth(const Convex& a, const Convex& b, Vec axis) {
  const auto span = [&](const Convex& c) {
    const float ahead = support_distance(c, axis), behind = support_distance(c, -axis);
    return std::pair{dot(c.center, axis) + (ahead - behind) / 2, (ahead + behind) / 2};
  };
  const auto [middle_a, half_a] = span(a);
  const auto [middle_b, half_b] = span(b);
  return std::abs(middle_a - middle_b) <= max(half_a, half_b) + kTouchDistance_m;
}

/// Conservative advancement stops a little short, which could order an edge before the face beside it. This
/// covers the rest of the way with the same normal, unless b only grazes.
void finish_advancement(const SweepPath& path, TimeOfImpact& toi) {
  const float closing = path.closing(toi.axis.normal);
  if (toi.axis.separation <= 0 || closing * closing < 0.01F * length_squared(path.motion)) return;
  const float rest = min(toi.axis.separation / closing, 1 - toi.time);
  toi.time += rest;
  toi.axis.separation -= closing * rest;
  toi.axis.point += path.motion * (rest / 2);
}

void find_contact_points(const Convex& a, const Convex& b, const SeparatingAxis& axis, float margin,
                         ContactPoints& points) {
  if (a.kind == Convex::point || b.kind == Convex::point) {
    const Vec on_line = b.kind == Convex::point
                            ? b.center - axis.normal * (b.convex_radius + axis.separation / 2)
                            : a.center + axis.normal * (a.convex_radius + axis.separation / 2);
    return points.push_back(on_line, axis.separation);
  }
  if (axis.has_point && (is_end_on(b, axis.normal, margin - axis.separation) ||
                         is_end_on(a, axis.normal, margin - axis.separation)))
    return points.push_back(axis.point, axis.separation);

  const SeparationRange range{axis.separation, margin};
  if (a.kind == Convex::plane) {
    clip_to_plane(Feature(b, -axis.normal), axis.normal, dot(axis.normal, a.center), range, points);
  } else {
    const Feature of_a(a, axis.normal), of_b(b, -axis.normal);
    clip(of_a, of_b, axis.normal, range, points);
    if (points.empty()) clip_side_to_edge(of_a, of_b, axis.normal, range, points);
    if (points.empty()) clip_side_to_edge(of_b, of_a, -axis.normal, range, points);
  }
  float deepest = kInfinity;
  for (uint32_t i = 0; i < points.size(); ++i) deepest = min(deepest, points.separation(i));
  if (deepest <= axis.separation + kTouchDistance_m / 2) return;
  // Vertex against vertex, clipping may miss the deepest point. It is added if the two really touch.
  // A cylinder's side is clipped as a line, which may lie beside a face that its curve still presses on.
  const bool curved = a.kind == Convex::cylinder || b.kind == Convex::cylinder;
  const float allowed = curved ? 2 * kTouchDistance_m : tuning::kLinearSlop_m;
  if (axis.has_point || (axis.separation <= kTouchDistance_m && deepest > axis.separation + allowed)) {
    points.push_back(witness_point(a, b, axis), axis.separation);
  }
}

/// Takes the points along with b, by this fraction of its motion.
void move_patch(Patch& patch, const SweepPath& path, float time) {
  if (time == 0) return;
  for (uint32_t i = 0; i < patch.count; ++i) {
    patch.points[i] += (path.motion * time).plain();
    patch.separations[i] -= path.closing(patch.normal) * time;
  }
}

}  // namespace

SeparatingAxis find_separating_axis(const Convex& a, const Convex& b, const SweepPath& path) {
  if (!path.planar) return find_separating_axis(a, b, Reach{path.motion, path.spin}, path.cache);
  SeparatingAxis axis = find_separating_axis(a, b);
  if (axis.separation <= kTouchDistance_m && a.kind != Convex::plane &&
      std::abs(dot(axis.normal, path.depth_axis)) > 0.9F && share_depth(a, b, path.depth_axis)) {
    axis = epa_planar(a, b, path.depth_axis);
  }
  return axis;
}

bool advance_conservatively(const Convex& a, const Convex& b, const SweepPath& path, float tolerance,
                            TimeOfImpact& toi) {
  constexpr int kMaxSteps = 32;
  // A bare segment stops short: once on another segment or a triangle, it would have no normal. So does a
  // hull, which would need EPA.
  const bool stops_short = b.kind == Convex::hull || (b.kind == Convex::segment && b.convex_radius == 0);
  const float short_by = stops_short ? tolerance * 0.75F : 0;
  for (int step = 0; step < kMaxSteps; ++step) {
    const float closing = path.closing(toi.axis.normal);
    if (closing <= 0) return false;
    if (toi.axis.separation <= tolerance) return true;
    if (toi.axis.separation > closing * (1 - toi.time)) return false;
    const float time = toi.time + (toi.axis.separation - short_by) / closing;
    if (time == toi.time) return true;
    toi = {find_separating_axis(a, moved(b, path.motion * time), path), time};
  }
  return path.closing(toi.axis.normal) > 0;
}

bool find_time_of_impact(const Convex& a, const Convex& b, const SweepPath& path, TimeOfImpact& toi) {
  const float separation = toi.axis.separation, closing = path.closing(toi.axis.normal);
  if (separation <= kTouchDistance_m) return true;
  if (arrives_at_end(separation, closing)) {
    toi = {find_separating_axis(a, moved(b, path.motion), path), 1};
    return true;
  }
  if (separation > closing) return separation <= max(tuning::kSpeculativeDistance_m, closing) + path.spin;
  const TimeOfImpact start = toi;
  if (advance_conservatively(a, b, path, kTouchDistance_m, toi)) {
    finish_advancement(path, toi);
    return true;
  }
  // The linear sweep misses, but rotation may still close the separation at its end or at its start.
  const float last_closing = path.closing(toi.axis.normal);
  if (last_closing > 0 && toi.axis.separation - last_closing * (1 - toi.time) < path.spin) return true;
  toi = start;
  return separation < path.spin;
}

void add_patch(const ContactPoints& points, Vec normal, float time, const SweepPath& path,
               std::vector<Patch>& patches) {
  if (points.empty()) return;
  Patch& patch = patches.emplace_back();
  patch.normal = normal.plain();
  patch.time = time;
  if (points.size() > 4) {
    reduce_points(points, patch);
  } else {
    const ContactQuad four = points.quad(0);
    patch.count = points.size();
    for (int i = 0; i < 4; ++i) {
      patch.points[i] = four.positions[i].plain();
      patch.separations[i] = four.separations[i];
    }
  }
  move_patch(patch, path, -time);
}

void extend_patch(Patch& patch, ContactPoints& points, const SweepPath& path) {
  move_patch(patch, path, patch.time);
  for (uint32_t i = 0; i < patch.count; ++i) points.push_back(patch.points[i], patch.separations[i]);
  reduce_points(points, patch);
  move_patch(patch, path, -patch.time);
}

void add_contact_patch(const Convex& a, const Convex& b, const TimeOfImpact& toi, const SweepPath& path,
                       std::vector<Patch>& patches) {
  ContactPoints points;
  const Vec normal = toi.axis.normal;
  if (toi.time == 0) {
    find_contact_points(a, b, toi.axis, path.margin(normal), points);
    return add_patch(points, normal, 0, path, patches);
  }
  const float margin = path.margin(normal) - path.closing(normal) * toi.time;
  find_contact_points(a, moved(b, path.motion * toi.time), toi.axis, margin, points);
  add_patch(points, normal, toi.time, path, patches);
  if (path.level && !points.empty() && a.kind != Convex::plane) {
    patches.back().at_edge = std::abs(dot(Feature(a, normal).normal, normal)) < tuning::kSamePatchCosine;
  }
}

void add_plane_patch(const Convex& a, const Convex& b, Vec normal, float separation, const SweepPath& path,
                     std::vector<Patch>& patches) {
  // The plane must not report more penetration than the real shapes have.
  const SeparationRange range{min(separation, 0), path.margin(normal)};
  const float height = separation_along(a, b, normal), closing = path.closing(normal);
  const float time = height > kTouchDistance_m && height < closing ? height / closing : 0;
  ContactPoints points;
  const float offset = dot(a.center, normal) + support_distance(a, normal);
  clip_to_plane(Feature(moved(b, path.motion * time), -normal), normal, offset, range, points);
  add_patch(points, normal, time, path, patches);
}

void add_patch_along(const Convex& a, const Feature& of_b, Vec normal, float time, const SweepPath& path,
                     std::vector<Patch>& patches) {
  if (of_b.count == 1) return;
  ContactPoints points;
  clip(Feature(a, normal), of_b, normal, {.max = path.margin(normal)}, points);
  add_patch(points, normal, time, path, patches);
}

float collide_convex(const Convex& a, const Convex& b, const SweepPath& path, std::vector<Patch>& patches) {
  TimeOfImpact toi{find_separating_axis(a, b, path)};
  const float separation = toi.axis.separation;
  if (!find_time_of_impact(a, b, path, toi)) return separation;
  const size_t index = patches.size();
  if (!path.level || !fix_any_internal_edge(a, b, toi, path, patches))
    add_contact_patch(a, b, toi, path, patches);
  redirect_if_occluded(a, b, toi.axis.separation, path, index, patches);
  return separation;
}

}  // namespace arbiter::physics::collision
