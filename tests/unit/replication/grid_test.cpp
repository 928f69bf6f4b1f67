#include "replication/grid.hpp"

#include <random>

#include "tests/support/catch.hpp"

namespace arbiter::test {

TEST_CASE("the grid finds just the bodies that overlap a sphere") {
  using replication::Slot;
  const float offset_m = GENERATE(0.0F, 9e4F);
  std::mt19937 random(1);
  const auto any = [&](float most) { return std::uniform_real_distribution<float>(0, most)(random); };
  const auto place = [&] { return Vec3{any(40), any(40), any(40)} + splat(offset_m - 20); };
  replication::Grid grid(5);
  std::vector<replication::BoundingSphere> spheres(2000);
  replication::SlotSet skip;
  skip.reserve(spheres.size());
  size_t total = 0;
  for (int round = 0; round < 40; ++round) {
    const replication::BoundingSphere view{place(), any(20)};
    std::vector<Slot> expected, found;
    for (Slot slot = 0; slot < spheres.size(); ++slot) {
      // Some share one cell, and some are too large for any.
      spheres[slot] = {slot < 200 ? splat(offset_m + any(1)) : place(), any(slot % 50 == 0 ? 9 : 1)};
      const bool gone = random() % 8 == 0;
      gone ? grid.remove(slot) : grid.place(slot, spheres[slot]);
      random() % 2 == 0 ? skip.insert(slot) : skip.erase(slot);
      if (!gone && !skip.contains(slot) && overlaps(view, spheres[slot])) expected.push_back(slot);
    }
    REQUIRE(grid.find(view, skip, found));
    std::ranges::sort(found);
    REQUIRE(found == expected);
    total += found.size();
  }
  CHECK(total > 1000);
}

}  // namespace arbiter::test
