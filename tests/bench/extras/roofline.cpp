// How far the solver's sub-steps are from what one core can do, at the end of `pyramid` and of `pile`.

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <iterator>

#include "physics/tuning.hpp"
#include "physics/world.hpp"
#include "tests/bench/descriptions.hpp"
#include "tests/bench/process.hpp"
#include "tests/bench/roofline/census.hpp"
#include "tests/bench/roofline/machine.hpp"

namespace arbiter::bench {
namespace {

constexpr int kSteps = 4;  // From the saved world: the same ones are counted and timed.
constexpr int kRounds = 15;
/// Each sub-step pushes and relaxes every contact.
constexpr double kSweeps = 2 * physics::tuning::kSubstepRate_hz * kStep_s;

Scene scene_named(const std::string& name) { return name == "pile" ? pile() : pyramid(); }

std::vector<std::byte> saved_at_end(const Scene& scene) {
  physics::World world(world_settings(scene));
  for_each_body_def(scene, [&](const physics::BodyDef& def) { world.add_body(def); });
  for (uint32_t step = 0; step < scene.steps; ++step) {
    world.step();
    world.forget_changes();
  }
  return world.save();
}

struct Replay {
  double step_ms = INFINITY, solve_ms = INFINITY, manifolds = 0;
};

/// The times are the least of the steps'. A resting scene's steps are alike, but the first finds cold memory.
Replay replay(const Scene& scene, std::span<const std::byte> saved) {
  std::vector<physics::BodyDef> defs;
  for_each_body_def(scene, [&](const physics::BodyDef& def) { defs.push_back(def); });
  const physics::JointDef no_joint;
  physics::World world(world_settings(scene));
  world.restore(
      saved, [&](physics::BodyId body) -> const physics::BodyDef& { return defs[body.serial - 1]; },
      [&](physics::JointId) -> const physics::JointDef& { return no_joint; });
  world.profile_with(now_ns);
  Replay result;
  for (int step = 0; step < kSteps; ++step) {
    result.step_ms = std::min(result.step_ms, time_ms([&] { world.step(); }));
    result.solve_ms = std::min(result.solve_ms, static_cast<double>(world.profile().solve) / 1e6);
    world.forget_changes();
  }
  result.manifolds = world.counts().manifolds;
  return result;
}

Census count_solver(const std::string& name, std::span<const std::byte> saved) {
  const File input = temporary_file();
  if (std::fwrite(saved.data(), saved.size(), 1, input.get()) != 1 || std::fflush(input.get()) != 0)
    throw std::runtime_error("cannot write a temporary file");
  return take_census("arbiter::physics::RegionSolver::solve(unsigned int)", {name}, input.get());
}

/// A floor is the time that one resource would need, if nothing else took any.
Figures roofline(const std::string& name) {
  const Scene scene = scene_named(name);
  const std::vector<std::byte> saved = saved_at_end(scene);
  const Census census = count_solver(name, saved);
  const double flops = census.arithmetic * kFloatsPerVector;
  const double working_set = census.bytes_into_l2 / kSteps / kSweeps;

  // The solver and the machine take turns, and each is given its best round.
  Replay best;
  double flops_per_s = 0, l1_per_s = 0, l2_per_s = 0, outer_per_s = 0;
  for (int round = 0; round < kRounds; ++round) {
    best = std::ranges::min(best, replay(scene, saved), {}, &Replay::solve_ms);
    flops_per_s = std::max(flops_per_s, measure_flops_per_s());
    l1_per_s = std::max(l1_per_s, measure_bytes_per_s(sysconf(_SC_LEVEL1_DCACHE_SIZE) / 2));
    l2_per_s = std::max(l2_per_s, measure_bytes_per_s(sysconf(_SC_LEVEL2_CACHE_SIZE) / 2));
    outer_per_s = std::max(outer_per_s, measure_bytes_per_s(static_cast<size_t>(working_set)));
  }

  const auto millions = [](double total) { return total / kSteps / 1e6; };
  const auto floor_ms = [](double total, double per_s) { return total / kSteps / per_s * 1000; };
  const double arithmetic_ms = floor_ms(flops, flops_per_s), l1_ms = floor_ms(census.bytes_loaded, l1_per_s);
  const double l2_ms = floor_ms(census.bytes_into_l1, l2_per_s),
               outer_ms = floor_ms(census.bytes_into_l2, outer_per_s);
  return {{"manifolds", best.manifolds},
          {"step_ms", best.step_ms},
          {"solve_ms", best.solve_ms},
          {"million_instructions", millions(census.instructions)},
          {"million_arithmetic", millions(census.arithmetic)},
          {"million_shuffles", millions(census.shuffles)},
          {"million_loads", millions(census.loads)},
          {"million_stores", millions(census.stores)},
          {"mflop", millions(flops)},
          {"loaded_mb", millions(census.bytes_loaded)},
          {"stored_mb", millions(census.bytes_stored)},
          {"into_l1_mb", millions(census.bytes_into_l1)},
          {"into_l2_mb", millions(census.bytes_into_l2)},
          {"working_set_mb", working_set / 1e6},
          {"peak_gflops", flops_per_s / 1e9},
          {"l1_gb_per_s", l1_per_s / 1e9},
          {"l2_gb_per_s", l2_per_s / 1e9},
          {"outer_gb_per_s", outer_per_s / 1e9},
          {"arithmetic_floor_ms", arithmetic_ms},
          {"l1_floor_ms", l1_ms},
          {"l2_floor_ms", l2_ms},
          {"outer_floor_ms", outer_ms},
          {"share_of_limit", std::max({arithmetic_ms, l1_ms, l2_ms, outer_ms}) / best.solve_ms}};
}

}  // namespace

Figures measure(const Job& job) {
  select_simd({.simd = "avx2"});  // Callgrind has nothing wider.
  if (job.name != "roofline") {
    // This is the run that count_solver() starts.
    std::ios::sync_with_stdio(false);
    const std::string saved(std::istreambuf_iterator<char>(std::cin), {});
    replay(scene_named(job.name), std::as_bytes(std::span(saved)));
    return {};
  }
  Figures figures;
  for (const std::string name : {"pyramid", "pile"})
    for (const Figure& figure : roofline(name)) figures.push_back({name + '_' + figure.name, figure.value});
  return figures;
}

}  // namespace arbiter::bench
