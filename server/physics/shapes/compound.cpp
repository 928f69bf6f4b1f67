#include "physics/shapes/compound.hpp"

#include <stdexcept>
#include <string>

namespace arbiter::physics {
namespace {

size_t flat_count(std::span<const Child> children) {
  size_t count = 0;
  for (const Child& child : children) {
    const auto* nested = std::get_if<CompoundRef>(&child.shape);
    count += nested != nullptr ? (*nested)->children().size() : 1;
  }
  return count;
}

Child lift(const Child& inner, const Child& outer) {
  return {inner.shape, outer.pose * inner.pose, inner.material ? inner.material : outer.material,
          inner.filter ? inner.filter : outer.filter, inner.trigger || outer.trigger};
}

Aabb child_bounds(const Child& child) { return bounds(child.shape, child.pose); }

}  // namespace

Compound::Compound(std::vector<Child> children) {
  const size_t count = flat_count(children);
  if (count == 0 || count > kMaxChildren) {
    throw std::invalid_argument("a compound needs 1 to " + std::to_string(kMaxChildren) + " children, not " +
                                std::to_string(count));
  }
  children_.reserve(count);
  enclosures_.reserve(count);
  for (Child& child : children) {
    if (const auto* nested = std::get_if<CompoundRef>(&child.shape)) {
      for (const Child& inner : (*nested)->children()) children_.push_back(lift(inner, child));
    } else {
      children_.push_back(std::move(child));
    }
  }

  std::vector<Aabb> boxes;
  boxes.reserve(count);
  for (const Child& child : children_) {
    (child.trigger ? has_triggers_ : has_solids_) = true;
    has_materials_ |= child.material.has_value();
    boxes.push_back(child_bounds(child));
    if (!is_finite(boxes.back().min) || !is_finite(boxes.back().max)) {
      throw std::invalid_argument("a compound has a child whose size or pose is not finite");
    }
    // Only a convex child can turn, and a mesh would cost a pass over its vertices.
    const Vec3 center = boxes.back().center(), half = boxes.back().half_size();
    enclosures_.push_back(
        {center, half,
         is_mesh(child.shape) ? length(half) : outer_radius(child.shape, to_local(child.pose, center))});
  }
  tree_ = build_octree(static_cast<uint32_t>(count), [&](uint32_t index) { return boxes[index]; },
                       {.max_depth = kMaxOctreeDepth, .max_items = 1});
  bounds_ = tree_.nodes[0].bounds();
}

void Compound::find(const Aabb& box, FunctionRef<void(uint32_t)> visit) const {
  find_leaves(tree_.nodes.data(), box, [&](OctreeLink leaf) {
    for (const uint32_t index : std::span(tree_.order).subspan(leaf.index, leaf.count)) {
      if (leaf.count == 1 || overlaps(child_bounds(children_[index]), box)) visit(index);
    }
  });
}

void Compound::cast(const Ray& ray, Vec3 half_size, FunctionRef<float(uint32_t)> visit) const {
  cast_items(tree_.nodes.data(), ray, half_size, [&](uint32_t item) { return visit(tree_.order[item]); });
}

}  // namespace arbiter::physics
