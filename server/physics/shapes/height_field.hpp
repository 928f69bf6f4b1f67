#pragma once

#include <span>
#include <vector>

#include "physics/math/function_ref.hpp"
#include "physics/shapes/mesh.hpp"

namespace arbiter::physics {

/// An immutable two-sided surface over a regular grid in x and z, centred on the origin. It collides as the
/// mesh of its triangles would. A cell's diagonal runs from its corner at +x -z to that at -x +z.
class HeightField {
 public:
  static constexpr uint32_t kMaxSide = 16'385;
  static constexpr uint32_t kMaxSamples = 4097 * 4097;

  struct Grid {
    uint32_t columns = 0, rows = 0;      // Of samples, along x and z.
    float spacing_x = 1, spacing_z = 1;  // m

    friend auto operator<=>(const Grid&, const Grid&) = default;
  };

  /// The cells, or blocks of cells, from the first to the last, inclusive.
  struct Region {
    uint32_t first_column, last_column, first_row, last_row;
  };

  /// The lowest and highest point in each block of cells, x fastest. A block of level n is 4^n cells wide.
  struct Level {
    uint32_t columns = 0, rows = 0;
    std::vector<float> low, high;
  };

  /// Arrays go on for this many floats past their last row, so that a cast can always load whole vectors.
  static constexpr size_t kPadding = 4;

  /// Throws std::invalid_argument unless a height field may have this many samples.
  static void check_size(uint64_t columns, uint64_t rows);

  /// `heights` has x fastest. Throws std::invalid_argument, with the scene key at fault first.
  HeightField(const Grid& grid, std::vector<float> heights);

  const Grid& grid() const { return grid_; }
  std::span<const float> heights() const { return {heights_.data(), heights_.size() - kPadding}; }
  Aabb bounds() const { return bounds_; }
  uint32_t triangle_count() const { return 2 * (grid_.columns - 1) * (grid_.rows - 1); }
  size_t bytes() const;

  Vec3 point(uint32_t column, uint32_t row) const {
    return {(static_cast<float>(column) - middle_column_) * grid_.spacing_x,
            heights_[row * grid_.columns + column],
            (static_cast<float>(row) - middle_row_) * grid_.spacing_z};
  }
  /// Those of the cell that starts at this sample. Their fronts face up.
  std::array<Triangle, 2> triangles(uint32_t column, uint32_t row) const {
    const Vec3 a = point(column, row), b = point(column + 1, row);
    const Vec3 c = point(column, row + 1), d = point(column + 1, row + 1);
    const uint32_t index = 2 * (row * grid_.columns + column);
    return {{{{a, c, b}, active_edges_[index], index}, {{b, c, d}, active_edges_[index + 1], index + 1}}};
  }
  /// From 1. The last has at most four blocks each way.
  const Level& level(uint32_t number) const { return levels_[number - 1]; }

  /// The place over the grid, counted in cells from the first sample.
  double column_at(double x) const { return x * columns_per_m_ + middle_column_; }
  double row_at(double z) const { return z * rows_per_m_ + middle_row_; }
  /// The cells that the box is over or under, or else the nearest.
  Region cells_under(const Aabb& box) const;

  /// Visits the triangles whose bounds overlap `box`, or miss it only by rounding.
  void find(const Aabb& box, TriangleVisitor visit) const;
  /// The first hit. The normal faces the ray.
  std::optional<ShapeHit> cast(const Ray& ray) const;
  /// Visits, roughly nearest first, the triangles of each cell whose bounds the ray hits once they are grown
  /// by `half_size`. `visit` returns the ray's new maximum distance.
  void cast(const Ray& ray, Vec3 half_size, FunctionRef<float(const Triangle&)> visit) const;
  /// Whether the point is under the surface, and no lower than its lowest sample.
  bool encloses(Vec3 point) const;

 private:
  class RayCast;

  void build_levels();
  bool find_in_blocks(uint32_t number, const Region& cells, const Aabb& box, TriangleBatch& found,
                      TriangleVisitor visit) const;

  Grid grid_;
  float middle_column_, middle_row_;
  double columns_per_m_, rows_per_m_;
  Aabb bounds_;
  std::vector<float> heights_;
  std::vector<uint8_t> active_edges_;  // By Triangle::index.
  std::vector<Level> levels_;
};

/// Triangle::active_edges for the two triangles after each sample, by the rule that a mesh has.
std::vector<uint8_t> find_active_edges(const HeightField::Grid& grid, std::span<const float> heights);

}  // namespace arbiter::physics
