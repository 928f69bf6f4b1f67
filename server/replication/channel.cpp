#include "replication/channel.hpp"

#include "encoding/values.hpp"

namespace arbiter::replication {

[[gnu::flatten]] void States::assemble(const ReplicatedState& world, std::vector<Record>& records,
                                       bool compact) {
  exact.clear();
  packed.clear();
  const auto is_exact = [](const Record& record) { return record.source == nullptr; };
  if (std::ranges::any_of(records, is_exact)) {
    for (const Record& record : records) {
      if (is_exact(record)) exact.emplace_back(record.id, encoding::to_fb(world[record.slot].state));
    }
    std::erase_if(records, is_exact);
  }
  if (records.empty()) return;

  // Records that lie side by side in their source are copied as one.
  const auto copy = [&](std::span<const Record> run) {
    for (auto next = run.begin(); next != run.end();) {
      const Record& first = *next;
      uint32_t end = first.first_bit;
      for (; next != run.end() && next->source == first.source && next->first_bit == end; ++next) {
        end += next->size_bits;
      }
      packed.copy(*first.source, first.first_bit, end - first.first_bit);
    }
  };
  if (compact) return wire::write_runs(packed, records, &Record::id, copy, wire::AdaptiveOrders());
  wire::write_runs(packed, records, &Record::id, copy);
}

void Channel::note_changes(const ReplicatedState& world) {
  if (noted_since_ == 0) noted_since_ = world.version();
  // Drop removed bodies here too, or they would pile up while no client takes samples.
  if (pending_.size() > 2 * size_t{world.slot_count()}) {
    std::erase_if(pending_, [&](BodyRef body) { return world[body.slot].id != body.id; });
  }
  const auto noted = static_cast<ptrdiff_t>(pending_.size());
  for (const ReplicatedState::Change& change : world.changes()) {
    if (change.previous < noted_since_) pending_.push_back(change.body);
  }
  std::inplace_merge(pending_.begin(), pending_.begin() + noted, pending_.end());
  // The clients of a body that was always static have a new track, so no other may become the shared one.
  for (const BodyRef body : world.redefined()) {
    if (packs(world[body.slot])) track(body);
  }
}

[[gnu::flatten]] void Channel::sample(const ReplicatedState& world) {
  for (const Record& record : records_) recorded_.erase(record.slot);
  records_.clear();
  tracks_before_.clear();
  codes_.clear();
  for (const BodyRef ref : pending_) {
    const ReplicatedState::Body& body = world[ref.slot];
    if (body.id != ref.id || !body.alive) continue;
    if (!packs(body)) {
      records_.push_back({ref.id, ref.slot});
      if (packed_) tracks_before_.push_back(peek_track(ref));
      continue;
    }
    const wire::Pose pose = wire::quantise(encoding::to_fb(body.state), precision_);
    wire::Track& shared = track(ref);
    if (pose == shared.pose) continue;
    tracks_before_.push_back(shared);
    const auto first_bit = static_cast<uint32_t>(codes_.size_bits());
    write_record(codes_, shared, pose, world.tick());
    records_.push_back(
        {ref.id, ref.slot, &codes_, first_bit, static_cast<uint32_t>(codes_.size_bits()) - first_bit});
  }
  recorded_.reserve(world.slot_count());
  for (uint32_t index = 0; const Record& record : records_) {
    recorded_.insert(record.slot);
    record_indices_[record.slot] = index++;
  }
  in_slot_order_ = std::ranges::is_sorted(records_, {}, &Record::slot);
  pending_.clear();
  sampled_ = world.version();
  noted_since_ = 0;
  assembled_ = false;
}

const States& Channel::states(const ReplicatedState& world) const {
  const std::lock_guard lock(mutex_);
  if (!assembled_) {
    std::vector<Record> records = records_;
    states_.assemble(world, records, compact_);
    assembled_ = true;
  }
  return states_;
}

wire::Track& Channel::track(BodyRef body, const wire::Track& first) {
  Entry& entry = entries_[body.slot];
  if (entry.id != body.id) entry = {body.id, first};
  return entry.track;
}

const wire::Track* Channel::find_track(BodyRef body) const {
  const Entry* entry = entries_.find(body.slot);
  return entry && entry->id == body.id ? &entry->track : nullptr;
}

wire::Track Channel::peek_track(BodyRef body) const {
  const wire::Track* shared = find_track(body);
  return shared ? *shared : wire::Track();
}

}  // namespace arbiter::replication
