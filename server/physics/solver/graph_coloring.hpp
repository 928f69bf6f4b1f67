#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace arbiter::physics {

/// An index into the solver's arrays of awake bodies. A kinematic body's has kReadOnly set.
using SolverBody = uint32_t;
inline constexpr SolverBody kReadOnly = 1U << 31;
/// Stands for every body that is static or asleep.
inline constexpr SolverBody kImmovable = 0 | kReadOnly;

/// A manifold or joint, and the bodies that it joins.
struct Constraint {
  void* source = nullptr;  // Null in a lane that is only padding.
  SolverBody a = kImmovable, b = kImmovable;
};

/// As many constraints of one kind as there are lanes.
struct Batch {
  const Constraint* constraints;
  void* memory;  // For the kernel's own layout.
  /// A spare body that takes what is written to those that cannot move. No other thread shares it.
  SolverBody sink;
  uint8_t kind;
  bool bounces = false;   // Whether any has restitution.
  bool overlaps = false;  // Whether any is deeper than its load explains.
  bool turns = false;     // Whether the two bodies of any turn together.
  bool conveys = false;   // Whether any is on a belt.
  bool resists_rolling = false;
};

/// Greedy graph colouring: no two constraints of a colour write the same body, so SIMD lanes and threads can
/// solve a colour in any order. Only the order of add() affects results. After Catto, "SIMD Matters", 2024,
/// https://box2d.org/posts/2024/08/simd-matters/
class GraphColoring {
 public:
  static constexpr uint32_t kKinds = 8;

  /// The batches of one colour.
  struct Stage {
    std::array<uint32_t, kKinds + 1> kinds;  // The first batch of each, and the end.
    bool parallel;                           // False for the overflow colour.
  };

  /// A body's colours, as a set of bits in each of the two groups.
  using Used = std::array<uint32_t, 2>;

  /// The most sinks that build() gives out.
  static size_t most_sinks(size_t constraints, uint32_t lanes) {
    return std::min<size_t>(constraints, constraints / lanes + kKinds);
  }

  /// Starts afresh. `used` is by SolverBody, and must be zero for the bodies of the constraints to come.
  void reset(std::span<Used> used) { used_ = used; }

  /// Constraints marked `last` get colours after all the others, so they win a conflict.
  void add(const Constraint& constraint, uint32_t kind, bool last);

  /// Sorts the constraints into batches, and returns the bytes of memory that they need. `batch_bytes` is
  /// each kind's. The spare bodies from `first_sink` on become sinks. Kinds come in families, in which a
  /// later kind's kernel serves an earlier one too, and takes its last few if it has lanes to spare.
  size_t build(uint32_t lanes, const std::array<uint32_t, kKinds>& batch_bytes, uint32_t family_size,
               SolverBody first_sink);
  /// Gives the batches that memory, which starts a cache line.
  void place(std::byte* memory);
  /// Whether no body is written twice in a parallel stage. `stage_of` is scratch memory.
  bool is_valid(std::vector<uint32_t>& stage_of) const;

  std::span<const Stage> stages() const { return stages_; }
  std::span<Batch> batches() { return batches_; }

 private:
  /// In each of the two groups. A body's further constraints go to an overflow colour, which is serial.
  static constexpr uint32_t kColors = 32;
  static constexpr uint32_t kBuckets = 2 * (kColors + 1) * kKinds;

  uint32_t count_of_next_kind(uint32_t bucket, uint32_t family_size) const;

  std::span<Used> used_;
  std::array<uint32_t, kKinds> batch_bytes_{};
  std::vector<Constraint> pending_;
  std::vector<uint16_t> pending_buckets_;
  std::array<uint32_t, kBuckets> counts_{};
  std::array<uint64_t, 2> colors_{};  // A bit for each that is in use, by group.

  std::vector<Constraint> sorted_;
  std::vector<Batch> batches_;
  std::vector<Stage> stages_;
};

[[gnu::always_inline]] inline void GraphColoring::add(const Constraint& constraint, uint32_t kind,
                                                      bool last) {
  assert(kind < kKinds && (constraint.a & ~kReadOnly) < used_.size() &&
         (constraint.b & ~kReadOnly) < used_.size());
  const uint32_t group = last ? 1 : 0;
  uint32_t shared = 0;  // Any number of constraints may read a body that none of them moves.
  uint32_t& a = (constraint.a & kReadOnly) != 0 ? shared : used_[constraint.a][group];
  uint32_t& b = (constraint.b & kReadOnly) != 0 ? shared : used_[constraint.b][group];
  const uint32_t taken = a | b, lowest_free = ~taken & (taken + 1);
  a |= lowest_free;
  b |= lowest_free;

  const uint32_t bucket = (group * (kColors + 1) + std::countr_one(taken)) * kKinds + kind;
  ++counts_[bucket];
  colors_[group] |= uint64_t{1} << std::countr_one(taken);
  pending_.push_back(constraint);
  pending_buckets_.push_back(static_cast<uint16_t>(bucket));
}

}  // namespace arbiter::physics
