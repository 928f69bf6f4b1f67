#include "physics/narrowphase/manifold_reduction.hpp"

#include <algorithm>
#include <utility>

#include "physics/narrowphase/fixed_list.hpp"
#include "physics/tuning.hpp"

namespace arbiter::physics {
namespace collision {
namespace {

/// An arbitrary direction that is unlikely to be normal to a face or an edge, for stable tie-breaking.
constexpr Vec kSkew{0.8F, 0.5F, 0.33F};

/// A point with this much more separation than the deepest has half the weight.
constexpr float kHover_m = 0.0004F;

/// Patches that share a normal. They take that of the earliest, or else of the deepest.
class PatchGroup {
 public:
  explicit PatchGroup(const Patch& first) : merged_(first), depth_(first.least_separation()) {}

  const Patch& patch() const { return merged_; }
  float least_separation() const { return depth_; }

  void add(const Patch& other, Vec motion) {
    if (points_.size() + 4 > ContactPoints::kCapacity) finish();
    if (points_.empty()) append(merged_, 0);
    if (std::pair{other.time, other.least_separation()} < std::pair{merged_.time, depth_}) {
      points_.shift(dot(motion, merged_.normal - other.normal) * merged_.time);
      merged_.normal = other.normal;
      merged_.time = other.time;
    }
    depth_ = min(depth_, other.least_separation());
    append(other, dot(motion, other.normal - merged_.normal) * other.time);
  }

  const Patch& finish() {
    if (!points_.empty()) reduce_points(points_, merged_);
    points_.clear();
    return merged_;
  }

 private:
  void append(const Patch& patch, float shift) {
    for (uint32_t i = 0; i < patch.count; ++i)
      points_.push_back(patch.points[i], patch.separations[i] + shift);
  }

  Patch merged_;
  float depth_;
  ContactPoints points_;  // Empty while there is only one patch.
};

/// Whether b could reach `back` only by passing through `front`, which makes `back` a ghost contact: a crate
/// that lands on one tile does not hit the side of the next.
bool occludes(const Patch& front, const Patch& back, Vec3 motion) {
  if (back.time <= front.time || dot(front.normal, back.normal) > tuning::kSamePatchCosine) return false;
  // A ramp that starts under the floor is also hit under the floor, and must be kept.
  if (!back.at_edge && dot(front.normal, back.normal) > 0.05F) return false;
  return back.is_behind(front, motion);
}

}  // namespace

void reduce_points(const ContactPoints& points, Patch& patch) {
  assert(!points.empty());
  constexpr uint32_t kMaxGroups = (ContactPoints::kCapacity + 3) / 4;
  const uint32_t groups = (points.size() + 3) / 4;
  std::array<ContactQuad, kMaxGroups> quads;
  Float4 least = all(kInfinity);
  for (uint32_t i = 0; i < groups; ++i) least = min4(least, (quads[i] = points.quad(4 * i)).separations);
  const float deepest = min_lane(least);

  patch.count = 0;
  const auto take = [&](uint32_t i) {
    patch.points[patch.count] = points.position(i).plain();
    patch.separations[patch.count++] = points.separation(i);
    return points.position(i);
  };
  const Vec first = take(arg_max(groups, [&](size_t i) {
    const Mask4 is_deep = quads[i].separations <= deepest + tuning::kTouchDistance_m / 2;
    return is_deep ? dot4(quads[i].positions, kSkew) : all(-kInfinity);
  }));

  // Points are weighted by closeness, since the nearest is the first that a tilt brings down.
  std::array<Float4, kMaxGroups> urgencies;
  for (uint32_t i = 0; i < groups; ++i) {
    urgencies[i] = 1 / (quads[i].separations - deepest + kHover_m);
    quads[i].positions = quads[i].positions - all(first);
  }
  // Returns the index of the point with the best score, and that score.
  const auto best_by = [&](const auto& score) {
    const uint32_t best = arg_max(groups, [&](size_t i) { return score(quads[i].positions) * urgencies[i]; });
    return std::pair{best, score(all(points.position(best) - first))[0]};
  };
  const Vec normal = patch.normal;
  const auto [second, spread] = best_by([&](const Vec3x4& p) {
    const Vec3x4 across = cross4(p, normal);
    return sqrt4(dot4(across, across));
  });
  if (spread < tuning::kTouchDistance_m) return;
  const Vec along = take(second) - first;

  // The third and fourth points add the most area. If all are collinear, they extend the line.
  const float least_area = 0.002F * length_squared(along);
  const auto take_best = [&](const auto& outside) {
    const auto [best, excess] = best_by([&](const Vec3x4& p) { return outside(p) - least_area; });
    if (excess > 0) take(best);
    return excess > 0;
  };
  const auto area = [&](Vec from, Vec to, const Vec3x4& p) {
    return dot4(p - all(from), cross(normal, to - from));
  };
  if (take_best([&](const Vec3x4& p) { return abs4(area({}, along, p)); })) {
    const Vec third = Vec(patch.points[2]) - first;
    const bool left = dot(cross(along, third), normal) > 0;
    const Vec a = left ? Vec{} : along, b = left ? along : Vec{};
    take_best(
        [&](const Vec3x4& p) { return max4(area(b, a, p), max4(area(third, b, p), area(a, third, p))); });
  } else {
    take_best([&](const Vec3x4& p) { return -dot4(p, along); });
    take_best([&](const Vec3x4& p) { return dot4(p - all(along), along); });
  }
}

void keep_deepest_point(Patch& patch) {
  for (; patch.count > 1; --patch.count) {
    if (patch.separations[patch.count - 1] >= patch.separations[0]) continue;
    patch.points[0] = patch.points[patch.count - 1];
    patch.separations[0] = patch.separations[patch.count - 1];
  }
}

void merge_patches(std::vector<Patch>& patches, size_t first, Vec motion,
                   FunctionRef<bool(uint32_t, uint32_t)> alike) {
  if (patches.size() < first + 2) return;
  assert(std::ranges::all_of(patches, [](const Patch& patch) { return patch.count - 1 < 4; }));
  FixedList<PatchGroup, kMaxPatches> groups;
  for (const Patch& patch : std::span(patches).subspan(first)) {
    PatchGroup* nearest = nullptr;
    float alignment = groups.full() ? tuning::kCrowdedPatchCosine : tuning::kSamePatchCosine;
    for (PatchGroup& group : groups) {
      const Patch& other = group.patch();
      const float cosine = dot(other.normal, patch.normal);
      if (cosine <= alignment || (other.parts != patch.parts && !alike(other.parts, patch.parts))) continue;
      nearest = &group;
      alignment = cosine;
    }
    if (nearest != nullptr) {
      nearest->add(patch, motion);
    } else if (!groups.full()) {
      groups.emplace_back(patch);
    } else if (PatchGroup* weakest = std::ranges::max_element(groups, {}, &PatchGroup::least_separation);
               patch.least_separation() < weakest->least_separation()) {
      std::construct_at(weakest, patch);
    }
  }
  size_t end = first;
  for (PatchGroup& group : groups) patches[end++] = group.finish();
  patches.resize(end);
  // An insertion sort is stable and needs no memory.
  for (size_t i = first + 1; i < end; ++i) {
    for (size_t j = i; j > first && dot(patches[j].normal - patches[j - 1].normal, kSkew) > 0; --j) {
      std::swap(patches[j], patches[j - 1]);
    }
  }
}

void drop_occluded_patches(std::vector<Patch>& patches, Vec motion) {
  FixedList<Patch, kMaxPatches> fronts;
  for (const Patch& patch : patches) {
    if (dot(patch.normal, motion) >= 0) continue;
    if (fronts.full()) {
      const Patch* last = std::ranges::max_element(fronts, {}, &Patch::time);
      if (last->time <= patch.time) continue;
      fronts.remove(static_cast<uint32_t>(last - fronts.begin()));
    }
    fronts.push_back(patch);
  }
  std::erase_if(patches, [&](const Patch& patch) {
    return std::ranges::any_of(fronts,
                               [&](const Patch& front) { return occludes(front, patch, motion.plain()); });
  });
}

void flatten_patches(std::vector<Patch>& patches) {
  std::erase_if(patches, [](const Patch& patch) { return std::abs(patch.normal.z) > 0.99F; });
  for (Patch& patch : patches) {
    const Vec3 flat{patch.normal.x, patch.normal.y, 0};
    const float stretch = 1 / length(flat);
    patch.normal = flat * stretch;
    for (float& separation : patch.separations) separation *= stretch;
  }
}

}  // namespace collision

bool Patch::is_behind(const Patch& front, Vec3 motion) const {
  const Vec3 on_front = front.point_on_a(0, motion);
  for (uint32_t i = 0; i < count; ++i) {
    if (dot(point_on_a(i, motion) - on_front, front.normal) > tuning::kLinearSlop_m) return false;
  }
  return true;
}

}  // namespace arbiter::physics
