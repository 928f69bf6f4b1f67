#include "scene/gltf/joints.hpp"

#include <fmt/core.h>

namespace arbiter::scene::gltf {
namespace {

/// False for `no` and true for `yes`.
bool read_either(Json json, std::string_view no, std::string_view yes) {
  if (json.string(no) != no && json.string() != yes) json.fail(fmt::format("expected {} or {}", no, yes));
  return json.string() == yes;
}

physics::JointLimit read_limit(Json json, Json axes, bool angular) {
  physics::JointLimit limit{angular,
                            0,
                            json["min"].number(-kInfinity),
                            json["max"].number(kInfinity),
                            json["stiffness"].number(kInfinity),
                            json["damping"].number()};
  for (const Json axis : axes.items()) limit.axes |= 1 << axis.index(3, "axes");
  return limit;
}

physics::JointDrive read_drive(Json json) {
  return {.angular = read_either(json.required("type"), "linear", "angular"),
          .axis = static_cast<uint8_t>(json.required("axis").index(3, "axes")),
          .per_mass = read_either(json["mode"], "force", "acceleration"),
          .max_force = json["maxForce"].number(kInfinity),
          .target_position = json["positionTarget"].number(),
          .target_velocity = json["velocityTarget"].number(),
          .stiffness = json["stiffness"].number(),
          .damping = json["damping"].number()};
}

}  // namespace

physics::JointDef read_joint(Json json) {
  physics::JointDef def;
  for (const Json limit : json["limits"].items()) {
    for (const bool angular : {false, true}) {
      const Json axes = limit[angular ? "angularAxes" : "linearAxes"];
      if (axes.item_count() > 0) def.limits.push_back(read_limit(limit, axes, angular));
    }
  }
  for (const Json drive : json["drives"].items()) def.drives.push_back(read_drive(drive));
  return def;
}

}  // namespace arbiter::scene::gltf
