// Boxes and rays against a mesh. A leaf's triangles are tested side by side.

#include "physics/shapes/mesh.hpp"
#include "physics/shapes/precise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "physics/shapes/mesh_queries.cpp"
#include <hwy/foreach_target.h>

#include "physics/shapes/walk_ray-inl.hpp"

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
#if HWY_MAX_BYTES >= 32 && HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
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

/// Gathers leaves before it reads any, so that their cache misses overlap, and each loop is mispredicted
/// once.
class TriangleSieve {
 public:
  TriangleSieve(const Mesh& mesh, const Aabb& box, std::vector<Triangle>& found)
      : mesh_(mesh), box_(box), found_(found) {}

  HWY_INLINE void add(OctreeLink leaf) {
    for_each_run(leaf, [&](Run run) HWY_ATTR {
      if (run_count_ == kMaxRuns) flush();
      runs_[run_count_++] = run;
      mesh_.prefetch(run.first);
    });
  }

  HWY_INLINE void flush() {
    uint64_t passed = 0;
    for (uint32_t i = 0; i < run_count_; ++i) {
      const WideTriangle t = load_triangles(mesh_, runs_[i].first);
      const auto meets =
          hn::And(hn::And(reaches(t[0].x, t[1].x, t[2].x, 0), reaches(t[0].y, t[1].y, t[2].y, 1)),
                  reaches(t[0].z, t[1].z, t[2].z, 2));
      passed |= uint64_t{bits_of(meets) & runs_[i].lanes} << (i * kNodeStride);
    }
    for (; passed != 0; passed &= passed - 1) {
      const auto bit = static_cast<uint32_t>(__builtin_ctzll(passed));
      found_.push_back(mesh_.triangle(runs_[bit / kNodeStride].first + bit % kNodeStride));
    }
    run_count_ = 0;
  }

 private:
  static constexpr uint32_t kMaxRuns = 64 / kNodeStride;  // A bit for each triangle.

  HWY_INLINE hn::Mask<NodeTag> reaches(NodeFloats a, NodeFloats b, NodeFloats c, int axis) const {
    return spans_meet(hn::Min(hn::Min(a, b), c), hn::Max(hn::Max(a, b), c), box_, axis);
  }

  const Mesh& mesh_;
  Aabb box_;
  std::vector<Triangle>& found_;
  Run runs_[kMaxRuns];
  uint32_t run_count_ = 0;
};

HWY_FLATTEN void find_triangles(const Mesh& mesh, const Aabb& box, std::vector<Triangle>& found) {
  TriangleSieve sieve(mesh, box, found);
  walk_box(mesh.nodes().data(), box, [&](OctreeLink leaf) HWY_ATTR { sieve.add(leaf); });
  sieve.flush();
}

/// The view down a ray, for a watertight test of triangles (after Woop, Benthin and Wald, 2013). A vertex is
/// projected the same way for every triangle that has it, and the side of an edge is then found exactly, so
/// the triangles round an edge or a vertex leave no gap.
class RayView {
 public:
  HWY_INLINE explicit RayView(const Ray& ray) : origin_(ray.origin) {
    const Vec3 d = ray.direction;
    const float along_x =
        0.5F + std::copysign(0.5F, std::abs(d.x) - std::abs(d.z));  // 0 or 1, with no branch.
    const Vec3 right = cross({1 - along_x, 0, along_x}, d);
    axes_ = {right, cross(d, right), d * (1 / dot(d, d))};
  }

  /// Rounding can make a side 0 but never flip it, so this passes every lane that distance_to() would.
  HWY_INLINE hn::Mask<NodeTag> look_at(const WideTriangle& t) {
    const WidePoint a = project(t[0], seen_[0]), b = project(t[1], seen_[1]), c = project(t[2], seen_[2]);
    const NodeFloats u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    const NodeFloats zero = hn::Zero(kNodeTag);
    return hn::Or(hn::Min(hn::Min(u, v), w) >= zero, hn::Max(hn::Max(u, v), w) <= zero);
  }

  /// Where the ray's line meets one of the triangles that were last looked at; negative if it does not.
  HWY_INLINE float distance_to(uint32_t lane) const {
    const auto corner = [&](int i) {
      return Precise{seen_[i][0][lane], seen_[i][1][lane], seen_[i][2][lane]};
    };
    const Precise a = corner(0), b = corner(1), c = corner(2);  // Products of floats are exact in doubles.
    const double u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
    const double sum = u + v + w;
    if (sum == 0 || u * sum < 0 || v * sum < 0 || w * sum < 0) return -1;
    return static_cast<float>((u * a.z + v * b.z + w * c.z) / sum);
  }

 private:
  using Rows = float[3][kNodeStride];

  HWY_INLINE WidePoint project(const WidePoint& point, Rows& rows) const {
    const NodeFloats x = point.x - hn::Set(kNodeTag, origin_.x), y = point.y - hn::Set(kNodeTag, origin_.y),
                     z = point.z - hn::Set(kNodeTag, origin_.z);
    const auto along = [&](int axis) HWY_ATTR {
      const Vec3& v = axes_[axis];
      const NodeFloats part =
          x * hn::Set(kNodeTag, v.x) + y * hn::Set(kNodeTag, v.y) + z * hn::Set(kNodeTag, v.z);
      hn::Store(part, kNodeTag, rows[axis]);
      return part;
    };
    return {along(0), along(1), along(2)};
  }

  Vec3 origin_;
  Mat3 axes_;  // Right, up and forward.
  alignas(32) Rows seen_[3];
};

HWY_FLATTEN Mesh::Hit cast_triangles(const Mesh& mesh, const Ray& ray, float extent) {
  RayView view(ray);
  Mesh::Hit nearest{ray.max_distance};
  const auto confirm = [&](uint32_t index, uint32_t lane) HWY_ATTR {
    const float distance = view.distance_to(lane);
    const bool in_reach = distance >= 0 && distance <= nearest.distance;
    if (!in_reach) return;
    if (distance == nearest.distance && index > nearest.triangle) return;
    // Working out the normal here lets the CPU do it while it waits for the distance.
    const auto [a, b, c] = mesh.triangle(index).corners;
    const Vec3 normal = cross(b - a, c - a);
    nearest = {distance, index,
               normalize(normal * std::copysign(1.0F, -dot(normal, ray.direction)), -ray.direction)};
  };

  // Projecting moves a vertex by a few parts in 10^7 of its distance, and its boxes must still hold it.
  const float margin = 1e-6F * (extent + max_component(abs(ray.origin)));
  walk_ray(mesh.nodes().data(), ray, splat(margin), [&](OctreeLink leaf) HWY_ATTR {
    for_each_run(leaf, [&](Run run) HWY_ATTR {
      uint32_t bits = bits_of(view.look_at(load_triangles(mesh, run.first))) & run.lanes;
      for (; bits != 0; bits &= bits - 1) confirm(run.first + lowest_lane(bits), lowest_lane(bits));
    });
    return nearest.distance;
  });
  return nearest;
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace arbiter::physics {

HWY_EXPORT(find_triangles);
HWY_EXPORT(cast_triangles);

void Mesh::find(const Aabb& box, std::vector<Triangle>& found) const {
  HWY_DYNAMIC_DISPATCH(find_triangles)(*this, box, found);
}

Mesh::Hit Mesh::cast(const Ray& ray) const {
  return HWY_DYNAMIC_DISPATCH(cast_triangles)(*this, ray, extent_);
}

}  // namespace arbiter::physics
#endif
