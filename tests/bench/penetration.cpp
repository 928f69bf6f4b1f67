#include "tests/bench/penetration.hpp"

#include <array>

namespace arbiter::bench {
namespace {

Capsule as_capsule(const Solid& shape) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return {sphere->radius, 0};
  return std::get<Capsule>(shape);
}

float signed_distance(const Body& body, Vec3 world_point) {
  const Vec3 point = to_local(body.pose, world_point);
  if (const auto* box = std::get_if<Box>(&body.shape)) {
    const Vec3 beyond = abs(point) - box->half_size;
    return length(max(beyond, Vec3{})) + min(max_component(beyond), 0.0F);
  }
  const Capsule capsule = as_capsule(body.shape);
  return length(point - Vec3{0, clamp(point.y, -capsule.half_height, capsule.half_height), 0}) -
         capsule.radius;
}

/// The signed distance to a convex shape is convex along a line, so a ternary search finds its least.
float round_penetration(const Body& round, const Body& other) {
  const Capsule capsule = as_capsule(round.shape);
  const auto distance_at = [&](float y) { return signed_distance(other, round.pose * Vec3{0, y, 0}); };
  float low = -capsule.half_height, high = capsule.half_height;
  while (high - low > 1e-5F) {
    const float third = (high - low) / 3;
    if (distance_at(low + third) < distance_at(high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return capsule.radius - distance_at(low);
}

std::array<Vec3, 3> axes_of(const Body& body) {
  const Quat rotation = body.pose.rotation;
  return {rotate(rotation, {1, 0, 0}), rotate(rotation, {0, 1, 0}), rotate(rotation, {0, 0, 1})};
}

float reach_along(const Body& box, Vec3 axis) {
  return dot(abs(unrotate(box.pose.rotation, axis)), std::get<Box>(box.shape).half_size);
}

float box_penetration(const Body& a, const Body& b) {
  float least = kInfinity;
  const auto try_axis = [&](Vec3 direction) {
    if (length_squared(direction) < 1e-8F) return;
    const Vec3 axis = normalize(direction);
    const float apart = std::abs(dot(b.pose.position - a.pose.position, axis));
    least = min(least, reach_along(a, axis) + reach_along(b, axis) - apart);
  };
  for (const Vec3 of_b : axes_of(b)) try_axis(of_b);
  for (const Vec3 of_a : axes_of(a)) {
    try_axis(of_a);
    for (const Vec3 of_b : axes_of(b)) try_axis(cross(of_a, of_b));
  }
  return least;
}

}  // namespace

float penetration(const Body& a, const Body& b) {
  if (!std::holds_alternative<Box>(a.shape)) return round_penetration(a, b);
  if (!std::holds_alternative<Box>(b.shape)) return round_penetration(b, a);
  return box_penetration(a, b);
}

}  // namespace arbiter::bench
