#pragma once
// All that can change a room or be asked of it. A body is given by its name, or as "#ID".

#include <optional>
#include <string>
#include <variant>

#include "physics/shapes/ray.hpp"
#include "room/description.hpp"

namespace arbiter::room {

struct Spawn {
  BodyDescription body;
};

struct Remove {
  std::string body;
};

struct Set {
  std::string body;
  std::optional<Vec3> position;
  std::optional<Quat> rotation;
  std::optional<Vec3> velocity;
  std::optional<Vec3> angular_velocity;
  std::optional<uint32_t> layer;
  std::optional<uint32_t> mask;
};

struct Impulse {
  std::string body;
  Vec3 impulse;
  std::optional<Vec3> point;  // In the world; the centre of mass if absent.
};

/// Holds, like input, until the body's next Force. Zero ends it.
struct Force {
  std::string body;
  Vec3 force;
  Vec3 torque;
};

struct AddJoint {
  JointDescription joint;
};

struct RemoveJoint {
  std::string joint;
};

struct Join {
  std::string player;
};

struct Leave {
  std::string player;
};

struct PlayerInput {
  Vec3 move;  // A world direction, clamped to length 1.
  Vec3 look;
  uint32_t buttons = 0;
  bool jump = false;

  friend bool operator==(const PlayerInput&, const PlayerInput&) = default;
};

/// Holds until the player's next.
struct Input {
  std::string player;
  PlayerInput input;
};

/// Sets a small shared value, such as the score. Empty text removes it.
struct SetValue {
  std::string key;
  std::string value;
};

struct Raycast {
  physics::Ray ray;
  uint32_t mask = UINT32_MAX;
  std::string ignore;  // A body to see through, such as the shooter.
};

struct Shapecast {
  Raycast path;
  physics::Shape shape;
  Quat rotation;
};

struct Overlap {
  physics::Shape shape;
  Transform pose;
  uint32_t mask = UINT32_MAX;
};

using Command = std::variant<Spawn, Remove, Set, Impulse, Force, AddJoint, RemoveJoint, Join, Leave, Input,
                             SetValue, Raycast, Shapecast, Overlap>;

}  // namespace arbiter::room
