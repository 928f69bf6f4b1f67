#include "physics/solver/graph_coloring.hpp"

#include <utility>

namespace arbiter::physics {

size_t GraphColoring::build(uint32_t lanes, const std::array<uint32_t, kKinds>& batch_bytes,
                            SolverBody first_sink) {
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
      for (uint32_t kind = 0; kind < kKinds; ++kind) {
        const uint32_t bucket = (group * (kColors + 1) + color) * kKinds + kind;
        const uint32_t count = std::exchange(counts_[bucket], 0), step = stage.parallel ? lanes : 1;
        stage.kinds[kind] = static_cast<uint32_t>(batches_.size());
        next[bucket] = stage.kinds[kind] * lanes;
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
