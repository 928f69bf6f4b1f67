#include <stdexcept>

#include "tests/bench/catalog.hpp"

namespace arbiter::bench {

Figures measure(const Job& job) {
  for (const Benchmark& benchmark : catalog())
    if (benchmark.name == job.name) return benchmark.run(job, make_engine);
  throw std::invalid_argument("no benchmark is named " + job.name);
}

}  // namespace arbiter::bench
