#pragma once

#include <optional>
#include <set>

#include "physics/memory/cow_vector.hpp"
#include "replication/component_table.hpp"
#include "replication/journal.hpp"
#include "replication/open_pairs.hpp"
#include "replication/settings.hpp"

namespace arbiter::room {
class Room;
}

namespace arbiter::replication {

/// A body by both of its numbers. They sort by id.
struct BodyRef {
  room::BodyNumber id = 0;
  Slot slot = 0;

  friend auto operator<=>(const BodyRef&, const BodyRef&) = default;
};

/// The room as its frames have described it: the present, and a journal of the recent past.
class ReplicatedState {
 public:
  struct Body {
    using Bitwise = void;  // See BitwiseCopyable.

    room::BodyNumber id = 0;
    bool alive = false;  // A removed body keeps its slot for as long as the journal names it.
    bool fixed = false;
    Version changed = 0;
    physics::BodyState state;
    std::shared_ptr<const room::BodyInfo> info;
  };

  struct Change {
    BodyRef body;
    Version previous = 0;  // When it last changed before.
  };

  explicit ReplicatedState(const Settings& settings);

  /// See JournalEntry for `description_bytes`. `room` is the one that gave the frame, or null for a
  /// recording.
  void apply(const room::Frame& frame, size_t description_bytes, EventDetail detail, const room::Room* room);
  /// Drops the journal entries before the cursor, which frees the slots of the bodies that they removed.
  void trim(Journal::Cursor keep);

  /// As CowVector::freeze(), while it has no client.
  void freeze();

  uint32_t tick() const { return tick_; }
  Version version() const { return version_; }
  /// When a body last came, moved or went.
  Version last_change() const { return last_change_; }
  /// When a static body last moved, was redefined or went.
  Version last_static_change() const { return last_static_change_; }
  /// Of the last frame, by id.
  std::span<const Change> changes() const { return changes_; }
  /// Likewise. Each is among the changes too.
  std::span<const BodyRef> redefined() const { return redefined_; }

  Slot slot_count() const { return static_cast<Slot>(bodies_.size()); }
  /// kNoSlot unless the body is alive.
  Slot slot_of(room::BodyNumber id) const;
  const Body& operator[](Slot slot) const { return bodies_[slot]; }
  const BoundingSphere& sphere(Slot slot) const { return spheres_[slot]; }
  /// Appends the live bodies that overlap the sphere, but for static ones and those in `skip`.
  void find(const BoundingSphere& sphere, const SlotSet& skip, std::vector<Slot>& found) const;

  const OpenPairs& pairs() const { return pairs_; }
  const ValueTable& values() const { return values_; }
  const PlayerTable& players() const { return players_; }
  const WheelTable& wheels() const { return wheels_; }
  /// The vehicle that a player's body drives, or 0.
  room::BodyNumber driven_by(room::BodyNumber player) const;
  const Journal& journal() const { return journal_; }

 private:
  Slot add(const std::shared_ptr<const room::BodyInfo>& info);
  Slot redefine(const std::shared_ptr<const room::BodyInfo>& info);
  void describe(Slot slot, const std::shared_ptr<const room::BodyInfo>& info);
  void update(const room::BodyUpdate& update);
  void update_components(const room::Frame& frame);
  void set_wheels(BodyRef body, std::vector<fb::WheelState> wheels);
  void set_driver(room::BodyNumber player, room::BodyNumber vehicle);
  void note(const room::Event& event, const room::Room* room, bool keep_onset, JournalEntry& entry);
  Onset onset_of(const room::Event& event, const room::Room* room) const;
  void encode_events(JournalEntry& entry) const;
  Slot remove(room::BodyNumber id);

  wire::Precision precision_;
  uint32_t tick_ = 0;
  Version version_ = 0;
  Version last_change_ = 0;
  Version last_static_change_ = 0;
  CowVector<Body> bodies_;
  CowVector<BoundingSphere> spheres_;  // In an array of their own, since every view tests them.
  std::vector<Slot> free_;
  std::unordered_map<room::BodyNumber, Slot> slots_;  // Only where the slot is not the id less 1.
  std::vector<Change> changes_;
  std::vector<BodyRef> redefined_;
  std::optional<Grid> grid_;  // Only where the scene has an interest radius.
  OpenPairs pairs_;
  ValueTable values_;
  PlayerTable players_;
  std::set<std::pair<room::BodyNumber, room::BodyNumber>>
      drivers_;  // A vehicle, and a player that drives it.
  WheelTable wheels_;
  Journal journal_;
};

}  // namespace arbiter::replication
