// Octree traversal for a box, compiled once for each SIMD level. All visit the same leaves in the same order.

#if defined(ARBITER_TRAVERSE_BOX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_TRAVERSE_BOX_INL
#undef ARBITER_TRAVERSE_BOX_INL
#else
#define ARBITER_TRAVERSE_BOX_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "physics/shapes/octree.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using NodeTag = hn::CappedTag<float, OctreeNode::kLanes>;
using NodeFloats = hn::Vec<NodeTag>;
using WordTag = hn::RebindToUnsigned<NodeTag>;
using NodeWords = hn::Vec<WordTag>;
inline constexpr NodeTag kNodeTag;
inline constexpr WordTag kWordTag;
inline constexpr uint32_t kNodeStride = hn::MaxLanes(kNodeTag);

HWY_INLINE uint32_t bits_of(hn::Mask<NodeTag> mask) {
  uint8_t bits[8];
  hn::StoreMaskBits(kNodeTag, mask, bits);
  return bits[0];
}

HWY_INLINE uint32_t lowest_lane(uint32_t bits) { return static_cast<uint32_t>(__builtin_ctz(bits)); }

/// Stores the chosen lanes side by side, and returns how many. It writes a whole vector.
HWY_INLINE uint32_t append(NodeWords words, hn::Mask<WordTag> chosen, uint32_t* end) {
  hn::StoreU(hn::Compress(words, chosen), kWordTag, end);
  return static_cast<uint32_t>(hn::CountTrue(kWordTag, chosen));
}

/// The lanes whose interval from `low` to `high` overlaps the box's along one axis.
HWY_INLINE hn::Mask<NodeTag> spans_meet(NodeFloats low, NodeFloats high, const Aabb& box, int axis) {
  return hn::And(low <= hn::Set(kNodeTag, box.max[axis]), high >= hn::Set(kNodeTag, box.min[axis]));
}

struct LeafList {
  static constexpr uint32_t kVisitAt = 56;

  OctreeLink operator[](uint32_t i) const { return {indices[i], counts[i]}; }

  std::array<uint32_t, kVisitAt + OctreeNode::kLanes> indices, counts;
  uint32_t size;
};

/// `visit` takes the leaves a list at a time, and returns whether to go on. So does this. A small box meets
/// about ten nodes, so a branch for each child would be mispredicted more often than all else costs.
template <class Visit>
HWY_INLINE bool traverse_box(const OctreeNode* nodes, const Aabb& query, const Visit& visit) {
  // An infinite box would overlap the unused lanes.
  constexpr Vec3 kLargest = splat(std::numeric_limits<float>::max());
  const Aabb box{max(query.min, -kLargest), min(query.max, kLargest)};
  // The first nodes are taken breadth first, so that their cache misses overlap. Depth first bounds the rest.
  constexpr uint32_t kBreadthFirst = 24;
  std::array<uint32_t, OctreeNode::kLanes*(kBreadthFirst + kMaxOctreeDepth + 2)> open;
  LeafList leaves;
  uint32_t first = 0, end = 0, found = 0;
  for (const OctreeNode* node = nodes;; node = nodes + open[first < kBreadthFirst ? first++ : --end]) {
    assert(end + OctreeNode::kLanes <= open.size());
    for (uint32_t lane = 0; lane < OctreeNode::kLanes; lane += kNodeStride) {
      const auto along = [&](int axis) HWY_ATTR {
        return spans_meet(hn::Load(kNodeTag, &node->sides[axis][lane]),
                          hn::Load(kNodeTag, &node->sides[3 + axis][lane]), box, axis);
      };
      const auto meets = hn::RebindMask(kWordTag, hn::And(hn::And(along(0), along(1)), along(2)));
      const NodeWords low = hn::Load(kWordTag, &node->links[lane].index),
                      high = hn::Load(kWordTag, &node->links[lane + kNodeStride / 2].index);
      const NodeWords indices = hn::ConcatEven(kWordTag, high, low),
                      counts = hn::ConcatOdd(kWordTag, high, low);
      const auto is_branch = counts == hn::Zero(kWordTag), is_leaf = hn::AndNot(is_branch, meets);
      end += append(indices, hn::And(is_branch, meets), &open[end]);
      append(indices, is_leaf, &leaves.indices[found]);
      found += append(counts, is_leaf, &leaves.counts[found]);
    }
    if (first < end && HWY_LIKELY(found < LeafList::kVisitAt)) continue;
    leaves.size = std::exchange(found, 0);
    if (!visit(leaves)) return false;
    if (first == end) return true;
  }
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
