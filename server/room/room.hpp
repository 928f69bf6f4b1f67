#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "physics/world.hpp"
#include "room/excerpt.hpp"
#include "room/frame.hpp"

namespace arbiter::room {

class Admission;
class Directory;
class Players;
class Prototype;

/// Where a player's body was, and what shape it had.
struct Stance {
  Transform pose;
  const physics::Shape* shape = nullptr;
};

/// A room between two ticks. Taking one only copies memory, so it can be written out on another thread.
struct Checkpoint {
  std::vector<std::shared_ptr<const BodyInfo>> bodies;
  std::vector<std::shared_ptr<const JointDescription>> joints;
  std::vector<std::byte> state;  // Only the same simulation revision can read this.
  /// The filters, forces, inputs and players' settings that hold, for any revision to read.
  std::vector<Command> standing;
};

/// A world with names and players. Nothing but tick() changes it, and tick() is a pure function of the
/// room and the commands.
class Room {
 public:
  /// Throws std::invalid_argument, naming the body or joint, for a description past the engine's limits.
  explicit Room(const RoomDescription& description, physics::Executor& executor = physics::serial_executor());
  /// Takes the settings from the description, and the bodies and joints from the checkpoint.
  Room(const RoomDescription& description, const Checkpoint& checkpoint,
       physics::Executor& executor = physics::serial_executor());
  /// The same room as the description alone gives, from the prototype of that description.
  Room(const RoomDescription& description, const Prototype& prototype,
       physics::Executor& executor = physics::serial_executor());
  ~Room();

  /// Applies the commands in order, then steps. The frame lasts until the next call.
  const Frame& tick(std::span<const Command> commands);

  /// The present as one frame from nothing: every body and value, and an enter event for each open pair.
  Frame whole() const;
  uint32_t current_tick() const;
  Checkpoint checkpoint() const;

  /// Says which commands tick() would refuse, so that a batch can apply whole or not at all. It lasts until
  /// the next tick.
  Admission admission() const;

  /// Answers a query between ticks, and refuses any other command. With `work`, it counts that down for each
  /// body and triangle tested, and gives up at 0. The count may differ between CPUs, so it can decide whether
  /// a command is made, but never what one does.
  Answer ask(const Command& query, uint32_t* work = nullptr) const;
  /// The cast with its origin and a direction of unit length filled in, also if it is `from_player`. It must
  /// have no refusal. With a stance, the player aims from there.
  Raycast aimed(const Raycast& cast, const Stance* stance = nullptr) const;
  /// Whether a tick without commands would change nothing but the tick.
  bool at_rest() const;

  /// For queries between ticks. A BodyId's serial is the body's number.
  const physics::World& world() const;
  /// A body by its name or as "#ID"; BodyId{} if there is none.
  physics::BodyId find(std::string_view body) const;
  const Directory& directory() const;

  // For whoever keeps a PartialRoom in step with this one.
  const Players& players() const;
  /// Fills in all but the constraints, which the world gives.
  void excerpt(physics::BodyId body, BodyExcerpt& out) const;
  /// It changes whenever a static body comes, goes or changes.
  uint32_t level_revision() const;

 private:
  friend class CheckpointDraft;
  friend class PartialRoom;
  friend class Rebuilder;
  friend class Prototype;
  struct State;
  struct Empty {};

  /// Takes only the settings.
  Room(Empty, const RoomDescription& description);

  std::unique_ptr<State> state_;
};

/// The bodies of a description, built once for many rooms, which share the memory of those that they leave
/// alone. For any thread.
class Prototype {
 public:
  /// A body that moves is soon each room's own, so sharing pays only if many are static.
  static bool saves_memory(const RoomDescription& description);

  /// Throws as a Room does.
  explicit Prototype(const RoomDescription& description);
  ~Prototype();

  /// The bodies of each such room's Room::whole() at tick 0.
  Frame whole() const;

 private:
  friend class Room;

  std::unique_ptr<Room::State> state_;
};

}  // namespace arbiter::room
