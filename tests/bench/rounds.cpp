#include "tests/bench/rounds.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

namespace arbiter::bench {
namespace {

Result run_process(const std::filesystem::path& program, const Job& job) {
  std::array<std::string, 5> words{program, job.name, std::to_string(job.size), std::to_string(job.threads),
                                   job.simd};
  std::array<char*, words.size() + 1> arguments{};
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  const std::unique_ptr<FILE, int (*)(FILE*)> output(std::tmpfile(), std::fclose);
  if (!output) throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);

  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return {{"failed", "killed by signal " + std::to_string(WTERMSIG(status))}};
  if (status != 0) return {{"failed", "exit status " + std::to_string(WEXITSTATUS(status))}};
  std::fseek(output.get(), 0, SEEK_SET);
  return Result::parse(output.get());
}

/// Adds `name`, the ratio of two runs' figures, if both have them.
void add_ratio(Result& run, const std::string& name, const Result& other, const char* figure) {
  if (run.contains(figure) && other.contains(figure))
    run[name] = run[figure].get<double>() / other[figure].get<double>();
}

Result run_with_control(const Contest& contest, const Contender& contender) {
  Result run = run_process(contender.program, contest.job);
  if (contest.control.empty()) return run;
  Job job = contest.job;
  job.name = contest.control;
  const Result control = run_process(contender.program, job);
  if (control.contains("failed")) run["failed"] = control["failed"];
  add_ratio(run, "time_vs_" + job.name, control, "mean_ms");
  add_ratio(run, "memory_vs_" + job.name, control, "added_rss_mb");
  return run;
}

void add_medians(Result& result, const std::vector<Result>& runs) {
  Result samples = Result::object();
  for (const Result& run : runs)
    for (const auto& figure : run.items()) samples[figure.key()].push_back(figure.value());

  for (const auto& figure : samples.items()) {
    const std::string& name = figure.key();
    if (!figure.value()[0].is_number()) {
      result[name] = figure.value()[0];
      continue;
    }
    auto values = figure.value().get<std::vector<double>>();
    std::ranges::sort(values);
    const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    result[name] = name == "threads" ? Result(static_cast<uint32_t>(median)) : Result(median);
    if (values.size() > 1 && name.starts_with("time_vs_"))
      result[name + "_range"] = {values.front(), values.back()};
  }
}

}  // namespace

std::vector<Result> hold(const Contest& contest) {
  const size_t count = contest.contenders.size();
  std::vector<std::vector<Result>> runs(count);
  for (uint32_t round = 0; round < contest.rounds; ++round) {
    // A different engine goes first each time.
    for (size_t turn = 0; turn < count; ++turn) {
      const size_t i = (round + turn) % count;
      runs[i].push_back(run_with_control(contest, contest.contenders[i]));
    }
    for (size_t i = 1; i < count; ++i)
      add_ratio(runs[i].back(), "time_vs_" + contest.contenders[0].engine, runs[0].back(), "mean_ms");
  }

  const Job& job = contest.job;
  const std::string scene = job.size == 0 ? job.name : job.name + ':' + std::to_string(job.size);
  std::vector<Result> results;
  for (size_t i = 0; i < count; ++i) {
    results.push_back({{"scene", scene}, {"engine", contest.contenders[i].engine}});
    add_medians(results.back(), runs[i]);
  }
  return results;
}

}  // namespace arbiter::bench
