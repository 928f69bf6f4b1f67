// A leaf's triangles side by side, compiled once for each SIMD level.

#if defined(ARBITER_TRIANGLE_RUN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_TRIANGLE_RUN_INL
#undef ARBITER_TRIANGLE_RUN_INL
#else
#define ARBITER_TRIANGLE_RUN_INL
#endif

#include "physics/math/prefetch.hpp"
#include "physics/shapes/mesh.hpp"
#include "physics/shapes/traverse_box-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

/// As many of a leaf's triangles as are tested at once.
struct TriangleRun {
  const float* rows;
  size_t row_length;
  uint32_t first;  // The index of the triangle in lane 0.
  uint32_t lanes;  // A bit for each that is in the leaf.

  HWY_INLINE const float* row(size_t corner, size_t axis) const {
    return rows + axis * (3 * row_length) + corner * row_length;
  }
  HWY_INLINE NodeFloats load(size_t corner, size_t axis) const {
    return hn::LoadU(kNodeTag, row(corner, axis));
  }
  HWY_INLINE Vec3 corner(size_t index, uint32_t lane) const {
    return {row(index, 0)[lane], row(index, 1)[lane], row(index, 2)[lane]};
  }
};

/// Starts to load a full leaf's worth, before the addresses within it are known.
HWY_INLINE void prefetch_rows(const Mesh& mesh, OctreeLink leaf) {
  prefetch(reinterpret_cast<const std::array<float, Mesh::kRows * OctreeNode::kLanes>*>(mesh.rows(leaf)));
}

/// The leaf's triangles after the first `done`.
HWY_INLINE TriangleRun run_of(const Mesh& mesh, OctreeLink leaf, uint32_t done) {
  return {mesh.rows(leaf) + done, leaf.count, leaf.index + done,
          (1U << std::min(leaf.count - done, kNodeStride)) - 1};
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
