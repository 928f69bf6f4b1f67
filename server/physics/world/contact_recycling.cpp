#include <algorithm>

#include "physics/math/prefetch.hpp"
#include "physics/tuning.hpp"
#include "physics/world/pair.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/world/contact_recycling.cpp"
#include <hwy/foreach_target.h>

#include "physics/simd/lane_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {
namespace {

/// The bodies' BodyMotions.
struct Motions {
  Quad center, rotation, velocity, spin;
};

HWY_INLINE Motions read_motions(const Indexed<const BodyMotion>& records) {
  const auto [center, rotation] = gather(records, &BodyMotion::center, &BodyMotion::rotation);
  const auto [velocity, spin] = gather(records, &BodyMotion::velocity, &BodyMotion::angular_velocity);
  return {center, rotation, velocity, spin};
}

/// How far rotation has moved the surface since `before`, and will in the coming step, in m.
HWY_INLINE Lanes swing(const Motions& body, const Quad& before, float step_s) {
  const Quad& now = body.rotation;
  const Vec3s chord = xyz(now) - xyz(before);
  const Lanes turned = 2 * sqrt(dot(chord, chord) + (now.w - before.w) * (now.w - before.w));
  return body.center.w * (turned + length(xyz(body.spin)) * step_s);
}

/// Whether a sphere that moves from `offset` stays farther than `reach` from the origin.
HWY_INLINE LaneMask passes_by(const Vec3s& offset, const Vec3s& motion, Lanes reach) {
  const Vec3s nearest = offset + motion * clamp(-dot(offset, motion) / (dot(motion, motion) + 1e-20F), 0, 1);
  return dot(nearest, nearest) > reach * reach;
}

}  // namespace

size_t keep_stale_pairs(std::span<Pair*> all, const BodyRecords& bodies, float step_s, float gravity_mps2) {
  size_t count = 0;
  for (size_t first = 0; first < all.size(); first += kLanes) {
    Records<Pair> pairs;
    std::array<uint32_t, kLanes> at_a, at_b;
    static_assert(sizeof(BodyMotion) == sizeof(BodyExtent));
    uint32_t untouched = 0;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      pairs[lane] = all[std::min(first + lane, all.size() - 1)];
      at_a[lane] = pairs[lane]->a * sizeof(BodyMotion);
      at_b[lane] = pairs[lane]->b * sizeof(BodyMotion);
      untouched |= static_cast<uint32_t>(pairs[lane]->manifolds == nullptr) << lane;
      prefetch(pairs[lane], kPairsAhead);
    }
    const Quad then = gather(pairs, &Pair::offset);
    const auto [rotation_a, rotation_b] = gather(pairs, &Pair::rotation_a, &Pair::rotation_b);
    const Motions a = read_motions({bodies.motions, at_a.data()}),
                  b = read_motions({bodies.motions, at_b.data()});
    const Vec3s offset = xyz(b.center) - xyz(a.center), velocity = xyz(b.velocity) - xyz(a.velocity);
    const Lanes travel = length(offset - xyz(then)) + length(velocity) * step_s +
                         swing(a, rotation_a, step_s) + swing(b, rotation_b, step_s);
    uint32_t stale = bits(then.w <= travel);

    if ((stale & untouched) != 0) {
      const auto radius_of = [&](const std::array<uint32_t, kLanes>& at) HWY_ATTR {
        return gather(Indexed<const BodyExtent>{bodies.extents, at.data()}, &BodyExtent::half_size).w;
      };
      const Lanes radius_a = radius_of(at_a);  // 0 if it is static.
      const Lanes fall = abs(b.velocity.w - a.velocity.w) * (gravity_mps2 * step_s * step_s);
      const Lanes reach = radius_a + radius_of(at_b) + fall + tuning::kSpeculativeDistance_m;
      stale &= ~(untouched & bits((radius_a > 0) & passes_by(offset, velocity * step_s, reach)));
    }
    for (size_t lane = 0; lane < std::min<size_t>(kLanes, all.size() - first); ++lane) {
      all[count] = pairs[lane];
      count += stale >> lane & 1;
    }
  }
  return count;
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(keep_stale_pairs);
size_t keep_stale_pairs(std::span<Pair*> pairs, const BodyRecords& bodies, float step_s, float gravity_mps2) {
  return HWY_DYNAMIC_DISPATCH(keep_stale_pairs)(pairs, bodies, step_s, gravity_mps2);
}

bool turn_together(const BodyMotion& a, const BodyMotion& b) {
  constexpr float kRatio = tuning::kCommonSpinRatio, kSpin = tuning::kCommonSpin_radps;
  return length_squared(a.angular_velocity) >
         max(kRatio * kRatio * length_squared(b.angular_velocity - a.angular_velocity), kSpin * kSpin);
}

bool carry_manifolds(Pair& pair, const BodyRecords& bodies, float step_s) {
  assert(pair.turns_as_one());
  const BodyMotion &a = bodies.motions[pair.a], &b = bodies.motions[pair.b];
  const Quat turn = a.rotation * inverse(pair.rotation_a), expected_b = normalize(turn * pair.rotation_b);
  const Vec3 offset = b.center - a.center, expected = rotate(turn, pair.offset);
  const float twist = 2 * length((b.rotation * inverse(expected_b)).xyz()) +
                      length(b.angular_velocity - a.angular_velocity) * step_s;
  const float slip = length(offset - expected) +
                     length(b.velocity - a.velocity - cross(a.angular_velocity, offset)) * step_s;
  if (slip + twist * b.turn_radius >= -pair.recycle_distance || !turn_together(a, b)) return false;

  // The solver has followed the separations along the tangent of that turn, and so missed its curve.
  const Vec3 angle = turn.xyz() * std::copysign(2.0F, turn.w), curve = cross(angle, cross(angle, offset)) / 2;
  for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    const float missed = dot(curve, manifold->normal);
    for (uint32_t i = 0; i < manifold->count; ++i) manifold->separations[i] -= missed;
    manifold->normal = normalize(rotate(turn, manifold->normal));
    manifold->tangent = normalize(rotate(turn, manifold->tangent));
    manifold->anchor_a = rotate(turn, manifold->anchor_a);
    manifold->anchor_b = rotate(turn, manifold->anchor_b);
  }
  pair.offset = expected;
  pair.rotation_a = a.rotation;
  pair.rotation_b = expected_b;
  return true;
}

}  // namespace arbiter::physics
#endif
