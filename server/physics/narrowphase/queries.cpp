// Trigger tests, overlap tests and shape casts: separating axes and conservative advancement, with no points.

#include "physics/narrowphase/fixed_list.hpp"
#include "physics/narrowphase/mesh_contact.hpp"
#include "physics/shapes/mesh.hpp"

namespace arbiter::physics {
namespace {

using namespace collision;

/// A cast stops this near. A shape that starts no deeper than this is touching, and free to slide or leave.
constexpr float kCastTolerance_m = 2e-5F;

bool is_mesh_or_plane(const Shape& shape) { return is_mesh(shape) || std::holds_alternative<Plane>(shape); }

TriggerOverlap overlap_convex(const Convex& a, const Convex& b, Vec way_back) {
  TimeOfImpact toi{find_separating_axis(a, b)};
  if (toi.axis.separation <= 0) return TriggerOverlap::inside;
  return advance_conservatively(a, b, {way_back}, kCastTolerance_m, toi) ? TriggerOverlap::crossed
                                                                         : TriggerOverlap::nothing;
}

/// Neither is a compound. `way_back` leads from b's present position to its earlier one.
TriggerOverlap overlap_parts(const Collider& a, const Collider& b, Vec way_back, WorkBudget budget) {
  if (is_mesh_or_plane(b.shape)) {
    if (is_mesh_or_plane(a.shape)) return TriggerOverlap::nothing;
    return overlap_parts(seen_from(b, a.pose.position), seen_from(a, a.pose.position), -way_back, budget);
  }
  if (!is_mesh(a.shape)) return overlap_convex(piece_of(a), piece_of(b), way_back);

  const PlacedMesh mesh(a.shape, a.pose);
  const Convex piece = mesh.place(b);
  way_back = mesh.to_frame(way_back);
  TriggerOverlap result = TriggerOverlap::nothing;
  mesh.find(extent_of(piece), way_back, kCastTolerance_m, [&](const TriangleBatch& triangles) {
    if (!budget.spend(triangles.count)) return false;
    for (uint32_t i = 0; i < triangles.count && result != TriggerOverlap::inside; ++i)
      result = std::max(result, overlap_convex(mesh.place(triangles[i], piece.center), piece, way_back));
    return result != TriggerOverlap::inside;
  });
  // A solid mesh is a surface, but a trigger is the volume within.
  if (result != TriggerOverlap::inside && a.surface.trigger && mesh.encloses(piece.center))
    return TriggerOverlap::inside;
  return result;
}

template <class Wanted>
TriggerOverlap overlap_any(const Collider& a, const Collider& b, Vec way_back, WorkBudget budget,
                           Wanted wanted) {
  TriggerOverlap result = TriggerOverlap::nothing;
  for_each_part_pair(a, b, way_back.plain(), 0,
                     [&](const Collider& part_a, const Collider& part_b, uint32_t) {
                       if (!budget.spend() || result == TriggerOverlap::inside) return;
                       if (!wanted(part_a.surface, part_b.surface)) return;
                       result = std::max(result, overlap_parts(part_a, part_b, way_back, budget));
                     });
  return result;
}

bool passes_mask(const Surface& surface, uint32_t mask) {
  return !surface.trigger && (surface.filter.layer & mask) != 0;
}

/// How far b can go before it may hit the triangle, by its plane alone. If it starts on the plane, it may
/// slide.
float distance_to_plane(const Convex& triangle, const Convex& b, Vec direction) {
  const float height = separation_along(triangle, b, triangle.normal),
              sinking = -dot(direction, triangle.normal);
  if (height < -kCastTolerance_m) return 0;
  if (sinking <= 0) return kInfinity;
  return (height > kCastTolerance_m ? height : height + kCastTolerance_m) / sinking;
}

/// Keeps the nearest hit of a shape that starts at the origin.
class ShapeCast {
 public:
  ShapeCast(const Ray& ray, uint32_t mask, WorkBudget budget)
      : direction_(ray.direction), reach_(ray.max_distance), mask_(mask), budget_(budget) {}

  /// b is convex.
  void against(const Collider& a, const Collider& b) {
    if (!spend()) return;
    if (const auto* compound = std::get_if<CompoundRef>(&a.shape)) {
      const Aabb box = bounds(b.shape, to_local(a.pose, b.pose));
      const Ray ray{box.center(), unrotate(a.pose.rotation, direction_), reach_};
      (*compound)->cast(ray, box.half_size() + splat(kCastTolerance_m), [&](uint32_t index) {
        const Child& child = (*compound)->children()[index];
        against({child.shape, surface_of(child, a.surface), a.pose * child.pose}, b);
        return reach_;
      });
    } else if (!passes_mask(a.surface, mask_)) {
      return;
    } else if (is_mesh(a.shape)) {
      against_mesh(PlacedMesh(a.shape, a.pose), b);
    } else {
      against_piece(piece_of(a), piece_of(b), Basis(Quat{}));
    }
  }

  std::optional<CastHit> hit;

 private:
  /// When the budget runs out, a maximum distance of 0 ends the traversals.
  bool spend(size_t tests = 1) {
    if (budget_.spend(tests)) return true;
    reach_ = 0;
    return false;
  }

  void against_mesh(const PlacedMesh& mesh, const Collider& b) {
    const Convex piece = mesh.place(b);
    const Extent box = extent_of(piece);
    const Vec direction = mesh.to_frame(direction_);
    if (reach_ <= 2 * max_component(box.half)) return against_nearby(mesh, piece, box, direction);
    const Ray ray{mesh.unscale(box.center - mesh.offset).plain(), mesh.unscale(direction).plain(), reach_};
    const Vec half = abs(mesh.unscale(box.half + splat(kCastTolerance_m)));
    const Aabb way = grow(sweep(box_around(ray.origin, half.plain()), ray.direction * reach_),
                          1e-6F * max_component(abs(ray.origin)));
    mesh.cast(ray, half.plain(), [&](const Triangle& stored) {
      if (!spend() || !overlaps(way, stored.bounds())) return reach_;
      const Convex triangle = mesh.place(stored, piece.center);
      if (distance_to_plane(triangle, piece, direction) <= reach_) against_piece(triangle, piece, mesh.axes);
      return reach_;
    });
  }

  /// A short cast takes its triangles from the mid phase. Those that it lands on come first, since they
  /// shorten it so much that most others need no test.
  void against_nearby(const PlacedMesh& mesh, const Convex& piece, const Extent& box, Vec direction) {
    const SweptBounds bounds(piece, box, direction * reach_, 2 * kCastTolerance_m);
    mesh.find(box, direction * reach_, 2 * kCastTolerance_m, [&](const TriangleBatch& batch) {
      if (!spend(batch.count)) return false;
      FixedList<std::pair<Convex, float>, TriangleBatch::kCapacity> beside;
      for_each_candidate(mesh, batch, piece, bounds, [&](const Candidate& candidate) {
        const Convex& triangle = candidate.triangle;
        const float distance = distance_to_plane(triangle, piece, direction);
        if (distance > reach_) return;
        const Vec foot = piece.center + direction * distance + support(piece, -triangle.normal);
        if (!is_over(triangle, foot)) return beside.emplace_back(triangle, distance);
        if (piece.convex_radius == 0 || distance * -dot(direction, triangle.normal) <= 2 * kCastTolerance_m)
          return against_piece(triangle, piece, mesh.axes);
        reach_ = distance;
        hit = {distance, (mesh.axes * (foot - triangle.normal * piece.convex_radius)).plain(),
               (mesh.axes * triangle.normal).plain()};
      });
      for (const auto& [triangle, distance] : beside) {
        if (distance <= reach_) against_piece(triangle, piece, mesh.axes);
      }
      return true;
    });
  }

  /// `frame` turns the pieces' axes into the world's.
  void against_piece(const Convex& a, const Convex& b, const Basis& frame) {
    SimplexCache cache;
    const SweepPath path{.motion = transpose_times(frame, direction_) * reach_, .cache = &cache};
    TimeOfImpact toi{find_separating_axis(a, b, path)};
    const float depth = -toi.axis.separation;
    if (depth > kCastTolerance_m) {
      if (depth <= depth_) return;
      depth_ = depth;
    } else if (!advance_conservatively(a, b, path, kCastTolerance_m, toi) || (hit && toi.time == 1)) {
      return;
    }
    reach_ *= toi.time;
    const Vec normal = toi.axis.normal;
    const Vec point =
        witness_point(a, moved(b, path.motion * toi.time), toi.axis) - normal * (toi.axis.separation / 2);
    hit = {reach_, (frame * point).plain(), (frame * normal).plain()};
  }

  Vec3 direction_;
  float reach_;
  float depth_ = 0;  // Of the deepest overlap at the start.
  uint32_t mask_;
  WorkBudget budget_;
};

}  // namespace

TriggerOverlap test_trigger(const Collider& trigger, const Collider& visitor, Vec3 motion) {
  return overlap_any(trigger, visitor, -motion, {}, [](const Surface& a, const Surface& b) {
    return a.trigger && !b.trigger && meets(a.filter, b.filter);
  });
}

bool overlaps(const Collider& target, const Shape& shape, const Transform& pose, uint32_t mask,
              WorkBudget budget) {
  const auto wanted = [&](const Surface& a, const Surface&) { return passes_mask(a, mask); };
  return overlap_any(target, {shape, Surface{}, pose}, {}, budget, wanted) == TriggerOverlap::inside;
}

std::optional<CastHit> shapecast(const Collider& target, const Shape& shape, Quat rotation, const Ray& ray,
                                 uint32_t mask, WorkBudget budget) {
  assert(std::isfinite(ray.max_distance));
  const Collider near_target = seen_from(target, ray.origin);
  const auto way = [&] {
    return sweep(bounds(target.shape, near_target.pose), ray.direction * -ray.max_distance);
  };
  ShapeCast cast(ray, mask, budget);
  for_each_part({shape, Surface{}, {{}, rotation}}, way,
                [&](const Collider& part, uint32_t) { cast.against(near_target, part); });
  if (cast.hit) cast.hit->point += ray.origin;
  return cast.hit;
}

}  // namespace arbiter::physics
