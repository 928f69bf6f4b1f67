#pragma once

#include <optional>
#include <span>
#include <vector>

#include "physics/math/function_ref.hpp"
#include "physics/shapes/octree.hpp"
#include "physics/shapes/shape.hpp"
#include "physics/shapes/surface.hpp"

namespace arbiter::physics {

struct Child {
  Shape shape;
  Transform pose;
  std::optional<Material> material;  // The body's, if absent.
  std::optional<Filter> filter;      // The body's, if absent. The two bodies' own filters must also pass.
  bool trigger = false;              // All children of a trigger body are triggers, whatever this says.
};

inline Surface surface_of(const Child& child, const Surface& body) {
  return {child.material.value_or(body.material), child.filter.value_or(body.filter),
          child.trigger || body.trigger};
}

/// Shapes that move as one, under a bounding-volume hierarchy.
class Compound {
 public:
  static constexpr uint32_t kMaxChildren = 65535;

  /// Children that are compounds are flattened. Throws std::invalid_argument for none, or too many.
  explicit Compound(std::vector<Child> children);

  std::span<const Child> children() const { return children_; }
  Aabb bounds() const { return bounds_; }
  /// A box and a ball about one centre, which each hold a child, in the compound's space.
  struct Enclosure {
    Vec3 center, half_size;
    float radius = 0;
  };
  const Enclosure& enclosure(uint32_t child) const { return enclosures_[child]; }
  bool has_triggers() const { return has_triggers_; }
  bool has_solids() const { return has_solids_; }
  /// Whether any child has a material of its own.
  bool has_materials() const { return has_materials_; }

  /// Visits the index of each child whose bounds overlap `box`.
  void find(const Aabb& box, FunctionRef<void(uint32_t)> visit) const;

  /// Visits, roughly nearest first, the index of each child whose bounds the ray may hit once they are grown
  /// by `half_size`. `visit` returns the ray's new maximum distance.
  void cast(const Ray& ray, Vec3 half_size, FunctionRef<float(uint32_t)> visit) const;

 private:
  std::vector<Child> children_;
  std::vector<Enclosure> enclosures_;
  Octree tree_;
  Aabb bounds_;
  bool has_triggers_ = false;
  bool has_solids_ = false;
  bool has_materials_ = false;
};

}  // namespace arbiter::physics
