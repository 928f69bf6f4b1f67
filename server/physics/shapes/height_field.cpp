#include "physics/shapes/height_field.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace arbiter::physics {
namespace {

/// A search covers at most this many cells or blocks each way, before it starts from a higher level.
constexpr uint32_t kMaxSearchSide = 8;

void validate_height_field(const HeightField::Grid& grid, std::span<const float> heights) {
  HeightField::check_size(grid.columns, grid.rows);
  if (!std::isnormal(grid.spacing_x) || !std::isnormal(grid.spacing_z) ||
      min(grid.spacing_x, grid.spacing_z) < 0) {
    throw std::invalid_argument("spacing must be positive");
  }
  if (heights.size() != grid.columns * grid.rows) {
    throw std::invalid_argument("heights must have " + std::to_string(grid.columns * grid.rows) +
                                " numbers for " + std::to_string(grid.columns) + " columns and " +
                                std::to_string(grid.rows) + " rows, not " + std::to_string(heights.size()));
  }
  if (!std::ranges::all_of(heights, [](float height) { return std::isfinite(height); }))
    throw std::invalid_argument("heights must be finite");
}

/// Each block covers `span` items each way, and starts four after the last.
HeightField::Level reduce(std::span<const float> low, std::span<const float> high, uint32_t columns,
                          uint32_t rows, uint32_t span) {
  HeightField::Level level{(columns + 7 - span) / 4, (rows + 7 - span) / 4};
  level.low.resize(level.columns * level.rows + HeightField::kPadding);
  level.high.resize(level.low.size());
  for (uint32_t block = 0; block < level.columns * level.rows; ++block) {
    const uint32_t first_column = block % level.columns * 4, first_row = block / level.columns * 4;
    float lowest = kInfinity, highest = -kInfinity;
    for (uint32_t row = first_row; row < std::min(first_row + span, rows); ++row) {
      for (uint32_t column = first_column; column < std::min(first_column + span, columns); ++column) {
        lowest = min(lowest, low[row * columns + column]);
        highest = max(highest, high[row * columns + column]);
      }
    }
    level.low[block] = lowest;
    level.high[block] = highest;
  }
  return level;
}

}  // namespace

void HeightField::check_size(uint64_t columns, uint64_t rows) {
  for (const auto& [key, count] : {std::pair{"columns", columns}, {"rows", rows}}) {
    if (count >= 2 && count <= kMaxSide) continue;
    throw std::invalid_argument(key + (" must be from 2 to " + std::to_string(kMaxSide)) + ", not " +
                                std::to_string(count));
  }
  if (columns * rows <= kMaxSamples) return;
  throw std::invalid_argument(std::to_string(columns) + " by " + std::to_string(rows) +
                              " samples is past the limit of " + std::to_string(kMaxSamples) +
                              ", which is 4097 by 4097; cut it into tiles");
}

HeightField::HeightField(const Grid& grid, std::vector<float> heights) : grid_(grid) {
  validate_height_field(grid, heights);
  middle_column_ = static_cast<float>(grid.columns - 1) / 2;
  middle_row_ = static_cast<float>(grid.rows - 1) / 2;
  columns_per_m_ = 1.0 / grid.spacing_x;
  rows_per_m_ = 1.0 / grid.spacing_z;
  const auto [lowest, highest] = std::ranges::minmax(heights);
  const float half_x = middle_column_ * grid.spacing_x, half_z = middle_row_ * grid.spacing_z;
  bounds_ = {{-half_x, lowest, -half_z}, {half_x, highest, half_z}};

  active_edges_ = find_active_edges(grid, heights);
  heights_ = std::move(heights);
  heights_.reserve(heights_.size() + kPadding);
  heights_.resize(heights_.size() + kPadding);
  heights_.shrink_to_fit();
  build_levels();
}

void HeightField::build_levels() {
  levels_.push_back(reduce(heights_, heights_, grid_.columns, grid_.rows, 5));
  while (std::max(levels_.back().columns, levels_.back().rows) > 4) {
    const Level& below = levels_.back();
    levels_.push_back(reduce(below.low, below.high, below.columns, below.rows, 4));
  }
}

size_t HeightField::bytes() const {
  size_t floats = heights_.size();
  for (const Level& each : levels_) floats += each.low.size() + each.high.size();
  return floats * sizeof(float) + active_edges_.size();
}

HeightField::Region HeightField::cells_under(const Aabb& box) const {
  constexpr double kRounding = 0.002;  // In cells: more than point() can be out by.
  const auto cell = [](double place, uint32_t samples) {
    return static_cast<uint32_t>(std::min(std::max(0.0, place), samples - 2.0));
  };
  return {cell(column_at(box.min.x) - kRounding, grid_.columns),
          cell(column_at(box.max.x) + kRounding, grid_.columns),
          cell(row_at(box.min.z) - kRounding, grid_.rows), cell(row_at(box.max.z) + kRounding, grid_.rows)};
}

void HeightField::find(const Aabb& box, TriangleVisitor visit) const {
  if (!overlaps(box, bounds_)) return;
  const Region cells = cells_under(box);
  uint32_t number = 0;
  for (uint32_t side = std::max(cells.last_column - cells.first_column, cells.last_row - cells.first_row);
       side >= kMaxSearchSide; side /= 4)
    ++number;
  TriangleBatch found(active_edges_.data());
  if (find_in_blocks(number, cells, box, found, visit)) found.flush(visit);
}

/// Returns whether the search should go on.
bool HeightField::find_in_blocks(uint32_t number, const Region& cells, const Aabb& box, TriangleBatch& found,
                                 TriangleVisitor visit) const {
  const uint32_t shift = 2 * number;
  for (uint32_t row = cells.first_row >> shift; row <= cells.last_row >> shift; ++row) {
    for (uint32_t column = cells.first_column >> shift; column <= cells.last_column >> shift; ++column) {
      if (number == 0) {
        if (found.count + 2 > TriangleBatch::kCapacity && !found.flush(visit)) return false;
        for (const Triangle& triangle : triangles(column, row)) {
          const Aabb around = triangle.bounds();
          if (around.min.y <= box.max.y && around.max.y >= box.min.y) found.push_back(triangle);
        }
        continue;
      }
      const Level& blocks = level(number);
      const uint32_t block = row * blocks.columns + column;
      if (blocks.low[block] > box.max.y || blocks.high[block] < box.min.y) continue;
      const Region within{std::max(cells.first_column, column << shift),
                          std::min(cells.last_column, ((column + 1) << shift) - 1),
                          std::max(cells.first_row, row << shift),
                          std::min(cells.last_row, ((row + 1) << shift) - 1)};
      if (!find_in_blocks(number - 1, within, box, found, visit)) return false;
    }
  }
  return true;
}

bool HeightField::encloses(Vec3 point) const {
  return overlaps(bounds_, Aabb{point, point}) && cast({point, {0, 1, 0}}).has_value();
}

}  // namespace arbiter::physics
