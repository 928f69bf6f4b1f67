#pragma once

#include "room/directory.hpp"
#include "room/players/ground_probe.hpp"

namespace arbiter::room {

/// The dynamic character controller of one walking player. It lives for one call.
///
/// A walker is an ordinary dynamic body without friction, so the solver gives it walls, crates, triggers,
/// events and continuous collision. Before the step, its velocity is set along its ground. After the step,
/// its position is corrected: it steps up a ledge, or snaps down onto ground that fell away.
class Walker {
 public:
  /// `contacts` are the player's own, from the last step.
  Walker(physics::World& world, const Directory& directory, const Movement& movement, Player& player,
         std::span<const physics::Contact> contacts, Nearby& nearby);

  void before_step();
  void after_step();

 private:
  void recheck_ground();
  void follow_moved_platform();
  void steer_on_ground();
  void walk_or_jump(Vec3 surface, Vec3 hold);
  void push_ground(Vec3 last_velocity, Vec3 hold);
  void steer_in_crease();
  void steer_in_air();

  void back_out_of_wall();
  void follow_ground();
  void land();
  bool is_blocked(Vec3 walk_velocity) const;
  /// The mean normal of the walkable, or else the steep, contacts that have pushed it up; zero if none has.
  Vec3 uphill_push(bool walkable) const;
  std::optional<Foothold> ground_from_contacts() const;
  bool shoots_away(const Ground& ground, Vec3 velocity) const;
  void stand(const Foothold& foothold, Vec3 walk_velocity);

  GroundProbe probe(const Ground& from) const { return {world_, movement_, player_.body, from, nearby_}; }
  bool is_dynamic(physics::BodyId body) const;
  Vec3 velocity_of(const Ground& ground) const;

  physics::World& world_;
  const Directory& directory_;
  const Movement& movement_;
  Player& player_;
  std::span<const physics::Contact> contacts_;
  Nearby& nearby_;
  physics::BodyState state_;
};

}  // namespace arbiter::room
