// How a body comes into a room, changes and goes, with all that the room keeps about it.

#include <cmath>

#include "room/names.hpp"
#include "room/state.hpp"

namespace arbiter::room {
namespace {

uint64_t expiry_tick(const BodyDescription& body, float tick_rate) {
  const double ticks = std::round(double{*body.lifetime} * tick_rate);
  return body.lifetime_tick + static_cast<uint64_t>(std::max(ticks, 1.0));
}

}  // namespace

physics::BodyId Room::State::add_body(BodyDescription description, bool player, uint32_t revision) {
  const physics::BodyId body = world.add_body(description.def);
  hash.set_identity(body, world.filter(body));
  frame.added.push_back(
      std::make_shared<const BodyInfo>(BodyInfo{body.serial, std::move(description), player, revision}));
  directory.add({body, frame.added.back()});
  if (const physics::BodyId other = id_of(directory.info(body).description.ignore))
    world.set_ignored(body, other);
  enlist(body);
  note_edit(body);
  return body;
}

void Room::State::note_edit(physics::BodyId body) {
  level_revision += directory.info(body).description.def.motion == physics::Motion::fixed;
}

void Room::State::enlist(physics::BodyId body) {
  const BodyDescription& description = directory.info(body).description;
  if (description.lifetime) expiries.emplace(expiry_tick(description, world.settings().tick_rate), body);
  if (description.path) movers.add(body);
  if (description.field) fields.add(body);
  if (description.def.vehicle) vehicles.add(body);
  rest_reporters += description.report_rest;
}

void Room::State::delist(physics::BodyId body, bool stays_vehicle) {
  const BodyDescription& description = directory.info(body).description;
  if (description.lifetime) expiries.erase({expiry_tick(description, world.settings().tick_rate), body});
  if (description.path) movers.remove(body);
  if (description.field) fields.remove(body);
  if (description.def.vehicle && !stays_vehicle) {
    players.forget_vehicle(body);
    vehicles.remove(body);
  }
  rest_reporters -= description.report_rest;
}

void Room::State::redefine(physics::BodyId body, BodyDescription description, bool is_physical, Vec3 shift) {
  note_edit(body);
  delist(body, description.def.vehicle.has_value());
  const BodyInfo& old = directory.info(body);
  const auto info = std::make_shared<const BodyInfo>(
      BodyInfo{old.id, std::move(description), old.player, old.revision + 1});
  directory.replace({body, info});
  frame.redefined.push_back(info);

  const physics::BodyState state = world.state(body);
  if (is_physical) {
    physics::BodyDef def = info->description.def;
    def.pose = {state.pose * shift, state.pose.rotation};
    def.velocity = state.velocity;
    def.angular_velocity = state.angular_velocity;
    def.surface.filter = world.filter(body);
    world.redefine(body, def, [&](physics::JointId joint) -> const physics::JointDef& {
      return directory.joints().at(joint.serial).description->def;
    });
    if (def.motion != physics::Motion::dynamic) forces.erase(body.serial);
  } else {
    world.keep_awake(body);
  }
  enlist(body);
  note_edit(body);
  fields.wake_visitors(body);
}

void Room::State::remove_body(physics::BodyId body) {
  for (const Directory::Joint& joint : directory.joints_of(body)) forget_joint(joint);
  for (const SetValue& value : values.of(body.serial)) set_value({value.key, "", value.body, value.to});
  if (const BodyInfo& info = directory.info(body); info.player) hide_values_from(info.description.name);
  note_edit(body);
  players.remove(body);
  delist(body, false);
  forces.erase(body.serial);
  hash.remove(body);
  directory.remove(body);
  world.remove_body(body);
  frame.removed.push_back(body.serial);
}

void Room::State::remove_expired() {
  while (!expiries.empty() && expiries.begin()->first <= frame.tick) remove_body(expiries.begin()->second);
}

void Room::State::set_value(const SetValue& value) {
  if (const SetValue* old = values.find(Values::key_of(value))) hash.remove_value(*old);
  if (!value.value.empty()) hash.add_value(value);
  values.set(value);
  frame.values.push_back(value);
}

void Room::State::hide_values_from(const std::string& player) {
  departed.push_back(player);
  std::vector<SetValue> seen;
  for (const auto& [key, value] : values.all()) {
    if (value.to && std::ranges::count(*value.to, player) > 0) seen.push_back(value);
  }
  for (SetValue& value : seen) {
    std::erase(*value.to, player);
    set_value(value);
  }
}

void Room::State::forget_joint(const Directory::Joint& joint) {
  hash.remove_joint(joint.id, joint.a, joint.b);
  directory.remove(joint.id);
}

physics::BodyId Room::State::id_of(std::string_view body) const {
  const Directory::Body* found = body.empty() ? nullptr : directory.find_body(body);
  return found ? found->id : physics::BodyId{};
}

}  // namespace arbiter::room
