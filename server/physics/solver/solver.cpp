#include "physics/solver/solver.hpp"

#include <algorithm>

#include "physics/workers.hpp"

namespace arbiter::physics {
namespace {

constexpr uint32_t kBodyGrain = 512;
/// Threads that share a region pass its bodies between their caches at every colour. That pays only for a
/// region with this many constraints.
constexpr size_t kMinSharedConstraints = 6000;

}  // namespace

Solver::Solver(const WorldSettings& settings, Executor& executor)
    : executor_(executor),
      substeps_(static_cast<uint32_t>(std::ceil(tuning::kSubstepRate_hz / settings.tick_rate))),
      workers_(executor.workers()) {
  const float step_s = 1 / settings.tick_rate, substep_s = step_s / static_cast<float>(substeps_);
  context_ = {.step_s = step_s,
              .substep_s = substep_s,
              .gravity = settings.gravity,
              .bounce_threshold = settings.bounce_threshold,
              .kill_height = settings.kill_height,
              .planar = settings.planar,
              .contact = make_softness(tuning::kContactSpring, substep_s),
              .static_contact = make_softness(tuning::kStaticContactSpring, substep_s),
              .joint = make_softness(tuning::kJointSpring, substep_s)};
}

void Solver::begin(BodyRecords records, std::span<const uint32_t> awake, bool surface_effects) {
  const auto count = static_cast<uint32_t>(awake.size());
  previous_.resize(count + 1);
  inverse_masses_.resize(count + 1);
  marks_.assign(count + 1, 0);
  context_.marks = marks_.data();
  context_.records = records;
  context_.awake = awake.data();
  context_.surface_effects = surface_effects;
  context_.previous = previous_.data();
  context_.inverse_masses = inverse_masses_.data();
  wheels_.clear();
  regions_.reset(count);
}

uint32_t Solver::make_room() {
  const size_t bodies = previous_.size();
  size_t sinks = 0;
  for (uint32_t i = 0; i < regions_.count(); ++i)
    sinks = std::max(sinks, GraphColoring::most_sinks(regions_[i].constraints.size(), lane_count()));
  velocities_.resize(bodies + sinks * workers_.size());
  displacements_.resize(velocities_.size());
  context_.velocities = velocities_.data();
  context_.displacements = displacements_.data();
  colors_.contacts.assign(regions_.has_contacts() ? bodies : 0, {});
  colors_.joints.assign(regions_.has_joints() ? bodies : 0, {});
  return static_cast<uint32_t>(sinks);
}

void Solver::solve(FunctionRef<void(bool)> lap) {
  // Regions know nothing of wheels, which may join two islands.
  regions_.cut(executor_.workers(), /*keep_whole=*/!wheels_.empty());
  const uint32_t sinks = make_room();
  const auto solve_region = [&](Region region, uint32_t worker, Executor& executor, bool is_timed) {
    region.first_sink = static_cast<SolverBody>(previous_.size()) + worker * sinks;
    workers_[worker].prepare(context_, region, colors_, wheels_, executor);
    if (is_timed) lap(false);
    workers_[worker].solve(substeps_);
    if (is_timed) lap(true);
  };

  const auto is_shared = [&](const Region& region) {
    return region.constraints.size() >= kMinSharedConstraints;
  };
  for (uint32_t i = 0; i < regions_.count(); ++i) {
    if (is_shared(regions_[i])) solve_region(regions_[i], 0, executor_, true);
  }
  ChunkQueue queue(regions_.count(), 1);
  executor_.for_each(regions_.count(), 1, [&](uint32_t, uint32_t, uint32_t worker) {
    queue.drain([&](uint32_t i, uint32_t) {
      if (!is_shared(regions_[i])) solve_region(regions_[i], worker, serial_executor(), worker == 0);
    });
  });
}

void Solver::replace(SolverBody body, const Twist& displacement, const Twist& velocity) {
  assert(body > 0 && body < marks_.size());
  displacements_[body] = {displacement.linear, 1, displacement.angular};
  velocities_[body] = velocity;
  marks_[body] |= kSolvedDirectly;
}

std::span<const uint8_t> Solver::finish(uint32_t step, bool keep_trails) {
  context_.refits_early = step % tuning::kBoxLookahead_steps == 0;
  const std::span<const SolverBody> bodies = regions_.all_bodies();
  outcomes_.resize(bodies.size());
  executor_.for_each(
      static_cast<uint32_t>(bodies.size()), kBodyGrain, [&](uint32_t begin, uint32_t end, uint32_t) {
        finalize_bodies(context_, bodies.subspan(begin, end - begin), keep_trails, outcomes_.data());
      });
  return outcomes_;
}

bool Solver::refit(BodyRecords records, uint32_t slot) {
  context_.records = records;
  context_.refits_early = false;
  return refit_body(context_, slot);
}

}  // namespace arbiter::physics
