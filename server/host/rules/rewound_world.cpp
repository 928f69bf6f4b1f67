#include "host/rules/rewound_world.hpp"

#include "room/names.hpp"

namespace arbiter::host {
namespace {

using physics::BodyId;
using physics::Collider;
using physics::Hit;

/// A shape can be cast only a finite way. This is farther than any two things can be apart.
physics::Ray bounded(const physics::Ray& ray) {
  return {ray.origin, ray.direction, min(ray.max_distance, 4 * physics::kPlaneExtent_m)};
}

bool passes_within(const physics::Ray& ray, Vec3 center, float radius) {
  const float along = clamp(dot(center - ray.origin, ray.direction), 0, ray.max_distance);
  constexpr float kRounding = 1.01F;
  return length(ray.origin + along * ray.direction - center) <= kRounding * radius;
}

void keep_nearer(std::optional<Hit>& best, const Hit& hit) {
  if (!best || std::pair(hit.distance, hit.body) < std::pair(best->distance, best->body)) best = hit;
}

}  // namespace

RewoundWorld::RewoundWorld(const room::Room& room, const PoseHistory* history, Moment moment,
                           std::vector<BodyId> hidden, uint32_t& work)
    : room_(room), history_(history), hidden_(std::move(hidden)), work_(work) {
  if (!history) return;
  moment_ = history->clamp(moment);
  rewound_ = history->changed_since(moment_);
}

void RewoundWorld::advance(room::BodyNumber body, Moment moment) {
  const auto found = std::ranges::lower_bound(rewound_, body, {}, &PoseHistory::Rewound::id);
  if (found != rewound_.end() && found->id == body) *found = history_->rewind(body, history_->clamp(moment));
}

room::Answer RewoundWorld::answer(const room::Raycast& query) const {
  const physics::Ray ray = bounded(query.ray);
  const auto unchanged = [&](BodyId body) { return is_as_it_was(body); };
  std::optional<Hit> best =
      room_.world().raycast(ray, {.mask = query.mask, .accept = unchanged, .work = &work_});
  for_each_near(ray, 0, [&](BodyId body, const Collider& target) {
    if (const auto hit = physics::raycast(target.shape, target.pose, target.surface, ray, query.mask))
      keep_nearer(best, {body, hit->distance, ray.origin + hit->distance * ray.direction, hit->normal});
  });
  return hit_or_miss(best);
}

room::Answer RewoundWorld::answer(const room::Shapecast& query) const {
  const physics::Ray ray = bounded(query.path.ray);
  const Quat rotation = normalize(query.rotation);
  const uint32_t mask = query.path.mask;
  const auto unchanged = [&](BodyId body) { return is_as_it_was(body); };
  std::optional<Hit> best = room_.world().shapecast(query.shape, rotation, ray,
                                                    {.mask = mask, .accept = unchanged, .work = &work_});
  for_each_near(ray, physics::outer_radius(query.shape, {}), [&](BodyId body, const Collider& target) {
    if (const auto hit = physics::shapecast(target, query.shape, rotation, ray, mask, {&work_}))
      keep_nearer(best, {body, hit->distance, hit->point, hit->normal});
  });
  return hit_or_miss(best);
}

room::Answer RewoundWorld::answer(const room::Overlap& query) const {
  const Transform pose{query.pose.position, normalize(query.pose.rotation)};
  const auto unchanged = [&](BodyId body) { return is_as_it_was(body); };
  std::vector<BodyId> found;
  room_.world().overlap(query.shape, pose, {.mask = query.mask, .accept = unchanged, .work = &work_}, found);
  for_each_near({pose.position, {}, 0}, physics::outer_radius(query.shape, {}),
                [&](BodyId body, const Collider& target) {
                  if (physics::overlaps(target, query.shape, pose, query.mask, {&work_}))
                    found.push_back(body);
                });

  room::Answer result{.kind = room::Answer::Kind::overlap};
  for (const BodyId body : found) result.bodies.push_back(body.serial);
  std::ranges::sort(result.bodies);
  return result;
}

bool RewoundWorld::is_as_it_was(BodyId body) const {
  return !is_hidden(body) && (!history_ || history_->unchanged_since(body.serial, moment_));
}

void RewoundWorld::for_each_near(const physics::Ray& ray, float reach_m, Visit visit) const {
  for (const auto& [number, pose, definition] : rewound_) {
    if (!passes_within(ray, pose.position, definition->radius + reach_m)) continue;
    const BodyId body = room_.find(room::unnamed(number));
    if (is_hidden(body)) continue;
    const physics::BodyDef& def = definition->info->description.def;
    physics::Surface surface = def.surface;
    surface.filter = room_.world().filter(body);
    visit(body, {def.shape, surface, pose});
  }
}

room::Answer RewoundWorld::hit_or_miss(const std::optional<Hit>& hit) const {
  if (!hit) return {.kind = room::Answer::Kind::miss};
  const auto then = std::ranges::find(rewound_, hit->body.serial, &PoseHistory::Rewound::id);
  const Transform pose = then != rewound_.end() ? then->pose : room_.world().state(hit->body).pose;
  return {.kind = room::Answer::Kind::hit,
          .bodies = {hit->body.serial},
          .distance = hit->distance,
          .point = hit->point,
          .normal = hit->normal,
          .local_point = to_local(pose, hit->point)};
}

}  // namespace arbiter::host
