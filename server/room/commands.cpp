// What each command does to a room. Those that change a body in place are in set.cpp.

#include "room/explosion.hpp"
#include "room/joint_settings.hpp"
#include "room/state.hpp"

namespace arbiter::room {
namespace {

Transform frame_in_body(const physics::World& world, physics::BodyId body, const Transform& frame) {
  if (!body) return frame;
  const Transform local = to_local(world.state(body).pose, frame);
  const Vec3 reach = splat(physics::kMaxCoordinate_m);
  return {min(max(local.position, -reach), reach), normalize(local.rotation)};
}

}  // namespace

template <>
void Room::State::carry_out(const Spawn& spawn) {
  BodyDescription description = spawn.body;
  description.lifetime_tick = description.lifetime ? frame.tick : 0;
  start_path(description, description.def.pose);
  const physics::BodyId body = add_body(std::move(description), false);
  frame.answers.push_back({.kind = Answer::Kind::spawned, .bodies = {body.serial}});
}

template <>
void Room::State::carry_out(const Remove& remove) {
  remove_body(id_of(remove.body));
}

template <>
void Room::State::carry_out(const Set& set);

template <>
void Room::State::carry_out(const SetPlayer& set);

template <>
void Room::State::carry_out(const Impulse& impulse) {
  world.apply_impulse(id_of(impulse.body), impulse.impulse, impulse.point);
}

template <>
void Room::State::carry_out(const Force& force) {
  const physics::BodyId body = id_of(force.body);
  const bool dynamic = directory.info(body).description.def.motion == physics::Motion::dynamic;
  if (dynamic && (force.force != Vec3{} || force.torque != Vec3{})) {
    forces[body.serial] = {body, force.force, force.torque};
  } else {
    forces.erase(body.serial);
  }
}

template <>
void Room::State::carry_out(const AddJoint& add) {
  add_joint(add.joint);
}

void Room::State::add_joint(const JointDescription& description) {
  auto joint = std::make_shared<JointDescription>(description);
  const physics::BodyId a = id_of(joint->a), b = id_of(joint->b);
  if (joint->world_frames) {
    joint->axes = joint->def.frame_a.rotation;
    joint->def.frame_a = frame_in_body(world, a, joint->def.frame_a);
    joint->def.frame_b = frame_in_body(world, b, joint->def.frame_b);
    joint->world_frames = false;
  }
  const physics::JointId id = world.add_joint(joint->def, a, b);
  directory.add({id, a, b, std::move(joint)});
  hash.add_joint(id, a, b);
}

template <>
void Room::State::carry_out(const RemoveJoint& remove) {
  const Directory::Joint& joint = *directory.find_joint(remove.joint);
  world.remove_joint(joint.id);
  forget_joint(joint);
}

template <>
void Room::State::carry_out(const SetJoint& set) {
  Directory::Joint joint = *directory.find_joint(set.joint);
  JointDescription changed = *joint.description;
  apply_settings(set.settings, changed);
  world.redefine_joint(joint.id, changed.def);
  joint.description = std::make_shared<const JointDescription>(std::move(changed));
  directory.replace(std::move(joint));
}

template <>
void Room::State::carry_out(const Join& join) {
  std::shared_ptr<const Profile> profile = players.profile_with(join.changes);
  const physics::BodyId body = add_body(players.new_body(join, *profile), true);
  players.add(body, std::move(profile));
}

template <>
void Room::State::carry_out(const Drive& drive) {
  vehicles.drive(id_of(drive.body), drive.input);
}

template <>
void Room::State::carry_out(const Explode& explosion) {
  frame.answers.push_back(explode(world, directory, explosion));
}

template <>
void Room::State::carry_out(const Leave& leave) {
  remove_body(id_of(leave.player));
}

template <>
void Room::State::carry_out(const Input& input) {
  players.set_input(id_of(input.player), input.input);
}

template <>
void Room::State::carry_out(const SetValue& set) {
  SetValue value{set.key, set.value, set.body.empty() ? "" : unnamed(id_of(set.body).serial), set.to};
  // Its sender cannot yet have heard who left earlier in this tick.
  for (const std::string& player : departed) {
    if (value.to && !id_of(player)) std::erase(*value.to, player);
  }
  set_value(value);
}

void Room::State::apply(const Command& command) {
  const auto apply_one = [&]<class Kind>(const Kind& one) {
    if constexpr (Query<Kind>) {
      frame.answers.push_back(answer({world, directory, players}, one, nullptr));
    } else if constexpr (!Annotation<Kind>) {
      carry_out(one);
    }
  };
  std::visit(apply_one, command);
}

}  // namespace arbiter::room
