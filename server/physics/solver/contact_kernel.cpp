// Runs each pass of the solver over batches of contacts, with the kernel of their kind.

#include "physics/math/prefetch.hpp"
#include "physics/solver/kernels.hpp"
#include "physics/solver/manifold.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/contact_kernel.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/contact_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {
namespace {

/// Manifolds lie scattered, and only two passes touch them. This fetches the cache lines of some fields.
HWY_INLINE void prefetch_manifolds(std::span<const Batch> batches, size_t index, auto... fields) {
  if (index >= batches.size()) return;
  for (const Constraint& constraint : std::span(batches[index].constraints, kLanes)) {
    if (const auto* manifold = static_cast<const Manifold*>(constraint.source))
      (prefetch(&(manifold->*fields)), ...);
  }
}

/// A solve is one long chain of dependent operations. So each batch is applied only after the next has been
/// solved, and the processor works on the two at once (software pipelining).
template <class Kernel, Pass kPass>
HWY_NOINLINE void run_kind(const SolverContext& context, std::span<Batch> batches) {
  if constexpr (kPass == Pass::solve || kPass == Pass::relax || kPass == Pass::relax_and_store) {
    std::array<typename Kernel::Solution, 2> solutions;
    for (size_t i = 0; i <= batches.size(); ++i) {
      if (kPass == Pass::relax_and_store) prefetch_manifolds(batches, i, &Manifold::separations);
      if (i < batches.size())
        kernel_of<Kernel>(batches[i]).begin(kPass, context, batches[i], solutions[i % 2]);
      if (i > 0)
        kernel_of<Kernel>(batches[i - 1]).finish(kPass, context, batches[i - 1], solutions[(i - 1) % 2]);
    }
  } else {
    for (size_t i = 0; i < batches.size(); ++i) {
      if (kPass == Pass::prepare)
        prefetch_manifolds(batches, i + 1, &Manifold::normal, &Manifold::separations,
                           Kernel::kPatch ? &Manifold::arm1 : &Manifold::separations);
      kernel_of<Kernel>(batches[i]).run(kPass, context, batches[i]);
    }
  }
}

template <Pass kPass>
void run_batches(const SolverContext& context, std::span<Batch> batches) {
  static constexpr std::array kByKind{run_kind<Contacts<1, 1>, kPass>, run_kind<Contacts<1, 2>, kPass>,
                                      run_kind<Contacts<1, 4>, kPass>, run_kind<Contacts<2, 1>, kPass>,
                                      run_kind<Contacts<2, 2>, kPass>, run_kind<Contacts<2, 4>, kPass>};
  assert(batches[0].kind < kByKind.size());
  kByKind[batches[0].kind](context, batches);
}

}  // namespace

void solve_contacts(Pass pass, const SolverContext& context, std::span<Batch> batches) {
  if (pass == Pass::prepare) run_batches<Pass::prepare>(context, batches);
  if (pass == Pass::solve) run_batches<Pass::solve>(context, batches);
  if (pass == Pass::relax) run_batches<Pass::relax>(context, batches);
  if (pass == Pass::depenetrate) run_batches<Pass::depenetrate>(context, batches);
  if (pass == Pass::relax_and_store) run_batches<Pass::relax_and_store>(context, batches);
  if (pass == Pass::restitution) run_batches<Pass::restitution>(context, batches);
}

std::array<uint32_t, GraphColoring::kKinds> contact_batch_bytes(bool surface_effects) {
  const auto with = [&](uint32_t own) -> uint32_t {
    return sizeof(BatchBodies) + own + (surface_effects ? sizeof(SurfaceRows) : 0);
  };
  return {with(sizeof(Contacts<1, 1>)), with(sizeof(Contacts<1, 2>)), with(sizeof(Contacts<1, 4>)),
          with(sizeof(Contacts<2, 1>)), with(sizeof(Contacts<2, 2>)), with(sizeof(Contacts<2, 4>))};
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(solve_contacts);
void solve_contacts(Pass pass, const SolverContext& context, std::span<Batch> batches) {
  HWY_DYNAMIC_DISPATCH(solve_contacts)(pass, context, batches);
}

HWY_EXPORT(contact_batch_bytes);
std::array<uint32_t, GraphColoring::kKinds> contact_batch_bytes(bool surface_effects) {
  return HWY_DYNAMIC_DISPATCH(contact_batch_bytes)(surface_effects);
}

}  // namespace arbiter::physics
#endif
