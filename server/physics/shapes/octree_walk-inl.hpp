// The two walks of an octree, compiled once for each SIMD level. Every level visits the same leaves in the
// same order.

#if defined(ARBITER_OCTREE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_OCTREE_WALK_INL
#undef ARBITER_OCTREE_WALK_INL
#else
#define ARBITER_OCTREE_WALK_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "physics/shapes/octree.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using NodeTag = hn::CappedTag<float, OctreeNode::kLanes>;
using NodeFloats = hn::Vec<NodeTag>;
inline constexpr NodeTag kNodeTag;
inline constexpr uint32_t kNodeStride = hn::MaxLanes(kNodeTag);
inline constexpr uint32_t kWalkStack = OctreeNode::kLanes * (kMaxOctreeDepth + 2);

HWY_INLINE uint32_t bits_of(hn::Mask<NodeTag> mask) {
  uint8_t bits[8];
  hn::StoreMaskBits(kNodeTag, mask, bits);
  return bits[0];
}

HWY_INLINE uint32_t lowest_lane(uint32_t bits) { return static_cast<uint32_t>(__builtin_ctz(bits)); }

/// The lanes whose span from `low` to `high` reaches into the box's along one axis.
HWY_INLINE hn::Mask<NodeTag> spans_meet(NodeFloats low, NodeFloats high, const Aabb& box, int axis) {
  return hn::And(low <= hn::Set(kNodeTag, box.max[axis]), high >= hn::Set(kNodeTag, box.min[axis]));
}

HWY_INLINE uint32_t overlapping_lanes(const OctreeNode& node, const Aabb& box) {
  uint32_t bits = 0;
  for (uint32_t lane = 0; lane < OctreeNode::kLanes; lane += kNodeStride) {
    const auto along = [&](int axis) HWY_ATTR {
      return spans_meet(hn::Load(kNodeTag, &node.sides[axis][lane]),
                        hn::Load(kNodeTag, &node.sides[3 + axis][lane]), box, axis);
    };
    bits |= bits_of(hn::And(hn::And(along(0), along(1)), along(2))) << lane;
  }
  return bits;
}

template <class Visit>
HWY_INLINE void walk_box(const OctreeNode* nodes, const Aabb& query, const Visit& visit) {
  // An infinite box would meet the lanes that are not in use.
  constexpr Vec3 kLargest = splat(std::numeric_limits<float>::max());
  const Aabb box{max(query.min, -kLargest), min(query.max, kLargest)};
  std::array<uint32_t, kWalkStack> stack;
  uint32_t size = 0;
  for (const OctreeNode* node = nodes;; node = nodes + stack[--size]) {
    for (uint32_t bits = overlapping_lanes(*node, box); bits != 0; bits &= bits - 1) {
      const OctreeLink link = node->links[lowest_lane(bits)];
      if (link.count == 0) {
        stack[size++] = link.index;
      } else {
        visit(link);
      }
    }
    if (size == 0) return;
  }
}

/// A ray, prepared for the slab test against boxes that are grown by a margin above 0.
class SlabRay {
 public:
  HWY_INLINE SlabRay(const Ray& ray, Vec3 margin) {
    for (int axis = 0; axis < 3; ++axis) {
      // A finite inverse keeps 0 times infinity out of rays that run along a side.
      const float direction = ray.direction[axis];
      const float inverse = 1 / std::copysign(max(std::abs(direction), 1e-20F), direction);
      const float lead = std::copysign(margin[axis], direction);
      const uint32_t backward = std::bit_cast<uint32_t>(direction) >> 31;
      axes_[axis] = {hn::Set(kNodeTag, ray.origin[axis] + lead),
                     hn::Set(kNodeTag, ray.origin[axis] - lead),
                     hn::Set(kNodeTag, inverse * (1 - kSlack)),
                     hn::Set(kNodeTag, inverse * (1 + kSlack)),
                     axis + 3 * backward,
                     axis + 3 - 3 * backward};
    }
  }

  /// The lanes that the ray enters within `reach`, and the distance at which it enters each.
  HWY_INLINE uint32_t lanes_met(const OctreeNode& node, float reach, float* distances) const {
    uint32_t bits = 0;
    for (uint32_t lane = 0; lane < OctreeNode::kLanes; lane += kNodeStride) {
      const auto enter = [&](const Axis& axis) HWY_ATTR {
        return (hn::Load(kNodeTag, &node.sides[axis.near_side][lane]) - axis.near_origin) * axis.near_inverse;
      };
      const auto leave = [&](const Axis& axis) HWY_ATTR {
        return (hn::Load(kNodeTag, &node.sides[axis.far_side][lane]) - axis.far_origin) * axis.far_inverse;
      };
      const NodeFloats in =
          hn::Max(hn::Max(enter(axes_[0]), enter(axes_[1])), hn::Max(enter(axes_[2]), hn::Zero(kNodeTag)));
      const NodeFloats out = hn::Min(hn::Min(leave(axes_[0]), leave(axes_[1])),
                                     hn::Min(leave(axes_[2]), hn::Set(kNodeTag, reach)));
      hn::Store(in, kNodeTag, distances + lane);
      bits |= bits_of(in <= out) << lane;
    }
    return bits;
  }

 private:
  /// Boxes are entered this much early and left this much late, which outweighs rounding.
  static constexpr float kSlack = 1e-6F;

  struct Axis {
    NodeFloats near_origin, far_origin, near_inverse, far_inverse;
    uint32_t near_side, far_side;
  };
  Axis axes_[3];
};

/// `visit` takes a leaf, and returns how far the ray still has to look.
template <class Visit>
HWY_INLINE void walk_ray(const OctreeNode* nodes, const Ray& ray, Vec3 margin, const Visit& visit) {
  struct Pending {
    const OctreeLink* link;
    float distance;
  };
  const SlabRay slabs(ray, margin);
  float reach = ray.max_distance;
  std::array<Pending, kWalkStack> stack;
  uint32_t size = 0;
  OctreeLink link;
  for (;;) {
    if (link.count == 0) {
      const OctreeNode& node = nodes[link.index];
      alignas(32) float distances[OctreeNode::kLanes];
      uint32_t bits = slabs.lanes_met(node, reach, distances);
      if (std::has_single_bit(bits)) {
        link = node.links[lowest_lane(bits)];
        continue;
      }
      for (const uint32_t floor = size; bits != 0; bits &= bits - 1) {
        const uint32_t lane = lowest_lane(bits);
        // Only a chain of leaves is deep enough to fill the stack, and its nodes have one branch each.
        if (floor + 2 * OctreeNode::kLanes > kWalkStack && node.links[lane].count > 0) {
          reach = visit(node.links[lane]);
          continue;
        }
        uint32_t at = size++;
        for (; at > floor && stack[at - 1].distance < distances[lane]; --at) stack[at] = stack[at - 1];
        stack[at] = {&node.links[lane], distances[lane]};
      }
    } else {
      reach = visit(link);
    }
    do {
      if (size == 0) return;
    } while (stack[--size].distance > reach);
    link = *stack[size].link;
  }
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
