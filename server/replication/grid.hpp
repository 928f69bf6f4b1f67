#pragma once

#include <unordered_map>

#include "physics/math/aabb.hpp"
#include "replication/slot_set.hpp"

namespace arbiter::replication {

struct BoundingSphere {
  Vec3 center;
  float radius = 0;

  friend bool operator==(const BoundingSphere&, const BoundingSphere&) = default;
};

inline bool overlaps(const BoundingSphere& a, const BoundingSphere& b) {
  const float reach = a.radius + b.radius;
  return length_squared(a.center - b.center) <= reach * reach;
}

/// A spatial hash, so that finding the bodies near a player costs nothing for those far away.
class Grid {
 public:
  explicit Grid(float cell_m) : cell_m_(cell_m) {}

  /// Adds or moves a body.
  void place(Slot slot, const BoundingSphere& sphere);
  void remove(Slot slot);
  /// Appends the bodies that overlap the sphere, but for those in `skip`. Returns false, having appended
  /// none, if the sphere covers too many cells for that to pay.
  bool find(const BoundingSphere& sphere, const SlotSet& skip, std::vector<Slot>& found) const;

 private:
  static constexpr uint64_t kNowhere = UINT64_MAX;
  static constexpr uint64_t kLargeBodies = UINT64_MAX - 1;

  struct Member {
    BoundingSphere sphere;
    Slot slot = 0;
  };
  struct Place {
    uint64_t key = kNowhere;
    uint32_t cell = 0, index = 0;
  };

  int32_t coordinate(float metres) const;
  /// False only if no body in that cell can overlap the sphere.
  bool may_reach(const BoundingSphere& sphere, int32_t x, int32_t y, int32_t z) const;
  void search(uint64_t key, const BoundingSphere& sphere, const SlotSet& skip,
              std::vector<Slot>& found) const;

  float cell_m_;
  std::unordered_map<uint64_t, uint32_t> cell_of_key_;
  std::vector<std::vector<Member>> cells_;
  std::vector<uint32_t> free_cells_;
  std::vector<Place> places_;
  // Of all the bodies that have ever been in a cell.
  Aabb centers_;
  float max_radius_m_ = 0;
};

}  // namespace arbiter::replication
