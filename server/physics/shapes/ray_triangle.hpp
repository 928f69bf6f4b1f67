#pragma once

#include "physics/shapes/ray.hpp"

namespace arbiter::physics {

/// The view down a ray, for a watertight triangle test (after Woop, Benthin and Wald, 2013). A vertex is
/// projected the same way for every triangle that has it, and the side of an edge is then found exactly,
/// so the triangles round an edge or a vertex leave no gap.
struct RayView {
  Vec3 origin, right, up, forward;

  explicit RayView(const Ray& ray) : origin(ray.origin) {
    const Vec3 d = ray.direction;
    const auto along_x =
        static_cast<float>(std::abs(d.x) > std::abs(d.z));  // A branch would be mispredicted.
    right = cross({1 - along_x, 0, along_x}, d);
    up = cross(d, right);
    forward = d * (1 / dot(d, d));
  }

  /// Where the ray's line meets the triangle, in lengths of its direction; negative if it does not.
  float distance_to(Vec3 a, Vec3 b, Vec3 c) const {
    a -= origin, b -= origin, c -= origin;
    // Products of floats are exact in doubles.
    const double ax = dot(a, right), bx = dot(b, right), cx = dot(c, right);
    const double ay = dot(a, up), by = dot(b, up), cy = dot(c, up);
    const double u = bx * cy - by * cx, v = cx * ay - cy * ax, w = ax * by - ay * bx;
    const double sum = u + v + w;
    if (sum == 0 || u * sum < 0 || v * sum < 0 || w * sum < 0) return -1;
    return static_cast<float>((u * dot(a, forward) + v * dot(b, forward) + w * dot(c, forward)) / sum);
  }
};

}  // namespace arbiter::physics
