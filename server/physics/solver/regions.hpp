#pragma once

#include <span>
#include <vector>

#include "physics/solver/graph_coloring.hpp"
#include "physics/solver/pivot_kernel.hpp"

namespace arbiter::physics {

/// A constraint, and the arguments for GraphColoring::add().
struct PendingConstraint {
  Constraint constraint;
  uint8_t kind;
  bool is_joint;
  bool last;
};

struct Region {
  std::span<const SolverBody> bodies;
  std::span<const PendingConstraint> constraints;
  SolverBody first_sink = 0;
};

/// Cache blocking: cuts a large step into groups of whole islands, each of which runs all its sub-steps while
/// it is in one core's cache. Constraints that share a body keep their order, so results do not change.
class Regions {
 public:
  void reset(uint32_t bodies);
  void add(const PendingConstraint& pending) {
    constraints_.push_back(pending);
    joints_ += pending.is_joint ? 1 : 0;
    pivots_ += pending.is_joint && pending.kind >= kHingePivot ? 1 : 0;
  }
  void cut(uint32_t workers, bool keep_whole);

  bool has_joints() const { return joints_ > 0; }
  bool has_contacts() const { return constraints_.size() > joints_; }
  uint32_t count() const { return static_cast<uint32_t>(body_starts_.size() - 1); }
  Region operator[](uint32_t i) const {
    return {part(bodies_, body_starts_, i), part(constraints_, constraint_starts_, i)};
  }
  std::span<const SolverBody> all_bodies() const { return bodies_; }

 private:
  template <class Item>
  static std::span<const Item> part(const std::vector<Item>& items, const std::vector<uint32_t>& starts,
                                    uint32_t i) {
    return std::span(items).subspan(starts[i], starts[i + 1] - starts[i]);
  }

  void find_islands();
  void sort_into_regions(uint32_t size);

  std::vector<PendingConstraint> constraints_, unsorted_;
  uint32_t joints_ = 0, pivots_ = 0;
  uint32_t pause_ = 0;  // In steps.
  std::vector<SolverBody> bodies_;
  std::vector<uint32_t> constraint_starts_, body_starts_;
  std::vector<SolverBody> roots_;  // By body: the root of its island.
};

}  // namespace arbiter::physics
