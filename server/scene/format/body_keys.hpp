#pragma once

#include "physics/body.hpp"
#include "scene/format/shape_keys.hpp"

namespace arbiter::scene {

template <>
inline constexpr auto kNames<physics::Motion> =
    std::to_array<std::string_view>({"dynamic", "kinematic", "static"});

struct RepeatKeys {
  Json at;
  std::array<uint32_t, 3> count{1, 1, 1};
  Vec3 step;
};

void keys(auto& key, RepeatKeys& r) {
  key("count", r.count, "The number of copies along x, y and z.");
  key("step", r.step, "The distance between copies along each axis.");
}

/// What is left out keeps its default, which for a player's body depends on the control.
struct BodyKeys {
  Json at;
  std::optional<std::string> name, tag;
  std::optional<ShapeKeys> shape;
  std::optional<physics::Motion> motion;
  std::optional<Vec3> position, velocity, angular_velocity, center_of_mass;
  std::optional<Quat> rotation, inertia_axes;
  std::optional<Unbounded> mass;
  std::optional<std::array<Unbounded, 3>> inertia;
  std::optional<float> density, linear_damping, angular_damping, gravity_scale;
  std::optional<bool> fixed_rotation, stay_events;
  SurfaceKeys surface;
  std::optional<RepeatKeys> repeat;
};

void keys_but_shape(auto& key, BodyKeys& b) {
  key("name", b.name, "How commands and events refer to it.");
  key("tag", b.tag, "Free text for clients.");
  key("motion", b.motion, "Dynamic by default. A kinematic body keeps its velocity, whatever it meets.");
  key("position", b.position, "In metres; y is up.");
  key("rotation", b.rotation, "A quaternion [x, y, z, w].");
  key("velocity", b.velocity, "In m/s.");
  key("angular_velocity", b.angular_velocity, "In rad/s, about the world's axes.");
  key("mass", b.mass, "In kg, in place of the density.");
  key("density", b.density, "In kg/m³; 1000 by default.");
  key("center_of_mass", b.center_of_mass, "In the body's space; that of the shape by default.");
  key("inertia", b.inertia, "The principal moments in kg m²; those of the shape by default.");
  key("inertia_axes", b.inertia_axes, "Turns the axes of the inertia to the body's.");
  key("linear_damping", b.linear_damping, "In 1/s.");
  key("angular_damping", b.angular_damping, "In 1/s.");
  key("gravity_scale", b.gravity_scale, "1 by default.");
  key("fixed_rotation", b.fixed_rotation, "Makes a particle, which nothing turns.");
  key("stay_events", b.stay_events, "Reports its contacts on every tick, not only as they begin and end.");
  keys(key, b.surface);
  key("repeat", b.repeat, "Makes a grid of copies, named NAME.0, NAME.1 and so on, with x fastest.");
}

void keys(auto& key, BodyKeys& b) {
  key.required("shape", b.shape, "What it collides as.");
  keys_but_shape(key, b);
}

struct PlayerBodyKeys : BodyKeys {};

void keys(auto& key, PlayerBodyKeys& b) {
  key("shape", b.shape, "In place of the control's own.");
  keys_but_shape(key, b);
}

enum class JointType : uint8_t { fixed, ball, hinge, slider, distance };

template <>
inline constexpr auto kNames<JointType> =
    std::to_array<std::string_view>({"fixed", "ball", "hinge", "slider", "distance"});

struct JointKeys {
  Json at;
  std::string name, a, b;
  JointType type{};
  std::optional<Vec3> anchor, anchor_b, axis;
  std::optional<float> min, max, motor_speed, motor_force, break_force;
  bool collide = false;
};

void keys(auto& key, JointKeys& j) {
  key("name", j.name, "How commands and events refer to it.");
  key.required("type", j.type, "What it leaves free.");
  key.required("a", j.a, "A body. Angle, travel and speed are its own, relative to b.");
  key("b", j.b, "The other body; the world by default.");
  key("anchor", j.anchor, "Where it holds a, in the world; at a's position by default.");
  key("anchor_b", j.anchor_b, "Where a distance joint holds b; at b's position by default.");
  key("axis", j.axis, "In the world; y by default, but z for a hinge in a planar world.");
  key("min", j.min, "The least angle, travel or distance.");
  key("max", j.max, "The greatest angle, travel or distance, or a ball joint's swing from its axis.");
  key("motor_speed", j.motor_speed, "Of a hinge in rad/s, or of a slider in m/s.");
  key("motor_force", j.motor_force, "The most that the motor gives, in N or N m; unlimited by default.");
  key("break_force", j.break_force, "In N; unbreakable by default.");
  key("collide", j.collide, "Lets the two bodies collide.");
}

}  // namespace arbiter::scene
