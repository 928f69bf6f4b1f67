#pragma once

#include <string>

#include "physics/shapes/surface.hpp"
#include "scene/format/keys.hpp"

namespace arbiter::scene {

template <>
inline constexpr auto kNames<physics::Combine> =
    std::to_array<std::string_view>({"average", "minimum", "maximum", "multiply"});

/// What is left out is inherited: by a child from its body, and by a body from the defaults.
struct SurfaceKeys {
  std::optional<float> friction, static_friction, restitution;
  std::optional<physics::Combine> friction_combine, restitution_combine;
  std::optional<uint32_t> layer, mask;
  std::optional<bool> trigger;
};

void keys(auto& key, SurfaceKeys& s) {
  key("friction", s.friction, "0.6 by default. A pair takes the geometric mean.");
  key("static_friction", s.static_friction, "Friction at rest, where it differs from sliding friction.");
  key("restitution", s.restitution, "From 0, the default, to 1, a perfect bounce. A pair takes the larger.");
  key("friction_combine", s.friction_combine, "Another way to make a pair's friction.");
  key("restitution_combine", s.restitution_combine, "Another way to make a pair's restitution.");
  key("layer", s.layer, "The bits that it belongs to; 1 by default.");
  key("mask", s.mask, "The layers that it meets; all by default.");
  key("trigger", s.trigger, "It reports what enters it, and pushes nothing.");
}

struct SphereKeys {
  std::optional<float> radius;
  std::optional<std::string> file;
};

void keys(auto& key, SphereKeys& s) {
  key("radius", s.radius, "In metres.");
  key("file", s.file, "A mesh to fit the sphere to, in place of the radius.");
}

struct BoxKeys {
  std::optional<Vec3> size, half_size;
  std::optional<std::string> file;
};
struct AabbKeys : BoxKeys {};

void keys(auto& key, BoxKeys& s) {
  key("size", s.size, "Its full extents, in metres.");
  key("half_size", s.half_size, "Half of its extents, in place of the size.");
  key("file", s.file, "A mesh to fit the box to, in place of the size.");
}

struct RoundKeys {
  float radius = 0, height = 0;
};
struct CapsuleKeys : RoundKeys {};
struct CylinderKeys : RoundKeys {};

void keys(auto& key, RoundKeys& s) {
  key.required("radius", s.radius, "In metres.");
  key.required("height", s.height, "Along y. A capsule's is between the centres of its caps.");
}

struct SegmentKeys {
  Vec3 from, to;
};

void keys(auto& key, SegmentKeys& s) {
  key.required("from", s.from, "One end.");
  key.required("to", s.to, "The other end.");
}

struct PlaneKeys {
  Vec3 normal{0, 1, 0};
};

void keys(auto& key, PlaneKeys& s) { key("normal", s.normal, "Points out of the solid side."); }

struct HullKeys {
  std::optional<std::vector<Vec3>> points;
  std::optional<std::string> file;
  Vec3 scale{1, 1, 1};
};

void keys(auto& key, HullKeys& s) {
  key("points", s.points, "In the body's space.");
  key("file", s.file, "An OBJ, glTF or GLB file, in place of the points.");
  key("scale", s.scale, "Stretches it along each axis. A negative number mirrors.");
}

struct MeshKeys : HullKeys {
  std::optional<std::vector<uint32_t>> indices;
};

void keys(auto& key, MeshKeys& s) {
  keys(key, static_cast<HullKeys&>(s));
  key("indices", s.indices, "Three points for each triangle, counted from 0.");
}

struct ChildKeys;
struct CompoundKeys {
  std::vector<ChildKeys> children;
};

void keys(auto& key, CompoundKeys& s) { key.required("children", s.children, "Its parts."); }

struct ShapeKeys {
  Json at;
  std::variant<SphereKeys, BoxKeys, AabbKeys, CapsuleKeys, CylinderKeys, SegmentKeys, PlaneKeys, HullKeys,
               MeshKeys, CompoundKeys>
      type;
};

inline constexpr auto kShapeTypes = std::to_array<Choice>({
    {"sphere", "A ball."},
    {"box", "A box that turns with its body."},
    {"aabb", "A box that stays aligned with the world's axes."},
    {"capsule", "A cylinder with round ends."},
    {"cylinder", "A cylinder."},
    {"segment", "A line, such as a wall in a planar world."},
    {"plane", "A static half-space."},
    {"hull", "The convex solid around some points."},
    {"mesh", "A two-sided triangle surface, for a static or kinematic body."},
    {"compound", "Several shapes that move as one."},
});

void keys(auto& key, ShapeKeys& s) { key.by_type(s.type, kShapeTypes); }

struct ChildKeys {
  Json at;
  ShapeKeys shape;
  Vec3 position;
  Quat rotation;
  SurfaceKeys surface;
};

void keys(auto& key, ChildKeys& c) {
  key.required("shape", c.shape, "Its shape.");
  key("position", c.position, "In the compound's space.");
  key("rotation", c.rotation, "In the compound's space.");
  keys(key, c.surface);
}

}  // namespace arbiter::scene
