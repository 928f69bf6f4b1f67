#include "replication/state_selector.hpp"

#include <utility>

#include "encoding/values.hpp"

namespace arbiter::replication {
namespace {

/// More than nearly every unsynced body's record takes.
constexpr size_t kUnsyncedBits = 8 * sizeof(wire::BodyUpdate);

/// A body that has waited twice as long has four times the priority, as the client's extrapolation is that
/// much further off. With the weight bounded, none waits more than 16 times as long as another.
float priority(const ReplicatedState& world, Slot slot, std::optional<Vec3> eye, uint32_t waited) {
  constexpr float kHalfWeight_m = 8;
  constexpr float kMaxWeight = 16;
  const physics::BodyState& state = world[slot].state;
  const float distance = eye ? length(state.pose.position - *eye) : 0;
  const float weight = (1 + length(state.velocity)) / (1 + distance / kHalfWeight_m);
  const auto turns = static_cast<float>(waited + 1);
  return clamp(weight, 1 / kMaxWeight, kMaxWeight) * turns * turns;
}

}  // namespace

template <class Predicate>
void StateSelector::drop_unsynced(Predicate drop) {
  std::erase_if(unsynced_, [&](const UnsyncedBody& unsynced) {
    const bool dropped = drop(unsynced);
    if (dropped) is_unsynced_.erase(unsynced.body.slot);
    return dropped;
  });
  sorted_ = unsynced_.size();
  // A join or a stall unsyncs every body for a moment.
  if (unsynced_.capacity() > 4 * unsynced_.size() + 64) unsynced_.shrink_to_fit();
}

void StateSelector::miss_sample(const InterestSet& view) {
  if (taken_ == channel_->sampled()) return;
  taken_ = channel_->sampled();
  const std::span<const Record> records = channel_->records();
  for (size_t i = 0; i < records.size(); ++i) {
    if (synced(view, records[i].slot))
      mark_unsynced({{records[i].id, records[i].slot}, channel_->track_before(i)});
  }
}

const States& StateSelector::write(const ReplicatedState& world, const InterestSet& view,
                                   const SnapshotEvents& changes, size_t max_bytes, Scratch& scratch) {
  is_unsynced_.reserve(world.slot_count());
  wake_dormant(world);
  for (const Slot slot : changes.added) mark_unsynced({.body = {world[slot].id, slot}, .described = true});
  const bool on_sample = channel_->sampled() == world.version() && taken_ != world.version();
  if (!on_sample) mark_pending_unsynced(world, view);
  mark_redefined(world, changes.redefined, on_sample);
  taken_ = channel_->sampled();
  partial_ = false;

  if (on_sample && unsynced_.empty() && view.knows_everything()) {
    if (const States& shared = channel_->states(world); shared.size_bytes() <= max_bytes) return shared;
  }

  sort_unsynced();
  drop_unsynced([&](const UnsyncedBody& unsynced) { return !view.knows(unsynced.body.slot); });

  scratch.synced.clear();
  if (on_sample) list_synced(view, scratch);
  scratch.codes.clear();
  if (surely_fits(max_bytes, scratch)) {
    send_all(world, scratch);
  } else {
    send_by_priority(world, view, max_bytes, scratch);
  }
  drop_unsynced([&](const UnsyncedBody& unsynced) { return caught_up(world, unsynced, scratch); });
  set_dormant_aside(world);
  scratch.states.assemble(world, scratch.records, channel_->is_compact());
  return scratch.states;
}

void StateSelector::mark_unsynced(const UnsyncedBody& unsynced) {
  is_unsynced_.insert(unsynced.body.slot);
  unsynced_.push_back(unsynced);
}

void StateSelector::sort_unsynced() {
  const auto by_id = [](const UnsyncedBody& a, const UnsyncedBody& b) { return a.body.id < b.body.id; };
  const auto fresh = unsynced_.begin() + static_cast<ptrdiff_t>(sorted_);
  if (!std::is_sorted(fresh, unsynced_.end(), by_id)) std::sort(fresh, unsynced_.end(), by_id);
  std::inplace_merge(unsynced_.begin(), fresh, unsynced_.end(), by_id);
  sorted_ = unsynced_.size();
}

void StateSelector::mark_pending_unsynced(const ReplicatedState& world, const InterestSet& view) {
  miss_sample(view);
  for (const BodyRef body : channel_->pending()) {
    if (world[body.slot].id != body.id || !synced(view, body.slot)) continue;
    mark_unsynced({body, channel_->peek_track(body)});
  }
}

void StateSelector::mark_redefined(const ReplicatedState& world, std::span<const Slot> redefined,
                                   bool on_sample) {
  if (redefined.empty()) return;
  const std::span<const Record> records = on_sample ? channel_->records() : std::span<const Record>();
  for (const Slot slot : redefined) {
    if (is_unsynced_.contains(slot)) continue;
    const BodyRef body{world[slot].id, slot};
    const auto record = std::ranges::lower_bound(records, body.id, {}, &Record::id);
    const bool sampled = record != records.end() && record->id == body.id;
    mark_unsynced(
        {body, sampled ? channel_->track_before(record - records.begin()) : channel_->peek_track(body)});
  }
  for (UnsyncedBody& unsynced : unsynced_) {
    if (std::ranges::binary_search(redefined, unsynced.body.slot)) unsynced.described = true;
  }
}

void StateSelector::wake_dormant(const ReplicatedState& world) {
  if (std::exchange(dormant_checked_, world.version()) >= world.last_static_change()) return;
  unsynced_.insert(unsynced_.end(), dormant_.begin(), dormant_.end());
  dormant_.clear();
}

void StateSelector::set_dormant_aside(const ReplicatedState& world) {
  sorted_ -= std::erase_if(unsynced_, [&](const UnsyncedBody& unsynced) {
    const ReplicatedState::Body& body = world[unsynced.body.slot];
    const bool dormant = body.fixed && unsynced.sent >= body.changed;
    if (dormant) dormant_.push_back(unsynced);
    return dormant;
  });
}

void StateSelector::send(const ReplicatedState& world, UnsyncedBody& unsynced, Scratch& scratch) {
  const ReplicatedState::Body& body = world[unsynced.body.slot];
  unsynced.sent = world.version();
  unsynced.waited = 0;
  const bool described = std::exchange(unsynced.described, false);
  Record record{unsynced.body.id, unsynced.body.slot};
  if (channel_->packs(body)) {
    const wire::Pose pose = wire::quantise(encoding::to_fb(body.state), channel_->precision());
    if (pose == unsynced.track.pose && !described) return;
    record.source = &scratch.codes;
    record.first_bit = static_cast<uint32_t>(scratch.codes.size_bits());
    channel_->write_record(scratch.codes, unsynced.track, pose, world.tick());
    record.size_bits = static_cast<uint32_t>(scratch.codes.size_bits()) - record.first_bit;
  }
  scratch.records.push_back(record);
}

// The work follows the bodies in view, and not all that have moved.
void StateSelector::list_synced(const InterestSet& view, Scratch& scratch) const {
  if (channel_->in_slot_order()) {
    return channel_->recorded().for_each_in(
        view.known(), is_unsynced_, [&](Slot slot) { scratch.synced.push_back(channel_->index_of(slot)); });
  }
  scratch.order.clear();
  scratch.order.reserve(channel_->records().size());
  channel_->recorded().for_each_in(view.known(), is_unsynced_,
                                   [&](Slot slot) { scratch.order.insert(channel_->index_of(slot)); });
  scratch.order.for_each([&](uint32_t index) { scratch.synced.push_back(index); });
}

bool StateSelector::surely_fits(size_t max_bytes, const Scratch& scratch) const {
  if (max_bytes == SIZE_MAX) return true;
  size_t bits = unsynced_.size() * kUnsyncedBits;
  room::BodyNumber next_id = 0;
  for (const uint32_t index : scratch.synced) {
    const Record& record = channel_->records()[index];
    bits += record.size_bits + (record.id == next_id ? 0 : kRunBits);
    next_id = record.id + 1;
  }
  return bits / 8 <= max_bytes;
}

[[gnu::flatten]] void StateSelector::send_all(const ReplicatedState& world, Scratch& scratch) {
  const std::span<const Record> shared = channel_->records();
  scratch.records.clear();
  auto next = scratch.synced.begin();
  const auto copy_below = [&](uint64_t id) {
    for (; next != scratch.synced.end() && shared[*next].id < id; ++next)
      scratch.records.push_back(shared[*next]);
  };
  for (UnsyncedBody& unsynced : unsynced_) {
    if (!unsynced.described && unsynced.sent >= world[unsynced.body.slot].changed) continue;
    copy_below(unsynced.body.id);
    send(world, unsynced, scratch);
  }
  copy_below(UINT64_MAX);
}

void StateSelector::send_by_priority(const ReplicatedState& world, const InterestSet& view, size_t max_bytes,
                                     Scratch& scratch) {
  const std::span<const Record> shared = channel_->records();
  std::vector<Scratch::Candidate>& candidates = scratch.candidates;
  candidates.clear();
  scratch.records.clear();
  for (const uint32_t index : scratch.synced) {
    candidates.push_back({priority(world, shared[index].slot, view.center(), 0), index, false});
  }
  for (uint32_t index = 0; index < unsynced_.size(); ++index) {
    UnsyncedBody& unsynced = unsynced_[index];
    if (unsynced.described) {
      send(world, unsynced, scratch);
    } else if (unsynced.sent < world[unsynced.body.slot].changed) {
      candidates.push_back(
          {priority(world, unsynced.body.slot, view.center(), unsynced.waited++), index, true});
    }
  }

  // Described bodies were counted with their descriptions, so they do not count here.
  const auto lower_priority = [](const auto& a, const auto& b) { return a.priority < b.priority; };
  std::make_heap(candidates.begin(), candidates.end(), lower_priority);
  for (size_t bits = 0; !candidates.empty() && bits / 8 < max_bytes; candidates.pop_back()) {
    std::pop_heap(candidates.begin(), candidates.end(), lower_priority);
    const size_t count = scratch.records.size();
    if (candidates.back().unsynced) {
      send(world, unsynced_[candidates.back().index], scratch);
    } else {
      scratch.records.push_back(shared[candidates.back().index]);
    }
    if (scratch.records.size() > count) bits += scratch.records.back().size_bits + kRunBits;
  }
  std::ranges::sort(scratch.records, {}, &Record::id);

  partial_ = !candidates.empty();
  for (const Scratch::Candidate& candidate : candidates) {
    if (candidate.unsynced) continue;
    const Record& record = shared[candidate.index];
    mark_unsynced(
        {.body = {record.id, record.slot}, .track = channel_->track_before(candidate.index), .waited = 1});
  }
  sort_unsynced();
}

bool StateSelector::caught_up(const ReplicatedState& world, const UnsyncedBody& unsynced,
                              Scratch& scratch) const {
  const ReplicatedState::Body& body = world[unsynced.body.slot];
  if (unsynced.sent < body.changed) return false;
  if (const wire::Track* shared = channel_->find_track(unsynced.body))
    return wire::same_future(unsynced.track, *shared, world.tick());
  if (!channel_->packs(body)) return wire::same_future(unsynced.track, {}, world.tick());
  // Another client's seed may come first, so only the next snapshot can tell.
  scratch.seeds.push_back({channel_.get(), unsynced.body, unsynced.track});
  return false;
}

}  // namespace arbiter::replication
