#include "physics/solver/regions.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "physics/solver/union_find.hpp"

namespace arbiter::physics {
namespace {

/// A region aims at this many contacts, whose memory is about that of a level 2 cache.
constexpr uint32_t kRegionContacts = 1536;
/// A pivot takes as much memory as this many contacts.
constexpr uint32_t kContactsPerPivot = 3;
/// Fewer bodies than this would waste lanes.
constexpr uint32_t kMinRegionBodies = 256;
constexpr uint32_t kMaxRegionBodies = 2048;
/// With few constraints, it takes this many bodies to outgrow the cache.
constexpr uint32_t kMinBodiesToCut = 65536;
/// After finding that one island has most of the bodies, it does not look again for this many steps.
constexpr uint32_t kPauseSteps = 30;

/// A counting sort, which is stable.
template <class Items, class Item>
void sort_by_region(const Items& items, uint32_t regions, const auto& region_of, std::vector<Item>& sorted,
                    std::vector<uint32_t>& starts) {
  // Each region's cursor starts one place up, so that it ends as the start of the next region.
  starts.assign(regions + 2, 0);
  for (const Item& item : items) ++starts[region_of(item) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted.resize(items.size());
  for (const Item& item : items) sorted[starts[region_of(item) + 1]++] = item;
  starts.pop_back();
}

}  // namespace

void Regions::reset(uint32_t bodies) {
  constraints_.clear();
  joints_ = pivots_ = 0;
  bodies_.resize(bodies);
}

/// A kinematic body joins islands too, since its displacement grows from sub-step to sub-step.
void Regions::find_islands() {
  UnionFind islands(roots_, bodies_.size());
  for (const PendingConstraint& pending : constraints_) {
    if (pending.constraint.a != kImmovable && pending.constraint.b != kImmovable)
      islands.unite(pending.constraint.a, pending.constraint.b);
  }
  islands.flatten();
}

void Regions::cut(uint32_t workers, bool keep_whole) {
  const auto count = static_cast<uint32_t>(bodies_.size());
  const size_t load = constraints_.size() + size_t{kContactsPerPivot - 1} * pivots_;
  // With several workers, each should get a few regions.
  const size_t wanted = std::min<size_t>(size_t{count} * kRegionContacts / (load + 1),
                                         workers > 1 ? count / (2 * workers) : count);
  const auto size =
      static_cast<uint32_t>(std::bit_floor(std::clamp<size_t>(wanted, kMinRegionBodies, kMaxRegionBodies)));
  const bool is_large =
      count > 2 * size && (workers > 1 || load > 2 * kRegionContacts || count >= kMinBodiesToCut);
  pause_ -= pause_ > 0 ? 1 : 0;
  if (is_large && !keep_whole && pause_ == 0) {
    find_islands();
    if (std::ranges::count(roots_, roots_[count / 2]) < std::ssize(roots_) / 2)
      return sort_into_regions(size);
    pause_ = kPauseSteps;
  }
  std::iota(bodies_.begin(), bodies_.end(), 1U);
  body_starts_ = {0, count};
  constraint_starts_ = {0, static_cast<uint32_t>(constraints_.size())};
}

/// A region has the islands whose roots are among `size` bodies.
void Regions::sort_into_regions(uint32_t size) {
  const auto count = static_cast<uint32_t>(bodies_.size());
  const uint32_t regions = count / size + 1;
  const auto of_body = [&](SolverBody body) { return roots_[body & ~kReadOnly] >> std::countr_zero(size); };
  const auto of_constraint = [&](const PendingConstraint& pending) {
    return std::max(of_body(pending.constraint.a), of_body(pending.constraint.b));
  };
  sort_by_region(std::views::iota(1U, count + 1), regions, of_body, bodies_, body_starts_);
  std::swap(constraints_, unsorted_);
  sort_by_region(unsorted_, regions, of_constraint, constraints_, constraint_starts_);
}

}  // namespace arbiter::physics
