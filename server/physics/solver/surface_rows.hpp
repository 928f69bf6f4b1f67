// What conveyor belts and rolling resistance add to a batch of contacts, in SIMD.

#if defined(ARBITER_SOLVER_SURFACE_ROWS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_SOLVER_SURFACE_ROWS_HPP
#undef ARBITER_SOLVER_SURFACE_ROWS_HPP
#else
#define ARBITER_SOLVER_SURFACE_ROWS_HPP
#endif

#include "physics/solver/body_lanes.hpp"
#include "physics/solver/manifold.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

/// A belt only changes the slip that friction aims for. Rolling resistance is Coulomb friction on the
/// relative spin: a disc about the two tangents and a twist about the normal, each bounded by the load times
/// an arm. A lane with neither is left exactly as it was. Vectors are in the manifold's frame, whose x is the
/// normal.
class SurfaceRows {
 public:
  /// b, and then a if it can move.
  using Sides = std::span<const ConstraintBody>;

  HWY_INLINE Vec3s belt_slip() const { return belt_slip_; }

  /// Notes in the batch which of the two it has.
  HWY_NOINLINE void load(Batch& batch) {
    Manifold spare;
    const Quad effects = gather(sources_of(batch, spare), &Manifold::belt_slip);
    belt_slip_ = xyz(effects);
    arm_ = effects.w;
    batch.conveys = any(max_component(abs(belt_slip_)) > 0);
    batch.resists_rolling = any(arm_ > 0);
  }

  /// Finds the effective masses, and warm starts.
  HWY_NOINLINE void prepare_rolling(const SolverContext& context, const Batch& batch, const Axes& frame,
                                    Sides sides, Lanes load) {
    Vec3s diagonal = splat(0);
    Lanes coupling = 0;
    for (const ConstraintBody& side : sides) {
      const Symmetric& inverse = side.inverse_inertia;
      diagonal +=
          {dot(frame.x, inverse * frame.x), dot(frame.y, inverse * frame.y), dot(frame.z, inverse * frame.z)};
      coupling += dot(frame.y, inverse * frame.z);
    }
    twist_mass_ = reciprocal(diagonal.x);
    roll_mass_ = isotropic_mass(diagonal.y, diagonal.z, coupling);

    Manifold spare;
    impulse_ = bounded(xyz(gather(sources_of(batch, spare), &Manifold::rolling_impulse)), load);
    apply(context, batch, sides, to_world(frame, impulse_));
  }

  HWY_NOINLINE void resist_rolling(const SolverContext& context, const Batch& batch, const Axes& frame,
                                   Sides sides, Lanes load) {
    Vec3s spin = read(context.velocities, batch, kEndB).angular;
    if (sides.size() == 2) spin -= read(context.velocities, batch, kEndA).angular;
    const Vec3s before = impulse_;
    impulse_ = bounded(before - to_local(frame, spin) * Vec3s{twist_mass_, roll_mass_, roll_mass_}, load);
    apply(context, batch, sides, to_world(frame, impulse_ - before));
  }

  HWY_NOINLINE void store_rolling(const Batch& batch) const {
    Manifold spare;
    scatter(sources_of(batch, spare), &Manifold::rolling_impulse, quad(flush_to_zero(impulse_), 0));
  }

 private:
  HWY_INLINE Vec3s bounded(const Vec3s& impulse, Lanes load) const {
    const Lanes most = arm_ * load;
    const Lanes share = min(most / sqrt(impulse.y * impulse.y + impulse.z * impulse.z + 1e-36F), 1);
    return select(most > 0, {clamp(impulse.x, -most, most), impulse.y * share, impulse.z * share}, splat(0));
  }

  static HWY_INLINE void apply(const SolverContext& context, const Batch& batch, Sides sides,
                               const Vec3s& couple) {
    for (size_t i = 0; i < sides.size(); ++i) {
      const End end = i == 0 ? kEndB : kEndA;
      Twists body = read(context.velocities, batch, end);
      body.angular += sides[i].inverse_inertia * (i == 0 ? couple : -couple);
      write(context.velocities, batch, end, body);
    }
  }

  Vec3s belt_slip_, impulse_;
  Lanes arm_, twist_mass_, roll_mass_;
};

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
