#pragma once
// Runs a job on several programs in turn, and boils the rounds down to one result each.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/bench/job.hpp"

namespace arbiter::bench {

using Result = nlohmann::ordered_json;

struct Contender {
  std::string engine;
  std::filesystem::path program;
};

struct Contest {
  Job job;
  std::string control;  // The name of a job to run just after each run of this one, or empty.
  uint32_t rounds = 1;
  std::vector<Contender> contenders;  // Times are compared with the first one's.
};

/// Each figure is its median over the rounds. A ratio is taken within each round, and comes with its range.
std::vector<Result> hold(const Contest& contest);

}  // namespace arbiter::bench
