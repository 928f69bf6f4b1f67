#include "tests/bench/job.hpp"

#include <algorithm>
#include <numeric>

namespace arbiter::bench {

Figures summarize(std::vector<double> times_ms) {
  std::ranges::sort(times_ms);
  const double total_ms = std::accumulate(times_ms.begin(), times_ms.end(), 0.0);
  const size_t rank = (times_ms.size() * 99 + 99) / 100;
  return {{"mean_ms", total_ms / static_cast<double>(times_ms.size())}, {"p99_ms", times_ms.at(rank - 1)}};
}

}  // namespace arbiter::bench
