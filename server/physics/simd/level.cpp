#include "physics/simd/level.hpp"

#include <hwy/targets.h>

namespace arbiter::physics {
namespace {

int64_t targets_of(SimdLevel level) {
  switch (level) {
    case SimdLevel::automatic:
      return HWY_TARGETS;
    case SimdLevel::baseline:
      return HWY_STATIC_TARGET;
    case SimdLevel::avx2:
      return HWY_AVX2;
    case SimdLevel::avx512:
      return HWY_AVX3;
    case SimdLevel::neon:
      return HWY_NEON;
  }
  return 0;
}

}  // namespace

bool select_simd(SimdLevel level) {
  static const int64_t available = hwy::SupportedTargets() & HWY_TARGETS;
  const int64_t wanted = targets_of(level) & available;
  if (wanted == 0) return false;
  hwy::DisableTargets(~wanted);
  return true;
}

std::string_view simd_name() {
  const int64_t enabled = hwy::SupportedTargets() & HWY_TARGETS;
  if ((enabled & HWY_AVX3) != 0) return "avx512";
  if ((enabled & HWY_AVX2) != 0) return "avx2";
  return (enabled & HWY_NEON) != 0 ? "neon" : "baseline";
}

}  // namespace arbiter::physics
