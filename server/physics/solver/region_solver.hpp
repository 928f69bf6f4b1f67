#pragma once

#include "physics/executor.hpp"
#include "physics/solver/batch_memory.hpp"
#include "physics/solver/kernels.hpp"
#include "physics/solver/regions.hpp"
#include "physics/solver/wheel_solver.hpp"

namespace arbiter::physics {

/// How many colours each body has, which is its number of constraints. Regions fill in their own bodies.
struct BodyColors {
  std::vector<GraphColoring::Used> contacts, joints;  // By SolverBody; empty if the step has none.
};

/// Takes one region after another through all the sub-steps of a step.
class alignas(64) RegionSolver {
 public:
  /// Colours the constraints, and loads them and the bodies. The executor and the wheels serve solve() too.
  void prepare(const SolverContext& context, const Region& region, BodyColors& colors, WheelSolver& wheels,
               Executor& executor);
  void solve(uint32_t substeps);

  /// Checks the colours of the last region that was solved.
  bool has_valid_colors(std::vector<uint32_t>& scratch) const {
    return contacts_.is_valid(scratch) && joints_.is_valid(scratch);
  }

 private:
  using Kernel = void (*)(Pass, const SolverContext&, std::span<Batch>);

  void color(const Region& region, BodyColors& colors);
  void run(Pass pass, GraphColoring& coloring, Kernel kernel);
  void run(Pass pass);
  void for_bodies(void (*kernel)(const SolverContext&, std::span<const SolverBody>));

  SolverContext context_;
  std::span<const SolverBody> bodies_;
  WheelSolver* wheels_ = nullptr;
  Executor* executor_ = nullptr;
  GraphColoring contacts_, joints_;
  BatchMemory memory_;
};

}  // namespace arbiter::physics
