arbiter_library(simd SOURCES level.cpp PUBLIC hwy::hwy)
# One target for each level of --simd. Vectors of unknown size (SVE) cannot be members of a struct.
target_compile_definitions(arbiter_simd PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_EMU128|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
