#pragma once

#include "replication/replicated_state.hpp"

namespace arbiter::replication {

/// Everything in a snapshot but the states of bodies.
struct SnapshotEvents {
  struct Value {
    room::BodyNumber body = 0;
    std::string_view key, text;
    uint32_t tick = 0;
  };

  struct EventRef {
    const JournalEntry* entry = nullptr;
    uint32_t index = 0;
  };

  std::vector<Slot> added;
  std::vector<Slot> redefined;  // None of them is added or removed.
  std::vector<EventRef> events;
  std::vector<wire::Event> view_events;  // They follow the others.
  std::vector<const std::string*> broken_joints;
  std::vector<room::BodyNumber> removed;
  std::vector<Value> values, body_values;
  std::vector<Slot> found;  // Scratch.

  void clear();
};

/// Interest management: the bodies that one client knows. It is sent an event if it knows both bodies and
/// wants it, so its open pairs are always the wanted ones among them. Every client knows every static body.
class InterestSet {
 public:
  /// The client must outlast it.
  InterestSet(const Settings& settings, const Subscription& client)
      : client_(client),
        radius_m_(settings.interest_radius_m),
        margin_m_(settings.interest_margin_m),
        least_impact_(settings.least_impact) {}

  /// Centres the view on a body, and on any vehicle that it drives. Both are always in it. While there is no
  /// such body, it stays where it was.
  void follow(room::BodyNumber body);
  /// Without a centre it holds everything. A radius of 0 is the room's.
  void look(std::optional<Vec3> center, float radius_m);
  /// Forgets every body, but not where it looks.
  void clear();

  /// Adds what the journal holds from the cursor on. The events are left out unless `with_events`.
  void read_journal(const ReplicatedState& world, Journal::Cursor from, bool with_events,
                    SnapshotEvents& changes);
  /// Adds the values of a body, or with 0 the room's own, that the client may see.
  void add_values(const ReplicatedState& world, room::BodyNumber body, SnapshotEvents& changes) const;
  /// Drops the bodies that are too far, and admits at most `max_bodies` new ones.
  void update(const ReplicatedState& world, size_t max_bodies, SnapshotEvents& changes);

  bool knows(Slot slot) const { return known_.contains(slot); }
  const SlotSet& known() const { return known_; }
  /// Whether bodies are still waiting to be admitted.
  bool joining() const { return joining_; }
  bool knows_everything() const { return !limited() && !joining_ && !moved_; }
  /// Whether update() would do nothing, if the room has not changed.
  bool settled() const { return !joining_ && !moved_; }
  /// Where the client's attention is.
  std::optional<Vec3> center() const { return vehicle_center_ ? vehicle_center_ : center_; }
  /// The player's body, and the vehicle that it drives. Either may be 0.
  std::array<room::BodyNumber, 2> followed() const { return {followed_, driven_}; }

 private:
  bool limited() const { return (follows_ || center_) && sight_m() < kInfinity; }
  float sight_m() const { return chosen_radius_m_ > 0 ? chosen_radius_m_ : radius_m_; }
  bool is_within(float radius_m, const BoundingSphere& sphere) const {
    return (center_ && overlaps({*center_, radius_m}, sphere)) ||
           (vehicle_center_ && overlaps({*vehicle_center_, radius_m}, sphere));
  }
  void recenter(const ReplicatedState& world);
  bool hears_all() const { return !client_.events && (client_.controller || least_impact_ == Impact{}); }
  bool hears(const ReplicatedState& world, fb::EventType type, Slot a, Slot b, const Onset& onset) const;
  void read_events(const ReplicatedState& world, const JournalEntry& entry, SnapshotEvents& changes) const;
  void read_values(const ReplicatedState& world, const JournalEntry& entry, SnapshotEvents& changes) const;
  void follow_motion(const ReplicatedState& world, SnapshotEvents& changes);
  void move_view(const ReplicatedState& world, size_t max_bodies, SnapshotEvents& changes);
  void list(const ReplicatedState& world, Slot slot);
  void admit(const ReplicatedState& world, Slot slot, SnapshotEvents& changes);
  void enter(const ReplicatedState& world, Slot slot, SnapshotEvents& changes);
  void drop_distant(const ReplicatedState& world, SnapshotEvents& changes);
  void add_pair_events(const ReplicatedState& world, Slot slot, bool open, SnapshotEvents& changes) const;

  const Subscription& client_;
  float radius_m_;
  float margin_m_;
  Impact least_impact_;
  float chosen_radius_m_ = 0;
  bool follows_ = false;
  room::BodyNumber followed_ = 0, driven_ = 0;
  std::optional<Vec3> center_, vehicle_center_;

  SlotSet known_;
  SlotSet near_;  // The known bodies that can leave, if `listing_`.
  bool listing_ = false;
  Slot scanned_ = 0;  // Below it, every body that is known at any distance has been admitted.
  bool joining_ = true;
  bool moved_ = false;
  Version updated_ = 0;
};

}  // namespace arbiter::replication
