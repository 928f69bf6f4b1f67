#pragma once

#include "room/command.hpp"
#include "scene/format/body_keys.hpp"

namespace arbiter::scene {

void keys(auto& key, room::Remove& c) { key.required("body", c.body, "A name, or #ID."); }

void keys(auto& key, room::Set& c) {
  key.required("body", c.body, "A name, or #ID.");
  key("position", c.position, "In metres.");
  key("rotation", c.rotation, "A quaternion [x, y, z, w].");
  key("velocity", c.velocity, "In m/s.");
  key("angular_velocity", c.angular_velocity, "In rad/s.");
  key("layer", c.layer, "The bits that it belongs to.");
  key("mask", c.mask, "The layers that it meets.");
}

void keys(auto& key, room::Impulse& c) {
  key.required("body", c.body, "A name, or #ID.");
  key.required("impulse", c.impulse, "In N s.");
  key("point", c.point, "In the world; the centre of mass by default.");
}

void keys(auto& key, room::Force& c) {
  key.required("body", c.body, "A name, or #ID.");
  key("force", c.force, "In N, on the centre of mass.");
  key("torque", c.torque, "In N m.");
}

void keys(auto& key, room::RemoveJoint& c) { key.required("joint", c.joint, "A name, or #ID."); }
void keys(auto& key, room::Join& c) { key.required("player", c.player, "Also names its body."); }
void keys(auto& key, room::Leave& c) { key.required("player", c.player, "A player's name."); }

void keys(auto& key, room::Input& c) {
  key.required("player", c.player, "A player's name.");
  key("move", c.input.move, "A direction in the world, clamped to length 1.");
  key("jump", c.input.jump, "Whether jump is held.");
  key("look", c.input.look, "Where the player looks, for the game's rules.");
  key("buttons", c.input.buttons, "Bits for the game's rules.");
}

void keys(auto& key, room::SetValue& c) {
  key.required("key", c.key, "The value's name.");
  key("value", c.value, "Text. Empty text removes the value.");
}

void keys(auto& key, room::Raycast& c) {
  key("origin", c.ray.origin, "Where it starts.");
  key.required("direction", c.ray.direction, "Of any length but 0.");
  key("max_distance", c.ray.max_distance, "Unlimited by default.");
  key("mask", c.mask, "The layers that it can hit.");
  key("ignore", c.ignore, "A body to pass through, such as the shooter.");
}

struct RaycastKeys {
  room::Raycast path;
  std::string as_seen_by;
};

void keys(auto& key, RaycastKeys& c) {
  keys(key, c.path);
  key.for_requests("as_seen_by", c.as_seen_by);
}

struct ShapecastKeys {
  room::Raycast path;
  ShapeKeys shape;
  Quat rotation;
};

void keys(auto& key, ShapecastKeys& c) {
  keys(key, c.path);
  key.required("shape", c.shape, "What is cast.");
  key("rotation", c.rotation, "Of the shape.");
}

struct OverlapKeys {
  ShapeKeys shape;
  Transform pose;
  uint32_t mask = UINT32_MAX;
};

void keys(auto& key, OverlapKeys& c) {
  key.required("shape", c.shape, "The volume to search.");
  key("position", c.pose.position, "Of the shape.");
  key("rotation", c.pose.rotation, "Of the shape.");
  key("mask", c.mask, "The layers that it can find.");
}

struct CommandKeys {
  Json at;
  std::variant<BodyKeys, room::Remove, room::Set, room::Impulse, room::Force, JointKeys, room::RemoveJoint,
               room::Join, room::Leave, room::Input, room::SetValue, RaycastKeys, ShapecastKeys, OverlapKeys>
      command;
};

inline constexpr auto kCommands = std::to_array<Choice>({
    {"spawn", "Adds a body."},
    {"remove", "Removes a body, with its joints."},
    {"set", "Moves a body, or changes its velocity or filter."},
    {"impulse", "Strikes a body."},
    {"force", "Pushes a body on every tick, until its next force."},
    {"add_joint", "Adds a joint."},
    {"remove_joint", "Removes a joint."},
    {"join", "Adds a player."},
    {"leave", "Removes a player."},
    {"input", "Sets a player's input, which holds until the next."},
    {"set_value", "Sets a small value that every client gets, such as the score."},
    {"raycast", "Finds the first body along a line."},
    {"shapecast", "Finds the first body that a moving shape would touch."},
    {"overlap", "Finds the bodies that touch a shape."},
});

void keys(auto& key, CommandKeys& c) { key.one_of(c.command, kCommands); }

struct StepKeys : CommandKeys {
  uint32_t tick = 1;
};

void keys(auto& key, StepKeys& s) {
  key("tick", s.tick, "It happens just before the step that makes this tick's state.");
  keys(key, static_cast<CommandKeys&>(s));
}

}  // namespace arbiter::scene
