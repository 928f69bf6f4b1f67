// Ray casts, shape casts, overlaps and contact queries on a world.

#include "physics/limits.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// Farther than any two things in a world can be apart.
constexpr float kEverywhere_m = 4 * kPlaneExtent_m;

bool passes(const WorldState& world, uint32_t slot, const QueryFilter& filter) {
  const Body& body = world.bodies.cold[slot];
  return body.has_solids && (body.surface.filter.layer & filter.mask) != 0 &&
         world.bodies.id(slot) != filter.ignore &&
         (!filter.accept || (*filter.accept)(world.bodies.id(slot)));
}

/// The nearest hit of `cast(collider)` among the bodies that a box meets along `path`, and its body. Each is
/// tested against the whole path, so that its result cannot depend on the order of traversal.
template <class Found, class Cast>
std::pair<BodyId, Found> nearest_hit(WorldState& world, const Ray& path, Vec3 half_size,
                                     const QueryFilter& filter, const Cast& cast) {
  BodyId nearest;
  Found found{.distance = path.max_distance};
  const auto visit = [&](uint32_t slot) {
    if (!WorkBudget{filter.work}.spend()) return 0.0F;
    if (!passes(world, slot, filter)) return found.distance;
    const std::optional<Found> hit = cast(world.collider(slot));
    const BodyId body = world.bodies.id(slot);
    if (hit && (!nearest || std::pair(hit->distance, body) < std::pair(found.distance, nearest))) {
      nearest = body;
      found = *hit;
    }
    return found.distance;
  };
  if (!filter.among) {
    world.broadphase.cast(path, half_size, visit);
    return {nearest, found};
  }
  const Aabb start = box_around(path.origin, half_size);
  Aabb way = sweep(start, path.direction * path.max_distance);
  for (const NearbyBody& other : *filter.among) {
    if (overlaps(way, other.box)) way = sweep(start, path.direction * visit(other.body.slot));
  }
  return {nearest, found};
}

Ray bounded(const Ray& ray) { return {ray.origin, ray.direction, min(ray.max_distance, kEverywhere_m)}; }

Contact contact_of(const WorldState& world, const Pair& pair, const Manifold& manifold, uint32_t slot) {
  const bool is_b = pair.b == slot;
  const BodyMotion &a = world.bodies.motions[pair.a], &b = world.bodies.motions[pair.b];
  return {.other = world.bodies.id(is_b ? pair.a : pair.b),
          .point = is_b ? b.center + manifold.anchor_b : point_on_a(pair, manifold, a, b),
          .normal = is_b ? manifold.normal : Vec3{} - manifold.normal,
          .separation = manifold.least_separation(),
          .impulse = manifold.step_impulse};
}

}  // namespace

[[gnu::flatten]] std::optional<Hit> World::raycast(const Ray& ray, const QueryFilter& filter) const {
  // Copying the ray stalls on store forwarding, so only an unbounded one is copied.
  if (ray.max_distance > kEverywhere_m) return raycast(bounded(ray), filter);
  const auto [body, hit] = nearest_hit<ShapeHit>(*state_, ray, {}, filter, [&](const Collider& target) {
    return physics::raycast(target.shape, target.pose, target.surface, ray, filter.mask);
  });
  if (!body) return std::nullopt;
  return Hit{body, hit.distance, ray.origin + ray.direction * hit.distance, hit.normal};
}

std::optional<Hit> World::shapecast(const Shape& shape, Quat rotation, const Ray& ray,
                                    const QueryFilter& filter) const {
  const Ray way = bounded(ray);
  const Aabb box = bounds(shape, {{}, rotation});
  const auto [body, hit] = nearest_hit<CastHit>(
      *state_, {way.origin + box.center(), way.direction, way.max_distance}, box.half_size(), filter,
      [&](const Collider& target) {
        return physics::shapecast(target, shape, rotation, way, filter.mask, {filter.work});
      });
  if (!body) return std::nullopt;
  return Hit{body, hit.distance, hit.point, hit.normal};
}

void World::overlap(const Shape& shape, const Transform& pose, const QueryFilter& filter,
                    std::vector<BodyId>& found) const {
  WorldState& world = *state_;
  assert(world.slots.empty());
  const WorkBudget budget{filter.work};
  found.clear();
  world.broadphase.find(bounds(shape, pose), world.slots);
  for (const uint32_t slot : world.slots) {
    if (!budget.spend()) break;
    if (passes(world, slot, filter) && overlaps(world.collider(slot), shape, pose, filter.mask, budget)) {
      found.push_back(world.bodies.id(slot));
    }
  }
  world.slots.clear();
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

void World::nearby(BodyId body, const Aabb& box, std::vector<NearbyBody>& found) const {
  WorldState& world = *state_;
  assert(contains(body) && world.slots.empty());
  found.clear();
  world.broadphase.find(box, world.slots);
  for (const uint32_t slot : world.slots) {
    if (slot != body.slot && world.bodies.cold[slot].has_solids && meets(body, world.bodies.id(slot)))
      found.push_back({world.bodies.id(slot), world.broadphase.proxy(slot).box});
  }
  world.slots.clear();
}

void World::find(const Aabb& box, Activity activity, std::vector<NearbyBody>& found) const {
  WorldState& world = *state_;
  assert(world.slots.empty());
  if (activity == Activity::awake) {
    world.broadphase.find_among_awake(box, world.slots);
  } else {
    (activity == Activity::fixed ? world.broadphase.statics() : world.broadphase.sleepers())
        .find(box, world.slots);
  }
  for (const uint32_t slot : world.slots)
    found.push_back({world.bodies.id(slot), world.broadphase.proxy(slot).box});
  world.slots.clear();
}

Aabb World::box_of(BodyId body) const { return state_->broadphase.proxy(body.slot).box; }

void World::for_each_adjacent(BodyId body, FunctionRef<void(BodyId, bool)> visit) const {
  WorldState& world = *state_;
  assert(contains(body));
  world.pairs.for_each_of(body.slot, [&](const Pair& pair, uint32_t other) {
    visit(world.bodies.id(other), pair.joins_island());
  });
  world.joints.for_each_of(body.slot, [&](const Joint&, uint32_t other) {
    if (other != 0) visit(world.bodies.id(other), true);
  });
}

void World::contacts(BodyId body, std::vector<Contact>& found) const {
  WorldState& world = *state_;
  assert(contains(body) && world.positions.empty());
  found.clear();
  world.pairs.for_each_of(body.slot, [&](const Pair& pair, uint32_t) {
    if (pair.manifolds != nullptr) world.positions.push_back(world.pairs.position(pair));
  });
  std::ranges::sort(world.positions, {}, [&](uint32_t position) {
    const Pair& pair = world.pairs.all()[position];
    return world.bodies.serials[pair.a == body.slot ? pair.b : pair.a];
  });
  for (const uint32_t position : world.positions) {
    const Pair& pair = world.pairs.all()[position];
    for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
      found.push_back(contact_of(world, pair, *manifold, body.slot));
    }
  }
  world.positions.clear();
}

Resistance World::resistance(BodyId body, Vec3 point, Vec3 direction) const {
  constexpr size_t kLargestAssembly = 64;  // A larger one counts as the level.
  WorldState& world = *state_;
  assert(contains(body) && world.bodies.is_dynamic(body.slot) && world.slots.empty());
  std::vector<uint32_t>& parts = world.slots;
  parts.push_back(body.slot);
  bool anchored = false;
  for (size_t next = 0; next < parts.size() && !anchored;) {
    world.joints.for_each_of(parts[next++], [&](const Joint&, uint32_t other) {
      anchored = anchored || !world.bodies.is_dynamic(other) || parts.size() > kLargestAssembly;
      if (!anchored && std::ranges::count(parts, other) == 0) parts.push_back(other);
    });
  }
  anchored = anchored || parts.size() > kLargestAssembly;
  // The order of a body's joints must not affect the sum.
  std::ranges::sort(parts);
  float mass = 0, grip = anchored ? kInfinity : 0;
  for (const uint32_t slot : anchored ? std::span(&body.slot, 1) : std::span<const uint32_t>(parts))
    mass += world.bodies.cold[slot].mass;
  parts.clear();
  world.pairs.for_each_of(body.slot, [&](const Pair& pair, uint32_t) {
    for (const Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next)
      grip = max(manifold->friction * manifold->step_impulse, grip);
  });
  const Vec3 lever = cross(point - world.bodies.motions[body.slot].center, direction);
  return {1 / mass + dot(lever, world.bodies.spin_from(body.slot, lever)), grip};
}

std::vector<Event> World::open_pairs(size_t max_pairs) const {
  std::vector<Event> events;
  for (const Pair& pair : state_->pairs.all()) {
    if (max_pairs-- == 0) break;
    const size_t first = events.size();
    list_open(*state_, pair, EventType::collision_enter, EventType::trigger_enter, events);
    if ((pair.flags & Pair::kTouching) == 0 || pair.manifolds == nullptr) continue;
    const Contact contact = contact_of(*state_, pair, *pair.manifolds, events[first].b.slot);
    events[first].touch = {contact.point, contact.normal, max(-contact.separation, 0), 0, contact.impulse};
  }
  std::ranges::sort(events, {}, event_order);
  return events;
}

}  // namespace arbiter::physics
