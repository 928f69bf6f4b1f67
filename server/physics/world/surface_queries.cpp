// Queries about one body's surface and volume: nearest points, materials, and what is inside a trigger.

#include <algorithm>
#include <cassert>

#include "physics/shapes/compound.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// A point is taken to be on a child of a compound within this distance.
constexpr float kNearSurface_m = 0.05F;

/// The deepest point of the body in a sphere is the one nearest to that sphere's centre.
std::optional<Vec3> nearest_point_of(const Collider& collider, Vec3 point, float reach, uint32_t mask) {
  const auto hit = shapecast(collider, Sphere{reach}, {}, {point, {0, 1, 0}, 0}, mask);
  if (!hit) return std::nullopt;
  return dot(point - hit->point, hit->normal) > 0 ? hit->point : point;
}

}  // namespace

std::optional<Vec3> World::nearest_point(BodyId body, Vec3 point, float reach, uint32_t mask) const {
  assert(contains(body));
  return nearest_point_of(state_->collider(body.slot), point, reach, mask);
}

const Material& World::material_at(BodyId body, Vec3 point) const {
  assert(contains(body));
  const Body& cold = state_->bodies.cold[body.slot];
  if (!cold.has_child_materials) return cold.surface.material;

  const Compound& compound = *std::get<CompoundRef>(cold.shape);
  const Vec3 local = to_local(state_->bodies.pose(body.slot), point);
  std::pair<float, uint32_t> nearest{kInfinity, 0};
  compound.find(box_around(local, splat(kNearSurface_m)), [&](uint32_t index) {
    const Child& child = compound.children()[index];
    const Surface surface{.trigger = child.trigger};
    const Collider part{child.shape, surface, child.pose};
    if (const std::optional<Vec3> found = nearest_point_of(part, local, kNearSurface_m, UINT32_MAX))
      nearest = std::min(nearest, {length_squared(*found - local), index});
  });
  const std::optional<Material>& own = compound.children()[nearest.second].material;
  return nearest.first < kInfinity && own ? *own : cold.surface.material;
}

void World::visitors(BodyId trigger, bool with_sleepers, std::vector<BodyId>& found) const {
  WorldState& world = *state_;
  assert(contains(trigger) && world.slots.empty());
  const Aabb& box = world.broadphase.proxy(trigger.slot).box;
  if (with_sleepers) {
    world.broadphase.find(box, world.slots);
  } else {
    world.broadphase.find_among_awake(box, world.slots);
  }
  found.clear();
  for (const uint32_t slot : world.slots) {
    if (slot == trigger.slot || !world.bodies.is_dynamic(slot) || !world.bodies.cold[slot].has_solids ||
        !(with_sleepers || world.bodies.is_awake(slot)) || !passes_filters(world.bodies, trigger.slot, slot))
      continue;
    const TriggerOverlap overlap = test_trigger(world.collider(trigger.slot), world.collider(slot), {});
    if (overlap == TriggerOverlap::inside) found.push_back(world.bodies.id(slot));
  }
  world.slots.clear();
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

}  // namespace arbiter::physics
