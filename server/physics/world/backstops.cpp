// A level is often built of closed pieces that lie flush, and a body that has sunk into one, by a hair or by
// the blow of a landing, seems to meet the side of the next. No pair can tell that by itself. So a pair is
// collided again if the body has a firmer contact with the level that faces another way.

#include <tuple>

#include "physics/tuning.hpp"
#include "physics/workers.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

constexpr uint32_t kRetryGrain = 32;
/// A mesh has compared its own triangles already, and errs only between those at least this far from
/// parallel.
constexpr float kCornerCosine = 0.5F;

/// Two contacts of the same pair are compared if their normals' cosine is below this.
float cosine_within(const WorldState& world, const Pair& pair) {
  const bool is_compound = std::holds_alternative<CompoundRef>(world.bodies.cold[pair.a].shape);
  return is_compound ? tuning::kSameNormalCosine : kCornerCosine;
}

bool has_buried_patch(std::span<const Patch> patches, Vec3 motion, float cosine) {
  for (const Patch& front : patches) {
    for (const Patch& back : patches) {
      if (dot(front.normal, back.normal) < cosine && back.is_behind(front, motion)) return true;
    }
  }
  return false;
}

/// Two contacts can each lie behind the other. The real one bears more load, or faces up, or is nearer.
std::array<float, 3> firmness_of(const WorldState& world, const Manifold& manifold) {
  const std::array<float, 4>& impulses = manifold.impulses;
  return {(impulses[0] + impulses[1]) + (impulses[2] + impulses[3]),
          -dot(manifold.normal, world.settings.gravity), -manifold.least_separation()};
}

Backstop backstop_of(const WorldState& world, const Pair& pair, const Manifold& manifold) {
  const Bodies& bodies = world.bodies;
  const Vec3 middle = bodies.motions[pair.a].center - bodies.pose(pair.b).position + manifold.anchor_a;
  // One child of a compound may really reach past the floor, as the lip of a tray does at a table's edge.
  const bool convex = !std::holds_alternative<CompoundRef>(bodies.cold[pair.b].shape);
  const float sunk = convex ? bodies.extents[pair.b].core_radius : max(-manifold.least_separation(), 0);
  return {manifold.normal, dot(middle, manifold.normal) + manifold.surface, sunk + tuning::kSlop_m,
          firmness_of(world, manifold)};
}

/// Whether the backstop is firmer than a contact of the pair that faces another way.
bool may_hide(const WorldState& world, const Backstop& stop, const Pair& pair, float cosine) {
  for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    if (dot(manifold->normal, stop.normal) < cosine && stop.firmness > firmness_of(world, *manifold))
      return true;
  }
  return false;
}

/// Appends the body's contacts with the level, firmest first, if one of them may hide one of this pair's.
void add_backstops(WorldState& world, const Pair& pair, std::vector<Backstop>& backstops) {
  const size_t first = backstops.size();
  bool needed = false;
  world.pairs.for_each_of(pair.b, [&](const Pair& rival, uint32_t other) {
    if (world.bodies.is_dynamic(other)) return;
    const float cosine = &rival == &pair ? cosine_within(world, pair) : tuning::kSameNormalCosine;
    for (const Manifold* manifold = rival.manifolds; manifold != nullptr; manifold = manifold->next) {
      backstops.push_back(backstop_of(world, rival, *manifold));
      needed = needed || may_hide(world, backstops.back(), pair, cosine);
    }
  });
  if (!needed) return backstops.resize(first);
  // The order of a body's pairs must not shape results, so no tie is left.
  std::ranges::sort(std::span(backstops).subspan(first), std::greater{}, [](const Backstop& stop) {
    return std::tuple(stop.firmness, stop.normal.x, stop.normal.y, stop.normal.z, stop.offset, stop.depth);
  });
}

}  // namespace

bool is_in_doubt(const WorldState& world, const Pair& pair, std::span<const Patch> patches, Vec3 motion) {
  return world.bodies.cold[pair.b].level_pairs > 1 ||
         (patches.size() > 1 && has_buried_patch(patches, motion, cosine_within(world, pair)));
}

void settle_doubtful_pairs(WorldState& world) {
  std::vector<uint32_t>& positions = pool_finds(world.workers, &Worker::doubtful);
  std::vector<uint32_t>& starts = world.positions;
  world.backstops.clear();
  starts.push_back(0);
  for (const uint32_t position : positions) {
    add_backstops(world, world.pairs.all()[position], world.backstops);
    starts.push_back(static_cast<uint32_t>(world.backstops.size()));
  }
  world.executor.for_each(static_cast<uint32_t>(positions.size()), kRetryGrain,
                          [&](uint32_t begin, uint32_t end, uint32_t worker) {
                            for (uint32_t i = begin; i < end; ++i) {
                              const auto backstops =
                                  std::span(world.backstops).subspan(starts[i], starts[i + 1] - starts[i]);
                              Pair& pair = world.pairs.all()[positions[i]];
                              if (!backstops.empty())
                                collide_pair(world, pair, backstops, world.workers[worker]);
                              accept_contacts(world, pair, world.workers[worker]);
                            }
                          });
  positions.clear();
  starts.clear();
}

}  // namespace arbiter::physics
