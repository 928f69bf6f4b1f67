// A leaf's triangles side by side, compiled once for each SIMD level.

#if defined(ARBITER_WIDE_TRIANGLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_WIDE_TRIANGLE_INL
#undef ARBITER_WIDE_TRIANGLE_INL
#else
#define ARBITER_WIDE_TRIANGLE_INL
#endif

#include "physics/shapes/mesh.hpp"
#include "physics/shapes/walk_box-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

struct WidePoint {
  NodeFloats x, y, z;
};

/// One corner of each of the next kNodeStride triangles. Loading and transposing beats a gather.
HWY_INLINE WidePoint load_corners(const Vec3* vertices, const TriangleIndices* triangles, int corner) {
  const auto row = [&](uint32_t lane) HWY_ATTR {
    const hn::Full128<float> quad;
    const auto low = hn::LoadU(quad, &vertices[triangles[lane][corner]].x);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return hn::Combine(kNodeTag, hn::LoadU(quad, &vertices[triangles[lane + 4][corner]].x), low);
#else
    return low;
#endif
  };
  const NodeFloats r0 = row(0), r1 = row(1), r2 = row(2), r3 = row(3);
  const NodeFloats xy02 = hn::InterleaveLower(kNodeTag, r0, r2), xy13 = hn::InterleaveLower(kNodeTag, r1, r3);
  const NodeFloats z02 = hn::InterleaveUpper(kNodeTag, r0, r2), z13 = hn::InterleaveUpper(kNodeTag, r1, r3);
  return {hn::InterleaveLower(kNodeTag, xy02, xy13), hn::InterleaveUpper(kNodeTag, xy02, xy13),
          hn::InterleaveLower(kNodeTag, z02, z13)};
}

/// As many of a leaf's triangles as are tested at once.
struct Run {
  uint32_t first;
  uint32_t lanes;  // A bit for each that is in the leaf.
};

template <class Visit>
HWY_INLINE void for_each_run(OctreeLink leaf, const Visit& visit) {
  for (uint32_t first = leaf.index, end = first + leaf.count; first < end; first += kNodeStride) {
    visit(Run{first, (1U << std::min(end - first, kNodeStride)) - 1});
  }
}

using WideTriangle = std::array<WidePoint, 3>;

/// The kNodeStride triangles from `first` on, whether or not they are all in one leaf.
HWY_INLINE WideTriangle load_triangles(const Mesh& mesh, uint32_t first) {
  const Vec3* vertices = mesh.vertices().data();
  const TriangleIndices* triangles = &mesh.triangles()[first];
  return {load_corners(vertices, triangles, 0), load_corners(vertices, triangles, 1),
          load_corners(vertices, triangles, 2)};
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
