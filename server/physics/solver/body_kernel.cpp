// Integration of the awake bodies by semi-implicit Euler, with their sleep timers and fat AABBs, in SIMD.

#include <algorithm>

#include "physics/limits.hpp"
#include "physics/math/prefetch.hpp"
#include "physics/solver/kernels.hpp"
#include "physics/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/solver/body_kernel.cpp"
#include <hwy/foreach_target.h>

#include "physics/solver/body_lanes.hpp"
#include "physics/solver/gyroscopic.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {
namespace {

/// One body for each lane. Spare lanes repeat the last body, and so write the same values again.
class BodyGroup {
 public:
  /// The group of those from `first` on.
  HWY_INLINE BodyGroup(const SolverContext& context, std::span<const SolverBody> all, size_t first)
      : bodies(all.subspan(first, std::min<size_t>(kLanes, all.size() - first))) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const SolverBody body = bodies[std::min(lane, bodies.size() - 1)];
      in_solver_[lane] = body * sizeof(Twist);
      by_slot_[lane] = context.awake[body - 1] * sizeof(BodyMotion);
    }
  }

  template <class Record>
  HWY_INLINE Indexed<Record> by_slot(Record* array) const {
    static_assert(sizeof(Record) == sizeof(BodyMotion));
    return {array, by_slot_.data()};
  }

  template <class Record>
  HWY_INLINE Indexed<Record> in_solver(Record* array) const {
    static_assert(sizeof(Record) == sizeof(Twist));
    return {array, in_solver_.data()};
  }

  std::span<const SolverBody> bodies;

 private:
  std::array<uint32_t, kLanes> in_solver_, by_slot_;
};

/// Clamps a motion over `seconds` to the engine's speed limits, and to the plane in a planar world.
HWY_INLINE Twists clamp_motion(const SolverContext& context, const Twists& twists, float seconds,
                               Lanes extra_turn = 0) {
  // Clamping first keeps the squares finite.
  const Vec3s bound = splat(1e15F);
  Vec3s linear = min(max(flush_to_zero(twists.linear), -bound), bound),
        angular = min(max(flush_to_zero(twists.angular), -bound), bound);
  if (context.planar) linear.z = angular.x = angular.y = 0;
  return {linear * min(kMaxSpeed_mps * seconds / (length(linear) + 1e-20F), 1),
          angular * min((kMaxSpin_radps * seconds + extra_turn) / (length(angular) + 1e-20F), 1)};
}

struct Placement {
  Vec3s center;
  Lanes turn_radius;
  Quats rotation;
  Twists velocity;
  Lanes gravity_scale;
};

/// Applies the step's rotation. A body with unequal moments precesses, which also changes its spin.
HWY_INLINE void integrate_rotation(const Indexed<BodyInertia>& inertias, const Vec3s& turn, Lanes is_exact,
                                   Placement& body) {
  const Vec3s moments = xyz(gather(inertias, &BodyInertia::uneven_inertia));
  LaneMask precesses = (moments.x > 0) & (dot(turn, turn) > 1e-10F) & (is_exact < 1);
  Quats rotation = long_exponential(turn);
  if (any(precesses)) {
    const auto [inverse, own_axes] = gather(inertias, &BodyInertia::inverse_inertia, &BodyInertia::axes);
    const Moments principal{moments, xyz(inverse)};
    const Axes axes = axes_of(body.rotation * quats(own_axes));
    const Quats free_rotation =
        torque_free_rotation(principal, select(precesses, to_local(axes, turn), splat(0)));
    // The splitting diverges for moments that no real body has, such as 1 to 1e12. Those do not precess.
    const Lanes norm = dot(free_rotation.v, free_rotation.v) + free_rotation.w * free_rotation.w;
    precesses = precesses & (abs(norm - 1) < 0.034F);
    rotation = select(precesses, {to_world(axes, free_rotation.v), free_rotation.w}, rotation);
    Vec3s& spin = body.velocity.angular;
    const Vec3s before = to_local(axes, spin), change = precessed(principal, free_rotation, before) - before;
    spin = select(precesses, flush_to_zero(rotate(rotation, spin + to_world(axes, change))), spin);
  }
  const Quats turned = rotation * body.rotation;
  const Lanes to_unit = 1.5F - 0.5F * (dot(turned.v, turned.v) + turned.w * turned.w);
  body.rotation = {flush_to_zero(turned.v * to_unit), flush_to_zero(turned.w * to_unit)};
}

/// The bodies' BodyExtents.
struct Extents {
  Octet shape, box;
};

HWY_INLINE Extents read_extents(const auto& records) {
  return {gather(records, &BodyExtent::offset, &BodyExtent::half_size),
          gather(records, &BodyExtent::box_min, &BodyExtent::box_max)};
}

/// Gives a new fat AABB to each body that could leave its own in the next step, or is outside it at `trail`.
HWY_INLINE LaneMask refit(const SolverContext& context, const Indexed<BodyExtent>& records,
                          const Extents& extents, const Placement& body, const Vec3s& trail) {
  const auto& [offset, half_size] = extents.shape;
  const auto& [box_min, box_max] = extents.box;
  const Axes axes = axes_of(body.rotation);
  const Lanes swing = length(body.velocity.angular) * body.turn_radius * context.step_s;
  const Vec3s middle = to_world(axes, xyz(offset)), ball = splat(half_size.w), zero = splat(0);
  const Vec3s half =
      to_world({abs(axes.x), abs(axes.y), abs(axes.z)}, xyz(half_size)) + splat(offset.w + swing);
  const Vec3s margin = splat(tuning::kSpeculativeDistance_m / 2);
  const Vec3s low = body.center + max(middle - half, -ball) - margin;
  const Vec3s high = body.center + min(middle + half, ball) + margin;

  const Vec3s fall = broadcast(context.gravity * context.step_s) * body.gravity_scale;
  const Vec3s motion = (body.velocity.linear + fall) * context.step_s;
  const Vec3s back = min(min(motion, trail), zero), forth = max(max(motion, trail), zero);
  const Vec3s ahead = motion * clamp(half_size.w / (length(motion) + 1e-9F), 1, tuning::kBoxLookahead_steps);
  const Vec3s needed = context.refits_early ? ahead : motion;
  const LaneMask left = max_component(max(xyz(box_min) - (low + min(back, needed)),
                                          (high + max(forth, needed)) - xyz(box_max))) > 0;
  if (!any(left)) return left;

  const Vec3s padding = splat(min(half_size.w * tuning::kBoxPaddingFraction, tuning::kBoxPadding_m));
  const Vec3s new_min = low + min(back, ahead) - padding, new_max = high + max(forth, ahead) + padding;
  scatter(records, &BodyExtent::box_min, &BodyExtent::box_max,
          {quad(select(left, new_min, xyz(box_min)), box_min.w),
           quad(select(left, new_max, xyz(box_max)), box_max.w)});
  return left;
}

HWY_INLINE void prepare_group(const SolverContext& context, const BodyGroup& group) {
  const Indexed<BodyMotion> motions = group.by_slot(context.records.motions);
  const Indexed<BodyInertia> inertias = group.by_slot(context.records.inertias);
  const auto [inverse, axes] = gather(inertias, &BodyInertia::inverse_inertia, &BodyInertia::axes);
  const auto [uneven, acceleration] =
      gather(inertias, &BodyInertia::uneven_inertia, &BodyInertia::acceleration);
  const auto [velocity, spin] = gather(motions, &BodyMotion::velocity, &BodyMotion::angular_velocity);

  const Quats principal = quats(gather(motions, &BodyMotion::rotation)) * quats(axes);
  const Symmetric inverse_inertia =
      context.planar ? Symmetric{{0, 0, inverse.z}, splat(0)} : along(axes_of(principal), xyz(inverse));
  scatter(group.in_solver(context.inverse_masses), &InverseMass::diagonal, &InverseMass::off_diagonal,
          {quad(inverse_inertia.diagonal, inverse.w), quad(inverse_inertia.off, velocity.w)});

  Twists damped{xyz(velocity) * uneven.w, xyz(spin) * acceleration.w};
  write(group.in_solver(context.previous), damped);
  damped.linear += (broadcast(context.gravity) * velocity.w + xyz(acceleration)) * context.substep_s;
  write(group.in_solver(context.velocities), damped);
  for (const SolverBody body : group.bodies) context.displacements[body] = {};
}

HWY_INLINE void finalize_group(const SolverContext& context, const BodyGroup& group, bool keep_trail,
                               uint8_t* outcomes) {
  const Indexed<BodyMotion> motions = group.by_slot(context.records.motions);
  const Indexed<BodyExtent> extent_records = group.by_slot(context.records.extents);
  const auto [shift, turn] = gather(group.in_solver(context.displacements), &Twist::linear, &Twist::angular);
  // The direct solver's turn has the axis of its net rotation, so it can be longer than the way that it took.
  const Twists moved = clamp_motion(context, {xyz(shift), xyz(turn)}, context.step_s, shift.w * 2 * kPi);
  const auto [center, rotation] = gather(motions, &BodyMotion::center, &BodyMotion::rotation);
  const auto [velocity, spin] = gather(motions, &BodyMotion::velocity, &BodyMotion::angular_velocity);
  Placement body{flush_to_zero(xyz(center) + moved.linear), center.w, quats(rotation),
                 clamp_motion(context, read(group.in_solver(context.velocities)), 1), velocity.w};
  integrate_rotation(group.by_slot(context.records.inertias), moved.angular, shift.w, body);

  // Depenetration adds no velocity, but it must reset the sleep timer too.
  const Extents extents = read_extents(extent_records);
  const Lanes radius = extents.shape.high.w, sleep_speed = extents.box.low.w;
  const Lanes speed = max(length(body.velocity.linear) + length(body.velocity.angular) * radius,
                          (length(moved.linear) + length(moved.angular) * radius) * (1 / context.step_s));
  const Lanes sleep_timer_s = only_if(speed <= sleep_speed, spin.w + context.step_s);

  scatter(motions, &BodyMotion::center, &BodyMotion::rotation,
          {quad(body.center, body.turn_radius), quad(body.rotation.v, body.rotation.w)});
  scatter(motions, &BodyMotion::velocity, &BodyMotion::angular_velocity,
          {quad(body.velocity.linear, body.gravity_scale), quad(body.velocity.angular, sleep_timer_s)});

  const LaneMask left_box =
      refit(context, extent_records, extents, body, keep_trail ? -moved.linear : splat(0));
  const LaneMask lost =
      (body.center.y < context.kill_height) | (max_component(abs(body.center)) > kMaxCoordinate_m);
  std::array<float, kLanes> flags;
  store(only_if(left_box, kLeftBox) + only_if(lost, kLeftWorld), flags.data());
  for (size_t i = 0; i < group.bodies.size(); ++i)
    outcomes[group.bodies[i] - 1] = static_cast<uint8_t>(flags[i]);
}

/// The hardware prefetcher cannot predict the order of slots.
template <class... Record>
HWY_INLINE void prefetch_group(const SolverContext& context, std::span<const SolverBody> bodies, size_t at,
                               const Record*... arrays) {
  for (size_t i = at; i < std::min(at + kLanes, bodies.size()); ++i)
    (prefetch(arrays + context.awake[bodies[i] - 1]), ...);
}

// Velocities and displacements have one layout, so sub-steps treat them as plain runs of floats.
constexpr size_t kTwistFloats = sizeof(Twist) / sizeof(float);
using TwistTag = hn::CappedTag<float, kTwistFloats>;

HWY_INLINE float* floats(Twist& twist) { return reinterpret_cast<float*>(&twist); }

}  // namespace

uint32_t lane_count() { return kLanes; }

void prepare_bodies(const SolverContext& context, std::span<const SolverBody> bodies) {
  for (uint32_t at = 0; at < bodies.size(); at += kLanes) {
    prefetch_group(context, bodies, at + 2 * kLanes, context.records.motions, context.records.inertias);
    prepare_group(context, {context, bodies, at});
  }
}

void integrate_positions(const SolverContext& context, std::span<const SolverBody> bodies) {
  const TwistTag tag;
  const auto substep_s = hn::Set(tag, context.substep_s);
  Twist *const velocities = context.velocities, *const displacements = context.displacements;
  for (const SolverBody body : bodies) {
    for (size_t i = 0; i < kTwistFloats; i += hn::Lanes(tag)) {
      float* moved = floats(displacements[body]) + i;
      hn::Store(hn::Load(tag, moved) + hn::Load(tag, floats(velocities[body]) + i) * substep_s, tag, moved);
    }
  }
}

void warm_start_bodies(const SolverContext& context, std::span<const SolverBody> bodies) {
  const TwistTag tag;
  Twist *const velocities = context.velocities, *const previous = context.previous;
  for (const SolverBody body : bodies) {
    for (size_t i = 0; i < kTwistFloats; i += hn::Lanes(tag)) {
      float *velocity = floats(velocities[body]) + i, *before = floats(previous[body]) + i;
      const auto now = hn::Load(tag, velocity);
      hn::Store(now + (now - hn::Load(tag, before)), tag, velocity);
      hn::Store(now, tag, before);
    }
  }
}

void finalize_bodies(const SolverContext& context, std::span<const SolverBody> bodies, bool keep_trail,
                     uint8_t* outcomes) {
  for (uint32_t at = 0; at < bodies.size(); at += kLanes) {
    prefetch_group(context, bodies, at + 2 * kLanes, context.records.motions, context.records.inertias,
                   context.records.extents);
    finalize_group(context, {context, bodies, at}, keep_trail, outcomes);
  }
}

bool refit_body(const SolverContext& context, uint32_t slot) {
  const BodyMotion& motion = context.records.motions[slot];
  const Placement body{broadcast(motion.center),
                       motion.turn_radius,
                       {broadcast(motion.rotation.xyz()), motion.rotation.w},
                       {broadcast(motion.velocity), broadcast(motion.angular_velocity)},
                       motion.gravity_scale};
  static constexpr std::array<uint32_t, kLanes> kInEveryLane{};
  const Indexed<BodyExtent> record{context.records.extents + slot, kInEveryLane.data()};
  const auto spread = [](Vec3 v, float w) HWY_ATTR { return quad(broadcast(v), w); };
  const BodyExtent& own = *record.array;
  const Extents extents{{spread(own.offset, own.convex_radius), spread(own.half_size, own.radius)},
                        {spread(own.box_min, own.sleep_speed), spread(own.box_max, own.inner_radius)}};
  return any(refit(context, record, extents, body, splat(0)));
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(lane_count);
uint32_t lane_count() { return HWY_DYNAMIC_DISPATCH(lane_count)(); }

HWY_EXPORT(prepare_bodies);
void prepare_bodies(const SolverContext& context, std::span<const SolverBody> bodies) {
  HWY_DYNAMIC_DISPATCH(prepare_bodies)(context, bodies);
}

HWY_EXPORT(integrate_positions);
void integrate_positions(const SolverContext& context, std::span<const SolverBody> bodies) {
  HWY_DYNAMIC_DISPATCH(integrate_positions)(context, bodies);
}

HWY_EXPORT(warm_start_bodies);
void warm_start_bodies(const SolverContext& context, std::span<const SolverBody> bodies) {
  HWY_DYNAMIC_DISPATCH(warm_start_bodies)(context, bodies);
}

HWY_EXPORT(finalize_bodies);
void finalize_bodies(const SolverContext& context, std::span<const SolverBody> bodies, bool keep_trail,
                     uint8_t* outcomes) {
  HWY_DYNAMIC_DISPATCH(finalize_bodies)(context, bodies, keep_trail, outcomes);
}

HWY_EXPORT(refit_body);
bool refit_body(const SolverContext& context, uint32_t slot) {
  return HWY_DYNAMIC_DISPATCH(refit_body)(context, slot);
}

}  // namespace arbiter::physics
#endif
