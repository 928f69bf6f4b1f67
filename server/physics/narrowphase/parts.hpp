#pragma once
// Compounds and meshes, taken apart into the pieces near a box.

#include "physics/narrowphase/collide.hpp"
#include "physics/narrowphase/convex.hpp"
#include "physics/shapes/compound.hpp"

namespace arbiter::physics::collision {

/// The collider with `origin` as the new origin.
inline Collider seen_from(const Collider& c, Vec3 origin) {
  return {c.shape, c.surface, {c.pose.position - origin, c.pose.rotation}};
}

inline Aabb local_box(const Transform& pose, const Aabb& box) {
  return box_around(to_local(pose, box.center()), abs(to_matrix(inverse(pose.rotation))) * box.half_size());
}

/// Calls `visit` with each child of a compound that may meet `box()` and its index, or with any other shape.
template <class MakeBox, class Visit>
void for_each_part(const Collider& c, const MakeBox& box, const Visit& visit) {
  const auto* compound = std::get_if<CompoundRef>(&c.shape);
  if (compound == nullptr) return visit(c, 0U);
  (*compound)->find(local_box(c.pose, box()), [&](uint32_t index) {
    const Child& child = (*compound)->children()[index];
    visit(Collider{child.shape, surface_of(child, c.surface), c.pose * child.pose}, index);
  });
}

/// Calls `visit` with each pair of parts that come within `margin` while b moves, and their indices.
template <class Visit>
void for_each_part_pair(const Collider& a, const Collider& b, Vec3 motion, float margin, const Visit& visit) {
  const auto around = [&](const Collider& c, Vec3 way) {
    return grow(sweep(bounds(c.shape, c.pose), way), margin);
  };
  for_each_part(
      b, [&] { return around(a, -motion); },
      [&](const Collider& part_b, uint32_t index_b) {
        for_each_part(
            a, [&] { return around(part_b, motion); },
            [&](const Collider& part_a, uint32_t index_a) {
              visit(part_a, part_b, index_a << 16 | index_b);
            });
      });
}

/// A mesh instance in a frame that has the instance's axes, its scale applied, and the pair's origin.
class PlacedMesh {
 public:
  PlacedMesh(const MeshInstance& instance, const Transform& pose)
      : mesh(*instance.mesh),
        rotation(pose.rotation),
        scale(instance.scale),
        offset(unrotate(pose.rotation, pose.position)) {}

  /// Another part, in this frame.
  Convex place(const Collider& part) const {
    return make_convex(part.shape, to_local({{}, rotation}, part.pose));
  }

  /// A point of this frame, in the space where the mesh is stored.
  Vec3 unplace(Vec3 point) const { return unscale(point - offset); }
  Vec3 unscale(Vec3 v) const { return {v.x / scale.x, v.y / scale.y, v.z / scale.z}; }

  /// The triangle as a convex piece that faces `viewpoint`. Its corners keep their order if its front does.
  Convex place(const Triangle& triangle, Vec3 viewpoint) const {
    const auto& [a, b, c] = triangle.corners;
    Convex piece{.kind = Convex::triangle,
                 .axes = {a * scale + offset, b * scale + offset, c * scale + offset}};
    piece.normal = normalize(cross((b - a) * scale, (c - a) * scale));
    if (dot(piece.normal, viewpoint - piece.axes.x) < 0) {
      std::swap(piece.axes.y, piece.axes.z);
      piece.normal = -piece.normal;
    }
    return piece;
  }

  /// Replaces `found` with the triangles near `box`, as they are stored.
  void find(const Aabb& box, std::vector<Triangle>& found) const {
    const Vec3 from = unplace(box.min), to = unplace(box.max);
    found.clear();
    mesh.find({min(from, to), max(from, to)}, found);
  }

  const Mesh& mesh;
  Quat rotation;
  Vec3 scale;
  Vec3 offset;
};

}  // namespace arbiter::physics::collision
