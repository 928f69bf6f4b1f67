// Builds an octree. Cells are halved one axis at a time, across the widest spread of their items, and up to
// three halvings make a node. So a cube splits into octants, and a flat cell as a quadtree does. An item's
// size is a fourth axis, so a huge floor does not enlarge the boxes of the pebbles on it (Vinkler, Bittner
// and Havran, "Extended Morton Codes for High Performance Bounding Volume Hierarchy Construction", 2017).

#include "physics/shapes/octree.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "physics/math/large_vector.hpp"
#include "physics/shapes/float4.hpp"

namespace arbiter::physics {
namespace {

struct OctreeItem {
  std::array<float, 4> key;  // The centre, and the size.
  uint32_t id;
};

/// The children of a node that is still being filled.
struct Siblings {
  OctreeNode node;
  uint32_t count = 0;
  uint32_t height = 0;  // The greatest number of nodes between one of them and a leaf.

  void add(const Aabb& box, OctreeLink link) {
    assert(count < OctreeNode::kLanes);
    node.set_box(count, box);
    node.links[count++] = link;
  }
};

struct Cell {
  std::span<OctreeItem> items;
  uint32_t first;  // The place of its first item in the tree's order.
};

/// Splits the items into two halves, neither empty.
std::array<Cell, 2> halve(const Cell& cell) {
  const auto [items, first] = cell;
  assert(items.size() >= 2);
  Float4 low = Float4{} + kInfinity, high = -low;
  for (const OctreeItem& item : items) {
    low = min4(low, load4(item.key.data()));
    high = max4(high, load4(item.key.data()));
  }
  const Float4 spread = high - low;
  int axis = 0;
  for (int other = 1; other < 4; ++other) axis = spread[other] > spread[axis] ? other : axis;
  const float middle = low[axis] * 0.5F + high[axis] * 0.5F;

  // Swapping every item costs less than a branch that cannot be predicted.
  size_t below = 0;
  for (OctreeItem& item : items) {
    const bool is_below = item.key[axis] < middle;
    std::swap(item, items[below]);
    below += is_below ? 1 : 0;
  }
  if (below == 0 || below == items.size()) {  // They are all in one place.
    std::ranges::sort(items, {}, &OctreeItem::id);
    below = items.size() / 2;
  }
  return {Cell{items.first(below), first}, Cell{items.subspan(below), first + static_cast<uint32_t>(below)}};
}

class OctreeBuilder {
 public:
  OctreeBuilder(uint32_t count, FunctionRef<Aabb(uint32_t)> box_of, uint32_t max_items, bool planar)
      : box_of_(box_of), max_items_(std::max(max_items, 1U)) {
    const Vec3 axes{1, 1, planar ? 0.0F : 1.0F};
    items_.reserve(count);
    for (uint32_t id = 0; id < count; ++id) {
      const Aabb box = box_of(id);
      const Vec3 center = (box.min * 0.5F + box.max * 0.5F) * axes;
      const float size = max_component((box.max - box.min) * axes);
      items_.push_back({{center.x, center.y, center.z, size}, id});
    }
  }

  Octree build(uint32_t max_depth) {
    const size_t count = items_.size();
    tree_.order.resize(count);
    tree_.nodes.reserve(count / max_items_ / 3 + 1);
    tree_.nodes.emplace_back();
    if (count > 0) {
      const Siblings top = split({items_, 0}, 3 * std::min(max_depth, kMaxOctreeDepth));
      tree_.nodes[0] = top.node;
      tree_.stats.depth = top.height + (top.count > 1 ? 1 : 0);
      assert(tree_.stats.depth <= kMaxOctreeDepth);
    }
    items_ = FullVector<OctreeItem>();
    tree_.nodes.shrink_to_fit();
    tree_.stats.nodes = static_cast<uint32_t>(tree_.nodes.size());
    tree_.stats.bytes = tree_.nodes.size() * sizeof(OctreeNode);
    return std::move(tree_);
  }

 private:
  Siblings split(const Cell& cell, uint32_t halvings) {
    if (cell.items.size() <= max_items_ || halvings == 0) return leaf(cell);
    const auto [lower, upper] = halve(cell);
    Siblings a = split(lower, halvings - 1), b = split(upper, halvings - 1);

    // Nodes are made from the leaves up, so the many low ones are full. This rule gives the least height,
    // which is no more than a third of the halvings.
    if (a.height != b.height) close(a.height < b.height ? a : b);
    if (a.count + b.count > OctreeNode::kLanes) {
      close(a);
      close(b);
    }
    for (uint32_t lane = 0; lane < b.count; ++lane) a.add(b.node.box(lane), b.node.links[lane]);
    a.height = std::max(a.height, b.height);
    return a;
  }

  Siblings leaf(const Cell& cell) {
    const auto count = static_cast<uint32_t>(cell.items.size());
    const std::span<uint32_t> ids = std::span(tree_.order).subspan(cell.first, count);
    std::ranges::transform(cell.items, ids.begin(), &OctreeItem::id);
    std::ranges::sort(ids);
    Aabb box;
    for (const uint32_t id : ids) box = merge(box, box_of_(id));
    ++tree_.stats.leaves;
    tree_.stats.fullest_leaf = std::max(tree_.stats.fullest_leaf, count);
    Siblings only;
    only.add(box, {cell.first, count});
    return only;
  }

  /// Replaces the siblings with their parent.
  void close(Siblings& siblings) {
    if (siblings.count == 1) return;
    Siblings parent{.height = siblings.height + 1};
    parent.add(siblings.node.bounds(), {static_cast<uint32_t>(tree_.nodes.size()), 0});
    tree_.nodes.push_back(siblings.node);
    siblings = parent;
  }

  FunctionRef<Aabb(uint32_t)> box_of_;
  uint32_t max_items_;
  FullVector<OctreeItem> items_;
  Octree tree_;
};

}  // namespace

Octree build_octree(uint32_t count, FunctionRef<Aabb(uint32_t)> box_of, OctreeSettings settings,
                    bool planar) {
  return OctreeBuilder(count, box_of, settings.max_items, planar).build(settings.max_depth);
}

}  // namespace arbiter::physics
