#pragma once
// Contact points of two features: where they overlap as seen along the normal, and their separations.

#include "physics/narrowphase/feature.hpp"

namespace arbiter::physics::collision {

/// Four points, as a structure of arrays.
struct ContactQuad {
  Vec3x4 positions;
  Float4 separations;
};

/// Points midway between the surfaces, with their separations in m, which are negative in penetration.
class ContactPoints {
 public:
  /// Room for two points on each incident edge, each reference vertex, and the deepest point.
  static constexpr uint32_t kCapacity = 3 * Feature::kMaxCorners + 1;

  void push_back(Vec position, float separation) {
    assert(size_ < kCapacity);
    points_[size_++] = lanes(position, separation);
  }
  /// Appends the chosen lanes, with no branch to mispredict.
  void append(const ContactQuad& four, Mask4 chosen) {
    const auto& [x, y, z] = four.positions;
    const std::array<Float4, 4> rows = transpose4(x, y, z, four.separations);
    for (int lane = 0; lane < 4; ++lane) {
      assert(size_ <= kCapacity);
      points_[size_] = rows[lane];
      size_ -= static_cast<uint32_t>(chosen[lane]);
    }
  }
  /// Adds to every separation.
  void shift(float distance) {
    for (uint32_t i = 0; i < size_; ++i) points_[i] += Float4{0, 0, 0, distance};
  }
  void clear() { size_ = 0; }

  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Vec position(uint32_t i) const { return Vec(lanes(Vec(points_[i]), 0)); }
  float separation(uint32_t i) const { return points_[i][3]; }
  /// Those from `first` on. The last point fills any spare lanes.
  ContactQuad quad(uint32_t first) const {
    const auto at = [&](uint32_t lane) { return points_[std::min(first + lane, size_ - 1)]; };
    const auto [x, y, z, separations] = transpose4(at(0), at(1), at(2), at(3));
    return {{x, y, z}, separations};
  }

 private:
  uint32_t size_ = 0;
  std::array<Float4, kCapacity + 1> points_;
};

/// In m. Separations below `min` are raised to it, and points above `max` are dropped.
struct SeparationRange {
  float min = -kInfinity;
  float max = kInfinity;
};

/// Adds the vertices of the overlap. b is not a single point. `normal` points from a to b.
void clip(const Feature& a, const Feature& b, Vec normal, SeparationRange range, ContactPoints& points);

/// Adds all of b's corners, against the plane of the points x with dot(normal, x) = offset.
void clip_to_plane(const Feature& b, Vec normal, float offset, SeparationRange range, ContactPoints& points);

/// Adds the points where a round side lies on an edge of a face, which clip() misses if the normal is a
/// little off. `up` points from the face to the side. It adds none for other features.
void clip_side_to_edge(const Feature& face, const Feature& side, Vec up, SeparationRange range,
                       ContactPoints& points);

}  // namespace arbiter::physics::collision
