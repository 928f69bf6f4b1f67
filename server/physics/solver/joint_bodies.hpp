// The two bodies of each joint in a batch, as every joint kernel sees them.

#if defined(ARBITER_SOLVER_JOINT_BODIES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_SOLVER_JOINT_BODIES_HPP
#undef ARBITER_SOLVER_JOINT_BODIES_HPP
#else
#define ARBITER_SOLVER_JOINT_BODIES_HPP
#endif

#include "physics/solver/body_lanes.hpp"
#include "physics/solver/joint_constraint.hpp"
#include "physics/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

/// An impulse on b, and its moments about the two centres of mass.
struct Wrench {
  Vec3s impulse, moment_a, moment_b;
};

template <class Part>
struct Both {
  Part a, b;
};

class JointBodies {
 public:
  /// Returns the bodies' rotations at the start of the step.
  HWY_INLINE Both<Quats> load(const SolverContext& context, const Batch& batch,
                              const Records<JointConstraint>& joints) {
    locate_bodies(batch, kEndA);
    locate_bodies(batch, kEndB);
    Records<const BodyMotion> of_a, of_b;
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      of_a[lane] = context.records.motions + joints[lane]->slot_a;
      of_b[lane] = context.records.motions + joints[lane]->slot_b;
    }
    const auto [center_a, rotation_a] = gather(of_a, &BodyMotion::center, &BodyMotion::rotation);
    const auto [center_b, rotation_b] = gather(of_b, &BodyMotion::center, &BodyMotion::rotation);
    const Both<Quats> rotations{quats(rotation_a), quats(rotation_b)};
    first_anchors_ = {rotate(rotations.a, xyz(gather(joints, &JointConstraint::anchor_a))),
                      rotate(rotations.b, xyz(gather(joints, &JointConstraint::anchor_b)))};
    first_offset_ = xyz(center_b) - xyz(center_a);
    read_inverse_mass(a, context, batch, kEndA);
    read_inverse_mass(b, context, batch, kEndB);
    applied_ = {};
    step_impulse_ = {};
    return rotations;
  }

  /// How far the bodies have turned in this step, and the way from a's anchor to b's.
  struct Moved {
    Both<Quats> turns;
    Vec3s offset;
  };

  /// Brings the anchors to the bodies' present poses.
  HWY_INLINE Moved follow(const SolverContext& context, const Batch& batch) {
    const Twists moved_a = read(context.displacements, batch, kEndA);
    const Twists moved_b = read(context.displacements, batch, kEndB);
    const Both<Quats> turns{exponential(moved_a.angular), exponential(moved_b.angular)};
    a.anchor = rotate(turns.a, first_anchors_.a);
    b.anchor = rotate(turns.b, first_anchors_.b);
    return {turns, (first_offset_ + (b.anchor - a.anchor)) + (moved_b.linear - moved_a.linear)};
  }

  /// The inverse effective mass at the anchors, in the world's axes.
  HWY_INLINE Matrix<3> point_response() const {
    Matrix<3> k{};
    add_point_response(k, a);
    add_point_response(k, b);
    return k;
  }

  static HWY_INLINE Both<Twists> velocities(const SolverContext& context, const Batch& batch) {
    return {read(context.velocities, batch, kEndA), read(context.velocities, batch, kEndB)};
  }

  /// Of b against a, at the anchors. Those move along arcs, so a velocity that is `about_to_move` them gets
  /// half a sub-step of centripetal acceleration.
  HWY_INLINE Twists relative(const SolverContext& context, const Both<Twists>& v, bool about_to_move) const {
    Vec3s linear = at_anchor(v.b, b) - at_anchor(v.a, a);
    if (about_to_move) linear += (centripetal(v.b, b) - centripetal(v.a, a)) * (0.5F * context.substep_s);
    return {linear, v.b.angular - v.a.angular};
  }

  HWY_INLINE Wrench wrench(const Vec3s& impulse) const {
    return {impulse, cross(a.anchor, impulse), cross(b.anchor, impulse)};
  }
  HWY_INLINE Wrench wrench(const Vec3s& impulse, const Vec3s& couple) const {
    return {impulse, cross(a.anchor, impulse) + couple, cross(b.anchor, impulse) + couple};
  }

  HWY_INLINE void apply(const SolverContext& context, const Batch& batch, const Both<Twists>& v,
                        const Wrench& wrench) {
    store(context, batch, pushed(v, wrench));
  }

  /// warm_start_bodies() has repeated the last sub-step's impulse. This corrects it for the joint's rotation.
  HWY_INLINE Both<Twists> warm_started(const Both<Twists>& v, const Wrench& wanted) {
    return pushed(v, {wanted.impulse - applied_.impulse, wanted.moment_a - applied_.moment_a,
                      wanted.moment_b - applied_.moment_b});
  }

  HWY_INLINE void warm_start(const SolverContext& context, const Batch& batch, const Wrench& wanted) {
    store(context, batch, warm_started(velocities(context, batch), wanted));
  }

  HWY_INLINE void end_substep() { step_impulse_ += applied_.impulse; }

  /// Stores the linear impulse with the step's mean force, and marks the bodies for the direct solver.
  /// `kernel.exceeds_error(metres, radians)` says whether a joint is out by more.
  HWY_INLINE void finish(const SolverContext& context, const Batch& batch,
                         const Records<JointConstraint>& joints, const Vec3s& impulse,
                         const auto& kernel) const {
    const Lanes max_error = gather(joints, &JointConstraint::linear_locks).w;
    mark(context, batch, kernel.exceeds_error(max_error, tuning::kJointError_rad), kUnconverged);
    mark(context, batch, kernel.exceeds_error(tuning::kJointDrift_m, tuning::kJointDrift_rad), kDrifting);
    const Lanes least = min(a.inverse_mass, b.inverse_mass), most = max(a.inverse_mass, b.inverse_mass);
    mark(context, batch, (least > 0) & (most > tuning::kUnevenMassRatio * least), kUnevenJoint);
    scatter(joints, &JointConstraint::linear_impulse,
            quad(flush_to_zero(impulse), flush_to_zero(length(step_impulse_) / context.step_s)));
  }

  ConstraintBody a, b;

 private:
  static HWY_INLINE void store(const SolverContext& context, const Batch& batch, const Both<Twists>& v) {
    write(context.velocities, batch, kEndA, v.a);
    write(context.velocities, batch, kEndB, v.b);
  }

  HWY_INLINE Both<Twists> pushed(const Both<Twists>& v, const Wrench& wrench) {
    applied_.impulse += wrench.impulse;
    applied_.moment_a += wrench.moment_a;
    applied_.moment_b += wrench.moment_b;
    return {
        {v.a.linear - wrench.impulse * a.inverse_mass, v.a.angular - a.inverse_inertia * wrench.moment_a},
        {v.b.linear + wrench.impulse * b.inverse_mass, v.b.angular + b.inverse_inertia * wrench.moment_b}};
  }

  static HWY_INLINE Vec3s centripetal(const Twists& velocity, const ConstraintBody& side) {
    return cross(velocity.angular, cross(velocity.angular, side.anchor));
  }

  Both<Vec3s> first_anchors_;
  Vec3s first_offset_;
  Wrench applied_;  // The total of this sub-step.
  Vec3s step_impulse_;
};

/// The joints' frames in the world.
HWY_INLINE Both<Quats> frames_of(const Records<JointConstraint>& joints, const Both<Quats>& rotations) {
  return {rotations.a * quats(gather(joints, &JointConstraint::frame_a)),
          rotations.b * quats(gather(joints, &JointConstraint::frame_b))};
}

/// Whether a vector is longer than that, or NaN.
HWY_INLINE LaneMask is_longer(const Vec3s& v, Lanes most) { return only_if(length(v) <= most, 1) < 1; }

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
