// The contact constraint: sequential impulses with warm starting (Catto, "Iterative Dynamics with Temporal
// Coherence", 2005), for one manifold in each SIMD lane.
//
// A manifold's points share a normal and a plane, so they span three degrees of freedom: a push and two
// tilts. Friction adds two slides and a twist. The relative velocity is brought into that frame once, the
// points are solved against each other there, and their sum is applied as one impulse.

#if defined(ARBITER_SOLVER_CONTACT_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_SOLVER_CONTACT_LANES_HPP
#undef ARBITER_SOLVER_CONTACT_LANES_HPP
#else
#define ARBITER_SOLVER_CONTACT_LANES_HPP
#endif

#include <algorithm>

#include "physics/solver/body_lanes.hpp"
#include "physics/solver/manifold.hpp"
#include "physics/solver/restitution.hpp"
#include "physics/solver/surface_rows.hpp"
#include "physics/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

/// With kBodies = 1, a is static or asleep. With kPoints = 1, there is no tilt or twist. A manifold with
/// fewer points than kPoints gets the same bits as in its own kind's kernel.
template <size_t kBodies, size_t kPoints>
class Contacts {
 public:
  static constexpr bool kPatch = kPoints > 1;

  /// What a solve has found, and has yet to apply.
  struct Solution {
    std::array<Twists, kBodies> bodies;
    Vec3s normal, friction;
  };

  HWY_INLINE void run(Pass pass, const SolverContext& context, Batch& batch) {
    if (pass == Pass::prepare) return prepare(context, batch);
    if (pass == Pass::depenetrate) return batch.overlaps ? depenetrate(context, batch) : void();
    if (batch.bounces) apply_restitution(context, batch);
  }

  HWY_INLINE void begin(Pass pass, const SolverContext& context, const Batch& batch, Solution& solution) {
    if (pass == Pass::solve) return solve_biased(context, batch, solution);
    // In the end, a speculative point that has not arrived keeps its speed, and arrives in the next step.
    relax(context, batch, pass == Pass::relax ? kInfinity : tuning::kTouchDistance_m, solution);
  }

  HWY_INLINE void finish(Pass pass, const SolverContext& context, const Batch& batch,
                         const Solution& solution) {
    if (pass == Pass::solve) return apply(context.velocities, batch, solution.bodies, solution.normal);
    apply(context.velocities, batch, solution.bodies, solution.normal, solution.friction);
    if (pass == Pass::relax_and_store) store(context, batch);
  }

 private:
  static constexpr size_t kRows = kPatch ? 6 : 3;
  static constexpr std::array<End, 2> kEnds{kEndB, kEndA};
  using PerPoint = std::array<Lanes, kPoints>;
  using Bodies = std::array<Twists, kBodies>;

  static constexpr size_t triangle(size_t i, size_t j) {
    return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
  }

  static HWY_INLINE Softness softness_of(const SolverContext& context) {
    return kBodies == 2 ? context.contact : context.static_contact;
  }

  static HWY_INLINE PerPoint per_point(const Quad& q) {
    const std::array<Lanes, 4> all{q.x, q.y, q.z, q.w};
    PerPoint some;
    for (size_t i = 0; i < kPoints; ++i) some[i] = all[i];
    return some;
  }

  static HWY_INLINE Quad padded(const PerPoint& some, Lanes rest) {
    std::array<Lanes, 4> all{rest, rest, rest, rest};
    for (size_t i = 0; i < kPoints; ++i) all[i] = flush_to_zero(some[i]);
    return {all[0], all[1], all[2], all[3]};
  }

  static HWY_INLINE Bodies read_bodies(const Twist* array, const Batch& batch) {
    Bodies bodies;
    HWY_UNROLL(2)
    for (size_t i = 0; i < kBodies; ++i) bodies[i] = read(array, batch, kEnds[i]);
    return bodies;
  }

  /// It follows this object in the batch's memory, if the context has surface effects.
  HWY_INLINE SurfaceRows& surface() { return *reinterpret_cast<SurfaceRows*>(this + 1); }

  /// The motion of b against a, in the manifold's frame: x is the normal.
  HWY_INLINE Twists relative(const Bodies& bodies) const {
    Vec3s linear = at_anchor(bodies[0], sides_[0]), angular = bodies[0].angular;
    if constexpr (kBodies == 2) {
      linear -= at_anchor(bodies[1], sides_[1]);
      angular -= bodies[1].angular;
    }
    return {to_local(frame_, linear), to_local(frame_, angular)};
  }

  /// The normal component of a relative motion at point i. Positive separates.
  HWY_INLINE Lanes along_normal(const Twists& motion, size_t i) const {
    if constexpr (!kPatch) return motion.linear.x;
    return motion.linear.x + patch_[0].arm1[i] * motion.angular.y + patch_[0].arm2[i] * motion.angular.z;
  }

  /// Impulses at the points, as a push and two tilts.
  HWY_INLINE Vec3s summed(const PerPoint& impulses) const {
    if constexpr (!kPatch) return {impulses[0], 0, 0};
    Vec3s sum{impulses[0], impulses[0] * patch_[0].arm1[0], impulses[0] * patch_[0].arm2[0]};
    for (size_t i = 1; i < kPoints; ++i) {
      sum += {impulses[i], impulses[i] * patch_[0].arm1[i], impulses[i] * patch_[0].arm2[i]};
    }
    return sum;
  }

  /// `normal` is a push and two tilts; `friction` is a twist and two slides.
  HWY_INLINE void apply(Twist* array, const Batch& batch, const Bodies& bodies, const Vec3s& normal,
                        const Vec3s& friction) const {
    apply(array, batch, bodies,
          Twists{to_world(frame_, {normal.x, friction.y, friction.z}),
                 to_world(frame_, {friction.x, normal.y, normal.z})});
  }

  HWY_INLINE void apply(Twist* array, const Batch& batch, const Bodies& bodies, const Vec3s& normal) const {
    apply(array, batch, bodies, Twists{frame_.x * normal.x, frame_.y * normal.y + frame_.z * normal.z});
  }

  HWY_INLINE void apply(Twist* array, const Batch& batch, const Bodies& bodies, const Twists& wrench) const {
    const auto& [impulse, couple] = wrench;
    HWY_UNROLL(2)
    for (size_t i = 0; i < kBodies; ++i) {
      const Vec3s lever = cross(sides_[i].anchor, impulse);
      const Vec3s move = impulse * sides_[i].inverse_mass;
      const Vec3s turn = sides_[i].inverse_inertia * (kPatch ? lever + couple : lever);
      write(array, batch, kEnds[i],
            i == 0 ? Twists{bodies[i].linear + move, bodies[i].angular + turn}
                   : Twists{bodies[i].linear - move, bodies[i].angular - turn});
    }
  }

  HWY_INLINE void find_masses(const SolverContext& context) {
    const Softness softness = softness_of(context);
    const float compliance = (1 / softness.scale - 1) / softness.rate;
    Matrix<kRows> k{};
    HWY_UNROLL(2)
    for (const ConstraintBody& side : sides_) add_response(k, side, frame_);
    slide_mass_ = isotropic_mass(k[1][1], k[2][2], k[2][1]);
    slide_by_push_ = {k[1][0], k[2][0]};

    if constexpr (kPatch) {
      Patch& patch = patch_[0];
      patch.twist_mass = reciprocal(k[3][3]);
      patch.twist_by = {k[3][0], k[3][1], k[3][2]};
      patch.friction_by_tilt = {Vec3s{k[4][3], k[4][1], k[4][2]}, Vec3s{k[5][3], k[5][1], k[5][2]}};
      const Symmetric normal{{k[0][0], k[4][4], k[5][5]}, {k[5][4], k[5][0], k[4][0]}};
      HWY_UNROLL(4)
      for (size_t i = 0; i < kPoints; ++i) {
        const Vec3s response = normal * Vec3s{1, patch.arm1[i], patch.arm2[i]};
        for (size_t j = 0; j <= i; ++j) {
          patch.coupling[triangle(i, j)] =
              response.x + response.y * patch.arm1[j] + response.z * patch.arm2[j];
        }
        masses_[i] = reciprocal(patch.coupling[triangle(i, i)]);
        rest_depths_[i] = impulses_[i] * patch.coupling[triangle(i, i)] * compliance + tuning::kSoftOverlap_m;
        patch.radii[i] = sqrt(patch.arm1[i] * patch.arm1[i] + patch.arm2[i] * patch.arm2[i]);
      }
    } else {
      masses_[0] = reciprocal(k[0][0]);
      rest_depths_[0] = impulses_[0] * k[0][0] * compliance + tuning::kSoftOverlap_m;
    }
  }

  HWY_INLINE void prepare(const SolverContext& context, Batch& batch) {
    for (size_t i = 0; i < kBodies; ++i) locate_bodies(batch, kEnds[i]);
    if (context.surface_effects) surface().load(batch);
    Manifold spare;
    const Records<Manifold> manifolds = sources_of(batch, spare);
    const auto [normal, tangent] = gather(manifolds, &Manifold::normal, &Manifold::tangent);
    const auto [anchor_a, anchor_b] = gather(manifolds, &Manifold::anchor_a, &Manifold::anchor_b);
    frame_ = {xyz(normal), xyz(tangent), cross(xyz(normal), xyz(tangent))};
    sides_[0].anchor = xyz(anchor_b);
    Lanes gravity_scale = read_inverse_mass(sides_[0], context, batch, kEndB);
    if constexpr (kBodies == 2) {
      sides_[1].anchor = xyz(anchor_a);
      gravity_scale -= read_inverse_mass(sides_[1], context, batch, kEndA);
    }
    if constexpr (kPatch) {
      const auto [arm1, arm2] = gather(manifolds, &Manifold::arm1, &Manifold::arm2);
      patch_[0].arm1 = per_point(arm1);
      patch_[0].arm2 = per_point(arm2);
    }
    const auto [separations, impulses] = gather(manifolds, &Manifold::separations, &Manifold::impulses);
    separations_ = first_separations_ = per_point(separations);
    impulses_ = per_point(impulses);
    friction_impulse_ = xyz(gather(manifolds, &Manifold::friction_impulse));
    step_impulse_ = 0;
    closest_ = Manifold::kNoPoint;
    friction_ = normal.w;
    find_masses(context);
    batch.overlaps = any(too_deep());

    batch.bounces = any(tangent.w > 0);
    if (batch.bounces || any(abs(anchor_a.w - normal.w) > 0)) {
      const Twists motion = relative(read_bodies(context.previous, batch));
      const Vec3s slip = batch.conveys ? motion.linear - surface().belt_slip() : motion.linear;
      friction_ = select(abs(slip.y) + abs(slip.z) < tuning::kSlipSpeed_mps, anchor_a.w, normal.w);
      impact_.restitution = tangent.w;
      impact_.closing_gravity = -gravity_scale * dot(broadcast(context.gravity), frame_.x);
      for (size_t i = 0; i < kPoints; ++i) impact_.speeds[i] = -along_normal(motion, i);
    }
    const Bodies bodies = read_bodies(context.velocities, batch);
    if constexpr (kBodies == 2) {
      const Lanes difference = max_component(abs(bodies[0].angular - bodies[1].angular));
      turns_together_ = max_component(abs(bodies[1].angular)) >
                        max(tuning::kCommonSpinRatio * difference, tuning::kCommonSpin_radps);
      batch.turns = any(turns_together_);
    }
    first_load_ = summed(impulses_).x;
    apply(context.velocities, batch, bodies, summed(impulses_), friction_impulse_);
    if (batch.resists_rolling) surface().prepare_rolling(context, batch, frame_, sides_, first_load_);
  }

  /// The tangential speed that keeps a rider in place on a turntable. Anchors are fixed for the step, so this
  /// corrects for their rotation up to the middle of the last sub-step.
  HWY_INLINE Vec3s turning_slip(const SolverContext& context, const Bodies& moved) const {
    const float scale = (context.elapsed_s - context.substep_s / 2) / (context.elapsed_s * context.elapsed_s);
    const Vec3s slip = cross(moved[kBodies - 1].angular, moved[0].linear - moved[kBodies - 1].linear) * scale;
    return select(turns_together_, to_local(frame_, slip), splat(0));
  }

  /// Projected Gauss-Seidel among the points. `residual` is each one's separating speed plus its bias.
  /// Returns the changes of the impulses. It tracks the change that each point wants, which halves the
  /// latency.
  template <size_t kIterations>
  HWY_INLINE PerPoint solve_points(PerPoint& impulses, const PerPoint& residual,
                                   const PerPoint& scales) const {
    PerPoint gains, wanted, changes;
    for (size_t i = 0; i < kPoints; ++i) {
      gains[i] = scales[i] * masses_[i];
      wanted[i] = (scales[i] - 1) * impulses[i] - gains[i] * residual[i];
    }
    HWY_UNROLL(4)
    for (size_t sweep = 0; sweep < (kPatch ? kIterations : 1); ++sweep) {
      HWY_UNROLL(4)
      for (size_t i = 0; i < kPoints; ++i) {
        const Lanes change = max(wanted[i], -impulses[i]);
        impulses[i] += change;
        changes[i] = sweep == 0 ? change : changes[i] + change;
        if constexpr (kPatch) {
          HWY_UNROLL(4)
          for (size_t j = 0; j < kPoints; ++j)
            wanted[j] -= j == i ? change : gains[j] * patch_[0].coupling[triangle(i, j)] * change;
        }
      }
    }
    return changes;
  }

  /// Coulomb friction on a disc, and twist friction. `motion` is from before the `normal` impulse. Returns
  /// the change of impulse.
  HWY_INLINE Vec3s solve_friction(const Twists& motion, const Vec3s& normal, const PerPoint& impulses) {
    Vec3s slip{0, motion.linear.y + slide_by_push_[0] * normal.x,
               motion.linear.z + slide_by_push_[1] * normal.x};
    Lanes load = impulses[0];
    if constexpr (kPatch) {
      slip.x = motion.angular.x + patch_[0].twist_by.x * normal.x;
      slip += patch_[0].friction_by_tilt[0] * normal.y + patch_[0].friction_by_tilt[1] * normal.z;
      for (size_t i = 1; i < kPoints; ++i) load += impulses[i];
    }
    const Vec3s before = friction_impulse_;
    const Lanes y = before.y - slide_mass_ * slip.y, z = before.z - slide_mass_ * slip.z;
    const Lanes share = min(friction_ * load / sqrt(y * y + z * z + 1e-36F), 1);
    Vec3s after{0, y * share, z * share};

    if constexpr (kPatch) {
      const Patch& patch = patch_[0];
      Lanes moment = impulses[0] * patch.radii[0];
      for (size_t i = 1; i < kPoints; ++i) moment += impulses[i] * patch.radii[i];
      const Lanes spin =
          slip.x + patch.twist_by.y * (after.y - before.y) + patch.twist_by.z * (after.z - before.z);
      after.x = clamp(before.x - patch.twist_mass * spin, -friction_ * moment, friction_ * moment);
    }
    friction_impulse_ = after;
    return after - before;
  }

  template <bool kWithFriction>
  HWY_INLINE void solve(const SolverContext& context, const Batch& batch, const PerPoint& biases,
                        const PerPoint& scales, const Vec3s& allowed_slip, Solution& solution) {
    solution.bodies = read_bodies(context.velocities, batch);
    Twists motion = relative(solution.bodies);
    PerPoint residual, impulses = impulses_;
    for (size_t i = 0; i < kPoints; ++i) residual[i] = along_normal(motion, i) + biases[i];
    solution.normal = summed(solve_points<tuning::kPointIterations>(impulses, residual, scales));
    impulses_ = impulses;
    if constexpr (kWithFriction) {
      if constexpr (kBodies == 2) motion.linear -= allowed_slip;
      if (batch.conveys) motion.linear -= surface().belt_slip();
      solution.friction = solve_friction(motion, solution.normal, impulses);
    }
  }

  /// Soft constraints for penetrating points. A speculative point may close its separation in this sub-step.
  /// Friction is left to relax(): it has no damping, and solved twice as often it makes stacks oscillate.
  HWY_INLINE void solve_biased(const SolverContext& context, const Batch& batch, Solution& solution) {
    const Softness softness = softness_of(context);
    PerPoint biases, scales;
    for (size_t i = 0; i < kPoints; ++i) {
      const LaneMask apart = separations_[i] > 0;
      biases[i] =
          max(separations_[i], -rest_depths_[i]) * select(apart, 1 / context.substep_s, softness.rate);
      scales[i] = select(apart, 1, softness.scale);
    }
    solve<false>(context, batch, biases, scales, splat(0), solution);
  }

  HWY_INLINE LaneMask too_deep() const {
    Lanes least = first_separations_[0] + rest_depths_[0];
    for (size_t i = 1; i < kPoints; ++i) least = min(least, first_separations_[i] + rest_depths_[i]);
    return least < 0;
  }

  /// Removes the penetration that the load does not explain from the displacements, so that it adds no speed.
  HWY_INLINE void depenetrate(const SolverContext& context, const Batch& batch) const {
    const Bodies bodies = read_bodies(context.displacements, batch);
    const Twists moved = relative(bodies);
    PerPoint residual, scales, shifts{};
    for (size_t i = 0; i < kPoints; ++i) {
      const Lanes clearance = first_separations_[i] + along_normal(moved, i) + rest_depths_[i];
      residual[i] =
          max(clearance * tuning::kDepenetrationFraction, -tuning::kMaxDepenetration_mps * context.step_s);
      scales[i] = only_if(too_deep(), 1);
    }
    solve_points<tuning::kPointIterations>(shifts, residual, scales);
    apply(context.displacements, batch, bodies, summed(shifts));
  }

  /// Solves rigidly, with friction and no bias for penetration. Skips points farther apart than `reach`.
  HWY_INLINE void relax(const SolverContext& context, const Batch& batch, float reach, Solution& solution) {
    if (batch.resists_rolling) surface().resist_rolling(context, batch, frame_, sides_, summed(impulses_).x);
    const Bodies displacements = read_bodies(context.displacements, batch);
    const Twists moved = relative(displacements);
    PerPoint biases, scales;
    for (size_t i = 0; i < kPoints; ++i) {
      separations_[i] = first_separations_[i] + along_normal(moved, i);
      biases[i] = max(separations_[i], 0) * (1 / context.substep_s);
      scales[i] = only_if(separations_[i] <= reach, 1);
    }
    solve<true>(context, batch, biases, scales, batch.turns ? turning_slip(context, displacements) : splat(0),
                solution);
    for (size_t i = 0; i < kPoints; ++i) {
      step_impulse_ += impulses_[i];
      closest_ = min(closest_, separations_[i]);
    }
  }

  HWY_INLINE void store(const SolverContext& context, const Batch& batch) {
    // A speculative contact may slow a body that something else stops first. That is no collision.
    step_impulse_ = only_if(closest_ < tuning::kLinearSlop_m, step_impulse_);
    mark_overloads(context, batch);
    store_impulses(batch);
    if (batch.resists_rolling) surface().store_rolling(batch);
  }

  /// Flags the bodies for the direct solver: Gauss-Seidel converges slowly at large mass ratios.
  HWY_INLINE void mark_overloads(const SolverContext& context, const Batch& batch) const {
    const Lanes one = sides_[0].inverse_mass, other = sides_[kBodies - 1].inverse_mass;
    const float heavy = tuning::kHeavyLoad * std::max(length(context.gravity), tuning::kMinGravity_mps2);
    const Lanes load = summed(impulses_).x, most = heavy * context.substep_s * reciprocal(max(one, other));
    Lanes sunk = min(first_separations_[0], 0) - separations_[0];
    for (size_t i = 1; i < kPoints; ++i) sunk = max(sunk, min(first_separations_[i], 0) - separations_[i]);
    const LaneMask uneven = max(one, other) > tuning::kUnevenMassRatio * min(one, other);
    const Lanes lasting = min(first_load_, load);
    const LaneMask sinks = sunk > tuning::kSinking_m, drifts = select(sinks, load, lasting) > 0.4F * most;
    if constexpr (kBodies == 1)
      mark(context, batch, step_impulse_ > first_load_ * (context.step_s / context.substep_s) + most,
           kLanded);
    if (!any(drifts | (uneven & (sinks | (load > most))))) return;
    mark(context, batch, uneven & (sinks | (load > most)), kUnconverged);
    mark(context, batch, lasting > most, kLoaded);
    mark(context, batch, drifts, kDrifting);
  }

  HWY_INLINE void store_impulses(const Batch& batch) const {
    Manifold spare;
    const Records<Manifold> manifolds = sources_of(batch, spare);
    PerPoint separations = separations_;
    for (size_t i = 1; i < kPoints; ++i)
      separations[i] = select(separations[i] > Manifold::kNoPoint / 2, Manifold::kNoPoint, separations[i]);
    scatter(manifolds, &Manifold::separations, &Manifold::impulses,
            {padded(separations, Manifold::kNoPoint), padded(impulses_, 0)});
    scatter(manifolds, &Manifold::friction_impulse,
            quad(flush_to_zero(friction_impulse_), flush_to_zero(step_impulse_)));
  }

  /// A single point with an impulse counts as arrived, even if its bodies have been knocked apart since.
  HWY_INLINE LaneMask has_arrived(size_t i) const {
    const LaneMask is_single =
        first_separations_[kPatch ? 1 : 0] > (kPatch ? Manifold::kNoPoint / 2 : -kInfinity);
    return separations_[i] < select(is_single, Manifold::kNoPoint / 2, tuning::kLinearSlop_m);
  }

  HWY_INLINE Rebound rebound(const SolverContext& context, size_t i) const {
    return rebound_of(
        context, {(step_impulse_ > 0) & has_arrived(i), impact_.speeds[i],
                  first_separations_[i] - separations_[i], impact_.restitution, impact_.closing_gravity});
  }

  HWY_INLINE void apply_restitution(const SolverContext& context, const Batch& batch) {
    std::array<Rebound, kPoints> rebounds;
    for (size_t i = 0; i < kPoints; ++i) rebounds[i] = rebound(context, i);
    LaneMask bouncing = rebounds[0].struck;
    for (size_t i = 1; i < kPoints; ++i) bouncing = bouncing | rebounds[i].struck;
    if constexpr (kBodies == 2) {
      const Lanes separation = select(bouncing, kInfinity, max(first_separations_[0], closest_));
      mark(context, batch, (impact_.restitution > 0) & (separation < tuning::kLinearSlop_m), kTouchesBouncy);
    }
    if (!any(bouncing)) return;
    mark_bounces(context, batch, bouncing);

    const Bodies bodies = read_bodies(context.velocities, batch);
    const Twists motion = relative(bodies);
    PerPoint residual, distances, scales, impulses{}, shifts{};
    for (size_t i = 0; i < kPoints; ++i) {
      residual[i] = along_normal(motion, i) - rebounds[i].speed;
      distances[i] = -rebounds[i].distance;
      scales[i] = only_if(bouncing & has_arrived(i), 1);
      impulses_[i] = select(bouncing, 0, impulses_[i]);  // It is leaving: no warm start.
      separations_[i] += rebounds[i].distance;
    }
    solve_points<tuning::kRestitutionIterations>(impulses, residual, scales);
    solve_points<tuning::kRestitutionIterations>(shifts, distances, scales);
    const Vec3s normal = summed(impulses);
    apply(context.velocities, batch, bodies, normal);
    apply(context.displacements, batch, read_bodies(context.displacements, batch), summed(shifts));
    friction_impulse_ = select(bouncing, splat(0), friction_impulse_);
    step_impulse_ += normal.x;
    store_impulses(batch);
  }

  struct Patch {
    PerPoint arm1, arm2, radii;
    std::array<Lanes, kPoints*(kPoints + 1) / 2> coupling;  // How an impulse at one point moves another.
    std::array<Vec3s, 2> friction_by_tilt;
    Vec3s twist_by;  // Coupling to the push and the two slides.
    Lanes twist_mass;
  };

  struct Impact {
    PerPoint speeds;
    Lanes restitution, closing_gravity;
  };

  Axes frame_;
  std::array<ConstraintBody, kBodies> sides_;  // b, then a.
  PerPoint rest_depths_;  // How deep each point's load presses its soft constraint, in m.
  PerPoint masses_, first_separations_, separations_, impulses_;
  std::array<Lanes, 2> slide_by_push_;
  Lanes slide_mass_, friction_, step_impulse_;
  LaneMask turns_together_;
  Lanes first_load_;  // The sum of the impulses that the step began with.
  Lanes closest_;     // The least separation after any sub-step.
  Vec3s friction_impulse_;
  [[no_unique_address]] std::array<Patch, kPatch ? 1 : 0> patch_;
  Impact impact_;
};

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
