#include "physics/solver/graph_coloring.hpp"

#include <utility>

namespace arbiter::physics {

/// How many constraints the colour has of the next kind of this one's family that has any.
uint32_t GraphColoring::count_of_next_kind(uint32_t bucket, uint32_t family_size) const {
  for (++bucket; bucket % kKinds % family_size != 0; ++bucket) {
    if (counts_[bucket] > 0) return counts_[bucket];
  }
  return 0;
}

size_t GraphColoring::build(uint32_t lanes, const std::array<uint32_t, kKinds>& batch_bytes,
                            uint32_t family_size, SolverBody first_sink) {
  batches_.clear();
  stages_.clear();
  for (uint32_t kind = 0; kind < kKinds; ++kind) batch_bytes_[kind] = (batch_bytes[kind] + 63) / 64 * 64;

  std::array<uint32_t, kBuckets> next;  // In `sorted_`.
  size_t bytes = 0;
  for (uint32_t group = 0; group < 2; ++group) {
    for (uint64_t left = std::exchange(colors_[group], 0); left != 0; left &= left - 1) {
      const auto color = static_cast<uint32_t>(std::countr_zero(left));
      Stage& stage = stages_.emplace_back(Stage{.parallel = color < kColors});
      SolverBody sink = first_sink;
      uint32_t carried = 0;  // Constraints that take the first lanes of a later kind.
      for (uint32_t kind = 0; kind < kKinds; ++kind) {
        const uint32_t bucket = (group * (kColors + 1) + color) * kKinds + kind;
        const uint32_t step = stage.parallel ? lanes : 1;
        stage.kinds[kind] = static_cast<uint32_t>(batches_.size());
        next[bucket] = stage.kinds[kind] * lanes + carried;
        if (counts_[bucket] == 0) continue;
        uint32_t count = carried + std::exchange(counts_[bucket], 0);
        const uint32_t rest = count & (step - 1), later = count_of_next_kind(bucket, family_size);
        carried = rest <= (-later & (step - 1)) ? rest : 0;
        count -= carried;
        for (uint32_t done = 0; done < count; done += step) {
          batches_.push_back({.sink = stage.parallel ? sink++ : sink, .kind = static_cast<uint8_t>(kind)});
          bytes += batch_bytes_[kind];
        }
      }
      stage.kinds.back() = static_cast<uint32_t>(batches_.size());
    }
  }

  sorted_.assign(batches_.size() * lanes, {});
  for (size_t i = 0; i < batches_.size(); ++i) batches_[i].constraints = &sorted_[i * lanes];
  for (size_t i = 0; i < pending_.size(); ++i) {
    const uint32_t bucket = pending_buckets_[i];
    sorted_[next[bucket]] = pending_[i];
    next[bucket] += bucket / kKinds % (kColors + 1) == kColors ? lanes : 1;
  }
  pending_.clear();
  pending_buckets_.clear();
  return bytes;
}

void GraphColoring::place(std::byte* memory) {
  for (Batch& batch : batches_) batch.memory = std::exchange(memory, memory + batch_bytes_[batch.kind]);
}

bool GraphColoring::is_valid(std::vector<uint32_t>& stage_of) const {
  stage_of.assign(used_.size(), UINT32_MAX);
  for (uint32_t i = 0; i < stages_.size(); ++i) {
    const size_t lanes = sorted_.size() / batches_.size();
    const auto& [kinds, parallel] = stages_[i];
    for (size_t k = kinds.front() * lanes; parallel && k < kinds.back() * lanes; ++k) {
      for (const SolverBody body : {sorted_[k].a, sorted_[k].b}) {
        if ((body & kReadOnly) == 0 && std::exchange(stage_of[body], i) == i) return false;
      }
    }
  }
  return true;
}

}  // namespace arbiter::physics
