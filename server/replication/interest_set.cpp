#include "replication/interest_set.hpp"

#include "encoding/values.hpp"

namespace arbiter::replication {

void SnapshotEvents::clear() {
  added.clear();
  redefined.clear();
  events.clear();
  view_events.clear();
  broken_joints.clear();
  removed.clear();
  values.clear();
  body_values.clear();
}

void InterestSet::follow(room::BodyNumber body) {
  follows_ = true;
  followed_ = body;
  moved_ = true;
}

void InterestSet::look(std::optional<Vec3> center, float radius_m) {
  center_ = center;
  chosen_radius_m_ = radius_m;
  moved_ = true;
}

void InterestSet::clear() {
  known_ = {};
  near_ = {};
  scanned_ = 0;
  joining_ = true;
}

void InterestSet::recenter(const ReplicatedState& world) {
  known_.reserve(world.slot_count());
  if (const Slot own = world.slot_of(followed_); own != kNoSlot) center_ = world.sphere(own).center;
  driven_ = world.driven_by(followed_);
  vehicle_center_.reset();
  if (driven_ != 0) vehicle_center_ = world.sphere(world.slot_of(driven_)).center;

  if (limited()) near_.reserve(world.slot_count());
  if (listing_ == limited()) return;
  listing_ = limited();
  near_.clear();
  scanned_ = 0;
  for (Slot slot = 0; listing_ && slot < world.slot_count(); ++slot) list(world, slot);
}

void InterestSet::list(const ReplicatedState& world, Slot slot) {
  if (listing_ && knows(slot) && !world[slot].fixed) near_.insert(slot);
}

void InterestSet::read_journal(const ReplicatedState& world, Journal::Cursor from, bool with_events,
                               SnapshotEvents& changes) {
  recenter(world);
  for (Journal::Cursor cursor = from; cursor < world.journal().end(); ++cursor) {
    const JournalEntry& entry = world.journal()[cursor];
    for (const auto& [slot, sphere] : entry.added) {
      if (!limited() || is_within(sight_m(), sphere) || world[slot].fixed) admit(world, slot, changes);
    }
    changes.redefined.insert(changes.redefined.end(), entry.redefined.begin(), entry.redefined.end());
    if (with_events) read_events(world, entry, changes);
    read_values(world, entry, changes);
    for (const Slot slot : entry.removed) {
      if (knows(slot)) changes.removed.push_back(world[slot].id);
      known_.erase(slot);
      if (listing_) near_.erase(slot);
    }
  }
  follow_motion(world, changes);
}

bool InterestSet::hears(const ReplicatedState& world, fb::EventType type, Slot a, Slot b,
                        const Onset& onset) const {
  const auto info = [&](Slot slot) { return slot == kNoSlot ? nullptr : world[slot].info.get(); };
  const EventFacts event{type, {info(a), info(b)}, onset};
  if (!client_.controller && !event.reaches(least_impact_)) return false;
  return !client_.events || std::ranges::any_of(*client_.events, [&](const EventFilter& filter) {
    return filter.picks(event, followed_);
  });
}

void InterestSet::read_events(const ReplicatedState& world, const JournalEntry& entry,
                              SnapshotEvents& changes) const {
  if (client_.events && client_.events->empty()) return;
  const auto in_view = [&](Slot slot) { return knows(slot) || slot == kNoSlot; };
  const bool filtered = !hears_all();
  const std::string* joint = entry.broken_joints.data();
  for (uint32_t i = 0; const auto [a, b] : entry.event_slots) {
    const bool heard = in_view(b) && in_view(a) &&
                       (!filtered || hears(world, entry.events[i].type(), a, b, entry.onsets[i]));
    if (heard) changes.events.push_back({&entry, i});
    if (!entry.broken_joints.empty() && entry.events[i].type() == fb::EventType::joint_break) {
      if (heard) changes.broken_joints.push_back(joint);
      ++joint;
    }
    ++i;
  }
}

void InterestSet::read_values(const ReplicatedState& world, const JournalEntry& entry,
                              SnapshotEvents& changes) const {
  for (const ValueChange& change : entry.values) {
    const bool saw = change.before.includes(client_), sees = change.after.includes(client_);
    if (saw == sees && (!sees || change.same_text)) continue;
    const std::string_view text = sees ? std::string_view(change.text) : "";
    if (change.body == kNoSlot) {
      changes.values.push_back({0, change.key, text, entry.tick});
    } else if (knows(change.body)) {
      changes.body_values.push_back({world[change.body].id, change.key, text, entry.tick});
    }
  }
}

void InterestSet::add_values(const ReplicatedState& world, room::BodyNumber body,
                             SnapshotEvents& changes) const {
  for (const auto& [key, value] : world.values().of(body)) {
    if (value.audience.includes(client_))
      (body == 0 ? changes.values : changes.body_values).push_back({body, key.second, value.text});
  }
}

/// A body that has become static is in every view, and one that has ceased to be may leave it.
void InterestSet::follow_motion(const ReplicatedState& world, SnapshotEvents& changes) {
  for (const Slot slot : changes.redefined) {
    if (!knows(slot) && world[slot].alive && world[slot].fixed) enter(world, slot, changes);
    list(world, slot);
  }
}

void InterestSet::update(const ReplicatedState& world, size_t max_bodies, SnapshotEvents& changes) {
  if (!settled() || (limited() && world.last_change() > updated_)) move_view(world, max_bodies, changes);
  if (changes.redefined.empty()) return;

  std::vector<Slot> added = changes.added;
  std::ranges::sort(added);
  std::ranges::sort(changes.redefined);
  changes.redefined.erase(std::ranges::unique(changes.redefined).begin(), changes.redefined.end());
  std::erase_if(changes.redefined,
                [&](Slot slot) { return !knows(slot) || std::ranges::binary_search(added, slot); });
}

void InterestSet::move_view(const ReplicatedState& world, size_t max_bodies, SnapshotEvents& changes) {
  updated_ = world.version();
  moved_ = joining_ = false;

  drop_distant(world, changes);
  for (const room::BodyNumber id : followed()) {
    if (const Slot slot = world.slot_of(id); slot != kNoSlot && !knows(slot)) enter(world, slot, changes);
  }

  const auto offer = [&](Slot slot) {
    if (knows(slot)) return true;
    if (max_bodies == 0) {
      joining_ = true;
      return false;
    }
    --max_bodies;
    enter(world, slot, changes);
    return true;
  };
  for (; scanned_ < world.slot_count(); ++scanned_) {
    const ReplicatedState::Body& body = world[scanned_];
    if (body.alive && (body.fixed || !limited()) && !offer(scanned_)) break;
  }
  for (const std::optional<Vec3>& center : {vehicle_center_, center_}) {
    if (!limited() || !center) continue;
    changes.found.clear();
    world.find({*center, sight_m()}, known_, changes.found);
    std::ranges::for_each(changes.found, offer);
  }
}

void InterestSet::admit(const ReplicatedState& world, Slot slot, SnapshotEvents& changes) {
  known_.insert(slot);
  changes.added.push_back(slot);
  list(world, slot);
}

void InterestSet::enter(const ReplicatedState& world, Slot slot, SnapshotEvents& changes) {
  admit(world, slot, changes);
  add_pair_events(world, slot, true, changes);
  add_values(world, world[slot].id, changes);
}

void InterestSet::drop_distant(const ReplicatedState& world, SnapshotEvents& changes) {
  const BoundingSphere edge{center_.value_or(Vec3{}), sight_m() + margin_m_};
  near_.for_each([&](Slot slot) {
    if (overlaps(edge, world.sphere(slot))) [[likely]]
      return;
    if (is_within(edge.radius, world.sphere(slot))) return;  // Of the vehicle.
    near_.erase(slot);
    if (world[slot].fixed) return;
    add_pair_events(world, slot, false, changes);
    changes.removed.push_back(world[slot].id);
    known_.erase(slot);
  });
}

void InterestSet::add_pair_events(const ReplicatedState& world, Slot slot, bool open,
                                  SnapshotEvents& changes) const {
  using enum fb::EventType;
  for (const uint32_t index : world.pairs().of(slot)) {
    const OpenPairs::Pair& pair = world.pairs()[index];
    const auto [a, b] = pair.bodies;
    if (!knows(a) || !knows(b)) continue;
    const fb::EventType type = open ? (pair.trigger ? trigger_enter : collision_enter)
                                    : (pair.trigger ? trigger_exit : collision_exit);
    if (!hears_all() && !hears(world, type, a, b, pair.onset)) continue;
    changes.view_events.emplace_back(world.tick(), world[a].id, world[b].id, type, true,
                                     open ? encoding::to_fb(pair.touch) : fb::Touch());
  }
}

}  // namespace arbiter::replication
