#include "base/archive.hpp"
#include "room/names.hpp"
#include "room/state.hpp"

// The layout: the tick and the last ids; each body's slot; each joint's ids; the values; the players
// and the held forces; the world. Bodies and joints come in the order of the checkpoint's own lists.
// What comes before the values must never change, since a Rebuilder reads it from any revision.

namespace arbiter::room {
namespace {

uint32_t count_of(const auto& items) { return static_cast<uint32_t>(items.size()); }

/// The name in a body's description may have passed to another body since. `other` is 0 if it has gone.
Set ignoring(physics::BodyId body, BodyNumber other) {
  BodyPatch patch{{"ignore"}, PlayerSettings::default_body(Control::roll)};
  patch.values.ignore = other != 0 ? unnamed(other) : "";
  return {.body = unnamed(body.serial), .changes = std::move(patch)};
}

/// The bodies are oldest first.
Checkpoint assemble(SavedRoom room, std::span<const SavedBody> bodies, std::vector<std::byte> world) {
  // The world's part is by far the larger, so its buffer is the one that is kept.
  Checkpoint checkpoint{.joints = std::move(room.rest.joints), .state = std::move(world)};
  std::vector<std::byte> own;
  ArchiveWriter write(own);
  write(room.tick, room.last_body, room.last_joint, count_of(bodies));
  checkpoint.bodies.reserve(bodies.size());
  for (const auto& [id, info, filter, ignored] : bodies) {
    write(id.slot);
    const physics::Filter first = info->description.def.surface.filter;
    if (filter.layer != first.layer || filter.mask != first.mask)
      checkpoint.standing.emplace_back(
          Set{.body = unnamed(id.serial), .layer = filter.layer, .mask = filter.mask});
    if (!info->description.ignore.empty()) {
      const auto number = [](const SavedBody& body) { return body.id.serial; };
      checkpoint.standing.emplace_back(
          ignoring(id, std::ranges::binary_search(bodies, ignored, {}, number) ? ignored : 0));
    }
    checkpoint.bodies.push_back(info);
  }
  std::ranges::move(room.rest.standing, std::back_inserter(checkpoint.standing));
  own.insert(own.end(), room.rest.state.begin(), room.rest.state.end());
  checkpoint.state.insert(checkpoint.state.begin(), own.begin(), own.end());
  return checkpoint;
}

void write_value(ArchiveWriter& write, const SetValue& value) {
  for (const std::string* part : {&value.key, &value.value, &value.body}) write.list(*part);
  write(value.to.has_value());
  if (!value.to) return;
  write(count_of(*value.to));
  for (const std::string& player : *value.to) write.list(player);
}

SetValue read_value(ArchiveReader& read) {
  SetValue value{read.list<std::string>(), read.list<std::string>(), read.list<std::string>()};
  bool is_private = false;
  read(is_private);
  if (!is_private) return value;
  for (std::string& player : value.to.emplace(read.count())) player = read.list<std::string>();
  return value;
}

void list_bodies(const CheckpointIds& ids, const Checkpoint& checkpoint, Directory& directory) {
  std::vector<bool> slot_is_taken(physics::kMaxBodies);
  for (size_t i = 0; i < ids.bodies.size(); ++i) {
    const physics::BodyId body = ids.bodies[i];
    const BodyDescription& description = checkpoint.bodies[i]->description;
    require_intact(body.serial > directory.last_body_number && body.slot < slot_is_taken.size() &&
                   !slot_is_taken[body.slot]);
    require_intact(check(description).empty() && !directory.find_body(description.name));
    slot_is_taken[body.slot] = true;
    directory.add({body, checkpoint.bodies[i]});
  }
}

void list_joints(const CheckpointIds& ids, Directory& directory) {
  const auto is_an_end = [&](physics::BodyId body) {
    const Directory::Body* found = directory.find_body(unnamed(body.serial));
    return body == (found ? found->id : physics::BodyId{});
  };
  for (const Directory::Joint& joint : ids.joints) {
    require_intact(joint.id.serial > directory.last_joint_number && is_an_end(joint.a) && is_an_end(joint.b));
    require_intact(check(*joint.description).empty() && !directory.find_joint(joint.description->name));
    directory.add(joint);
  }
}

void restore_world(std::span<const std::byte> bytes, const Directory& directory, physics::World& world) {
  world.restore(
      bytes,
      [&](physics::BodyId id) -> const physics::BodyDef& {
        const Directory::Body* body = directory.find_body(unnamed(id.serial));
        require_intact(body && body->id == id);
        return body->info->description.def;
      },
      [&](physics::JointId id) -> const physics::JointDef& {
        const Directory::Joint* joint = directory.find_joint(unnamed(id.serial));
        require_intact(joint && joint->id == id);
        return joint->description->def;
      });
  const physics::WorldCounts counts = world.counts();
  require_intact(counts.bodies == directory.body_count() && counts.joints == directory.joints().size());
}

}  // namespace

CheckpointIds read_ids(const Checkpoint& checkpoint) {
  ArchiveReader read(checkpoint.state);
  CheckpointIds ids;
  read(ids.tick, ids.last_body, ids.last_joint);
  require_intact(read.count() == checkpoint.bodies.size());
  for (const auto& info : checkpoint.bodies) read(ids.bodies.emplace_back(physics::BodyId{info->id}).slot);
  require_intact(read.count() == checkpoint.joints.size());
  for (const auto& description : checkpoint.joints) {
    Directory::Joint& joint = ids.joints.emplace_back(Directory::Joint{.description = description});
    read(joint.id, joint.a, joint.b);
  }
  ids.rest = read.rest();
  return ids;
}

void Room::State::write_controls(std::vector<std::byte>& bytes) const {
  ArchiveWriter write(bytes);
  players.save(write);
  write(count_of(forces));
  for (const auto& [number, held] : forces) write(held.body, held.force, held.torque);
}

SavedBody Room::State::save_body(physics::BodyId body) const {
  return {body, directory[body].info, world.filter(body), world.ignored(body)};
}

SavedRoom Room::State::save_rest() const {
  SavedRoom saved{frame.tick, directory.last_body_number, directory.last_joint_number};
  Checkpoint& rest = saved.rest;
  ArchiveWriter write(rest.state);
  write(count_of(directory.joints()));
  for (const auto& [number, joint] : directory.joints()) {
    write(joint.id, joint.a, joint.b);
    rest.joints.push_back(joint.description);
  }
  write(count_of(values.all()));
  for (const auto& [key, value] : values.all()) write_value(write, value);
  write_controls(rest.state);
  for (const auto& [number, held] : forces)
    rest.standing.emplace_back(Force{unnamed(number), held.force, held.torque});
  players.list_controls(rest.standing);
  vehicles.list_controls(rest.standing);
  return saved;
}

Checkpoint Room::State::save() const {
  std::vector<SavedBody> bodies;
  bodies.reserve(directory.body_count());
  for (const Directory::Body& body : directory.bodies()) bodies.push_back(save_body(body.id));
  return assemble(save_rest(), bodies, world.save());
}

bool CheckpointDraft::advance(const Room& room, bool at_once) {
  const Room::State& state = *room.state_;
  const auto copy = [&](physics::BodyId body) {
    bodies_.push_back(body ? state.save_body(body) : SavedBody{body});
  };
  if (!world_.advance(state.world, copy, at_once)) return false;
  room_ = state.save_rest();
  return true;
}

Checkpoint CheckpointDraft::take() {
  std::vector<SavedBody> bodies;
  for (SavedBody& body : std::exchange(bodies_, {})) {
    bodies.resize(std::max<size_t>(bodies.size(), body.id.slot + 1));
    bodies[body.id.slot] = std::move(body);
  }
  std::erase_if(bodies, [](const SavedBody& body) { return !body.info; });
  std::ranges::sort(bodies, {}, &SavedBody::id);
  return assemble(std::move(room_), bodies, world_.take_bytes());
}

void Room::State::restore(const Checkpoint& checkpoint) {
  const CheckpointIds ids = read_ids(checkpoint);
  ArchiveReader read(ids.rest);
  frame.tick = ids.tick;
  list_bodies(ids, checkpoint, directory);
  list_joints(ids, directory);
  require_intact(ids.last_body >= directory.last_body_number &&
                 ids.last_joint >= directory.last_joint_number);
  directory.last_body_number = ids.last_body;
  directory.last_joint_number = ids.last_joint;

  for (uint32_t left = read.count(); left > 0; --left) {
    const SetValue set = read_value(read);
    require_intact(admission().refusal(set).empty());
    apply(set);
  }
  players.restore(read, checkpoint.standing);
  for (const physics::BodyId body : ids.bodies) enlist(body);
  for (uint32_t left = read.count(); left > 0; --left) {
    HeldForce held;
    read(held.body, held.force, held.torque);
    const Force force{unnamed(held.body.serial), held.force, held.torque};
    require_intact(admission().refusal(force).empty());
    apply(force);
  }
  restore_world(read.rest(), directory, world);
  for (const physics::BodyId body : ids.bodies) require_intact(world.contains(body));
  for (const Directory::Joint& joint : ids.joints) require_intact(world.contains(joint.id));
  rehash();
}

void Room::State::rehash() {
  hash = {};
  for (const Directory::Body& body : directory.bodies()) {
    hash.set_identity(body.id, world.filter(body.id));
    hash.set_state(body.id, world.state(body.id));
  }
  for (const auto& [number, joint] : directory.joints()) hash.add_joint(joint.id, joint.a, joint.b);
  for (const auto& [key, value] : values.all()) hash.add_value(value);
  control_bytes.clear();
  write_controls(control_bytes);
  frame.hash = hash.with(control_bytes);
}

}  // namespace arbiter::room
