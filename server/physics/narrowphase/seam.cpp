#include "physics/narrowphase/seam.hpp"

namespace arbiter::physics::collision {

namespace {

/// Whether b's surface curves from one normal to the other. If not, b is tilted, and may be tipping off.
bool is_round_between(const Convex& b, Vec from, Vec to) {
  if (b.kind != Convex::segment && b.kind != Convex::cylinder) return b.kind == Convex::point;
  const Vec axis = b.kind == Convex::segment ? normalize(b.half) : b.axes.y();
  return std::abs(dot(axis, from)) < 0.1F * length(to - from);
}

}  // namespace

float ledge_height(const Convex& b, Vec normal) {
  return clamp(reach(b, -normal) / 4, tuning::kTouchDistance_m, tuning::kSlop_m);
}

bool skims(const Convex& a, const Convex& b, Vec face, const Touch& touch, const Path& path) {
  constexpr float kStill_m = 1e-5F;
  const Vec found = touch.gap.normal;
  const float alignment = dot(face, found);
  if (length_squared(face - found) < 1e-10F) return false;
  const float onto_rim = -dot(path.coasting, found), onto_face = -dot(path.coasting, face);
  const bool sliding = onto_rim > 2 * max(onto_face, 0) + kStill_m;
  // At rest against the rim, the face that gravity presses b onto is the floor.
  const Vec fall = path.motion - path.coasting;
  const bool resting = alignment < 0.7F && -dot(fall, face) > max(-dot(fall, found), 0) + kStill_m &&
                       onto_face < tuning::kTouchDistance_m;
  const bool alike = alignment > tuning::kSeamCosine && dot(fall, face) < 0 && is_round_between(b, face, found);
  if (!sliding && !resting && !alike) return false;
  const float height = separation_along(a, b, face);
  if (alike) return height - path.closing(face) * touch.time > -ledge_height(b, face);
  return height < tuning::kContactMargin_m && height - max(onto_face, 0) > -ledge_height(b, face);
}

std::optional<Vec> find_seam_face(const Convex& a, const Convex& b, const Touch& touch, const Path& path) {
  const Vec offset = b.center - a.center;
  std::optional<Vec> best;
  // The likeliest floor is the face that b is pressed onto and moves along.
  const auto merit = [&](Vec face) {
    return dot(path.coasting - path.motion, face) - std::abs(dot(path.coasting, face));
  };
  // Only a face that has b's centre in front of it can be skimmed.
  const auto consider = [&](Vec face, float center_height) {
    if (center_height <= 0 || (best && merit(face) <= merit(*best))) return;
    if (skims(a, b, face, touch, path)) best = face;
  };
  const auto consider_side = [&](Vec axis, float radius) {
    const Vec outward = reject(offset, axis);
    consider(normalize(outward), length(outward) - radius);
  };
  if (a.kind == Convex::segment) {
    consider_side(normalize(a.half), a.rounding);
  } else if (a.kind == Convex::box) {
    const Vec p = transpose_times(a.axes, offset);
    for (int i = 0; i < 3; ++i) consider(a.axes[i] * sign(p[i]), std::abs(p[i]) - a.half[i]);
  } else if (a.kind == Convex::cylinder) {
    const float along = dot(offset, a.axes.y());
    consider(a.axes.y() * sign(along), std::abs(along) - a.half.y());
  } else if (a.kind == Convex::hull) {
    const Vec p = transpose_times(a.axes, offset) + a.polyhedron->centroid();
    for (const Hull::Face& face : a.polyhedron->faces()) {
      const float center_height = dot(face.normal, p) - face.offset;
      if (center_height > 0) consider(a.axes * face.normal, center_height);
    }
  }
  return best;
}

}  // namespace arbiter::physics::collision
