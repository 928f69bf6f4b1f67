#include "physics/broadphase/broadphase.hpp"

#include <algorithm>

#include "physics/math/prefetch.hpp"
#include "physics/workers.hpp"

namespace arbiter::physics {
namespace {

constexpr size_t kMaxUnsorted = 4096;
// Costs, in tests of an unsorted box. They only choose between ways to the same pairs.
constexpr size_t kQueryCost = 1200;
constexpr size_t kSweepCost = 400;  // To rebuild and search it, for each body.
constexpr uint32_t kSearchGrain = 256;

constexpr float kMaxRayPieces = 32;

/// Distances along a ray, in m. Empty if `enter` is above `exit`.
struct RayInterval {
  float enter, exit;
};

RayInterval clip_ray(const Ray& ray, const Aabb& box) {
  RayInterval interval{0, ray.max_distance};
  for (int axis = 0; axis < 3; ++axis) {
    const float low = box.min[axis] - ray.origin[axis], high = box.max[axis] - ray.origin[axis];
    if (ray.direction[axis] == 0) {
      if (low > 0 || high < 0) return {1, 0};
      continue;
    }
    const float a = low / ray.direction[axis], b = high / ray.direction[axis];
    interval = {max(interval.enter, min(a, b)), min(interval.exit, max(a, b))};
  }
  return interval;
}

}  // namespace

Broadphase::Broadphase(OctreeSettings settings, bool planar, const std::vector<uint32_t>& awake,
                       Executor& executor)
    : awake_(awake),
      executor_(executor),
      statics_(settings, planar),
      sleepers_(settings, planar),
      workers_(executor.workers()) {}

void Broadphase::enter(uint32_t id) {
  Status& status = status_[id];
  if (status.partition == Partition::statics) statics_.insert(id, proxies_[id].box);
  if (status.partition == Partition::sleepers) sleepers_.insert(id, proxies_[id].box);
  if (status.partition != Partition::awake || sweep_is_stale_) return;
  if (status.unsorted == 0) status.unsorted = static_cast<uint16_t>(unsorted_.add(id) + 1);
  unsorted_.set_box(status.unsorted - 1, proxies_[id].box);
  sweep_is_stale_ = unsorted_.size() > std::min(kMaxUnsorted, 4 + awake_.size() / 4);
}

void Broadphase::leave(uint32_t id) {
  if (status_[id].partition == Partition::statics) statics_.remove(id);
  if (status_[id].partition == Partition::sleepers) sleepers_.remove(id);
}

void Broadphase::mark_moved(uint32_t id) {
  if (!std::exchange(status_[id].moved, true)) moved_.push_back(id);
}

void Broadphase::add(uint32_t id, Partition partition, const Proxy& proxy) {
  if (id >= proxies_.size()) {
    proxies_.resize(id + 1);
    status_.resize(id + 1);
  }
  assert(partition != Partition::none && status_[id].partition == Partition::none);
  proxies_[id] = proxy;
  status_[id].partition = partition;
  enter(id);
  if (proxy.box != proxy.searched_box) mark_moved(id);
}

void Broadphase::remove(uint32_t id) { set_partition(id, Partition::none); }

void Broadphase::move(uint32_t id, const Aabb& box) {
  assert(status_[id].partition != Partition::none);
  leave(id);
  proxies_[id].box = box;
  enter(id);
  mark_moved(id);
}

void Broadphase::set_partition(uint32_t id, Partition partition) {
  assert(status_[id].partition != Partition::none);
  leave(id);
  status_[id].partition = partition;
  enter(id);
}

void Broadphase::search_again(uint32_t id) {
  proxies_[id].searched_box = {};
  mark_moved(id);
}

void Broadphase::freeze() {
  // Static bodies need not search: all the others have yet to, and will find them.
  std::erase_if(moved_, [&](uint32_t id) {
    if (status_[id].partition != Partition::statics) return false;
    proxies_[id].searched_box = proxies_[id].box;
    status_[id].moved = false;
    return true;
  });
  proxies_.freeze();
  statics_.freeze();
}

void Broadphase::copy(const Broadphase& frozen) {
  assert(proxies_.size() == 0);
  proxies_ = frozen.proxies_;
  status_ = frozen.status_;
  moved_ = frozen.moved_;
  statics_ = frozen.statics_;
  unsorted_ = frozen.unsorted_;
  sweep_is_stale_ = frozen.sweep_is_stale_;
}

void Broadphase::rebuild_sweep() {
  const std::span<SweepAndPrune::Item> items = sweep_.stage(static_cast<uint32_t>(awake_.size()));
  executor_.for_each(static_cast<uint32_t>(items.size()), kSearchGrain,
                     [&](uint32_t begin, uint32_t end, uint32_t) {
                       for (uint32_t i = begin; i < end; ++i) {
                         prefetch(&proxies_[awake_[std::min(i + 16, end - 1)]]);
                         items[i] = {proxies_[awake_[i]].box, awake_[i], status_[awake_[i]].moved};
                       }
                     });
  sweep_.build(executor_);
  for (const uint32_t id : unsorted_.ids()) status_[id].unsorted = 0;
  unsorted_.clear();
  unsorted_tests_ = 0;
  sweep_is_stale_ = false;
}

/// Rebuilds the sweep if it is stale, or once queries have spent as much on the unsorted boxes as that costs.
void Broadphase::prepare_query() {
  unsorted_tests_ += unsorted_.size();
  if (sweep_is_stale_ || unsorted_tests_ > kSweepCost * awake_.size()) rebuild_sweep();
}

void Broadphase::find_awake(const Aabb& box, std::vector<uint32_t>& found) const {
  const auto first = static_cast<ptrdiff_t>(found.size());
  const auto drop = [&](const auto& test) {
    found.erase(std::remove_if(found.begin() + first, found.end(), test), found.end());
  };
  sweep_.find(box, found);
  drop([&](uint32_t id) { return status_[id].unsorted != 0; });
  unsorted_.find(box, found);
  drop([&](uint32_t id) { return status_[id].partition != Partition::awake; });
}

std::span<const IdPair> Broadphase::find_new_pairs(FunctionRef<bool(uint32_t, uint32_t)> accept) {
  workers_[0].pairs.clear();
  const auto consider = [&](Worker& scratch, uint32_t a, uint32_t b) {
    if (overlaps(proxies_[a].searched_box, proxies_[b].searched_box) || a == b || !accept(a, b)) return;
    scratch.pairs.push_back({std::min(a, b), std::max(a, b)});
  };

  // If many bodies moved, one sweep finds all awake pairs. If few did, each makes a box query.
  const bool sweeping =
      sweep_is_stale_ || moved_.size() * (kQueryCost + unsorted_.size()) > kSweepCost * (awake_.size() + 16);
  if (sweeping) {
    rebuild_sweep();
    sweep_.for_each_slab(executor_, [&](uint32_t slab, uint32_t worker) {
      sweep_.find_pairs(slab, [&](std::span<const IdPair> pairs) {
        for (const auto [a, b] : pairs)
          prefetch(&proxies_[a].searched_box), prefetch(&proxies_[b].searched_box);
        for (const auto [a, b] : pairs) consider(workers_[worker], a, b);
      });
    });
  }
  executor_.for_each(static_cast<uint32_t>(moved_.size()), kSearchGrain,
                     [&](uint32_t begin, uint32_t end, uint32_t worker) {
                       Worker& scratch = workers_[worker];
                       for (uint32_t i = begin; i < end; ++i) {
                         prefetch(&proxies_[moved_[std::min(i + 8, end - 1)]]);
                         const uint32_t id = moved_[i];
                         const Partition partition = status_[id].partition;
                         if (partition == Partition::none) continue;
                         scratch.candidates.clear();
                         if (partition != Partition::statics)
                           statics_.find(proxies_[id].box, scratch.candidates);
                         sleepers_.find(proxies_[id].box, scratch.candidates);
                         if (partition != Partition::awake || !sweeping)
                           find_awake(proxies_[id].box, scratch.candidates);
                         for (const uint32_t other : scratch.candidates) consider(scratch, id, other);
                       }
                     });

  for (const uint32_t id : moved_) {
    proxies_[id].searched_box = proxies_[id].box;
    status_[id].moved = false;
  }
  moved_.clear();

  return merge_worker_lists(workers_, &Worker::pairs,
                            [](IdPair pair) { return uint64_t{pair[0]} << 32 | pair[1]; });
}

bool Broadphase::holds(uint32_t id, Partition partition) {
  const auto& [box, searched_box] = proxies_[id];
  if (status_[id].partition != partition || (box != searched_box && !status_[id].moved)) return false;
  if (partition != Partition::awake)
    return (partition == Partition::statics ? statics_ : sleepers_).holds(id, box);
  if (sweep_is_stale_) return true;
  std::vector<uint32_t>& found = workers_[0].candidates;
  found.clear();
  find_awake(box, found);
  return std::ranges::count(found, id) > 0;
}

void Broadphase::find(const Aabb& box, std::vector<uint32_t>& found) {
  statics_.find(box, found);
  sleepers_.find(box, found);
  find_among_awake(box, found);
}

void Broadphase::find_among_awake(const Aabb& box, std::vector<uint32_t>& found) {
  prepare_query();
  find_awake(box, found);
}

/// Sweep and prune answers only box queries, so the ray is covered by a row of boxes, nearest first.
void Broadphase::cast_awake(Ray ray, Vec3 half_size, FunctionRef<float(uint32_t)> visit) {
  prepare_query();
  const auto interval_in = [&](const Aabb& box) {
    return clip_ray(ray, {box.min - half_size, box.max + half_size});
  };
  const auto visit_if_met = [&](uint32_t id, float from) {
    const RayInterval interval = interval_in(proxies_[id].box);
    if (status_[id].partition == Partition::awake && interval.enter <= interval.exit && interval.exit >= from)
      ray.max_distance = visit(id);
  };
  std::vector<uint32_t>& found = workers_[0].candidates;
  found.clear();
  unsorted_.find(sweep(box_around(ray.origin, half_size), ray.direction * ray.max_distance), found);
  for (const uint32_t id : found) visit_if_met(id, 0);
  if (sweep_.bounds().empty()) return;

  const RayInterval whole = interval_in(sweep_.bounds());
  if (whole.enter > whole.exit) return;
  const float pieces =
      std::ceil(clamp((whole.exit - whole.enter) / (2 * sweep_.slab_width()), 1, kMaxRayPieces));
  const float piece = (whole.exit - whole.enter) / pieces;
  for (int i = 0; i < static_cast<int>(pieces); ++i) {
    const float from = whole.enter + static_cast<float>(i) * piece;
    if (from > ray.max_distance) break;
    found.clear();
    sweep_.find(sweep(box_around(ray.origin + ray.direction * from, half_size), ray.direction * piece),
                found);
    for (const uint32_t id : found) {
      if (status_[id].unsorted == 0) visit_if_met(id, from);
    }
  }
}

}  // namespace arbiter::physics
