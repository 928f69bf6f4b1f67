#include "physics/broadphase/box_list.hpp"

#include <bit>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/broadphase/box_list.cpp"
#include <hwy/foreach_target.h>

#include "physics/simd/lane_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

void find_boxes(const BoxList::Block* blocks, std::span<const uint32_t> ids, const Aabb& box,
                std::vector<uint32_t>& found) {
  constexpr size_t kSize = BoxList::Block::kSize;
  const Vec3s low = broadcast(box.min), high = broadcast(box.max);
  for (size_t first = 0; first < ids.size(); first += kLanes) {
    const auto side = [&](size_t row)
                          HWY_ATTR { return load(&blocks[first / kSize].sides[row][first % kSize]); };
    const Vec3s apart = max(low - Vec3s{side(3), side(4), side(5)}, Vec3s{side(0), side(1), side(2)} - high);
    for (uint32_t hits = bits(max_component(apart) <= 0); hits != 0; hits &= hits - 1) {
      if (const size_t i = first + std::countr_zero(hits); i < ids.size()) found.push_back(ids[i]);
    }
  }
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(find_boxes);
void BoxList::find(const Aabb& box, std::vector<uint32_t>& found) const {
  if (!ids_.empty()) HWY_DYNAMIC_DISPATCH(find_boxes)(blocks_.data(), ids_, box, found);
}

}  // namespace arbiter::physics
#endif
