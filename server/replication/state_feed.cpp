#include "replication/state_feed.hpp"

#include "encoding/values.hpp"

namespace arbiter::replication {
namespace {

/// About what it takes to name a body whose neighbours are not sent.
constexpr size_t kRunBits = 12;
/// More than nearly every straggler's record takes.
constexpr size_t kStragglerBits = 8 * sizeof(wire::BodyUpdate);

/// A body that has waited twice as long is four times as urgent, as the client's guess is that much further
/// off. With the weight bounded, none waits more than 16 times as long as another.
float urgency(const Ledger& ledger, Slot slot, std::optional<Vec3> eye, uint32_t waited) {
  constexpr float kHalfWeight_m = 8;
  constexpr float kMaxWeight = 16;
  const physics::BodyState& state = ledger[slot].state;
  const float distance = eye ? length(state.pose.position - *eye) : 0;
  const float weight = (1 + length(state.velocity)) / (1 + distance / kHalfWeight_m);
  const auto turns = static_cast<float>(waited + 1);
  return clamp(weight, 1 / kMaxWeight, kMaxWeight) * turns * turns;
}

}  // namespace

template <class Predicate>
void StateFeed::drop_stragglers(Predicate drop) {
  std::erase_if(stragglers_, [&](const Straggler& straggler) {
    const bool dropped = drop(straggler);
    if (dropped) straggles_[straggler.body.slot] = 0;
    return dropped;
  });
  sorted_ = stragglers_.size();
  // A join or a stall makes every body straggle for a moment.
  if (stragglers_.capacity() > 4 * stragglers_.size() + 64) stragglers_.shrink_to_fit();
}

void StateFeed::miss_sample(const View& view) {
  if (taken_ == channel_->sampled()) return;
  taken_ = channel_->sampled();
  const std::span<const Record> records = channel_->records();
  for (size_t i = 0; i < records.size(); ++i) {
    if (in_step(view, records[i].slot))
      straggle({{records[i].id, records[i].slot}, channel_->track_before(i)});
  }
}

const States& StateFeed::write(const Ledger& ledger, const View& view, std::span<const Slot> added,
                               size_t max_bytes, Scratch& scratch) {
  straggles_.resize(ledger.slot_count());
  for (const Slot slot : added) straggle({.body = {ledger[slot].id, slot}, .added = true});
  const bool on_sample = channel_->sampled() == ledger.version() && taken_ != ledger.version();
  if (!on_sample) straggle_pending(ledger, view);
  taken_ = channel_->sampled();
  partial_ = false;

  if (on_sample && stragglers_.empty() && view.knows_everything()) {
    if (const States& shared = channel_->states(ledger); shared.size_bytes() <= max_bytes) return shared;
  }

  sort_stragglers();
  drop_stragglers([&](const Straggler& straggler) { return !view.knows(straggler.body.slot); });

  // No branch here: with a narrow view it would be a coin toss for each body.
  const std::span<const Record> records = on_sample ? channel_->records() : std::span<const Record>();
  scratch.in_step.resize(records.size());
  size_t count = 0;
  for (uint32_t i = 0; i < records.size(); ++i) {
    scratch.in_step[count] = i;
    count += static_cast<size_t>(view.knows(records[i].slot)) & (straggles_[records[i].slot] ^ 1U);
  }
  scratch.in_step.resize(count);

  scratch.codes.clear();
  if (surely_fits(max_bytes, scratch)) {
    send_all(ledger, scratch);
  } else {
    send_most_urgent(ledger, view, max_bytes, scratch);
  }
  drop_stragglers([&](const Straggler& straggler) { return caught_up(ledger, straggler); });
  scratch.states.assemble(ledger, scratch.records);
  return scratch.states;
}

void StateFeed::straggle(const Straggler& straggler) {
  straggles_[straggler.body.slot] = 1;
  stragglers_.push_back(straggler);
}

void StateFeed::sort_stragglers() {
  const auto by_id = [](const Straggler& a, const Straggler& b) { return a.body.id < b.body.id; };
  const auto fresh = stragglers_.begin() + static_cast<ptrdiff_t>(sorted_);
  if (!std::is_sorted(fresh, stragglers_.end(), by_id)) std::sort(fresh, stragglers_.end(), by_id);
  std::inplace_merge(stragglers_.begin(), fresh, stragglers_.end(), by_id);
  sorted_ = stragglers_.size();
}

void StateFeed::straggle_pending(const Ledger& ledger, const View& view) {
  miss_sample(view);
  for (const BodyRef body : channel_->pending()) {
    if (ledger[body.slot].id != body.id || !in_step(view, body.slot)) continue;
    straggle({body, channel_->packs(ledger[body.slot]) ? channel_->track(body) : wire::Track()});
  }
}

void StateFeed::send(const Ledger& ledger, Straggler& straggler, Scratch& scratch) {
  const Ledger::Body& body = ledger[straggler.body.slot];
  straggler.sent = ledger.version();
  straggler.waited = 0;
  straggler.added = false;
  Record record{straggler.body.id, straggler.body.slot};
  if (channel_->packs(body)) {
    const wire::Pose pose = wire::quantise(encoding::to_fb(body.state), channel_->precision());
    if (pose == straggler.track.pose) return;
    record.source = &scratch.codes;
    record.first_bit = static_cast<uint32_t>(scratch.codes.size_bits());
    wire::write_record(scratch.codes, straggler.track, pose, ledger.tick(), channel_->precision());
    record.size_bits = static_cast<uint32_t>(scratch.codes.size_bits()) - record.first_bit;
  }
  scratch.records.push_back(record);
}

bool StateFeed::surely_fits(size_t max_bytes, const Scratch& scratch) const {
  if (max_bytes == SIZE_MAX) return true;
  size_t bits = stragglers_.size() * kStragglerBits;
  room::BodyNumber next_id = 0;
  for (const uint32_t index : scratch.in_step) {
    const Record& record = channel_->records()[index];
    bits += record.size_bits + (record.id == next_id ? 0 : kRunBits);
    next_id = record.id + 1;
  }
  return bits / 8 <= max_bytes;
}

void StateFeed::send_all(const Ledger& ledger, Scratch& scratch) {
  const std::span<const Record> shared = channel_->records();
  std::vector<Record>& records = scratch.records;
  records.resize(scratch.in_step.size());
  std::ranges::transform(scratch.in_step, records.begin(), [&](uint32_t index) { return shared[index]; });
  for (Straggler& straggler : stragglers_) {
    if (straggler.sent < ledger[straggler.body.slot].changed) send(ledger, straggler, scratch);
  }
  std::ranges::inplace_merge(records, records.begin() + std::ssize(scratch.in_step), {}, &Record::id);
}

void StateFeed::send_most_urgent(const Ledger& ledger, const View& view, size_t max_bytes, Scratch& scratch) {
  const std::span<const Record> shared = channel_->records();
  std::vector<Scratch::Bid>& bids = scratch.bids;
  bids.clear();
  scratch.records.clear();
  for (const uint32_t index : scratch.in_step) {
    bids.push_back({urgency(ledger, shared[index].slot, view.center(), 0), index, false});
  }
  for (uint32_t index = 0; index < stragglers_.size(); ++index) {
    Straggler& straggler = stragglers_[index];
    if (straggler.added) {
      send(ledger, straggler, scratch);
    } else if (straggler.sent < ledger[straggler.body.slot].changed) {
      bids.push_back({urgency(ledger, straggler.body.slot, view.center(), straggler.waited++), index, true});
    }
  }

  // Bodies that were added have been paid for with their descriptions.
  const auto less_urgent = [](const auto& a, const auto& b) { return a.urgency < b.urgency; };
  std::make_heap(bids.begin(), bids.end(), less_urgent);
  for (size_t bits = 0; !bids.empty() && bits / 8 < max_bytes; bids.pop_back()) {
    std::pop_heap(bids.begin(), bids.end(), less_urgent);
    const size_t count = scratch.records.size();
    if (bids.back().straggler) {
      send(ledger, stragglers_[bids.back().index], scratch);
    } else {
      scratch.records.push_back(shared[bids.back().index]);
    }
    if (scratch.records.size() > count) bits += scratch.records.back().size_bits + kRunBits;
  }
  std::ranges::sort(scratch.records, {}, &Record::id);

  partial_ = !bids.empty();
  for (const Scratch::Bid& bid : bids) {
    if (bid.straggler) continue;
    const Record& record = shared[bid.index];
    straggle({.body = {record.id, record.slot}, .track = channel_->track_before(bid.index), .waited = 1});
  }
  sort_stragglers();
}

bool StateFeed::caught_up(const Ledger& ledger, const Straggler& straggler) {
  const Ledger::Body& body = ledger[straggler.body.slot];
  if (straggler.sent < body.changed) return false;
  return !channel_->packs(body) ||
         wire::same_future(straggler.track, channel_->track(straggler.body, straggler.track), ledger.tick());
}

}  // namespace arbiter::replication
