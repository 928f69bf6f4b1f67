#include "physics/shapes/hull.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>

#include "physics/math/dvec3.hpp"

namespace arbiter::physics {
namespace {

/// How far a face may be from flat, or a vertex outside a face, as a fraction of the hull's size.
constexpr float kHullTolerance = 1e-3F;

void require_of_hull(bool condition, const char* fault) {
  if (!condition) throw std::invalid_argument(std::string("a hull ") + fault);
}

/// The plane of a polygon, moved out to its farthest corner.
Hull::Face make_face(std::span<const Vec3> vertices, std::span<const uint16_t> ring, uint16_t first) {
  DVec3 area;
  for (size_t i = 2; i < ring.size(); ++i) {
    area = area + area_normal(vertices[ring[0]], vertices[ring[i - 1]], vertices[ring[i]]);
  }
  require_of_hull(length_squared(area) > 0, "has a face of no area");
  Hull::Face face{narrow(unit(area)), -kInfinity, first, static_cast<uint16_t>(ring.size())};
  for (const uint16_t corner : ring) face.offset = max(face.offset, dot(face.normal, vertices[corner]));
  return face;
}

/// Each half-edge must have exactly one twin, which runs the other way on another face.
std::vector<Hull::Edge> pair_half_edges(std::span<const uint16_t> corners,
                                        std::span<const Hull::Face> faces) {
  struct Side {
    std::pair<uint16_t, uint16_t> ends;
    const Hull::Face* face;
  };
  std::vector<Side> sides;
  for (const Hull::Face& face : faces) {
    const auto ring = corners.subspan(face.first, face.count);
    for (size_t i = 0; i < ring.size(); ++i) sides.push_back({{ring[i], ring[(i + 1) % ring.size()]}, &face});
  }
  std::ranges::sort(sides, {}, &Side::ends);
  require_of_hull(std::ranges::adjacent_find(sides, {}, &Side::ends) == sides.end(),
                  "has faces that are wound unlike");
  const auto index_of = [&](const Hull::Face* face) { return static_cast<uint16_t>(face - faces.data()); };
  std::vector<Hull::Edge> edges;
  for (const auto& [ends, face] : sides) {
    const auto twin = std::ranges::equal_range(sides, std::pair(ends.second, ends.first), {}, &Side::ends);
    require_of_hull(!twin.empty() && twin[0].face != face, "is not closed");
    if (ends.first > ends.second) continue;
    edges.push_back({{ends.first, ends.second},
                     {index_of(face), index_of(twin[0].face)},
                     dot(face->normal, twin[0].face->normal)});
  }
  return edges;
}

void require_convex(const Hull& hull) {
  const Aabb box = hull.bounds(diagonal(splat(1)));
  const float tolerance =
      kHullTolerance * length(box.max - box.min) + 1e-6F * max_component(max(abs(box.min), abs(box.max)));
  for (const Hull::Face& face : hull.faces()) {
    const auto height = [&](uint32_t vertex) {
      return dot(face.normal, hull.vertices()[vertex]) - face.offset;
    };
    require_of_hull(height(hull.support(face.normal)) <= tolerance, "is not convex, or is inside out");
    for (const uint16_t corner : hull.corners().subspan(face.first, face.count)) {
      require_of_hull(height(corner) >= -tolerance, "has a face that is not flat");
    }
  }
}

Vec3 centroid_of(const Hull& hull) {
  const DVec3 apex = widen(hull.vertices()[0]);
  double volume = 0;
  DVec3 moment;
  for_each_triangle(hull, [&](Vec3 p, Vec3 q, Vec3 r) {
    const DVec3 a = widen(p) - apex, b = widen(q) - apex, c = widen(r) - apex;
    const double part = dot(a, cross(b, c));
    volume += part;
    moment = moment + (a + b + c) * part;
  });
  require_of_hull(volume > 1e-30, "has no volume");
  return narrow(apex + moment * (0.25 / volume));
}

}  // namespace

Hull::Hull(std::vector<Vec3> vertices, std::vector<uint16_t> corners, std::span<const uint16_t> face_sizes)
    : vertices_(std::move(vertices)), corners_(std::move(corners)) {
  const size_t count = vertices_.size();
  require_of_hull(count >= 4 && count <= kMaxVertices, "needs 4 to 256 points");
  require_of_hull(std::ranges::all_of(vertices_, [](Vec3 v) { return is_finite(v * v); }),
                  "has a point that is not finite, or is too far out");
  require_of_hull(corners_.size() <= 6 * count &&
                      corners_.size() == std::accumulate(face_sizes.begin(), face_sizes.end(), size_t{0}),
                  "has the wrong number of corners for its faces");
  std::vector<bool> used(count);
  for (const uint16_t corner : corners_) {
    require_of_hull(corner < count, "has an index out of range");
    used[corner] = true;
  }
  require_of_hull(std::find(used.begin(), used.end(), false) == used.end(), "has a point that is on no face");

  uint16_t first = 0;
  for (const uint16_t size : face_sizes) {
    faces_.push_back(make_face(vertices_, std::span(corners_).subspan(first, size), first));
    first += size;
  }
  edges_ = pair_half_edges(corners_, faces_);
  require_of_hull(count + faces_.size() == corners_.size() / 2 + 2, "is not one solid");

  append_quads(vertices_, quads_);
  require_convex(*this);
  centroid_ = centroid_of(*this);
  for (const Face& face : faces_)
    inner_radius_ = min(inner_radius_, max(face.offset - dot(face.normal, centroid_), 0));
  for (const Vec3 vertex : vertices_) {
    const Vec3 arm = vertex - centroid_;
    arms_.push_back(Float4{arm.x, arm.y, arm.z, 0});
  }
  list_fans();
}

void Hull::append_quads(std::span<const Vec3> vectors, std::vector<Quad>& quads) {
  for (size_t first = 0; first < vectors.size(); first += 4) {
    Quad& quad = quads.emplace_back();
    for (size_t lane = 0; lane < 4; ++lane) {
      const Vec3 vector = vectors[first + lane < vectors.size() ? first + lane : 0];
      quad.x[lane] = vector.x;
      quad.y[lane] = vector.y;
      quad.z[lane] = vector.z;
    }
  }
}

void Hull::list_fans() {
  std::vector<std::vector<Corner>> fans(vertices_.size());
  for (size_t face = 0; face < faces_.size(); ++face) {
    for (uint16_t place = 0; place < faces_[face].count; ++place)
      fans[corners_[faces_[face].first + place]].push_back({static_cast<uint16_t>(face), place});
  }
  std::vector<Vec3> normals;
  fan_starts_.push_back(0);
  for (const std::vector<Corner>& fan : fans) {
    normals.clear();
    for (const Corner corner : fan) normals.push_back(faces_[corner.face].normal);
    append_quads(normals, fan_normals_);
    fans_.insert(fans_.end(), fan.begin(), fan.end());
    fans_.resize(4 * fan_normals_.size(), fan[0]);
    fan_starts_.push_back(static_cast<uint32_t>(fan_normals_.size()));
  }
}

Aabb Hull::bounds(const Mat3& rotation) const {
  const Mat3 rows = transpose(rotation);
  Aabb box;
  for (int axis = 0; axis < 3; ++axis) {
    Float4 low = Float4{} + kInfinity, high = -low;
    for (const Quad& quad : quads_) {
      const Float4 heights = quad.dot(rows[axis]);
      low = min4(low, heights);
      high = max4(high, heights);
    }
    box.min[axis] = min_lane(low);
    box.max[axis] = max_lane(high);
  }
  return box;
}

}  // namespace arbiter::physics
