// Pivots: hinges and ball joints with a spring, one in each SIMD lane. Ragdolls are made of these.
//
// The anchors are pinned together, as one block in the world's axes. With that block eliminated, three
// angular speeds are left, so the locks, springs and limits need 3x3 matrices where joint_kernel.cpp has 6x6.

#include "physics/solver/pivot_kernel.hpp"

#include "physics/math/prefetch.hpp"
#include "physics/solver/joint_constraint.hpp"
#include "physics/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/pivot_kernel.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/joint_bodies.hpp"
#include "physics/solver/joint_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {
namespace {

/// Added to each angular inverse mass, as a fraction of their sum before the elimination. It covers the
/// rounding of that, and keeps an axis about which no body can turn from locking the others.
constexpr float kRegularization = 1e-6F;

template <size_t kSprings>
class Pivots {
 public:
  HWY_INLINE void run(Pass pass, const SolverContext& context, const Batch& batch, Softness softness) {
    if (pass == Pass::prepare) load(context, batch);
    if (pass != Pass::solve) linearize(context, batch);
    if (pass == Pass::prepare) {
      remove_reactions();
      return bodies_.warm_start(context, batch, wrench_of(point_impulse_, total_couple()));
    }
    solve(context, batch, pass == Pass::solve ? softness : Softness{});
    if (pass != Pass::solve) bodies_.end_substep();
    if (pass == Pass::relax_and_store) store_impulses(context, batch);
  }

  HWY_INLINE LaneMask exceeds_error(Lanes metres, float radians) const {
    LaneMask apart = is_longer(vec3(gap_), metres) | is_longer(vec3(lock_errors_), radians);
    for (const SpringLanes<3>& spring : springs_) apart = apart | spring.is_violated(metres, radians);
    for (uint32_t i = 0; i < limit_count_; ++i) apart = apart | limits_[i].is_violated(metres, radians);
    return apart;
  }

 private:
  HWY_INLINE void load(const SolverContext& context, const Batch& batch) {
    JointConstraint spare;
    JointRow idle;
    const Records<JointConstraint> joints = sources_of(batch, spare);
    first_frames_ = frames_of(joints, bodies_.load(context, batch, joints));
    locks_ = column(xyz(gather(joints, &JointConstraint::angular_locks)));
    if constexpr (kSprings == 3)
      from_target_ = inverse(quats(gather(joints, &JointConstraint::target_rotation)));
    point_impulse_ = column(xyz(gather(joints, &JointConstraint::linear_impulse)));
    lock_impulses_ = column(xyz(gather(joints, &JointConstraint::angular_impulse)));
    for (size_t i = 0; i < kSprings; ++i) springs_[i].load(springs_at(joints, i, idle));
    limit_count_ = most_rows(joints);
    assert(limit_count_ <= kPivotRows);
    for (uint32_t i = 0; i < limit_count_; ++i) limits_[i].load(rows_at(joints, i, idle));
  }

  /// Finds the errors and masses at the bodies' present poses.
  HWY_INLINE void linearize(const SolverContext& context, const Batch& batch) {
    const auto [turns, offset] = bodies_.follow(context, batch);
    gap_ = column(offset);
    point_block_.factor(bodies_.point_response());
    const Quats frame_a = turns.a * first_frames_.a;
    const Quats rotation = short_way(inverse(frame_a) * (turns.b * first_frames_.b));
    axes_ = axes_of(frame_a);

    const Matrix<3> k = eliminate_point();
    lock_errors_ = column(angular_lock_errors(rotation, vec3(locks_)));
    lock_block_.factor(only_locked(k, locks_));
    if constexpr (kSprings == 3) {
      const RotationVector turn(rotation * from_target_);
      for (SpringLanes<3>& spring : springs_) spring.linearize(turn, k, lock_block_, context.substep_s);
    } else {
      springs_[0].linearize(rotation, k, lock_block_, context.substep_s);
    }
    for (uint32_t i = 0; i < limit_count_; ++i) limits_[i].linearize(rotation, k, lock_block_);
  }

  /// The inverse effective mass about the axes of frame a, while the anchors hold (a Schur complement).
  HWY_INLINE Matrix<3> eliminate_point() {
    const std::array<Vec3s, 3> axes{axes_.x, axes_.y, axes_.z};
    Matrix<3> k;
    Lanes trace = 0;
    HWY_UNROLL(3)
    for (size_t i = 0; i < 3; ++i) {
      const Vec3s of_a = bodies_.a.inverse_inertia * axes[i], of_b = bodies_.b.inverse_inertia * axes[i];
      const Column<3> slip = column(cross(of_a, bodies_.a.anchor) + cross(of_b, bodies_.b.anchor));
      reactions_[i] = point_block_.solve(slip);
      for (size_t j = 0; j <= i; ++j) k[i][j] = dot(of_a + of_b, axes[j]) - dot(slip, reactions_[j]);
      trace += dot(of_a + of_b, axes[i]);
    }
    for (size_t i = 0; i < 3; ++i) k[i][i] += kRegularization * trace;
    return k;
  }

  HWY_INLINE Column<3> add_rows(Column<3> couple) const {
    for (const SpringLanes<3>& spring : springs_) spring.add_impulse(couple);
    for (uint32_t i = 0; i < limit_count_; ++i) limits_[i].add_impulse(couple);
    return couple;
  }

  HWY_INLINE Column<3> total_couple() const { return add_rows(lock_impulses_); }

  /// The impulse at the anchors that keeps them together under a couple.
  HWY_INLINE Vec3s reaction_to(const Column<3>& couple) const {
    return -to_world({vec3(reactions_[0]), vec3(reactions_[1]), vec3(reactions_[2])}, vec3(couple));
  }

  HWY_INLINE Wrench wrench_of(const Column<3>& impulse, const Column<3>& couple) const {
    return bodies_.wrench(vec3(impulse) + reaction_to(couple), to_world(axes_, vec3(couple)));
  }

  /// Between steps, each block's impulses include its reaction to those that are projected out of it.
  HWY_INLINE void remove_reactions() {
    lock_impulses_ = column(vec3(lock_impulses_) - vec3(add_rows({})) * vec3(locks_));
    point_impulse_ = column(vec3(point_impulse_) - reaction_to(total_couple()));
  }

  HWY_INLINE void solve(const SolverContext& context, const Batch& batch, Softness softness) {
    const bool use_bias = softness.rate > 0;
    Both<Twists> velocities = JointBodies::velocities(context, batch);
    // Following the joint's rotation changes little, so it needs no pass of its own.
    if (use_bias && context.elapsed_s > context.substep_s)
      velocities = bodies_.warm_started(velocities, wrench_of(point_impulse_, total_couple()));
    const Twists motion = bodies_.relative(context, velocities, use_bias);
    Column<3> slip = column(motion.linear), spin = column(to_local(axes_, motion.angular));
    for (size_t i = 0; i < 3; ++i) slip[i] += correction(gap_[i], softness.rate);
    for (size_t i = 0; i < 3; ++i)
      spin[i] += correction(lock_errors_[i], softness.rate) - dot(reactions_[i], slip);

    const Column<3> impulse = solve_locks(point_block_, slip, softness.scale, point_impulse_);
    Column<3> couple = solve_locks(lock_block_, spin, softness.scale, lock_impulses_);
    for (SpringLanes<3>& spring : springs_) spring.solve(spin, couple, !use_bias);
    for (uint32_t i = 0; i < limit_count_; ++i) limits_[i].solve(spin, couple, context.substep_s, use_bias);
    bodies_.apply(context, batch, velocities, wrench_of(impulse, couple));
  }

  HWY_INLINE void store_impulses(const SolverContext& context, const Batch& batch) const {
    JointConstraint spare;
    JointRow idle;
    const Records<JointConstraint> joints = sources_of(batch, spare);
    const Column<3> couple = total_couple();
    bodies_.finish(context, batch, joints, vec3(point_impulse_) + reaction_to(couple), *this);
    const Lanes strained_s = only_if(exceeds_error(tuning::kStrain_m, tuning::kStrain_rad),
                                     gather(joints, &JointConstraint::angular_impulse).w + context.step_s);
    scatter(joints, &JointConstraint::angular_impulse,
            quad(flush_to_zero(vec3(couple) * vec3(locks_)), strained_s));
    for (size_t i = 0; i < kSprings; ++i) springs_[i].save(springs_at(joints, i, idle));
    for (uint32_t i = 0; i < limit_count_; ++i) limits_[i].save(rows_at(joints, i, idle));
  }

  JointBodies bodies_;
  Both<Quats> first_frames_;  // In the world, at the start of the step.
  Quats from_target_;
  Axes axes_;  // Of frame a, now.
  Ldlt<3> point_block_, lock_block_;
  Column<3> gap_, point_impulse_;                  // In the world.
  Column<3> locks_, lock_errors_, lock_impulses_;  // About the axes.
  std::array<Column<3>, 3> reactions_;  // To a unit couple about each axis, with the opposite sign.
  uint32_t limit_count_;
  std::array<SpringLanes<3>, kSprings> springs_;
  std::array<LimitLanes<3>, kPivotRows> limits_;
};

template <size_t kSprings>
HWY_NOINLINE void run_pivots(Pass pass, const SolverContext& context, const Batch& batch, Softness softness) {
  kernel_of<Pivots<kSprings>>(batch).run(pass, context, batch, softness);
}

/// The rows of the first batch, and the joints of the second, which lead to its rows.
void prefetch_joints(std::span<const Batch> coming) {
  for (size_t i = 0; i < std::min<size_t>(coming.size(), 2); ++i) {
    for (const Constraint& constraint : std::span(coming[i].constraints, kLanes)) {
      const auto* joint = static_cast<const JointConstraint*>(constraint.source);
      if (i == 1) prefetch(joint);
      if (i == 1 || joint == nullptr) continue;
      for (const JointRow& row : joint->rows) prefetch(&row);
    }
  }
}

}  // namespace

void solve_pivots(Pass pass, const SolverContext& context, std::span<const Batch> batches) {
  if (pass == Pass::warm_start) return;
  const Softness softness = make_softness(tuning::kPivotSpring, context.substep_s);
  for (size_t i = 0; i < batches.size(); ++i) {
    if (pass == Pass::prepare) prefetch_joints(batches.subspan(i + 1));
    (batches[i].kind == kHingePivot ? run_pivots<1> : run_pivots<3>)(pass, context, batches[i], softness);
  }
}

uint32_t pivot_batch_bytes(uint32_t kind) {
  return kind == kHingePivot ? sizeof(Pivots<1>) : sizeof(Pivots<3>);
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(solve_pivots);
void solve_pivots(Pass pass, const SolverContext& context, std::span<const Batch> batches) {
  HWY_DYNAMIC_DISPATCH(solve_pivots)(pass, context, batches);
}

HWY_EXPORT(pivot_batch_bytes);
uint32_t pivot_batch_bytes(uint32_t kind) { return HWY_DYNAMIC_DISPATCH(pivot_batch_bytes)(kind); }

}  // namespace arbiter::physics
#endif
