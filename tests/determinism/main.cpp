// arbiter-determinism THREADS,... FILE...: verifies the recordings with each count of threads, at each SIMD
// level that this CPU has. It links as little as can be, since it is built with many compilers.

#include <cstdio>
#include <sstream>

#include "physics/simd/level.hpp"
#include "recording/verifier.hpp"

namespace {

using namespace arbiter;

/// Returns how many of the files diverge.
int verify_all(std::span<char*> files, uint32_t threads) {
  const auto pool = physics::make_thread_pool(threads);
  int failures = 0;
  uint64_t ticks = 0;
  for (const char* file : files) {
    try {
      const recording::Recording recording(file);
      recording::Verifier verifier(recording, recording.first_tick(), {}, *pool);
      while (verifier.next() != nullptr) ++ticks;
    } catch (const std::exception& error) {
      std::printf("%s\n", error.what());
      ++failures;
    }
  }
  std::printf("  %-8s %u threads: %s %llu ticks\n", std::string(physics::simd_name()).c_str(),
              pool->workers(), failures > 0 ? "DIVERGED within" : "the same for",
              static_cast<unsigned long long>(ticks));
  return failures;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("usage: arbiter-determinism THREADS,... FILE...\n", stderr);
    return 2;
  }
  using enum physics::SimdLevel;
  int failures = 0;
  // On aarch64 the baseline is NEON.
  for (const physics::SimdLevel level : {baseline, avx2, avx512}) {
    if (!physics::select_simd(level)) continue;
    std::istringstream counts(argv[1]);
    for (uint32_t threads = 0; counts >> threads; counts.ignore())
      failures += verify_all({argv + 2, argv + argc}, threads);
  }
  return failures == 0 ? 0 : 1;
}
