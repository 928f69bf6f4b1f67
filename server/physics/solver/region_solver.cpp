#include "physics/solver/region_solver.hpp"

#include <algorithm>

#include "physics/workers.hpp"

namespace arbiter::physics {
namespace {

// The fewest items that are worth handing to another thread.
constexpr uint32_t kBatchGrain = 6;
constexpr uint32_t kPreparedBodyGrain = 256;
constexpr uint32_t kSubstepGrain = 512;

}  // namespace

void RegionSolver::prepare(const SolverContext& context, const Region& region, BodyColors& colors,
                           WheelSolver& wheels, Executor& executor) {
  context_ = context;
  bodies_ = region.bodies;
  wheels_ = &wheels;
  executor_ = &executor;
  const auto count = static_cast<uint32_t>(bodies_.size());
  // One thread colours the constraints, while the others start on the bodies.
  ChunkQueue chunks(count, kPreparedBodyGrain);
  executor.for_each(std::max(count, 1U), kPreparedBodyGrain, [&](uint32_t begin, uint32_t, uint32_t) {
    if (begin == 0) color(region, colors);
    chunks.drain(
        [&](uint32_t first, uint32_t size) { prepare_bodies(context_, bodies_.subspan(first, size)); });
  });
  run(Pass::prepare);
}

void RegionSolver::color(const Region& region, BodyColors& colors) {
  contacts_.reset(colors.contacts);
  joints_.reset(colors.joints);
  for (const PendingConstraint& pending : region.constraints)
    (pending.is_joint ? joints_ : contacts_).add(pending.constraint, pending.kind, pending.last);
  const uint32_t lanes = lane_count();
  const size_t of_joints = joints_.build(lanes, joint_batch_bytes(), 1, region.first_sink);
  const size_t of_contacts = contacts_.build(lanes, contact_batch_bytes(context_.surface_effects),
                                             kContactFamilySize, region.first_sink);
  std::byte* const memory = memory_.take(of_joints + of_contacts);
  joints_.place(memory);
  contacts_.place(memory + of_joints);
}

void RegionSolver::solve(uint32_t substeps) {
  for (uint32_t substep = 1; substep <= substeps; ++substep) {
    context_.elapsed_s = static_cast<float>(substep) * context_.substep_s;
    if (substep > 1) {
      for_bodies(warm_start_bodies);
      run(Pass::warm_start, joints_, solve_joints);
    }
    run(Pass::solve);
    for_bodies(integrate_positions);
    if (substep < substeps) run(Pass::relax);
  }
  if (std::ranges::any_of(contacts_.batches(), &Batch::overlaps))
    run(Pass::depenetrate, contacts_, solve_contacts);
  run(Pass::relax_and_store);
  if (std::ranges::any_of(contacts_.batches(), &Batch::bounces))
    run(Pass::restitution, contacts_, solve_contacts);
  memory_.release();
}

void RegionSolver::run(Pass pass, GraphColoring& coloring, Kernel kernel) {
  for (const GraphColoring::Stage& stage : coloring.stages()) {
    const std::span<Batch> batches = coloring.batches();
    if (!stage.parallel) {
      for (uint32_t i = stage.kinds.front(); i < stage.kinds.back(); ++i)
        kernel(pass, context_, batches.subspan(i, 1));
      continue;
    }
    const uint32_t count = stage.kinds.back() - stage.kinds.front();
    // Constraints are in spatial order, so a thread that takes the same part of each kind reuses its cache.
    executor_->for_each(count, kBatchGrain, [&](uint32_t begin, uint32_t end, uint32_t) {
      for (uint32_t kind = 0; kind < GraphColoring::kKinds; ++kind) {
        const uint64_t size = stage.kinds[kind + 1] - stage.kinds[kind];
        if (size == 0) continue;
        const bool is_whole = end - begin == count;
        const size_t first = is_whole ? 0 : size * begin / count, last = is_whole ? size : size * end / count;
        if (first < last) kernel(pass, context_, batches.subspan(stage.kinds[kind] + first, last - first));
      }
    });
  }
}

void RegionSolver::run(Pass pass) {
  run(pass, joints_, solve_joints);
  wheels_->run(pass, context_, *executor_);
  run(pass, contacts_, solve_contacts);
}

void RegionSolver::for_bodies(void (*kernel)(const SolverContext&, std::span<const SolverBody>)) {
  executor_->for_each(
      static_cast<uint32_t>(bodies_.size()), kSubstepGrain,
      [&](uint32_t begin, uint32_t end, uint32_t) { kernel(context_, bodies_.subspan(begin, end - begin)); });
}

}  // namespace arbiter::physics
