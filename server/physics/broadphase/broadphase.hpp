#pragma once

#include "physics/broadphase/body_octree.hpp"
#include "physics/broadphase/box_list.hpp"
#include "physics/broadphase/sweep_and_prune.hpp"
#include "physics/executor.hpp"

namespace arbiter::physics {

/// The broad phase. Static bodies and sleepers have an octree each, and awake bodies use sweep and prune.
///
/// A pair exists exactly while its two fat AABBs overlap. So it is new if the boxes did not overlap at the
/// last search, and no hash table of pairs is needed.
class Broadphase {
 public:
  enum class Partition : uint8_t { none, statics, sleepers, awake };

  struct Proxy {
    Aabb box;
    Aabb searched_box;  // As of the last search. Empty if all of its pairs must be found again.
  };

  /// `awake` lists the bodies in Partition::awake. The caller keeps it up to date.
  Broadphase(OctreeSettings settings, bool planar, const std::vector<uint32_t>& awake, Executor& executor);

  void add(uint32_t id, Partition partition, const Proxy& proxy);
  void remove(uint32_t id);
  void move(uint32_t id, const Aabb& box);
  void set_partition(uint32_t id, Partition partition);
  /// The next search reports all of this body's pairs, the old ones too.
  void search_again(uint32_t id);

  /// As CowVector::freeze(), before the first search.
  void freeze();
  /// Copies the proxies of a frozen broad phase. This one must be empty.
  void copy(const Broadphase& frozen);

  const Proxy& proxy(uint32_t id) const { return proxies_[id]; }
  /// Whether the body is in that partition, and a query there finds it. For the validator.
  bool holds(uint32_t id, Partition partition);
  bool any_moved() const { return !moved_.empty(); }
  /// Since the last search. Some may have been removed.
  std::span<const uint32_t> moved() const { return moved_; }
  bool have_separated(uint32_t a, uint32_t b) const {
    return (status_[a].moved || status_[b].moved) && !overlaps(proxies_[a].box, proxies_[b].box);
  }

  /// The pairs that began to overlap and pass `accept`, sorted, lower id first. Only bodies that moved start
  /// a test, and two static bodies are never a pair. `accept` is called from many threads.
  std::span<const IdPair> find_new_pairs(FunctionRef<bool(uint32_t, uint32_t)> accept);

  /// Appends the bodies whose boxes overlap `box`. It may list one twice.
  void find(const Aabb& box, std::vector<uint32_t>& found);
  /// Likewise, but it leaves out static bodies, and nearly all sleepers.
  void find_among_awake(const Aabb& box, std::vector<uint32_t>& found);
  /// As BodyOctree::cast, over all bodies. It may visit some twice, and one that the ray misses.
  void cast(const Ray& ray, Vec3 half_size, FunctionRef<float(uint32_t)> visit) {
    // A level is often one mesh, whose own octree repeats the test of its box.
    float reach = statics_.size() == 1 ? visit(statics_.only()) : statics_.cast(ray, half_size, visit);
    if (!sleepers_.empty()) reach = sleepers_.cast({ray.origin, ray.direction, reach}, half_size, visit);
    if (!awake_.empty()) cast_awake({ray.origin, ray.direction, reach}, half_size, visit);
  }

  const BodyOctree& statics() const { return statics_; }
  const BodyOctree& sleepers() const { return sleepers_; }

 private:
  struct Status {
    Partition partition = Partition::none;
    bool moved = false;
    uint16_t unsorted =
        0;  // One more than its index in `unsorted_`, if it has moved since the sweep was built.
  };

  struct alignas(64) Worker {
    std::vector<uint32_t> candidates;
    std::vector<IdPair> pairs;
  };

  void enter(uint32_t id);
  void leave(uint32_t id);
  void mark_moved(uint32_t id);
  void rebuild_sweep();
  void prepare_query();
  void find_awake(const Aabb& box, std::vector<uint32_t>& found) const;
  void cast_awake(Ray ray, Vec3 half_size, FunctionRef<float(uint32_t)> visit);

  const std::vector<uint32_t>& awake_;
  Executor& executor_;
  CowVector<Proxy> proxies_;
  std::vector<Status> status_;
  std::vector<uint32_t> moved_;

  BodyOctree statics_, sleepers_;
  SweepAndPrune sweep_;
  BoxList unsorted_;  // While these are few, brute force beats rebuilding the sweep.
  bool sweep_is_stale_ = false;
  size_t unsorted_tests_ = 0;  // By queries, since the sweep was built.

  std::vector<Worker> workers_;  // By worker.
};

}  // namespace arbiter::physics
