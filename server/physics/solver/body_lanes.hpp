// Gathers and scatters the bodies of a batch of constraints.

#if defined(ARBITER_SOLVER_BODY_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_SOLVER_BODY_LANES_HPP
#undef ARBITER_SOLVER_BODY_LANES_HPP
#else
#define ARBITER_SOLVER_BODY_LANES_HPP
#endif

#include "physics/solver/kernels.hpp"
#include "physics/solver/lane_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

enum End : uint8_t { kEndB, kEndA };

struct Twists {
  Vec3s linear, angular;
};

/// Where the bodies of a batch are in the solver's arrays, in bytes. It starts the batch's memory.
struct alignas(64) BatchBodies {
  using Offsets = std::array<uint32_t, kLanes>;

  std::array<Offsets, 2> read, written;  // By End. What cannot move is written to the batch's sink.
};

static_assert(sizeof(Twist) == sizeof(InverseMass));

HWY_INLINE BatchBodies& bodies_of(const Batch& batch) { return *static_cast<BatchBodies*>(batch.memory); }

/// The kernel's own part of the batch's memory.
template <class Kernel>
HWY_INLINE Kernel& kernel_of(const Batch& batch) {
  return *reinterpret_cast<Kernel*>(&bodies_of(batch) + 1);
}

/// Must come first in a step.
HWY_INLINE void locate_bodies(const Batch& batch, End end) {
  BatchBodies& bodies = bodies_of(batch);
  for (uint32_t lane = 0; lane < kLanes; ++lane)
    bodies.read[end][lane] = end == kEndA ? batch.constraints[lane].a : batch.constraints[lane].b;
  const hn::RebindToUnsigned<LaneTag> words;
  constexpr int kShift = std::countr_zero(sizeof(Twist));  // It also drops kReadOnly.
  const auto body = hn::LoadU(words, bodies.read[end].data());
  const auto written =
      hn::IfThenElse(hn::TestBit(body, hn::Set(words, kReadOnly)), hn::Set(words, batch.sink), body);
  hn::StoreU(hn::ShiftLeft<kShift>(body), words, bodies.read[end].data());
  hn::StoreU(hn::ShiftLeft<kShift>(written), words, bodies.written[end].data());
}

/// The batch's manifolds or joints, with `spare` in the lanes that are padding.
template <class Source>
HWY_INLINE Records<Source> sources_of(const Batch& batch, Source& spare) {
  Records<Source> records;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    void* source = batch.constraints[lane].source;
    records[lane] = source != nullptr ? static_cast<Source*>(source) : &spare;
  }
  return records;
}

HWY_INLINE Twists read(const auto& records) {
  const auto [linear, angular] = gather(records, &Twist::linear, &Twist::angular);
  return {xyz(linear), xyz(angular)};
}

HWY_INLINE void write(const auto& records, const Twists& twists) {
  scatter(records, &Twist::linear, &Twist::angular, {quad(twists.linear, 0), quad(twists.angular, 0)});
}

HWY_INLINE Twists read(const Twist* array, const Batch& batch, End end) {
  return read(Indexed<const Twist>{array, bodies_of(batch).read[end].data()});
}

HWY_INLINE void write(Twist* array, const Batch& batch, End end, const Twists& twists) {
  write(Indexed<Twist>{array, bodies_of(batch).written[end].data()}, twists);
}

/// Marks the dynamic bodies of the constraints in those lanes.
HWY_INLINE void mark(const SolverContext& context, const Batch& batch, LaneMask lanes, BodyMark what) {
  for (uint32_t left = bits(lanes); left != 0; left &= left - 1) {
    const Constraint& constraint = batch.constraints[std::countr_zero(left)];
    for (const SolverBody body : {constraint.a, constraint.b}) {
      if ((body & kReadOnly) == 0) context.marks[body] |= what;
    }
  }
}

/// One body of a constraint.
struct ConstraintBody {
  Vec3s anchor;  // From its centre of mass, in m.
  Lanes inverse_mass;
  Symmetric inverse_inertia;
};

/// Fills in the inverse mass and inertia, and returns the gravity scale.
HWY_INLINE Lanes read_inverse_mass(ConstraintBody& side, const SolverContext& context, const Batch& batch,
                                   End end) {
  const Indexed<const InverseMass> records{context.inverse_masses, bodies_of(batch).read[end].data()};
  const auto [diagonal, off] = gather(records, &InverseMass::diagonal, &InverseMass::off_diagonal);
  side.inverse_mass = diagonal.w;
  side.inverse_inertia = {xyz(diagonal), xyz(off)};
  return off.w;
}

HWY_INLINE Vec3s at_anchor(const Twists& twists, const ConstraintBody& side) {
  return twists.linear + cross(twists.angular, side.anchor);
}

/// Adds the body's part of the inverse effective mass, K = J M^-1 J', for impulses at the anchor along three
/// axes (rows 0 to 2) and about them (rows 3 to 5). Only the lower triangle is filled.
template <size_t kRows>
HWY_INLINE void add_response(Matrix<kRows>& k, const ConstraintBody& side, const Axes& axes) {
  const std::array<Vec3s, 6> moments{cross(side.anchor, axes.x),
                                     cross(side.anchor, axes.y),
                                     cross(side.anchor, axes.z),
                                     axes.x,
                                     axes.y,
                                     axes.z};
  HWY_UNROLL(6)
  for (size_t i = 0; i < kRows; ++i) {
    const Vec3s turn = side.inverse_inertia * moments[i];
    HWY_UNROLL(6)
    for (size_t j = 0; j <= i; ++j) k[i][j] += dot(turn, moments[j]);
    if (i < 3) k[i][i] += side.inverse_mass;
  }
}

/// One effective mass for two axes, from their 2x2 part of K. It keeps friction exactly opposite to the slip,
/// and taking the larger eigenvalue keeps it stable.
HWY_INLINE Lanes isotropic_mass(Lanes first, Lanes second, Lanes coupling) {
  const Lanes half_difference = 0.5F * (first - second);
  return reciprocal(0.5F * (first + second) + sqrt(half_difference * half_difference + coupling * coupling));
}

/// The first three rows of add_response(), for the world's axes, where most terms vanish.
HWY_INLINE void add_point_response(Matrix<3>& k, const ConstraintBody& side) {
  const Vec3s &r = side.anchor, &d = side.inverse_inertia.diagonal, &o = side.inverse_inertia.off;
  const Vec3s first{d.x, o.z, o.y}, second{o.z, d.y, o.x}, third{o.y, o.x, d.z};
  const Vec3s x = cross(second * r.z - third * r.y, r), y = cross(third * r.x - first * r.z, r);
  const Vec3s z = cross(first * r.y - second * r.x, r);
  k[0][0] += x.x + side.inverse_mass;
  k[1][0] += x.y;
  k[2][0] += x.z;
  k[1][1] += y.y + side.inverse_mass;
  k[2][1] += y.z;
  k[2][2] += z.z + side.inverse_mass;
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
