#pragma once

#include "physics/math/quat.hpp"

namespace arbiter {

/// A rotation, then a translation.
struct Transform {
  Vec3 position;
  Quat rotation;

  friend constexpr bool operator==(const Transform&, const Transform&) = default;
};

constexpr Vec3 operator*(const Transform& t, Vec3 point) { return t.position + rotate(t.rotation, point); }
constexpr Transform operator*(const Transform& a, const Transform& b) {
  return {a * b.position, a.rotation * b.rotation};
}
constexpr Vec3 to_local(const Transform& t, Vec3 point) { return unrotate(t.rotation, point - t.position); }
constexpr Transform to_local(const Transform& t, const Transform& pose) {
  return {to_local(t, pose.position), inverse(t.rotation) * pose.rotation};
}

}  // namespace arbiter
