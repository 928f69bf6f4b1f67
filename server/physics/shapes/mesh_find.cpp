// The triangles of a mesh that are near a box.

#include "physics/shapes/mesh.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/shapes/mesh_find.cpp"
#include <hwy/foreach_target.h>

#include "physics/shapes/triangle_run-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

/// Appends the triangles of a run whose bounds overlap the box, with no branch to mispredict.
HWY_INLINE void append_overlapping(const TriangleRun& run, uint32_t count, const Aabb& box,
                                   TriangleBatch& batch) {
  hn::Mask<NodeTag> meets = hn::FirstN(kNodeTag, count);
  for (int axis = 0; axis < 3; ++axis) {
    const NodeFloats a = run.load(0, axis), b = run.load(1, axis), c = run.load(2, axis);
    meets = hn::And(meets, spans_meet(hn::Min(hn::Min(a, b), c), hn::Max(hn::Max(a, b), c), box, axis));
  }
  const uint32_t end = batch.count;
  for (size_t corner = 0; corner < 3; ++corner) {
    for (size_t axis = 0; axis < 3; ++axis)
      hn::StoreU(hn::Compress(run.load(corner, axis), meets), kNodeTag, &batch.rows[corner][axis][end]);
  }
  batch.count =
      end + append(hn::Iota(kWordTag, run.first), hn::RebindMask(kWordTag, meets), &batch.indices[end]);
}

HWY_FLATTEN void find_triangles(const Mesh& mesh, const Aabb& box, TriangleBatch& batch,
                                TriangleVisitor visit) {
  constexpr uint32_t kGroup = OctreeNode::kLanes;
  const bool finished = traverse_box(mesh.nodes().data(), box, [&](const LeafList& leaves) HWY_ATTR {
    for (uint32_t i = 0; i < leaves.size; ++i) prefetch_rows(mesh, leaves[i]);
    for (uint32_t i = 0; i < leaves.size; ++i) {
      const OctreeLink leaf = leaves[i];
      uint32_t done = 0;
      do {
        if (done % kGroup == 0 && batch.count + kGroup > TriangleBatch::kCapacity && !batch.flush(visit))
          return false;
        append_overlapping(run_of(mesh, leaf, done), std::min(leaf.count - done, kNodeStride), box, batch);
        done += kNodeStride;
      } while (HWY_UNLIKELY(done < leaf.count));
    }
    return true;
  });
  if (finished) batch.flush(visit);
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(find_triangles);

void Mesh::find(const Aabb& box, TriangleVisitor visit) const {
  TriangleBatch batch(active_edges_.data());
  HWY_DYNAMIC_DISPATCH(find_triangles)(*this, box, batch, visit);
}

}  // namespace arbiter::physics
#endif
