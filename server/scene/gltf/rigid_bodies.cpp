#include "scene/gltf/rigid_bodies.hpp"

#include <fmt/core.h>

#include <ranges>

#include "scene/geometry/surface.hpp"
#include "scene/gltf/colliders.hpp"
#include "scene/gltf/joints.hpp"
#include "scene/gltf/surfaces.hpp"

namespace arbiter::scene::gltf {
namespace {

float infinite_if_zero(float value) { return value == 0 ? kInfinity : value; }

/// Moves onto the body what its children have in common, so that a lone child needs no compound.
void set_shape(physics::BodyDef& def, std::vector<physics::Child> children) {
  def.surface = {*children.front().material, {0, 0}, true};
  for (const physics::Child& child : children) {
    def.surface.filter.layer |= child.filter->layer;
    def.surface.filter.mask |= child.filter->mask;
    def.surface.trigger &= child.trigger;
  }
  for (physics::Child& child : children) {
    if (child.material == def.surface.material) child.material.reset();
    if (child.filter == def.surface.filter) child.filter.reset();
    child.trigger &= !def.surface.trigger;
  }
  def.shape = join_children(std::move(children));
}

/// Such a body is a link between joints, and drives that scale with its inertia need it to have some.
void set_no_shape(physics::BodyDef& def) {
  def.shape = physics::Sphere{0.01F};
  def.surface.filter = {0, 0};
  def.mass = def.mass.value_or(1);
  def.inertia = def.inertia.value_or(splat(*def.mass / 6));  // That of a cube of side 1 m.
}

class RigidBodyReader {
 public:
  RigidBodyReader(Asset& asset, const LevelPlacement& level, Assembly& assembly)
      : asset_(asset),
        nodes_(asset.nodes().all),
        level_(level),
        assembly_(assembly),
        colliders_(asset, assembly.scene.room.world.octree),
        surfaces_(asset.file(), level.surface, assembly.free_layers, assembly.warnings),
        slots_(nodes_.size()) {}

  void read() {
    find_owners();
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (!nodes_[i].in_scene) continue;
      const Slot& slot = slots_[i];
      const uint32_t trigger_owner = slot.mover != kNoNode   ? slot.mover
                                     : slot.group != kNoNode ? slot.group
                                                             : i;
      add_children(i, physics_of(nodes_[i])["collider"], slot.mover != kNoNode ? slot.mover : i, false);
      add_children(i, physics_of(nodes_[i])["trigger"], trigger_owner, true);
    }
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].in_scene && (slots_[i].mover == i || !slots_[i].children.empty())) add_body(i);
    }
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (const Json joint = physics_of(nodes_[i])["joint"]; joint && nodes_[i].in_scene) add_joint(i, joint);
    }
    warn_of_bare_meshes();
  }

 private:
  struct Slot {
    uint32_t mover = kNoNode;   // The nearest node at or above this one with a motion,
    uint32_t holder = kNoNode;  // or else with a collider: what a joint here holds on to.
    uint32_t group = kNoNode;   // The trigger that lists this node.
    std::vector<physics::Child> children;
    std::string body;  // The name of the body that it became, if any.
  };

  void find_owners() {
    for (const uint32_t i : asset_.nodes().parents_first) {
      const Json physics = physics_of(nodes_[i]);
      Slot& slot = slots_[i];
      if (nodes_[i].parent != kNoNode) {
        slot.mover = slots_[nodes_[i].parent].mover;
        slot.holder = slots_[nodes_[i].parent].holder;
      }
      if (physics["motion"]) slot.mover = slot.holder = i;
      if (physics["collider"] && slot.mover == kNoNode) slot.holder = i;
      for (const Json member : physics["trigger"]["nodes"].items()) {
        if (nodes_[i].in_scene)
          slots_[member.index(nodes_.size(), "nodes")].group = slot.group != kNoNode ? slot.group : i;
      }
    }
  }

  /// Giving one crate a body is enough to stop the ground around it from colliding, which surprises people.
  void warn_of_bare_meshes() {
    std::vector<bool> physics_below(nodes_.size());
    std::vector<uint32_t> bare;
    for (const uint32_t i : std::views::reverse(asset_.nodes().parents_first)) {
      const Node& node = nodes_[i];
      const bool covered = physics_below[i] || physics_of(node);
      if (covered && node.parent != kNoNode) physics_below[node.parent] = true;
      if (!covered && node.in_scene && node.json["mesh"] && !node.json["skin"] && slots_[i].holder == kNoNode)
        bare.push_back(i);
    }
    if (bare.empty()) return;
    const std::string others =
        bare.size() > 1 ? fmt::format("; the same goes for {} more", bare.size() - 1) : "";
    asset_.warn(bare.back(), "it has a mesh but no collider, so nothing meets it" + others);
  }

  Affine world_of(uint32_t node) const { return to_affine(level_.pose, level_.scale) * nodes_[node].world; }
  Transform pose_of(uint32_t node) const {
    return {world_of(node).origin, normalize(level_.pose.rotation * nodes_[node].rotation)};
  }
  physics::Motion motion_of(uint32_t node) const {
    const Json motion = physics_of(nodes_[node])["motion"];
    if (!motion) return physics::Motion::fixed;
    return motion["isKinematic"].boolean() ? physics::Motion::kinematic : physics::Motion::dynamic;
  }

  std::string name_of(uint32_t node, Names& names) {
    const std::string_view given = nodes_[node].json["name"].string();
    return names.take_like(given.empty() ? fmt::format("node{}", node) : given);
  }

  void add_children(uint32_t node, Json part, uint32_t owner, bool trigger) {
    if (!part || (trigger && !part["geometry"])) return;
    const Affine to_body = to_local(pose_of(owner), world_of(node));
    for (physics::Child& child :
         colliders_.build(node, part.required("geometry"), to_body, motion_of(owner))) {
      require(part["geometry"], physics::check(child.shape));
      child.material = surfaces_.material(part);
      child.filter = surfaces_.filter(part);
      child.trigger = trigger || level_.surface.trigger;
      slots_[owner].children.push_back(std::move(child));
    }
  }

  /// A motion's vectors are in its node's space.
  void read_motion(uint32_t node, Json motion, physics::BodyDef& def) const {
    def.velocity = rotate(def.pose.rotation, motion["linearVelocity"].vector());
    def.angular_velocity = rotate(def.pose.rotation, motion["angularVelocity"].vector());
    def.gravity_scale = motion["gravityFactor"].number(1);
    if (const Json mass = motion["mass"]) def.mass = infinite_if_zero(mass.number());
    if (const Json center = motion["centerOfMass"]) {
      def.center_of_mass = to_local(def.pose, world_of(node)).linear * center.vector();
    }
    if (const Json inertia = motion["inertiaDiagonal"]) {
      const Vec3 moments = inertia.vector();
      def.inertia = {infinite_if_zero(moments.x), infinite_if_zero(moments.y), infinite_if_zero(moments.z)};
      def.inertia_axes = motion["inertiaOrientation"].rotation();
    }
  }

  void add_body(uint32_t node) {
    const Json json = nodes_[node].json;
    room::BodyDescription body{.name = name_of(node, assembly_.body_names)};
    body.def.motion = motion_of(node);
    body.def.pose = pose_of(node);
    read_motion(node, physics_of(nodes_[node])["motion"], body.def);
    if (slots_[node].children.empty()) {
      asset_.warn(node, "it has a motion but no collider, so it moves as a speck that meets nothing");
      set_no_shape(body.def);
    } else {
      located(json, [&] { set_shape(body.def, std::move(slots_[node].children)); });
    }
    require(json, room::check(body));
    slots_[node].body = body.name;
    assembly_.scene.room.bodies.push_back(std::move(body));
  }

  void add_joint(uint32_t node, Json json) {
    const uint32_t other = json.required("connectedNode").index(nodes_.size(), "nodes");
    const Json joints = asset_.file().root()["extensions"]["KHR_physics_rigid_bodies"]["physicsJoints"];
    const Json description = find_in(joints, "joints", json.required("joint"));
    const auto body_at = [&](uint32_t at) {
      return slots_[at].holder == kNoNode ? "" : slots_[slots_[at].holder].body;
    };
    const auto is_dynamic = [&](uint32_t at) {
      return !body_at(at).empty() && motion_of(slots_[at].holder) == physics::Motion::dynamic;
    };
    if (body_at(node) == body_at(other) || !(is_dynamic(node) || is_dynamic(other))) {
      return asset_.warn(node,
                         "its joint is left out, since it does not join a dynamic body to something else");
    }

    room::JointDescription joint{name_of(node, assembly_.joint_names), body_at(node), body_at(other),
                                 read_joint(description), true};
    joint.def.frame_a = pose_of(node);
    joint.def.frame_b = pose_of(other);
    joint.def.collide = json["enableCollision"].boolean();
    require(description, room::check(joint));
    assembly_.scene.room.joints.push_back(std::move(joint));
  }

  Asset& asset_;
  const std::vector<Node>& nodes_;
  const LevelPlacement& level_;
  Assembly& assembly_;
  Colliders colliders_;
  Surfaces surfaces_;
  std::vector<Slot> slots_;  // One for each node.
};

}  // namespace

void add_rigid_bodies(Asset& asset, const LevelPlacement& level, Assembly& assembly) {
  RigidBodyReader(asset, level, assembly).read();
}

}  // namespace arbiter::scene::gltf
