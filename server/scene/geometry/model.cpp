#include "scene/geometry/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "scene/limits.hpp"

namespace arbiter::scene {

void add_triangles(Soup& soup, std::span<const Vec3> points,
                   std::span<const physics::TriangleIndices> triangles) {
  // Many small primitives may share one long array, so only their stretch of it is mapped.
  uint32_t first = UINT32_MAX, last = 0;
  for (const auto [a, b, c] : triangles) {
    first = std::min({first, a, b, c});
    last = std::max({last, a, b, c});
  }
  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<uint32_t> new_indices(triangles.empty() ? 0 : last - first + 1, kUnused);
  for (physics::TriangleIndices triangle : triangles) {
    for (uint32_t& corner : triangle) {
      uint32_t& new_index = new_indices[corner - first];
      if (new_index == kUnused) {
        new_index = static_cast<uint32_t>(soup.points.size());
        soup.points.push_back(points[corner]);
      }
      corner = new_index;
    }
    soup.triangles.push_back(triangle);
  }
}

void add_transformed(Soup& soup, const Soup& other, const Affine& to) {
  const auto first = static_cast<uint32_t>(soup.points.size());
  const bool mirrored = mirrors(to);
  for (const Vec3 point : other.points) soup.points.push_back(to * point);
  for (const auto [a, b, c] : other.triangles) {
    soup.triangles.push_back({first + a, first + (mirrored ? c : b), first + (mirrored ? b : c)});
  }
}

uint64_t count_triangles(const Model& model) {
  uint64_t count = 0;
  for (const Model::Placement& placement : model.placements)
    count += model.meshes[placement.mesh]->triangles.size();
  return count;
}

Aabb bounds(const Model& model, const Affine& to) {
  Aabb box;
  for (const Model::Placement& placement : model.placements) {
    const Affine placed = to * placement.to_world;
    for (const Vec3 point : model.meshes[placement.mesh]->points) box = merge(box, placed * point);
  }
  return box;
}

Soup flatten(const Model& model, const Affine& to) {
  const uint64_t triangles = count_triangles(model);
  if (triangles > kMaxTriangles) {
    throw std::invalid_argument(
        fmt::format("{} triangles that cannot be shared is past the limit of {}", triangles, kMaxTriangles));
  }
  Soup soup;
  soup.triangles.reserve(triangles);
  for (const Model::Placement& placement : model.placements) {
    add_transformed(soup, *model.meshes[placement.mesh], to * placement.to_world);
  }
  return soup;
}

}  // namespace arbiter::scene
