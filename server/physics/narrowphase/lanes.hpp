#pragma once
// Four floats side by side: the edges of a face, or three axes at once. Only exactly rounded operations are
// used, so every CPU gives the same bits.

#include "physics/narrowphase/vec.hpp"

namespace arbiter::physics::collision {

inline constexpr Mask4 kLaneIndex{0, 1, 2, 3};

inline Float4 all(float s) { return Float4{s, s, s, s}; }
inline Float4 lanes(Vec v, float last) { return __builtin_shufflevector(v.lanes, all(last), 0, 1, 2, 7); }
inline Float4 clamp4(Float4 x, float low, float high) { return min4(max4(x, all(low)), all(high)); }

inline Float4 sqrt4(Float4 a) {
#ifdef __SSE2__
  return __builtin_ia32_sqrtps(a);
#else
  return Float4{std::sqrt(a[0]), std::sqrt(a[1]), std::sqrt(a[2]), std::sqrt(a[3])};
#endif
}

/// The first lane that holds `value`, or else the last.
inline int lane_of(Float4 a, float value) { return __builtin_ctz(bits(a == value) | 8U); }

/// Lanes 1, 2 and 3 of `a`, then lane 0 of `next`.
inline Float4 shift(Float4 a, Float4 next) { return __builtin_shufflevector(a, next, 1, 2, 3, 4); }
/// Rotates the first three lanes by one place. The last lane repeats the first.
inline Float4 turn(Float4 a) { return __builtin_shufflevector(a, a, 1, 2, 0, 1); }

/// Four vectors, as a structure of arrays.
struct Vec3x4 {
  Float4 x, y, z;

  Vec operator[](int lane) const { return {x[lane], y[lane], z[lane]}; }
};

inline Vec3x4 all(Vec v) { return {all(v.x()), all(v.y()), all(v.z())}; }
inline std::array<Float4, 4> transpose4(Float4 a, Float4 b, Float4 c, Float4 d) {
  const Float4 low_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5),
               high_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Float4 low_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5),
               high_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {__builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5),
          __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7),
          __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5),
          __builtin_shufflevector(high_ab, high_cd, 2, 3, 6, 7)};
}
inline Vec3x4 lanes(Vec a, Vec b, Vec c, Vec d) {
  const auto [x, y, z, unused] = transpose4(a.lanes, b.lanes, c.lanes, d.lanes);
  return {x, y, z};
}
/// The columns, and the first again.
inline Vec3x4 lanes(const Basis& m) { return lanes(m.x(), m.y(), m.z(), m.x()); }

inline Vec3x4 operator+(const Vec3x4& a, const Vec3x4& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3x4 operator-(const Vec3x4& a, const Vec3x4& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3x4 operator*(const Vec3x4& a, Float4 s) { return {a.x * s, a.y * s, a.z * s}; }
inline Vec3x4 operator*(const Vec3x4& a, const Vec3x4& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline Float4 dot4(const Vec3x4& a, const Vec3x4& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Float4 dot4(const Vec3x4& a, Vec b) { return dot4(a, all(b)); }
inline Vec3x4 cross4(const Vec3x4& a, const Vec3x4& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Vec3x4 cross4(const Vec3x4& a, Vec b) { return cross4(a, all(b)); }
inline Vec3x4 shift(const Vec3x4& a, const Vec3x4& next) {
  return {shift(a.x, next.x), shift(a.y, next.y), shift(a.z, next.z)};
}
inline Vec3x4 turn(const Vec3x4& a) { return {turn(a.x), turn(a.y), turn(a.z)}; }

}  // namespace arbiter::physics::collision
