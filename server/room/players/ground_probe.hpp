#pragma once

#include "room/players/movement.hpp"

namespace arbiter::room {

/// A place for a walker, and what it stands on there.
struct Foothold {
  Vec3 position;
  Ground ground;
};

/// The bodies round one walker, found once for all the casts of one call. Empty the box before the next.
struct Nearby {
  Aabb box;
  std::vector<physics::NearbyBody> bodies;
};

/// The character controller's shape casts and rays, for stairs and for snapping to the ground. Heights are
/// measured from `from`, the walker's last ground.
class GroundProbe {
 public:
  GroundProbe(const physics::World& world, const Movement& movement, physics::BodyId walker,
              const Ground& from, Nearby& nearby);

  /// Casts up, along `travel` and down again. Succeeds if that gets past `reached`, onto something higher.
  std::optional<Foothold> step_up(Vec3 start, Vec3 travel, Vec3 reached) const;
  /// Ground snapping: casts by at most `reach`, in a direction that need not be straight down.
  std::optional<Foothold> step_down(Vec3 start, Vec3 direction, float reach) const;
  /// The wall that the walker meets first on the straight way to `end`, if it is inside anything there.
  std::optional<physics::Hit> first_wall(Vec3 start, Vec3 end) const;
  /// The ground at a contact, if a walker can stand there: a gentle face, or the edge of a low ledge.
  std::optional<Ground> support(physics::BodyId body, Vec3 point, Vec3 normal) const;

 private:
  std::optional<Foothold> land(Vec3 start, Vec3 direction, float distance) const;
  Vec3 slide(Vec3 start, Vec3 travel) const;
  /// The walkable surface under a point that is `depth` past an edge. The ray starts `above` the point.
  std::optional<physics::Hit> top_under(Vec3 point, float above, float depth) const;
  bool is_over_floor(const Foothold& foothold) const;
  /// How far a point is below the top of the highest ledge that the walker can climb, in m.
  float headroom(Vec3 point) const;
  /// Without a shape, a ray.
  std::optional<physics::Hit> cast(const physics::Shape* shape, const physics::Ray& ray) const;

  const physics::World& world_;
  const Movement& movement_;
  physics::BodyId walker_;
  Ground from_;
  Nearby& nearby_;
};

}  // namespace arbiter::room
