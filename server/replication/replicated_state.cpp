#include "replication/replicated_state.hpp"

#include <cassert>

#include "encoding/components.hpp"
#include "room/directory.hpp"
#include "room/names.hpp"
#include "room/room.hpp"
#include "schema/packed_events.hpp"

namespace arbiter::replication {

ReplicatedState::ReplicatedState(const Settings& settings)
    : precision_(settings.steps_per_metre, settings.rotation_steps) {
  constexpr float kMinCell_m = 0.5F;
  if (settings.interest_radius_m < kInfinity) grid_.emplace(max(settings.interest_radius_m / 2, kMinCell_m));
}

void ReplicatedState::apply(const room::Frame& frame, size_t description_bytes, EventDetail detail,
                            const room::Room* room) {
  assert(version_ == 0 || frame.tick == tick_ + 1);
  tick_ = frame.tick;
  ++version_;
  changes_.clear();
  redefined_.clear();

  JournalEntry entry{.tick = tick_, .description_bytes = description_bytes};
  for (const auto& info : frame.added) entry.added.push_back({.slot = add(info)});
  for (const auto& info : frame.redefined) entry.redefined.push_back(redefine(info));
  for (const room::BodyUpdate& body : frame.updates) update(body);
  update_components(frame);
  for (JournalEntry::Addition& addition : entry.added) addition.sphere = spheres_[addition.slot];

  entry.events.reserve(frame.events.size());
  entry.event_slots.reserve(frame.events.size());
  for (const room::Event& event : frame.events) note(event, room, detail.onsets, entry);
  if (detail.codes && !entry.events.empty()) encode_events(entry);
  for (const room::SetValue& value : frame.values) {
    const room::BodyNumber body = room::number_in(value.body);
    const Slot slot = slot_of(body);
    if (body == 0 || slot != kNoSlot) entry.values.push_back(values_.set(body, slot, value));
  }
  for (const room::BodyNumber id : frame.removed) entry.removed.push_back(remove(id));

  if (!changes_.empty() || !entry.added.empty() || !entry.removed.empty()) last_change_ = version_;
  journal_.append(std::move(entry));
}

void ReplicatedState::trim(Journal::Cursor keep) {
  journal_.trim(keep, [&](const JournalEntry& entry) {
    for (const Slot slot : entry.removed) {
      bodies_[slot] = {};
      free_.push_back(slot);
    }
  });
}

void ReplicatedState::freeze() {
  changes_ = std::vector<Change>();
  bodies_.freeze();
  spheres_.freeze();
}

Slot ReplicatedState::slot_of(room::BodyNumber id) const {
  if (const Slot usual = id - 1; usual < slot_count() && bodies_[usual].id == id && bodies_[usual].alive)
    return usual;
  const auto found = slots_.find(id);
  return found == slots_.end() ? kNoSlot : found->second;
}

room::BodyNumber ReplicatedState::driven_by(room::BodyNumber player) const {
  const PlayerTable::Item* item = players_.find(player);
  return item && slot_of(item->plain.drives()) != kNoSlot ? item->plain.drives() : 0;
}

void ReplicatedState::find(const BoundingSphere& sphere, const SlotSet& skip,
                           std::vector<Slot>& found) const {
  if (grid_ && grid_->find(sphere, skip, found)) return;
  for (Slot slot = 0; slot < slot_count(); ++slot) {
    if (skip.contains(slot) || !overlaps(sphere, spheres_[slot])) continue;
    if (bodies_[slot].alive && !bodies_[slot].fixed) found.push_back(slot);
  }
}

Slot ReplicatedState::add(const std::shared_ptr<const room::BodyInfo>& info) {
  if (free_.empty()) {
    free_.push_back(slot_count());
    bodies_.emplace_back();
    spheres_.emplace_back();
  }
  const Slot slot = free_.back();
  free_.pop_back();
  const Transform& pose = info->description.def.pose;
  bodies_[slot] = {.id = info->id, .alive = true, .state = {.pose = pose}};
  spheres_[slot].center = pose.position;
  describe(slot, info);
  if (slot != info->id - 1) slots_[info->id] = slot;
  return slot;
}

Slot ReplicatedState::redefine(const std::shared_ptr<const room::BodyInfo>& info) {
  const Slot slot = slot_of(info->id);
  assert(slot != kNoSlot);
  if (bodies_[slot].fixed) last_static_change_ = version_;
  describe(slot, info);
  if (grid_ && bodies_[slot].fixed) grid_->remove(slot);
  redefined_.push_back({info->id, slot});
  return slot;
}

void ReplicatedState::describe(Slot slot, const std::shared_ptr<const room::BodyInfo>& info) {
  const physics::BodyDef& def = info->description.def;
  Body& body = bodies_[slot];
  body.info = info;
  body.fixed = def.motion == physics::Motion::fixed;
  spheres_[slot].radius = body.fixed ? 0 : physics::outer_radius(def.shape, {});

  // A vehicle always has a state for each of its wheels.
  if (!def.vehicle) return wheels_.erase(body.id);
  const WheelTable::Item* item = wheels_.find(body.id);
  if (!item || item->plain.size() != def.vehicle->wheels.size())
    set_wheels({body.id, slot}, std::vector<fb::WheelState>(def.vehicle->wheels.size()));
}

void ReplicatedState::update(const room::BodyUpdate& update) {
  const Slot slot = slot_of(update.id);
  assert(slot != kNoSlot);
  Body& body = bodies_[slot];
  const bool same = body.changed != 0 && body.state == update.state;
  if (same && !std::ranges::binary_search(redefined_, update.id, {}, &BodyRef::id)) return;
  if (body.fixed && body.changed != 0) last_static_change_ = version_;
  changes_.push_back({{update.id, slot}, body.changed});
  body.state = update.state;
  body.changed = version_;
  spheres_[slot].center = update.state.pose.position;
  if (grid_ && !body.fixed) grid_->place(slot, spheres_[slot]);
}

void ReplicatedState::update_components(const room::Frame& frame) {
  for (const room::PlayerUpdate& player : frame.players) {
    assert(slot_of(player.id) != kNoSlot);
    if (driven_by(player.id) != player.state.drives) last_change_ = version_;  // Its view moves.
    set_driver(player.id, player.state.drives);
    players_.set(player.id, slot_of(player.id), encoding::to_fb(player), version_, wire::write_player);
  }
  for (auto& [id, wheels] : encoding::to_fb(frame.wheels)) {
    const WheelTable::Item* item = wheels_.find(id);
    if (item && item->plain.size() == wheels.size()) set_wheels({id, item->slot}, std::move(wheels));
  }
}

void ReplicatedState::set_wheels(BodyRef body, std::vector<fb::WheelState> wheels) {
  wheels_.set(body.id, body.slot, std::move(wheels), version_,
              [&](wire::BitWriter& out, const auto& plain) { wire::write_wheels(out, plain, precision_); });
}

void ReplicatedState::set_driver(room::BodyNumber player, room::BodyNumber vehicle) {
  if (const PlayerTable::Item* item = players_.find(player)) drivers_.erase({item->plain.drives(), player});
  if (vehicle != 0) drivers_.emplace(vehicle, player);
}

void ReplicatedState::note(const room::Event& event, const room::Room* room, bool keep_onset,
                           JournalEntry& entry) {
  using enum physics::EventType;
  const Slot a = slot_of(event.a), b = slot_of(event.b);
  entry.events.emplace_back(tick_, a == kNoSlot ? 0 : event.a, b == kNoSlot ? 0 : event.b,
                            encoding::to_fb(event.type), false, encoding::to_fb(event.touch));
  entry.event_slots.push_back({a, b});
  if (event.type == joint_break) entry.broken_joints.push_back(event.joint);

  const bool is_pair = a != kNoSlot && b != kNoSlot && a != b;
  const bool enters = event.type == collision_enter || event.type == trigger_enter;
  const bool stays = event.type == collision_stay || event.type == trigger_stay;
  const bool exits = event.type == collision_exit || event.type == trigger_exit;
  const bool trigger =
      event.type == trigger_enter || event.type == trigger_stay || event.type == trigger_exit;
  if (is_pair && enters) {
    Onset onset = onset_of(event, room);
    if (keep_onset) entry.onsets.push_back(onset);
    return pairs_.open(a, b, trigger, event.touch, std::move(onset));
  }
  const OpenPairs::Pair* pair =
      is_pair && (exits || (stays && keep_onset)) ? pairs_.find(a, b, trigger) : nullptr;
  if (keep_onset) entry.onsets.push_back(pair ? pair->onset : onset_of(event, room));
  if (pair && exits) pairs_.close(*pair);
}

// No frame tells of a change of layer, so only the room knows one that a command has set.
Onset ReplicatedState::onset_of(const room::Event& event, const room::Room* room) const {
  Onset onset{.impact = {event.touch.speed, event.touch.impulse}};
  for (const room::BodyNumber id : {event.a, event.b}) {
    const Slot slot = slot_of(id);
    if (slot == kNoSlot) continue;
    const room::Directory::Body* live = room ? room->directory().find_body(id) : nullptr;
    onset.layers |=
        (live ? room->world().filter(live->id) : bodies_[slot].info->description.def.surface.filter).layer;
    for (auto driver = drivers_.lower_bound({id, 0}); driver != drivers_.end() && driver->first == id;
         ++driver)
      onset.drivers.push_back(driver->second);
  }
  return onset;
}

void ReplicatedState::encode_events(JournalEntry& entry) const {
  entry.code_starts.reserve(entry.events.size() + 1);
  entry.code_starts.push_back(0);
  for (const wire::Event& event : entry.events) {
    wire::write_event(entry.codes, event, precision_);
    entry.code_starts.push_back(static_cast<uint32_t>(entry.codes.size_bits()));
  }
}

Slot ReplicatedState::remove(room::BodyNumber id) {
  const Slot slot = slot_of(id);
  assert(slot != kNoSlot);
  slots_.erase(id);
  bodies_[slot].alive = false;
  if (bodies_[slot].fixed) last_static_change_ = version_;
  values_.erase(id);
  set_driver(id, 0);
  players_.erase(id);
  wheels_.erase(id);
  pairs_.close_all(slot);
  if (grid_) grid_->remove(slot);
  return slot;
}

}  // namespace arbiter::replication
