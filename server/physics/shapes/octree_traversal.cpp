#include "physics/shapes/octree.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/shapes/octree_traversal.cpp"
#include <hwy/foreach_target.h>

#include "physics/shapes/traverse_ray-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

void visit_leaves(const OctreeNode* nodes, const Aabb& box, FunctionRef<void(OctreeLink)> visit) {
  traverse_box(nodes, box, [&](const LeafList& leaves) {
    for (uint32_t i = 0; i < leaves.size; ++i) visit(leaves[i]);
    return true;
  });
}

void list_leaves(const OctreeNode* nodes, const Aabb& box, std::vector<uint32_t>& found) {
  traverse_box(nodes, box, [&](const LeafList& leaves) {
    for (uint32_t i = 0; i < leaves.size; ++i) found.push_back(leaves.indices[i]);
    return true;
  });
}

float visit_along(const OctreeNode* nodes, const Ray& ray, Vec3 half_size,
                  FunctionRef<float(uint32_t)> visit) {
  // The margin covers the rounding of the origin. SlabRay covers that of the distances.
  const NodeFloats half = repeat(half_size);
  const NodeFloats margin = half + (hn::Abs(repeat(ray.origin)) + half) * hn::Set(kNodeTag, 1e-6F) +
                            hn::Set(kNodeTag, kRayTolerance_m);
  float reach = ray.max_distance;
  traverse_ray(nodes, ray, margin, [&](OctreeLink leaf) {
    for (uint32_t item = leaf.index; item < leaf.index + leaf.count; ++item) reach = visit(item);
    return reach;
  });
  return reach;
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(visit_leaves);
HWY_EXPORT(list_leaves);
HWY_EXPORT(visit_along);

void find_leaves(const OctreeNode* nodes, const Aabb& box, FunctionRef<void(OctreeLink)> visit) {
  HWY_DYNAMIC_DISPATCH(visit_leaves)(nodes, box, visit);
}

void find_leaves(const OctreeNode* nodes, const Aabb& box, std::vector<uint32_t>& found) {
  HWY_DYNAMIC_DISPATCH(list_leaves)(nodes, box, found);
}

float cast_items(const OctreeNode* nodes, const Ray& ray, Vec3 half_size,
                 FunctionRef<float(uint32_t)> visit) {
  return HWY_DYNAMIC_DISPATCH(visit_along)(nodes, ray, half_size, visit);
}

}  // namespace arbiter::physics
#endif
