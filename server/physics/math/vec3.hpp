#pragma once

#include <cassert>
#include <cmath>
#include <limits>
#include <type_traits>

namespace arbiter {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kPi = 3.14159265358979F;

// Compare and select: unlike fmin and fmax, this treats NaN and -0 alike on every CPU.
#ifdef __wasm_simd128__
// Browsers compile a choice between two floats to a branch, but not one between vectors.
using FloatLanes = float __attribute__((ext_vector_type(4)));
constexpr float min(float a, float b) {
  return std::is_constant_evaluated() ? (a < b ? a : b)
                                      : __builtin_wasm_pmin_f32x4(FloatLanes(b), FloatLanes(a))[0];
}
constexpr float max(float a, float b) {
  return std::is_constant_evaluated() ? (a > b ? a : b)
                                      : __builtin_wasm_pmax_f32x4(FloatLanes(b), FloatLanes(a))[0];
}
#else
constexpr float min(float a, float b) { return a < b ? a : b; }
constexpr float max(float a, float b) { return a > b ? a : b; }
#endif
constexpr float clamp(float x, float low, float high) { return min(max(x, low), high); }

struct Vec3 {
  float x = 0, y = 0, z = 0;

  constexpr float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr float& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  friend constexpr bool operator==(const Vec3&, const Vec3&) = default;
};

constexpr Vec3 splat(float s) { return {s, s, s}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
constexpr Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr Vec3 operator*(float s, Vec3 a) { return a * s; }
constexpr Vec3 operator/(Vec3 a, float s) { return {a.x / s, a.y / s, a.z / s}; }
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }
constexpr Vec3& operator*=(Vec3& a, float s) { return a = a * s; }

constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
constexpr Vec3 min(Vec3 a, Vec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
constexpr Vec3 max(Vec3 a, Vec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
constexpr float min_component(Vec3 a) { return min(min(a.x, a.y), a.z); }
constexpr float max_component(Vec3 a) { return max(max(a.x, a.y), a.z); }
inline Vec3 abs(Vec3 a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }
constexpr float length_squared(Vec3 a) { return dot(a, a); }
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline bool is_finite(Vec3 a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

/// `a` at unit length, or `fallback` if it is too short to have a direction.
inline Vec3 normalize(Vec3 a, Vec3 fallback = {0, 1, 0}) {
  const float squared = dot(a, a);
  return squared > 1e-30F ? a * (1 / std::sqrt(squared)) : fallback;
}

/// The same for a finite vector of any size, whose squares might overflow or vanish. Zero stays zero.
inline Vec3 direction_of(Vec3 a) { return a == Vec3{} ? a : normalize(a / max_component(abs(a))); }

/// A unit vector at right angles to the unit vector `n`; in the xy plane if `n` is.
inline Vec3 perpendicular(Vec3 n) {
  return normalize(std::abs(n.z) < 0.8F ? Vec3{-n.y, n.x, 0} : Vec3{0, -n.z, n.y});
}

}  // namespace arbiter
