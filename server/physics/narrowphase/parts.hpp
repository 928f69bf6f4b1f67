#pragma once
// Splits compounds, meshes and height fields into the convex pieces near a box.

#include "physics/narrowphase/collide.hpp"
#include "physics/narrowphase/convex.hpp"
#include "physics/shapes/compound.hpp"
#include "physics/shapes/height_field.hpp"

namespace arbiter::physics::collision {

/// The collider with `origin` as the new origin.
inline Collider seen_from(const Collider& c, Vec3 origin) {
  return {c.shape, c.surface, {c.pose.position - origin, c.pose.rotation}};
}

inline Convex piece_of(const Collider& part, Vec origin = {}) {
  return {part.shape, Vec(part.pose.position) - origin, part.pose.rotation};
}

inline Aabb local_box(const Transform& pose, const Aabb& box) {
  return box_around(to_local(pose, box.center()), abs(to_matrix(inverse(pose.rotation))) * box.half_size());
}

/// Calls `visit` with each child of a compound that may meet `box()` and its index, or with any other shape.
template <class MakeBox, class Visit>
void for_each_part(const Collider& c, const MakeBox& box, const Visit& visit) {
  const auto* compound = std::get_if<CompoundRef>(&c.shape);
  if (compound == nullptr) return visit(c, 0U);
  const Aabb wanted = box();
  (*compound)->find(local_box(c.pose, wanted), [&](uint32_t index) {
    // Turning a wide box into the compound's axes makes it far larger.
    const Compound::Enclosure& around = (*compound)->enclosure(index);
    if (!overlaps(wanted, box_around(c.pose * around.center, splat(around.radius)))) return;
    const Child& child = (*compound)->children()[index];
    visit(Collider{child.shape, surface_of(child, c.surface), c.pose * child.pose}, index);
  });
}

/// Calls `visit` with each pair of parts that come within `margin` while b moves, and their indices.
/// The parts are seen from b's origin.
template <class Visit>
void for_each_part_pair(const Collider& a, const Collider& b, Vec3 motion, float margin, const Visit& visit) {
  const Collider near_a = seen_from(a, b.pose.position);
  const auto around = [&](const Collider& c, Vec3 way) {
    return [&c, way, margin] { return grow(sweep(bounds(c.shape, c.pose), way), margin); };
  };
  for_each_part(seen_from(b, b.pose.position), around(near_a, -motion),
                [&](const Collider& part_b, uint32_t in_b) {
                  for_each_part(near_a, around(part_b, motion), [&](const Collider& part_a, uint32_t in_a) {
                    visit(part_a, part_b, in_a << 16 | in_b);
                  });
                });
}

/// A mesh instance or a height field, in a frame that has its axes, its scale applied, and the pair's origin.
class PlacedMesh {
 public:
  PlacedMesh(const Shape& shape, const Transform& pose, Vec origin = {})
      : axes(pose.rotation), origin_(origin), rotation_(pose.rotation) {
    if (const auto* instance = std::get_if<MeshInstance>(&shape)) {
      mesh_ = instance->mesh.get();
      scale = instance->scale;
    } else {
      field_ = std::get<HeightFieldRef>(shape).get();
    }
    offset = to_frame(Vec(pose.position) - origin);
  }

  Vec to_frame(Vec direction) const { return transpose_times(axes, direction); }

  /// Another part, in this frame.
  Convex place(const Collider& part) const {
    return {part.shape, to_frame(Vec(part.pose.position) - origin_), inverse(rotation_) * part.pose.rotation};
  }

  /// The triangle as a convex piece that faces `viewpoint`.
  Convex place(const Triangle& triangle, Vec viewpoint) const {
    const auto corner = [&](size_t i) { return Vec(triangle.corners[i]) * scale + offset; };
    const Vec normal = normalize(cross(corner(1) - corner(0), corner(2) - corner(0)));
    return {Basis(corner(0), corner(1), corner(2)), normal * sign(dot(normal, viewpoint - corner(0)))};
  }

  /// A vector of this frame, in the space where the mesh is stored.
  Vec unscale(Vec v) const { return Vec(v.lanes / (scale.lanes + Float4{0, 0, 0, 1})); }

  /// Visits the triangles, as they are stored, near a box that moves by `motion`.
  void find(const Extent& box, Vec motion, float margin, TriangleVisitor visit) const {
    const Vec center = unscale(box.center + motion * 0.5F - offset);
    const Vec half = abs(unscale(box.half + abs(motion) * 0.5F + Vec{margin, margin, margin}));
    const Aabb stored{(center - half).plain(), (center + half).plain()};
    mesh_ != nullptr ? mesh_->find(stored, visit) : field_->find(stored, visit);
  }

  /// Visits, roughly nearest first, the triangles that a box may hit along the ray. All are as the mesh is
  /// stored. `visit` returns the ray's new maximum distance.
  void cast(const Ray& ray, Vec3 half_size, const auto& visit) const {
    if (field_ != nullptr) return field_->cast(ray, half_size, visit);
    cast_items(mesh_->nodes().data(), ray, half_size,
               [&](uint32_t index) { return visit(mesh_->triangle(index)); });
  }

  /// Whether a point of this frame is in the volume that it has as a trigger.
  bool encloses(Vec point) const {
    const Vec3 stored = unscale(point - offset).plain();
    return mesh_ != nullptr ? physics::encloses(*mesh_, stored) : field_->encloses(stored);
  }

  Basis axes;
  Vec scale{1, 1, 1};
  Vec offset;

 private:
  const Mesh* mesh_ = nullptr;  // One of the two is null.
  const HeightField* field_ = nullptr;
  Vec origin_;
  Quat rotation_;
};

}  // namespace arbiter::physics::collision
