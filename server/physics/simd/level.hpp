#pragma once

#include <cstdint>
#include <string_view>

namespace arbiter::physics {

enum class SimdLevel : uint8_t { automatic, baseline, avx2, avx512, neon };

/// Picks the kernels that the whole process runs; no result depends on it. Not while a world steps.
/// Returns false, and changes nothing, if this CPU lacks the level.
[[nodiscard]] bool select_simd(SimdLevel level);

/// The level in use, as `--simd` spells it.
std::string_view simd_name();

}  // namespace arbiter::physics
