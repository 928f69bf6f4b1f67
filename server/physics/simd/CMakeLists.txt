arbiter_library(simd SOURCES level.cpp PUBLIC hwy::hwy)
# One target for each level of --simd. Vectors of unknown size (SVE) cannot be members of a struct.
target_compile_definitions(arbiter_simd PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_EMU128|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  # Highway marks its NEON code +crypto, and g++ will not inline that into an implicit constructor that lacks
  # the mark. No such instruction is emitted.
  target_compile_options(arbiter_simd PUBLIC -march=armv8-a+crypto -Wno-psabi)
  # Its NEON vectors have an empty constructor, across which g++ would drop the zeros of `Lanes{}`.
  target_compile_options(arbiter_simd PUBLIC $<$<CXX_COMPILER_ID:GNU>:-flifetime-dse=1>)
endif()
