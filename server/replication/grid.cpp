#include "replication/grid.hpp"

#include <array>
#include <span>

namespace arbiter::replication {
namespace {

constexpr int32_t kCellBits = 21;
constexpr float kFarthestCell = (1 << (kCellBits - 1)) - 1;
constexpr float kMaxSearch_cells = 8;  // From the centre outward.

uint64_t cell_key(int32_t x, int32_t y, int32_t z) {
  const auto low = [](int32_t value) { return static_cast<uint64_t>(value) & ((1 << kCellBits) - 1); };
  return low(x) | low(y) << kCellBits | low(z) << 2 * kCellBits;
}

}  // namespace

int32_t Grid::coordinate(float metres) const {
  return static_cast<int32_t>(clamp(std::floor(metres / cell_m_), -kFarthestCell, kFarthestCell));
}

void Grid::place(Slot slot, const BoundingSphere& sphere) {
  // A large body is in no cell, but in a list that every search visits.
  const Vec3 at = sphere.center;
  uint64_t key = kLargeBodies;
  if (sphere.radius <= cell_m_ / 2) {
    key = cell_key(coordinate(at.x), coordinate(at.y), coordinate(at.z));
    centers_ = merge(centers_, at);
    max_radius_m_ = max(max_radius_m_, sphere.radius);
  }
  if (slot >= places_.size()) places_.resize(slot + 1);
  if (const Place& place = places_[slot]; place.key == key) {
    cells_[place.cell][place.index].sphere = sphere;
    return;
  }

  remove(slot);
  const auto [entry, is_new] = cell_of_key_.try_emplace(key, cells_.size());
  if (is_new && free_cells_.empty()) {
    cells_.emplace_back();
  } else if (is_new) {
    entry->second = free_cells_.back();
    free_cells_.pop_back();
  }
  std::vector<Member>& members = cells_[entry->second];
  places_[slot] = {key, entry->second, static_cast<uint32_t>(members.size())};
  members.push_back({sphere, slot});
}

void Grid::remove(Slot slot) {
  if (slot >= places_.size() || places_[slot].key == kNowhere) return;
  const auto [key, cell, index] = places_[slot];
  std::vector<Member>& members = cells_[cell];
  members[index] = members.back();
  places_[members[index].slot].index = index;
  members.pop_back();
  places_[slot] = {};
  if (!members.empty()) return;
  members.shrink_to_fit();
  cell_of_key_.erase(key);
  free_cells_.push_back(cell);
}

bool Grid::may_reach(const BoundingSphere& sphere, int32_t x, int32_t y, int32_t z) const {
  constexpr float kHalfCell = 0.5F + 1.0F / 32;  // With room for rounding.
  const Vec3 middle = Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)} + splat(0.5F);
  const Vec3 gap = max(abs(sphere.center * (1 / cell_m_) - middle) - splat(kHalfCell), Vec3{}) * cell_m_;
  const float reach = sphere.radius + max_radius_m_;
  return length_squared(gap) <= reach * reach || max_component(abs(middle)) > kFarthestCell / 16;
}

bool Grid::find(const BoundingSphere& sphere, const SlotSet& skip, std::vector<Slot>& found) const {
  if (sphere.radius > kMaxSearch_cells * cell_m_) return false;
  const Vec3 reach = splat(sphere.radius + max_radius_m_);
  const Vec3 low = max(sphere.center - reach, centers_.min), high = min(sphere.center + reach, centers_.max);
  const int32_t last_x = coordinate(high.x), last_y = coordinate(high.y), last_z = coordinate(high.z);
  for (int32_t x = coordinate(low.x); x <= last_x; ++x) {
    for (int32_t y = coordinate(low.y); y <= last_y; ++y) {
      for (int32_t z = coordinate(low.z); z <= last_z; ++z) {
        if (may_reach(sphere, x, y, z)) search(cell_key(x, y, z), sphere, skip, found);
      }
    }
  }
  search(kLargeBodies, sphere, skip, found);
  return true;
}

void Grid::search(uint64_t key, const BoundingSphere& sphere, const SlotSet& skip,
                  std::vector<Slot>& found) const {
  const auto entry = cell_of_key_.find(key);
  if (entry == cell_of_key_.end()) return;
  // Half of the bodies are skipped, so that test has no branch. Few of the others are near.
  constexpr size_t kBatch = 64;
  std::array<const Member*, kBatch> candidates;
  for (std::span<const Member> rest = cells_[entry->second]; !rest.empty();) {
    const std::span<const Member> batch = rest.first(std::min(rest.size(), kBatch));
    rest = rest.subspan(batch.size());
    size_t count = 0;
    for (const Member& member : batch) {
      candidates[count] = &member;
      count += skip.contains(member.slot) ? 0 : 1;
    }
    for (const Member* member : std::span(candidates).first(count)) {
      if (overlaps(sphere, member->sphere)) found.push_back(member->slot);
    }
  }
}

}  // namespace arbiter::replication
