// A convex piece against a mesh. Triangle by triangle, it would catch on every edge that it is about to
// cross. So the contacts are weighed from the first and deepest on: each one that stands keeps b above a
// plane, and whatever lies under such a plane cannot push b in any other direction.

#include "physics/narrowphase/mesh_contact.hpp"

#include <algorithm>
#include <tuple>

#include "physics/narrowphase/seam.hpp"
#include "physics/narrowphase/triangle_cull.hpp"

namespace arbiter::physics::collision {
namespace {

using tuning::kTouchDistance_m;

/// A plane that a contact keeps b above.
struct Support {
  Vec3 normal;
  float offset = 0;
  float time = 0;

  bool covers(Vec3 point) const { return dot(point, normal) <= offset + kTouchDistance_m; }
  bool covers(const Convex& triangle) const { return reach(triangle, normal) <= offset + kTouchDistance_m; }
};

class MeshContact {
 public:
  MeshContact(const PlacedMesh& mesh, const Convex& b, const Path& path, CollisionScratch& scratch)
      : mesh_(mesh), b_(b), path_(path), scratch_(scratch) {}

  float run() {
    distance_ = tuning::kContactMargin_m + path_.spin;
    find_near_triangles(mesh_, b_, path_.motion, distance_, scratch_.triangles);
    scratch_.touches.clear();
    test_planes();
    stand_on_ground();
    test_rims();
    std::ranges::sort(scratch_.touches, {}, [](const TriangleTouch& touch) {
      return std::tuple{touch.time, touch.separation, touch.triangle};
    });
    for (const TriangleTouch& touch : scratch_.touches) weigh(touch);
    return distance_;
  }

 private:
  Convex piece(uint32_t index) const { return mesh_.place(scratch_.triangles[index], b_.center); }

  /// Keeps the triangles whose planes b comes near. Those that its lowest point meets get their `point`.
  void test_planes() {
    for (uint32_t index = 0; index < scratch_.triangles.size(); ++index) {
      const Convex triangle = piece(index);
      const Vec3 normal = triangle.normal;
      const Vec3 lowest = b_.center + support(b_, -normal) - normal * b_.rounding;
      const float height = dot(lowest - triangle.axes.x, normal), closing = path_.closing(normal);
      if (height > max(tuning::kContactMargin_m, closing) + path_.spin) continue;
      TriangleTouch& touch = scratch_.touches.emplace_back(TriangleTouch{index, 0, height, normal});
      const bool lands = height > kTouchDistance_m && height <= closing;
      const float time = lands ? height / closing : 0;
      const bool sideways = path_.depth_axis && std::abs(dot(normal, *path_.depth_axis)) > 0.9F;
      // A point that is deep under the face may have got there round the rim.
      const bool deep = height < -tuning::kSlop_m && b_.kind != Convex::point;
      if (sideways || deep || !is_over(triangle, lowest + path_.motion * time)) continue;
      distance_ = min(distance_, height);
      touch = {index, time, lands ? 0 : height, normal,
               lowest + path_.motion * time - normal * (lands ? 0 : height / 2)};
      const float now = touch.separation + closing * time;
      if (now < ground_height_) {
        ground_height_ = now;
        ground_ = &touch - scratch_.touches.data();
      }
    }
  }

  /// If b rests on a face, it will slide along that face and not sink through it.
  void stand_on_ground() {
    if (ground_ < 0) return;
    const TriangleTouch ground = scratch_.touches[static_cast<size_t>(ground_)];
    scratch_.touches.erase(scratch_.touches.begin() + ground_);
    const Convex triangle = piece(ground.triangle);
    accept(triangle, {{ground.normal, ground.separation, ground.point}, ground.time});
    path_.motion += ground.normal * max(path_.closing(ground.normal) - max(ground_height_, 0), 0);
  }

  /// Finds where b really meets the other triangles, and drops those that it does not.
  void test_rims() {
    size_t kept = 0;
    for (TriangleTouch candidate : scratch_.touches) {
      if (test_rim(candidate)) scratch_.touches[kept++] = candidate;
    }
    scratch_.touches.resize(kept);
  }

  bool test_rim(TriangleTouch& candidate) {
    if (candidate.point && (candidate.time == 0 || ground_ < 0)) return true;
    const Convex triangle = piece(candidate.triangle);
    if (ground_ >= 0 && supports_[0].covers(triangle)) {
      add_footing(triangle, supports_[0].normal, supports_[0].time);
      return false;
    }
    const Gap gap = find_gap(triangle, b_, path_);
    distance_ = min(distance_, gap.separation);
    const auto touch = find_touch(triangle, b_, path_, gap);
    if (touch)
      candidate = {candidate.triangle, touch->time, touch->gap.separation, touch->gap.normal,
                   touch->gap.point};
    return touch.has_value();
  }

  void weigh(const TriangleTouch& found) {
    const Convex triangle = piece(found.triangle);
    const Touch touch{{found.normal, found.separation, found.point}, found.time};
    for (const Support& support : supports_) {
      if (support.covers(triangle)) return add_footing(triangle, support.normal, support.time);
    }
    const float alignment = dot(found.normal, triangle.normal);
    if (alignment > 0.999999F) return accept(triangle, touch);

    const Vec3 on_rim =
        found.point ? *found.point - found.normal * (found.separation / 2) : support(triangle, found.normal);
    const Support* over = std::ranges::find_if(supports_, [&](const Support& s) { return s.covers(on_rim); });
    const bool hidden = over != supports_.end();
    const bool real = !hidden && is_sharp(scratch_.triangles[found.triangle], found.normal);
    const bool blocks = found.time > 0 || path_.closing(found.normal) > max(found.separation, 0) + 1e-5F;
    const float height =
        separation_along(triangle, b_, triangle.normal) - path_.closing(triangle.normal) * found.time;
    const bool above = height > -ledge_height(b_, triangle.normal);
    if (real ? path_.level && skims(triangle, b_, triangle.normal, touch, path_) : blocks && above) {
      add_plane_touch(triangle, b_, triangle.normal, touch, path_, scratch_.patches);
    } else if (real || (!hidden && alignment > tuning::kSeamCosine)) {
      accept(triangle, touch);
    } else if (hidden) {
      add_footing(triangle, over->normal, over->time);
    } else if (const auto way_back = find_way_back(triangle)) {
      add_plane_touch(triangle, b_, triangle.normal, {*way_back}, path_, scratch_.patches);
    } else if (alignment > 0.7F) {
      add_footing(triangle, triangle.normal, found.time);
    }
  }

  /// The way straight back, if b is stuck through the triangle. However thin b is, and however small the
  /// triangles, one of them is pierced by the line from its centre to its lowest point.
  std::optional<Gap> find_way_back(const Convex& triangle) const {
    const Vec3 down = support(b_, -triangle.normal) - triangle.normal * b_.rounding;
    const float height = dot(b_.center - triangle.axes.x, triangle.normal),
                drop = -dot(down, triangle.normal);
    if (drop <= height || !is_over(triangle, b_.center + down * (height / drop))) return std::nullopt;
    return Gap{triangle.normal, height - drop};
  }

  /// Whether the edge or corner that the triangle turns to `normal` can be felt from that side.
  bool is_sharp(const Triangle& triangle, Vec3 normal) const {
    const auto& [a, b, c] = triangle.corners;
    const Vec3 stored = normal * mesh_.scale;  // Normals go the other way from points.
    const Vec3x4 corners = lanes({}, b - a, c - a, {});
    const Vec3x4 edges = turn(corners) - corners;
    const Float4 heights = dot4(corners, stored), rises = dot4(edges, stored);
    const float top = max_lane(heights);
    const Mask4 at_top = (heights == top) | (turn(heights) == top);
    const Mask4 level = at_top & (rises * rises <= dot4(edges, edges) * (1e-6F * length_squared(stored)));
    const bool from_front = dot(cross((b - a) * mesh_.scale, (c - a) * mesh_.scale), normal) *
                                (mesh_.scale.x * mesh_.scale.y * mesh_.scale.z) >=
                            0;
    const uint32_t met = bits(level) != 0 ? bits(level) : bits(at_top);
    return (met & 7 & triangle.sharp_edges >> (from_front ? 0 : 3)) != 0;
  }

  void accept(const Convex& triangle, const Touch& touch) {
    const size_t before = scratch_.patches.size();
    add_touch(triangle, b_, touch, path_, scratch_.patches);
    if (supports_.full() || (scratch_.patches.size() == before && !supports_.empty())) return;
    supports_.push_back({touch.gap.normal, reach(triangle, touch.gap.normal), touch.time});
  }

  /// Adds the points at which the triangle bears b along a normal that is not its own nearest.
  void add_footing(const Convex& triangle, Vec3 normal, float time) {
    if (b_.kind == Convex::point) return;
    ContactPoints points;
    const Band band{.ceiling = path_.margin(normal)};
    clip(Feature(triangle, normal), Feature(moved(b_, path_.motion * time), -normal), normal, band, points);
    add_patch(points, normal, time, path_, scratch_.patches);
  }

  const PlacedMesh& mesh_;
  const Convex& b_;
  Path path_;
  CollisionScratch& scratch_;
  FixedList<Support, kMaxPatches> supports_;  // The ground's is the first.
  ptrdiff_t ground_ = -1;                     // The face that b rests on most deeply, among the touches.
  float ground_height_ = tuning::kSlop_m;
  float distance_ = 0;
};

}  // namespace

float collide_mesh(const MeshInstance& instance, const Transform& pose, const Collider& b, const Path& path,
                   CollisionScratch& scratch) {
  const PlacedMesh mesh(instance, pose);
  Path local{unrotate(mesh.rotation, path.motion), unrotate(mesh.rotation, path.coasting), path.spin,
             path.level};
  if (path.depth_axis) local.depth_axis = unrotate(mesh.rotation, *path.depth_axis);

  const size_t first = scratch.patches.size();
  const float distance = MeshContact(mesh, mesh.place(b), local, scratch).run();
  join_patches(scratch.patches, first, local.motion, [](uint32_t, uint32_t) { return true; });
  for (Patch& patch : std::span(scratch.patches).subspan(first)) {
    if (std::holds_alternative<Sphere>(b.shape)) keep_deepest_point(patch);
    patch.normal = rotate(mesh.rotation, patch.normal);
    for (uint32_t i = 0; i < patch.count; ++i) patch.points[i] = rotate(mesh.rotation, patch.points[i]);
  }
  return distance;
}

}  // namespace arbiter::physics::collision
