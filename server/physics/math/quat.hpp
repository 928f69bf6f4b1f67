#pragma once

#include "physics/math/vec3.hpp"

namespace arbiter {

/// A rotation, as a unit quaternion.
struct Quat {
  float x = 0, y = 0, z = 0, w = 1;

  constexpr Vec3 xyz() const { return {x, y, z}; }
  friend constexpr bool operator==(const Quat&, const Quat&) = default;
};

/// The rotation `b`, then `a`.
constexpr Quat operator*(Quat a, Quat b) {
  const Vec3 v = a.w * b.xyz() + b.w * a.xyz() + cross(a.xyz(), b.xyz());
  return {v.x, v.y, v.z, a.w * b.w - dot(a.xyz(), b.xyz())};
}
constexpr Quat inverse(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }
constexpr float dot(Quat a, Quat b) { return dot(a.xyz(), b.xyz()) + a.w * b.w; }
inline bool is_finite(Quat q) { return is_finite(q.xyz()) && std::isfinite(q.w); }

constexpr Vec3 rotate(Quat q, Vec3 v) {
  const Vec3 t = 2 * cross(q.xyz(), v);
  return v + q.w * t + cross(q.xyz(), t);
}
constexpr Vec3 unrotate(Quat q, Vec3 v) { return rotate(inverse(q), v); }

inline Quat normalize(Quat q) {
  const float norm = std::sqrt(dot(q, q));
  return norm > 0 ? Quat{q.x / norm, q.y / norm, q.z / norm, q.w / norm} : Quat{};
}

/// The shortest rotation that takes one unit vector to another.
inline Quat rotation_between(Vec3 from, Vec3 to) {
  const float w = 1 + dot(from, to);
  const bool opposite = w < 1e-6F;
  const Vec3 axis = opposite ? perpendicular(from) : cross(from, to);
  return normalize(Quat{axis.x, axis.y, axis.z, opposite ? 0 : w});
}

}  // namespace arbiter
