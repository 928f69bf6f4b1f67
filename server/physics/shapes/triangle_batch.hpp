#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>

#include "physics/math/aabb.hpp"
#include "physics/math/function_ref.hpp"

namespace arbiter::physics {

struct Triangle {
  std::array<Vec3, 3> corners;  // Counter-clockwise from the front.
  /// Bit i is set if the edge from corner i to the next is active from the front: a boundary or a convex
  /// edge, which may give its own contact normal. Bit 3 + i says the same from behind.
  uint8_t active_edges = 0;
  uint32_t index = 0;

  Aabb bounds() const {
    const auto& [a, b, c] = corners;
    return {min(min(a, b), c), max(max(a, b), c)};
  }
};

/// Some of the triangles that a search has found, as a structure of arrays.
struct TriangleBatch {
  static constexpr uint32_t kCapacity = 96;
  /// The widest vector. This many triangles of no area follow the last, so that kernels load whole vectors.
  static constexpr uint32_t kPadding = 16;

  template <class Item>
  using Row = std::array<Item, kCapacity + kPadding>;

  explicit TriangleBatch(const uint8_t* active) : active_edges(active) {}

  Triangle operator[](uint32_t i) const {
    const auto corner = [&](size_t k) { return Vec3{rows[k][0][i], rows[k][1][i], rows[k][2][i]}; };
    return {{corner(0), corner(1), corner(2)}, active_edges[indices[i]], indices[i]};
  }

  void push_back(const Triangle& triangle) {
    assert(count < kCapacity);
    for (size_t corner = 0; corner < 3; ++corner) {
      for (int axis = 0; axis < 3; ++axis) rows[corner][axis][count] = triangle.corners[corner][axis];
    }
    indices[count++] = triangle.index;
  }

  /// Hands any triangles to `visit`, and forgets them. Returns whether the search should go on.
  bool flush(FunctionRef<bool(const TriangleBatch&)> visit) {
    if (count == 0) return true;
    for (auto& corner : rows) {
      for (Row<float>& row : corner) std::fill_n(&row[count], kPadding, 0.0F);
    }
    const bool goes_on = visit(*this);
    count = 0;
    return goes_on;
  }

  alignas(64) std::array<std::array<Row<float>, 3>, 3> rows;  // By corner, and then by axis.
  Row<uint32_t> indices;
  uint32_t count = 0;
  const uint8_t* active_edges;  // By Triangle::index.
};

/// Takes one batch after another, and returns whether it wants more.
using TriangleVisitor = FunctionRef<bool(const TriangleBatch&)>;

}  // namespace arbiter::physics
