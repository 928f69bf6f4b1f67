#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "physics/math/vec3.hpp"

namespace arbiter::physics {

/// Four lanes that every CPU has, for loops too short to repay a dispatch at run time.
using Float4 = float __attribute__((vector_size(16)));
using Mask4 = int32_t __attribute__((vector_size(16)));

/// As `v[axis]`, but without a branch to mispredict.
inline float component(const Vec3& v, size_t axis) {
  float value = 0;
  std::memcpy(&value, reinterpret_cast<const std::byte*>(&v) + axis * sizeof(float), sizeof(float));
  return value;
}

inline Float4 load4(const float* unaligned) {
  Float4 four;
  std::memcpy(&four, unaligned, sizeof four);
  return four;
}

inline Float4 min4(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 max4(Float4 a, Float4 b) { return a > b ? a : b; }
inline float min_lane(Float4 a) { return min(min(a[0], a[1]), min(a[2], a[3])); }
inline float max_lane(Float4 a) { return max(max(a[0], a[1]), max(a[2], a[3])); }

/// The index of the greatest of the values that `four(0)` to `four(groups - 1)` give. Ties go to the lowest.
template <class Four>
[[gnu::always_inline]] inline uint32_t arg_max(size_t groups, const Four& four) {
  Mask4 indices{0, 1, 2, 3}, best_indices{};
  Float4 best = Float4{} - kInfinity;
  for (size_t group = 0; group < groups; ++group) {
    const Float4 values = four(group);
    best_indices = values > best ? indices : best_indices;
    best = max4(best, values);  // A comparison of its own, so that it need not wait for that one.
    indices += 4;
  }
  const Float4 of_pairs = max4(best, __builtin_shufflevector(best, best, 1, 0, 3, 2));
  const Float4 top = max4(of_pairs, __builtin_shufflevector(of_pairs, of_pairs, 2, 3, 0, 1));
  const Mask4 tied = best < top ? indices : best_indices,
              across = __builtin_shufflevector(tied, tied, 2, 3, 0, 1);
  const Mask4 lower = tied < across ? tied : across;
  return static_cast<uint32_t>(lower[0] < lower[1] ? lower[0] : lower[1]);
}

/// Bit i is set if lane i is.
inline uint32_t bits(Mask4 mask) {
#ifdef __SSE2__
  return static_cast<uint32_t>(__builtin_ia32_movmskps(reinterpret_cast<Float4>(mask)));
#else
  return static_cast<uint32_t>((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

}  // namespace arbiter::physics
