#pragma once
// The inside of a Room. commands.cpp, set.cpp and bodies.cpp change it, room.cpp steps it, and checkpoint.cpp
// saves it.

#include "room/admission.hpp"
#include "room/checkpoint_draft.hpp"
#include "room/fields.hpp"
#include "room/movers.hpp"
#include "room/players/players.hpp"
#include "room/queries.hpp"
#include "room/room.hpp"
#include "room/state_hash.hpp"

namespace arbiter::room {

/// The start of a checkpoint's `state`, whose layout is the same in every revision.
struct CheckpointIds {
  uint32_t tick = 0, last_body = 0, last_joint = 0;
  std::vector<physics::BodyId> bodies;
  std::vector<Directory::Joint> joints;
  std::span<const std::byte> rest;
};
CheckpointIds read_ids(const Checkpoint& checkpoint);

struct Room::State {
  struct HeldForce {
    physics::BodyId body;
    Vec3 force;
    Vec3 torque;
  };

  /// An empty room. The settings must have been checked.
  State(const RoomDescription& description, physics::Executor& executor);

  // A room is filled by one of the first two, and then the third.
  void add_bodies(const RoomDescription& description);
  void copy_bodies(const State& frozen);
  void add_joints(const RoomDescription& description);
  /// Throws BadInput, which names the part of a description, if its command would be refused.
  void require_admitted(const Command& command, const char* kind, const std::string& name,
                        size_t index) const;
  /// After add_bodies(). It must not change afterwards.
  void freeze();

  Frame whole() const;
  void restore(const Checkpoint& checkpoint);
  Checkpoint save() const;
  SavedBody save_body(physics::BodyId body) const;
  SavedRoom save_rest() const;
  /// Makes the hash again from nothing.
  void rehash();

  /// The command must have been admitted.
  void apply(const Command& command);
  /// commands.cpp defines this for each command that is not a query.
  template <class Kind>
  void carry_out(const Kind& command) = delete;
  void add_joint(const JointDescription& description);

  Admission admission() const { return {directory, players, values}; }

  // set.cpp
  void change_body(physics::BodyId body, const BodyPatch& changes);
  void change_player(physics::BodyId body, const PlayerPatch& changes);
  void set_filter(physics::BodyId body, std::optional<uint32_t> layer, std::optional<uint32_t> mask);
  /// For the keys that the world holds apart from the description.
  void follow_filter_keys(physics::BodyId body, const BodyPatch& changes);
  /// Has its path, if any, start with this tick.
  void start_path(BodyDescription& description, const Transform& pose) const;

  // bodies.cpp
  physics::BodyId add_body(BodyDescription description, bool player, uint32_t revision = 0);
  /// The body keeps its motion and its filter. Unless the change `is_physical`, the engine is left alone.
  /// `shift` moves it, in its own space.
  void redefine(physics::BodyId body, BodyDescription description, bool is_physical, Vec3 shift = {});
  /// As Players::Redefine.
  auto redefiner(bool is_physical = true) {
    return [this, is_physical](physics::BodyId body, BodyDescription description, Vec3 shift) {
      redefine(body, std::move(description), is_physical, shift);
    };
  }
  void remove_body(physics::BodyId body);
  void remove_expired();
  /// Raises `level_revision`, if the body is static.
  void note_edit(physics::BodyId body);
  /// Enters a body in the lists that its description calls for, or takes it out of them.
  void enlist(physics::BodyId body);
  void delist(physics::BodyId body, bool stays_vehicle);
  void set_value(const SetValue& value);
  /// Takes a player who leaves out of each value's `to`, since anyone may be the next to have its name.
  void hide_values_from(const std::string& player);
  /// Of a joint that the world has dropped, or is about to.
  void forget_joint(const Directory::Joint& joint);
  physics::BodyId id_of(std::string_view body) const;

  void begin_frame();
  void apply_all(std::span<const Command> commands);
  void step();
  void apply_held_forces();
  void collect_events();
  void collect_updates();
  void collect_redefinitions();
  void end_frame();
  /// The players and the held forces.
  void write_controls(std::vector<std::byte>& bytes) const;

  physics::World world;
  Directory directory;
  Vehicles vehicles;
  Players players;
  Movers movers;
  Fields fields;
  std::set<std::pair<uint64_t, physics::BodyId>> expiries;  // By the tick that removes the body.
  uint32_t rest_reporters = 0;                              // The bodies with `report_rest`.
  std::vector<physics::BodyId> enlisted;  // In a frozen room: the bodies that are in any list.
  std::map<BodyNumber, HeldForce> forces;
  uint32_t level_revision = 0;  // It shapes no result.
  Values values;
  std::vector<std::string> departed;  // The players who have left in this tick.
  StateHash hash;
  Frame frame;  // Its tick and hash are the room's.

  // Kept only so that a steady tick allocates nothing.
  std::vector<physics::BodyId> out_of_world;
  std::vector<uint64_t> changed_keys;
  std::vector<std::byte> control_bytes;
};

}  // namespace arbiter::room
