#include "room/players/spawning.hpp"

#include <algorithm>

#include "physics/limits.hpp"
#include "room/players/tuning.hpp"

namespace arbiter::room {
namespace {

class PlaceFinder {
 public:
  PlaceFinder(const physics::World& world, const Directory& directory, const Gait& gait,
              const physics::BodyDef& body, physics::BodyId self)
      : world_(world), directory_(directory), gait_(gait), body_(body), self_(self) {}

  bool is_occupied(Vec3 place) { return overlaps(place, false); }

  /// The first free place on the rings of a square grid round `center`.
  std::optional<Vec3> free_place_near(Vec3 center) {
    const Vec3 up = gait_.has_gravity() ? gait_.up : gait_.planar ? Vec3{0, 0, 1} : Vec3{0, 1, 0};
    const float spacing = 2.5F * gait_.radius;
    const Vec3 across = perpendicular(up) * spacing, along = cross(up, across);
    const bool center_is_clear = !overlaps(center, true);
    const float drop = floor_distance(center);

    for (int ring = 1; ring <= tuning::kSpawnRings; ++ring) {
      for (int i = -ring; i <= ring; ++i) {
        for (int j = -ring; j <= ring; j += std::abs(i) == ring ? 1 : 2 * ring) {
          const Vec3 offset = across * static_cast<float>(i) + along * static_cast<float>(j);
          const Vec3 place = center + offset;
          if ((gait_.planar && offset.z != 0) || !physics::check_position(place).empty()) continue;
          if (is_occupied(place) || (center_is_clear && overlaps(place, true))) continue;
          const bool in_sight = level_distance({center, normalize(offset), length(offset)}) == kInfinity;
          if (in_sight && floor_distance(place) <= drop + spacing) return place;
        }
      }
    }
    return std::nullopt;
  }

 private:
  /// Whether a body would stop the player, and is of the level or not, as asked.
  bool counts(physics::BodyId other, bool level) const {
    const physics::Motion motion = directory_.info(other).description.def.motion;
    return (motion != physics::Motion::dynamic) == level && meets(body_.surface.filter, world_.filter(other));
  }

  bool overlaps(Vec3 place, bool level) {
    const auto accept = [&](physics::BodyId other) { return counts(other, level); };
    world_.overlap(body_.shape, {place, body_.pose.rotation}, filter(accept), found_);
    return !found_.empty();
  }

  float level_distance(const physics::Ray& ray) const {
    const auto accept = [&](physics::BodyId other) { return counts(other, true); };
    const auto hit = world_.raycast(ray, filter(accept));
    return hit ? hit->distance : kInfinity;
  }

  float floor_distance(Vec3 place) const {
    return gait_.has_gravity() ? level_distance({place, -gait_.up}) : 0;
  }

  physics::QueryFilter filter(FunctionRef<bool(physics::BodyId)> accept) const {
    return {body_.surface.filter.mask, self_, accept};
  }

  const physics::World& world_;
  const Directory& directory_;
  const Gait& gait_;
  const physics::BodyDef& body_;
  physics::BodyId self_;
  std::vector<physics::BodyId> found_;
};

}  // namespace

Vec3 choose_spawn_place(const physics::World& world, const Directory& directory, const Gait& gait,
                        const PlayerSettings& settings, physics::BodyId self, uint32_t& next) {
  PlaceFinder finder(world, directory, gait, settings.body.def, self);
  const std::vector<Vec3>& points = settings.spawn_points;
  const auto take = [&] {
    const size_t index = next % points.size();
    next = static_cast<uint32_t>(index + 1);
    return points[index];
  };
  for (size_t left = std::min<size_t>(points.size(), tuning::kSpawnPointsTried); left > 0; --left) {
    if (const Vec3 point = take(); !finder.is_occupied(point)) return point;
  }
  const Vec3 center = take();
  return finder.free_place_near(center).value_or(center);
}

}  // namespace arbiter::room
