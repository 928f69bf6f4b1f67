#include "replication/open_pairs.hpp"

namespace arbiter::replication {

void OpenPairs::open(Slot a, Slot b, bool trigger, const physics::Touch& touch, Onset onset) {
  if (free_.empty()) {
    free_.push_back(static_cast<uint32_t>(pairs_.size()));
    pairs_.emplace_back();
  }
  const uint32_t index = free_.back();
  free_.pop_back();
  pairs_[index] = {{a, b},
                   trigger,
                   touch,
                   std::move(onset),
                   {static_cast<uint32_t>(lists_[a].size()), static_cast<uint32_t>(lists_[b].size())}};
  lists_[a].push_back(index);
  lists_[b].push_back(index);
}

const OpenPairs::Pair* OpenPairs::find(Slot a, Slot b, bool trigger) const {
  for (const uint32_t index : of(of(a).size() < of(b).size() ? a : b)) {
    if (pairs_[index].bodies == std::array{a, b} && pairs_[index].trigger == trigger) return &pairs_[index];
  }
  return nullptr;
}

void OpenPairs::close_all(Slot body) {
  while (!of(body).empty()) erase(of(body).back());
}

void OpenPairs::erase(uint32_t index) {
  for (int side = 0; side < 2; ++side) {
    const Slot body = pairs_[index].bodies[side];
    const uint32_t place = pairs_[index].places[side];
    std::vector<uint32_t>& list = lists_[body];
    Pair& last = pairs_[list.back()];
    last.places[last.bodies[0] == body ? 0 : 1] = place;
    list[place] = list.back();
    list.pop_back();
  }
  free_.push_back(index);
}

}  // namespace arbiter::replication
