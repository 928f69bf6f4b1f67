// The general joint constraint, for one joint in each SIMD lane. The locked axes are solved exactly, as one
// block, and then each spring, drive and limit against the mass that the block leaves.

#include <algorithm>

#include "physics/solver/joint_constraint.hpp"
#include "physics/solver/kernels.hpp"
#include "physics/solver/pivot_kernel.hpp"
#include "physics/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/joint_kernel.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/joint_bodies.hpp"
#include "physics/solver/joint_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {
namespace {

/// In a planar world, a hinge's locked axes are level only to within rounding. An axis with less than this
/// fraction of the bodies' angular inverse mass cannot be turned about, and so must not lock the free one.
constexpr float kLeastTurnability = 1e-10F;

/// What only a general joint needs. Its limits and drives follow it in memory.
struct JointFrames {
  Both<Quats> first;  // In the world, at the start of the step.
  Axes axes;          // Of frame a, now.
  Column<6> locks;
  uint32_t limit_count;
  bool has_spring;
  SpringLanes<6> spring;
};

/// With 3 axes, a ball joint in the world's axes. With 6, any joint, along and about the axes of frame a.
template <size_t kAxes>
class Joints {
 public:
  HWY_INLINE void run(Pass pass, const SolverContext& context, const Batch& batch) {
    if (pass == Pass::prepare) prepare(context, batch);
    if (pass == Pass::prepare || pass == Pass::warm_start)
      return bodies_.warm_start(context, batch, wrench_of(add_rows(impulses_)));
    if (pass == Pass::solve) return solve(context, batch, context.joint);
    linearize(context, batch);
    solve(context, batch, Softness{});
    bodies_.end_substep();
    if (pass == Pass::relax_and_store) store_impulses(context, batch);
  }

  HWY_INLINE LaneMask exceeds_error(Lanes metres, float radians) const {
    LaneMask apart = is_longer(vec3(errors_), metres);
    if constexpr (kGeneral) {
      apart = apart | (length(vec3(errors_, 3)) > radians);
      if (frames_[0].has_spring) apart = apart | frames_[0].spring.is_violated(metres, radians);
      for (const LimitLanes<6>& limit : limits()) apart = apart | limit.is_violated(metres, radians);
    }
    return apart;
  }

 private:
  static constexpr bool kGeneral = kAxes == 6;

  HWY_INLINE std::span<LimitLanes<6>> limits() {
    return {reinterpret_cast<LimitLanes<6>*>(this + 1), frames_[0].limit_count};
  }
  HWY_INLINE std::span<const LimitLanes<6>> limits() const {
    return {reinterpret_cast<const LimitLanes<6>*>(this + 1), frames_[0].limit_count};
  }

  HWY_INLINE void prepare(const SolverContext& context, const Batch& batch) {
    JointConstraint spare;
    const Records<JointConstraint> joints = sources_of(batch, spare);
    [[maybe_unused]] const Both<Quats> rotations = bodies_.load(context, batch, joints);
    impulses_ = column<kAxes>(xyz(gather(joints, &JointConstraint::linear_impulse)),
                              xyz(gather(joints, &JointConstraint::angular_impulse)));
    if constexpr (kGeneral) {
      JointFrames& frames = frames_[0];
      frames.first = frames_of(joints, rotations);
      frames.locks = column<6>(xyz(gather(joints, &JointConstraint::linear_locks)),
                               xyz(gather(joints, &JointConstraint::angular_locks)));
      frames.limit_count = most_rows(joints);
      assert(frames.limit_count <= kRowCapacities[batch.kind - 1]);
      frames.has_spring = std::ranges::any_of(joints, &JointConstraint::spring_count);
      JointRow idle;
      if (frames.has_spring) frames.spring.load(springs_at(joints, 0, idle));
      for (size_t i = 0; i < limits().size(); ++i) limits()[i].load(rows_at(joints, i, idle));
    }
    linearize(context, batch);
    add_reactions(-1);
  }

  HWY_INLINE Column<kAxes> add_rows(Column<kAxes> impulses) const {
    if constexpr (kGeneral) {
      if (frames_[0].has_spring) frames_[0].spring.add_impulse(impulses);
      for (const LimitLanes<6>& limit : limits()) limit.add_impulse(impulses);
    }
    return impulses;
  }

  /// Between steps, the locks' impulses include their reactions to the rows.
  HWY_INLINE void add_reactions(float sign) {
    if constexpr (kGeneral) {
      const Column<6> sum = add_rows({});
      for (size_t i = 0; i < 6; ++i) impulses_[i] += sum[i] * frames_[0].locks[i] * sign;
    }
  }

  /// Finds the errors and masses at the bodies' present poses.
  HWY_INLINE void linearize(const SolverContext& context, const Batch& batch) {
    const auto [turns, offset] = bodies_.follow(context, batch);
    if constexpr (kGeneral) {
      JointFrames& frames = frames_[0];
      const Quats frame_a = turns.a * frames.first.a;
      frames.axes = axes_of(frame_a);
      bodies_.a.anchor += offset;  // The axes turn with frame a, so its impulse acts at b's anchor.
      const JointPose pose{to_local(frames.axes, offset),
                           short_way(inverse(frame_a) * (turns.b * frames.first.b))};
      errors_ = column<6>(pose.offset * vec3(frames.locks),
                          angular_lock_errors(pose.rotation, vec3(frames.locks, 3)));
      Matrix<6> k{};
      add_response(k, bodies_.a, frames.axes);
      add_response(k, bodies_.b, frames.axes);
      const Lanes noise = kLeastTurnability * (k[3][3] + k[4][4] + k[5][5]);
      block_.factor(only_locked(k, frames.locks), column<6>(splat(0), splat(noise)));
      if (frames.has_spring) frames.spring.linearize(pose, k, block_, context.substep_s);
      for (LimitLanes<6>& limit : limits()) limit.linearize(pose, k, block_);
    } else {
      errors_ = column(offset);
      block_.factor(bodies_.point_response());
    }
  }

  HWY_INLINE Wrench wrench_of(const Column<kAxes>& impulses) const {
    if constexpr (kGeneral)
      return bodies_.wrench(to_world(frames_[0].axes, vec3(impulses)),
                            to_world(frames_[0].axes, vec3(impulses, 3)));
    return bodies_.wrench(vec3(impulses));
  }

  HWY_INLINE void solve(const SolverContext& context, const Batch& batch, Softness softness) {
    const bool use_bias = softness.rate > 0;
    const Both<Twists> velocities = JointBodies::velocities(context, batch);
    Twists motion = bodies_.relative(context, velocities, use_bias);
    if constexpr (kGeneral)
      motion = {to_local(frames_[0].axes, motion.linear), to_local(frames_[0].axes, motion.angular)};
    Column<kAxes> speeds = column<kAxes>(motion.linear, motion.angular);
    for (size_t i = 0; i < kAxes; ++i) speeds[i] += correction(errors_[i], softness.rate);

    Column<kAxes> changes = solve_locks(block_, speeds, softness.scale, impulses_);
    if constexpr (kGeneral) {
      if (frames_[0].has_spring) frames_[0].spring.solve(speeds, changes, !use_bias);
      for (LimitLanes<6>& limit : limits()) limit.solve(speeds, changes, context.substep_s, use_bias);
    }
    bodies_.apply(context, batch, velocities, wrench_of(changes));
  }

  HWY_INLINE void store_impulses(const SolverContext& context, const Batch& batch) {
    JointConstraint spare;
    const Records<JointConstraint> joints = sources_of(batch, spare);
    add_reactions(1);
    bodies_.finish(context, batch, joints, vec3(impulses_), *this);
    if constexpr (kGeneral) {
      scatter(joints, &JointConstraint::angular_impulse, quad(flush_to_zero(vec3(impulses_, 3)), 0));
      JointRow idle;
      if (frames_[0].has_spring) frames_[0].spring.save(springs_at(joints, 0, idle));
      for (size_t i = 0; i < limits().size(); ++i) limits()[i].save(rows_at(joints, i, idle));
    }
  }

  JointBodies bodies_;
  Ldlt<kAxes> block_;
  Column<kAxes> errors_, impulses_;
  [[no_unique_address]] std::array<JointFrames, kGeneral ? 1 : 0> frames_;
};

template <size_t kAxes>
HWY_NOINLINE void run_joints(Pass pass, const SolverContext& context, const Batch& batch) {
  kernel_of<Joints<kAxes>>(batch).run(pass, context, batch);
}

}  // namespace

void solve_joints(Pass pass, const SolverContext& context, std::span<Batch> batches) {
  // Batches are in order of kind.
  for (; !batches.empty() && batches[0].kind < kHingePivot; batches = batches.subspan(1))
    (batches[0].kind == 0 ? run_joints<3> : run_joints<6>)(pass, context, batches[0]);
  if (!batches.empty()) physics::solve_pivots(pass, context, batches);
}

std::array<uint32_t, GraphColoring::kKinds> joint_batch_bytes() {
  static_assert(kHingePivot == 1 + kRowCapacities.size());
  std::array<uint32_t, GraphColoring::kKinds> bytes{sizeof(Joints<3>)};
  for (size_t i = 0; i < kRowCapacities.size(); ++i) {
    bytes[i + 1] = static_cast<uint32_t>(sizeof(Joints<6>) + kRowCapacities[i] * sizeof(LimitLanes<6>));
  }
  for (const uint32_t kind : {kHingePivot, kBallPivot}) bytes[kind] = physics::pivot_batch_bytes(kind);
  for (uint32_t& size : bytes) size += sizeof(BatchBodies);
  return bytes;
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

uint32_t joint_kind(const JointConstraint& joint) {
  if (joint.is_ball()) return 0;
  if (joint.is_pivot()) return joint.spring_count == 1 ? kHingePivot : kBallPivot;
  const size_t rows = joint.rows.size() - joint.spring_count;
  return 1 + static_cast<uint32_t>(std::ranges::lower_bound(kRowCapacities, rows) - kRowCapacities.begin());
}

HWY_EXPORT(solve_joints);
void solve_joints(Pass pass, const SolverContext& context, std::span<Batch> batches) {
  HWY_DYNAMIC_DISPATCH(solve_joints)(pass, context, batches);
}

HWY_EXPORT(joint_batch_bytes);
std::array<uint32_t, GraphColoring::kKinds> joint_batch_bytes() {
  return HWY_DYNAMIC_DISPATCH(joint_batch_bytes)();
}

}  // namespace arbiter::physics
#endif
