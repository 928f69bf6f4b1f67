// The walk of a ray through an octree, nearest child first, compiled once for each SIMD level. Each visits
// the same leaves in the same order.

#if defined(ARBITER_WALK_RAY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_WALK_RAY_INL
#undef ARBITER_WALK_RAY_INL
#else
#define ARBITER_WALK_RAY_INL
#endif

#include <hwy/cache_control.h>

#include <bit>

#include "physics/shapes/walk_box-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

using KeyTag = hn::RebindToSigned<NodeTag>;
inline constexpr KeyTag kKeyTag;
inline constexpr uint32_t kNodeParts = OctreeNode::kLanes / kNodeStride;
inline constexpr int32_t kLaneBits = OctreeNode::kLanes - 1;
inline constexpr int32_t kNoKey = INT32_MAX;

/// The children of a node that a ray has yet to visit. A child's key is the bits of the distance at which the
/// ray enters it, with its lane in the lowest three. So the nearest is found with no branch to mispredict.
struct Waiting {
  hn::Vec<KeyTag> keys[kNodeParts];

  /// In every lane.
  HWY_INLINE hn::Vec<KeyTag> least() const {
    return hn::MinOfLanes(kKeyTag, hn::Min(keys[0], keys[kNodeParts - 1]));
  }
  /// Removes the least key and returns it.
  HWY_INLINE int32_t take() {
    const auto key = least();
    for (auto& part : keys) part = hn::IfThenElse(part == key, hn::Set(kKeyTag, kNoKey), part);
    return hn::GetLane(key);
  }
};

/// The greatest key of a child that is within reach.
HWY_INLINE int32_t last_key(float reach) { return std::bit_cast<int32_t>(reach + 0.0F) | kLaneBits; }

/// A ray, prepared for the slab test against boxes that are grown by a margin above 0.
class SlabRay {
 public:
  HWY_INLINE SlabRay(const Ray& ray, Vec3 margin) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const NodeFloats origin = hn::Set(kNodeTag, ray.origin[axis]),
                       direction = hn::Set(kNodeTag, ray.direction[axis]);
      const NodeFloats lead = hn::CopySignToAbs(hn::Set(kNodeTag, margin[axis]), direction);
      // A finite inverse keeps 0 times infinity out of rays that run along a side.
      const NodeFloats speed = hn::Max(hn::Abs(direction), hn::Set(kNodeTag, 1e-20F));
      const NodeFloats velocity = hn::CopySignToAbs(speed, direction);
      const size_t backward = 3 * (std::bit_cast<uint32_t>(ray.direction[axis]) >> 31);
      near_[axis] = {origin + lead, hn::Set(kNodeTag, 1 - kSlack) / velocity, axis + backward};
      far_[axis] = {origin - lead, hn::Set(kNodeTag, 1 + kSlack) / velocity, axis + 3 - backward};
    }
  }

  HWY_INLINE Waiting children_met(const OctreeNode& node) const {
    hwy::Prefetch(node.links.data());
    Waiting met;
    for (uint32_t part = 0; part < kNodeParts; ++part) {
      const uint32_t lane = part * kNodeStride;
      const auto cross = [&](const Side& side) HWY_ATTR {
        return (hn::Load(kNodeTag, &node.sides[side.row][lane]) - side.origin) * side.inverse;
      };
      const NodeFloats in =
          hn::Max(hn::Max(cross(near_[0]), cross(near_[1])), hn::Max(cross(near_[2]), hn::Zero(kNodeTag)));
      const NodeFloats out = hn::Min(hn::Min(cross(far_[0]), cross(far_[1])), cross(far_[2]));
      const auto distance = hn::And(hn::BitCast(kKeyTag, in), hn::Set(kKeyTag, kNoKey - kLaneBits));
      met.keys[part] = hn::IfThenElse(hn::RebindMask(kKeyTag, in <= out),
                                      hn::Or(distance, hn::Iota(kKeyTag, lane)), hn::Set(kKeyTag, kNoKey));
    }
    return met;
  }

 private:
  /// Boxes are entered this much early and left this much late, which outweighs rounding.
  static constexpr float kSlack = 1e-6F;

  struct Side {
    NodeFloats origin, inverse;
    size_t row;
  };
  Side near_[3], far_[3];
};

/// `visit` takes a leaf, and returns how far the ray still has to look.
template <class Visit>
HWY_INLINE void walk_ray(const OctreeNode* nodes, const Ray& ray, Vec3 margin, const Visit& visit) {
  struct Level {
    Waiting waiting;
    const OctreeNode* node;
    int32_t least_key;  // Of this level and all above it, so that one test ends the walk.
  };
  const SlabRay slabs(ray, margin);
  int32_t limit = last_key(ray.max_distance);
  std::array<Level, kMaxOctreeDepth + 2> stack;
  Level* top = stack.data();
  top->least_key = kNoKey;

  const OctreeNode* node = nodes;
  Waiting waiting = slabs.children_met(*node);
  for (;;) {
    if (const int32_t key = waiting.take(); key <= limit) {
      const OctreeLink& link = node->links[key & kLaneBits];
      const int32_t next = hn::GetLane(waiting.least());
      top[1] = {waiting, node, std::min(next, top->least_key)};
      top += next <= limit ? 1 : 0;
      if (link.count > 0) {
        limit = last_key(visit(link));
      } else {
        // Only a chain of leaves is this deep, and what waits beside the link to its next node are leaves.
        if (HWY_UNLIKELY(top == &stack.back())) {
          for (int32_t rest = waiting.take(); rest <= limit; rest = waiting.take()) {
            limit = last_key(visit(node->links[rest & kLaneBits]));
          }
          --top;
        }
        node = nodes + link.index;
        waiting = slabs.children_met(*node);
        continue;
      }
    }
    if (top->least_key > limit) return;
    waiting = top->waiting;
    node = top->node;
    --top;
  }
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
