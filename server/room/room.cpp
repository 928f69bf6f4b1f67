#include "room/room.hpp"

#include <algorithm>

#include "base/bad_input.hpp"
#include "room/names.hpp"
#include "room/state.hpp"

namespace arbiter::room {
namespace {

void require(const std::string& what, const Problem& problem) {
  if (!problem.empty()) throw BadInput(what + ": " + problem);
}

void check_settings(const RoomDescription& description) {
  require("world", physics::check(description.world));
  require("player", check(description.player));
}

Answer refused(size_t command, Problem problem) {
  return {
      .command = static_cast<uint32_t>(command), .kind = Answer::Kind::refused, .error = std::move(problem)};
}

Event numbered(const physics::Event& event) {
  return {event.type, event.a.serial, event.b.serial, {}, event.touch};
}

}  // namespace

Room::Room(const RoomDescription& description, physics::Executor& executor) {
  check_settings(description);
  state_ = std::make_unique<State>(description, executor);
  state_->add_bodies(description);
  state_->add_joints(description);
}

Room::Room(const RoomDescription& description, const Prototype& prototype, physics::Executor& executor)
    : state_(std::make_unique<State>(description, executor)) {
  state_->copy_bodies(*prototype.state_);
  state_->add_joints(description);
}

Room::Room(const RoomDescription& description, const Checkpoint& checkpoint, physics::Executor& executor) {
  check_settings(description);
  state_ = std::make_unique<State>(description, executor);
  state_->restore(checkpoint);
}

Room::Room(Empty, const RoomDescription& description) {
  check_settings(description);
  state_ = std::make_unique<State>(description, physics::serial_executor());
}

Room::~Room() = default;

const Frame& Room::tick(std::span<const Command> commands) {
  State& room = *state_;
  room.begin_frame();
  room.apply_all(commands);
  room.remove_expired();
  room.step();
  room.end_frame();
  return room.frame;
}

Frame Room::whole() const { return state_->whole(); }

Admission Room::admission() const { return state_->admission(); }

Raycast Room::aimed(const Raycast& cast, const Stance* stance) const {
  return room::aimed({state_->world, state_->directory, state_->players}, cast, stance);
}

Answer Room::ask(const Command& query, uint32_t* work) const {
  if (Problem problem = admission().refusal(query); !problem.empty()) return refused(0, std::move(problem));
  return std::visit(
      [&]<class Kind>(const Kind& one) {
        if constexpr (Query<Kind>) {
          return answer({state_->world, state_->directory, state_->players}, one, work);
        } else {
          return refused(0, "only a query can be asked between ticks");
        }
      },
      query);
}

bool Room::at_rest() const {
  const State& room = *state_;
  return room.world.at_rest() && room.forces.empty() && room.players.idle() && room.movers.idle() &&
         room.expiries.empty();
}

uint32_t Room::current_tick() const { return state_->frame.tick; }
Checkpoint Room::checkpoint() const { return state_->save(); }
const physics::World& Room::world() const { return state_->world; }
const Directory& Room::directory() const { return state_->directory; }
physics::BodyId Room::find(std::string_view body) const { return state_->id_of(body); }
const Players& Room::players() const { return state_->players; }
uint32_t Room::level_revision() const { return state_->level_revision; }

bool Prototype::saves_memory(const RoomDescription& description) {
  constexpr ptrdiff_t kLeastStaticBodies = 256;
  const ptrdiff_t statics = std::ranges::count(description.bodies, physics::Motion::fixed,
                                               [](const BodyDescription& body) { return body.def.motion; });
  return statics >= std::max(kLeastStaticBodies, std::ssize(description.bodies) / 4);
}

Prototype::Prototype(const RoomDescription& description) {
  check_settings(description);
  state_ = std::make_unique<Room::State>(description, physics::serial_executor());
  state_->add_bodies(description);
  state_->freeze();
}

Prototype::~Prototype() = default;

Frame Prototype::whole() const { return state_->whole(); }

Room::State::State(const RoomDescription& description, physics::Executor& executor)
    : world(description.world, executor),
      vehicles(world),
      players(world, directory, vehicles, description.player),
      movers(world, directory),
      fields(world, directory) {}

void Room::State::require_admitted(const Command& command, const char* kind, const std::string& name,
                                   size_t index) const {
  const Problem problem = admission().refusal(command);
  if (problem.empty()) return;
  const std::string called = name.empty() ? unnamed(static_cast<uint32_t>(index + 1)) : "'" + name + "'";
  require(kind + called, problem.substr(problem.find(' ') + 1));
}

void Room::State::add_bodies(const RoomDescription& description) {
  for (size_t i = 0; i < description.bodies.size(); ++i) {
    // A body may ignore one that comes after it.
    const BodyDescription& body = description.bodies[i];
    Spawn spawn{body};
    spawn.body.ignore.clear();
    require_admitted(spawn, "body ", body.name, i);
    add_body(body, false);
  }
  for (size_t i = 0; i < description.bodies.size(); ++i) {
    const std::string& ignored = description.bodies[i].ignore;
    if (ignored.empty()) continue;
    const std::string own = unnamed(static_cast<uint32_t>(i + 1));
    if (!id_of(ignored)) require("body " + own, "ignore: there is no body '" + ignored + "'");
    world.set_ignored(id_of(own), id_of(ignored));
  }
  end_frame();
  // These grew to hold every body, which no later tick is likely to need.
  frame = {};
  changed_keys = std::vector<uint64_t>();
}

void Room::State::copy_bodies(const State& frozen) {
  world.copy_bodies(frozen.world);
  directory = frozen.directory;
  hash = frozen.hash;
  for (const physics::BodyId body : frozen.enlisted) enlist(body);
}

void Room::State::add_joints(const RoomDescription& description) {
  for (size_t i = 0; i < description.joints.size(); ++i) {
    const Command add = AddJoint{description.joints[i]};
    require_admitted(add, "joint ", description.joints[i].name, i);
    apply(add);
  }
  end_frame();
}

void Room::State::freeze() {
  for (const Directory::Body& body : directory.bodies()) {
    const BodyDescription& it = body.info->description;
    if (it.lifetime || it.path || it.field || it.def.vehicle || it.report_rest) enlisted.push_back(body.id);
  }
  world.freeze();
  directory.freeze();
  hash.freeze();
}

Frame Room::State::whole() const {
  Frame all{.tick = frame.tick, .hash = frame.hash};
  for (Directory::Body& body : directory.bodies()) {
    all.added.push_back(std::move(body.info));
    all.updates.push_back({body.id.serial, world.state(body.id)});
  }
  for (const physics::Event& event : world.open_pairs()) all.events.push_back(numbered(event));
  for (const auto& [key, value] : values.all()) all.values.push_back(value);
  for (const Player& player : players.all()) all.players.push_back({player.body.serial, state_of(player)});
  vehicles.list_wheels(/*all=*/true, all.wheels);
  return all;
}

void Room::State::begin_frame() {
  ++frame.tick;
  frame.added.clear();
  frame.updates.clear();
  frame.removed.clear();
  frame.answers.clear();
  frame.events.clear();
  frame.values.clear();
  frame.redefined.clear();
  frame.players.clear();
  frame.wheels.clear();
  departed.clear();
}

void Room::State::apply_all(std::span<const Command> commands) {
  for (size_t i = 0; i < commands.size(); ++i) {
    if (Problem problem = admission().refusal(commands[i]); !problem.empty()) {
      frame.answers.push_back(refused(i, std::move(problem)));
      continue;
    }
    const size_t answers_before = frame.answers.size();
    apply(commands[i]);
    if (frame.answers.size() > answers_before) frame.answers.back().command = static_cast<uint32_t>(i);
  }
}

void Room::State::step() {
  players.forget_spawn_search();
  players.change_postures(redefiner());
  movers.before_step(frame.tick);
  fields.before_step(
      [&](physics::BodyId body, const Surroundings& around) { players.feel_fields(body, around); });
  apply_held_forces();
  players.before_step();
  world.step();
  players.after_step();
  fields.after_step();
}

void Room::State::apply_held_forces() {
  const float step_s = 1 / world.settings().tick_rate;
  for (const auto& [number, held] : forces) {
    world.apply_force(held.body, held.force);
    world.apply_angular_impulse(held.body, held.torque * step_s);
    players.feel_force(held.body, held.force);
  }
}

void Room::State::collect_events() {
  for (const physics::Event& event : world.events()) {
    frame.events.push_back(numbered(event));
    if (event.type == physics::EventType::out_of_world) out_of_world.push_back(event.a);
    if (event.type == physics::EventType::joint_break) {
      std::string& name = frame.events.back().joint = unnamed(event.joint.serial);
      const Directory::Joint& joint = *directory.find_joint(name);
      if (!joint.description->name.empty()) name = joint.description->name;
      forget_joint(joint);
    }
  }
  const size_t collected = world.events().size();
  for (const physics::BodyId body : out_of_world) {
    if (!players.respawn(body)) remove_body(body);
  }
  out_of_world.clear();
  players.forget_spawn_search();
  for (const physics::Event& exit : world.events().subspan(collected)) frame.events.push_back(numbered(exit));
}

void Room::State::collect_updates() {
  changed_keys.clear();
  for (const physics::BodyId body : world.changed())
    changed_keys.push_back(uint64_t{body.serial} << 32 | body.slot);
  if (!std::ranges::is_sorted(changed_keys)) std::ranges::sort(changed_keys);
  for (const uint64_t key : changed_keys) {
    const physics::BodyId body{static_cast<uint32_t>(key >> 32), static_cast<uint32_t>(key)};
    frame.updates.push_back({body.serial, world.state(body)});
    hash.set_state(body, frame.updates.back().state);
    // A sleeper changes only as it falls asleep.
    if (rest_reporters > 0 && frame.updates.back().state.asleep &&
        directory.info(body).description.report_rest)
      frame.events.push_back({physics::EventType::rest, body.serial});
  }
}

void Room::State::collect_redefinitions() {
  std::erase_if(frame.redefined, [&](const std::shared_ptr<const BodyInfo>& info) {
    const Directory::Body* now = directory.find_body(unnamed(info->id));
    return !now || now->info != info;
  });
  std::ranges::sort(frame.redefined, {}, &BodyInfo::id);
}

void Room::State::end_frame() {
  collect_events();
  collect_updates();
  collect_redefinitions();
  players.report_changes(frame.players);
  vehicles.list_wheels(/*all=*/false, frame.wheels);
  world.forget_changes();
  std::ranges::sort(frame.removed);
  control_bytes.clear();
  write_controls(control_bytes);
  frame.hash = hash.with(control_bytes);
}

}  // namespace arbiter::room
