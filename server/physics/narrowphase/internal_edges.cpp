#include "physics/narrowphase/internal_edges.hpp"

namespace arbiter::physics::collision {
namespace {

enum class EdgeFix : uint8_t {
  none,
  extend_face,   // b is about to rest on the face, so it is treated as an infinite plane.
  clip_to_face,  // The edge may be real, so only the part of the face under b counts.
};

/// Whether b's surface is curved between the two normals. If not, b is tilted, and may be tipping off.
bool is_round_between(const Convex& b, Vec from, Vec to) {
  if (b.kind != Convex::segment && b.kind != Convex::cylinder) return b.kind == Convex::point;
  const Vec axis = b.kind == Convex::segment ? normalize(b.half) : b.axes.y();
  return std::abs(dot(axis, from)) < 0.1F * length(to - from);
}

EdgeFix choose_fix(const Convex& a, const Convex& b, Vec face, const TimeOfImpact& toi,
                   const SweepPath& path) {
  constexpr float kStill_m = 1e-5F;
  const Vec found = toi.axis.normal, fall = path.motion - path.coasting;
  if (length_squared(face - found) < 1e-10F) return EdgeFix::none;
  const float height = separation_along(a, b, face), ledge = internal_edge_height(b, face);
  // A tumbling body penetrates deeper than a sliding one.
  if (height <= -ledge - min(path.spin / 4, 2 * ledge)) return EdgeFix::none;

  const float alignment = dot(face, found), weight = -dot(fall, face);
  const float onto_edge = -dot(path.coasting, found), onto_face = -dot(path.coasting, face);
  if (height < tuning::kSpeculativeDistance_m && height - max(onto_face, 0) > -ledge) {
    if (onto_edge > 2 * max(onto_face, 0) + kStill_m) return EdgeFix::extend_face;
    // At rest against the edge, the face that gravity presses b onto is the floor.
    const bool resting =
        onto_face < tuning::kTouchDistance_m && weight > max(-dot(fall, found), 0) + kStill_m;
    if (resting && alignment < 0.7F) return EdgeFix::extend_face;
  }
  if (weight <= 0) return EdgeFix::none;
  if (path.across_children && alignment > tuning::kInternalEdgeCosine && is_round_between(b, face, found)) {
    return height - path.closing(face) * toi.time > -ledge ? EdgeFix::extend_face : EdgeFix::none;
  }
  if (toi.time == 0) {
    const bool may_turn_into_edge = path.spin > 0 && toi.axis.separation > tuning::kTouchDistance_m;
    return may_turn_into_edge ? EdgeFix::clip_to_face : EdgeFix::none;
  }
  // A tumbling body has a vertex on the floor while its centre still falls. It must be slow enough not to
  // tunnel through the edge, if that turns out to be real.
  const bool grounded = b.kind != Convex::point && height < 5 * tuning::kTouchDistance_m &&
                        length(path.motion) < support_distance(b, normalize(path.motion));
  return grounded ? EdgeFix::clip_to_face : EdgeFix::none;
}

bool apply_fix(EdgeFix how, const Convex& a, const Convex& b, Vec face, const TimeOfImpact& toi,
               const SweepPath& path, std::vector<Patch>& patches) {
  if (how == EdgeFix::extend_face) add_plane_patch(a, b, face, toi.axis.separation, path, patches);
  if (how == EdgeFix::clip_to_face) add_patch_along(a, Feature(b, -face), face, 0, path, patches);
  return how != EdgeFix::none;
}

/// Visits the normal of each face that has `point` in front of it. A segment has one, which faces the point.
template <class Visit>
void for_each_face_seen(const Convex& a, Vec point, Visit visit) {
  const Vec offset = point - a.center;
  if (a.kind == Convex::segment) {
    const Vec outward = reject(offset, normalize(a.half));
    if (length(outward) > a.convex_radius) visit(normalize(outward));
  } else if (a.kind == Convex::box || a.kind == Convex::cylinder) {
    const Vec p = transpose_times(a.axes, offset);
    for (int i = 0; i < 3; ++i) {
      if (std::abs(p[i]) > a.half[i] && (a.kind == Convex::box || i == 1)) visit(a.axes[i] * sign(p[i]));
    }
  } else if (a.kind == Convex::hull) {
    const Vec p = transpose_times(a.axes, offset) + a.polyhedron->centroid();
    for (const Hull::Face& face : a.polyhedron->faces()) {
      if (dot(face.normal, p) > face.offset) visit(a.axes * face.normal);
    }
  }
}

}  // namespace

float internal_edge_height(const Convex& b, Vec normal) {
  return clamp(support_distance(b, -normal) / 4, tuning::kTouchDistance_m, tuning::kLinearSlop_m);
}

bool fix_internal_edge(const Convex& a, const Convex& b, Vec face, const TimeOfImpact& toi,
                       const SweepPath& path, std::vector<Patch>& patches) {
  return apply_fix(choose_fix(a, b, face, toi, path), a, b, face, toi, path, patches);
}

bool fix_any_internal_edge(const Convex& a, const Convex& b, const TimeOfImpact& toi, const SweepPath& path,
                           std::vector<Patch>& patches) {
  EdgeFix best = EdgeFix::none;
  Vec best_face;
  float best_merit = -kInfinity;
  bool on_face = false;  // The contact is on a floor already.
  for_each_face_seen(a, b.center, [&](Vec face) {
    on_face = on_face || (dot(face, toi.axis.normal) > tuning::kSameNormalCosine &&
                          dot(path.coasting - path.motion, face) > 0);
    // The likeliest floor is the face that b is pressed onto and moves along.
    const float merit = dot(path.coasting - path.motion, face) - std::abs(dot(path.coasting, face));
    const EdgeFix how = merit > best_merit ? choose_fix(a, b, face, toi, path) : EdgeFix::none;
    if (how == EdgeFix::none) return;
    best = how;
    best_face = face;
    best_merit = merit;
  });
  if (on_face && best == EdgeFix::clip_to_face) return false;
  return apply_fix(best, a, b, best_face, toi, path, patches);
}

const Occluder* find_occluder(const Convex& a, const Convex& b, Vec normal, const SweepPath& path) {
  if (a.kind == Convex::plane) return nullptr;
  for (const Occluder& occluder : path.occluders) {
    // The contact agrees with this occluder, and the rest rank lower.
    if (dot(normal, occluder.normal) > tuning::kSameNormalCosine) return nullptr;
    const float top = dot(a.center, occluder.normal) + support_distance(a, occluder.normal) - occluder.offset;
    const float bottom =
        dot(b.center, occluder.normal) - support_distance(b, -occluder.normal) - occluder.offset;
    // A sphere's normal is exact, and it must touch both of two rails. Others' normals may lean a little.
    const float flush =
        b.kind == Convex::point ? 2 * tuning::kTouchDistance_m : internal_edge_height(b, occluder.normal);
    if (top <= flush && bottom >= -occluder.depth) return &occluder;
  }
  return nullptr;
}

bool redirect_if_occluded(const Convex& a, const Convex& b, float separation, const SweepPath& path,
                          size_t index, std::vector<Patch>& patches) {
  if (path.occluders.empty() || index == patches.size()) return false;
  assert(index + 1 == patches.size());
  const Occluder* occluder = find_occluder(a, b, patches[index].normal, path);
  if (occluder == nullptr) return false;
  patches.pop_back();
  if (b.kind == Convex::point) {
    add_plane_patch(a, b, occluder->normal, separation, path, patches);
  } else {
    add_patch_along(a, Feature(b, -occluder->normal), occluder->normal, 0, path, patches);
  }
  return true;
}

}  // namespace arbiter::physics::collision
