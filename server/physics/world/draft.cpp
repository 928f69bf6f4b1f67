#include "physics/world/checkpoint.hpp"
#include "physics/world_draft.hpp"

namespace arbiter::physics {
namespace {

/// A slice takes a small part of a step, whose time follows the bodies that are awake.
constexpr size_t kSliceBytesPerAwakeBody = 32;
constexpr size_t kLeastSliceBytes = ByteLog::kChunkBytes / 2;

/// Follows each item in the log, which is read backwards.
struct ItemTrailer {
  static constexpr uint32_t kPair = 1U << 31;

  uint32_t index = 0;  // A slot, or a position with kPair.
  uint32_t size = 0;
};

/// About what copy_awake() writes.
size_t awake_bytes(const World& world, const WorldState& state) {
  constexpr size_t kBodyBytes = 224;
  const WorldCounts counts = world.counts();
  const size_t pairs = state.pairs.active_count();
  return counts.awake * kBodyBytes + pairs * (sizeof(Pair) + sizeof(ItemTrailer)) +
         std::min<size_t>(counts.manifolds, 2 * pairs) * sizeof(Manifold);
}

void stop_logging(WorldState& world) {
  world.pairs.log_moves(nullptr);
  world.edits.reset();
}

}  // namespace

void log_changes(WorldState& world) {
  if (world.edits.use_count() == 1) return stop_logging(world);  // Its draft was abandoned.
  for (const BodyId body : world.changed) {
    if (!world.bodies.is_awake(body.slot)) world.edits->slots.push_back(body.slot);
  }
}

bool WorldDraft::advance(const World& world, OnBody on_body, bool at_once) {
  WorldState& state = *world.state_;
  // A world keeps one log, so a second draft cannot wait.
  at_once |= !edits_ && state.edits.use_count() > 1;

  const size_t before = items_.size();
  if (edits_) copy_edits(state, on_body);
  // With as much again as the edits took, the draft ends however busy the world is.
  const size_t slice = std::max(kSliceBytesPerAwakeBody * state.bodies.awake.size(), kLeastSliceBytes) +
                       (items_.size() - before);
  const size_t limit = at_once ? SIZE_MAX : items_.size() + slice;

  if (copy_idle(state, on_body, limit)) {
    const size_t left = limit - std::min(limit, items_.size());
    if (at_once || items_.spare_bytes() + left >= awake_bytes(world, state)) {
      copy_awake(state, on_body);
      if (std::exchange(edits_, nullptr)) stop_logging(state);
      return true;
    }
    items_.add_spare(left);
  }
  if (!edits_) {
    state.edits = edits_ = std::make_shared<EditLog>();
    state.pairs.log_moves(&edits_->pairs);
  }
  return false;
}

void WorldDraft::copy_edits(WorldState& world, OnBody on_body) {
  for (std::vector<uint32_t>* list : {&edits_->slots, &edits_->pairs}) {
    std::ranges::sort(*list);
    list->erase(std::ranges::unique(*list).begin(), list->end());
  }
  for (const uint32_t slot : edits_->slots) {
    if (slot < next_slot_ && !world.bodies.is_awake(slot)) copy_body(world, slot, on_body);
  }
  const size_t end = std::min<size_t>(next_pair_, world.pairs.all().size());
  for (const uint32_t position : edits_->pairs) {
    if (position >= world.pairs.active_count() && position < end) copy_pair(world, position);
  }
  edits_->slots.clear();
  edits_->pairs.clear();
}

bool WorldDraft::copy_idle(WorldState& world, OnBody on_body, size_t size_limit) {
  for (; next_slot_ < world.bodies.serials.size(); ++next_slot_) {
    if (world.bodies.is_awake(next_slot_)) continue;
    if (items_.size() >= size_limit) return false;
    copy_body(world, next_slot_, on_body);
  }
  next_pair_ = std::max(next_pair_, world.pairs.active_count());
  for (; next_pair_ < world.pairs.all().size(); ++next_pair_) {
    if (items_.size() >= size_limit) return false;
    copy_pair(world, next_pair_);
  }
  return true;
}

void WorldDraft::copy_awake(WorldState& world, OnBody on_body) {
  slots_ = static_cast<uint32_t>(world.bodies.serials.size());
  active_pairs_ = world.pairs.active_count();
  pairs_ = static_cast<uint32_t>(world.pairs.all().size());
  for (const uint32_t slot : world.bodies.awake) copy_body(world, slot, on_body);
  for (uint32_t position = 0; position < active_pairs_; ++position) copy_pair(world, position);
  save_counters(ArchiveWriter(counters_), world);
  save_slot_lists(ArchiveWriter(slot_lists_), world);
  save_joints_and_vehicles(ArchiveWriter(joints_and_vehicles_), world);
}

void WorldDraft::copy_body(WorldState& world, uint32_t slot, OnBody on_body) {
  const size_t start = items_.size();
  items_(world.bodies.serials[slot]);
  if (world.bodies.is_live(slot)) log_body(items_, world, slot);
  items_(ItemTrailer{slot, static_cast<uint32_t>(items_.size() - start)});
  on_body(world.bodies.id(slot));
}

void WorldDraft::copy_pair(WorldState& world, uint32_t position) {
  constexpr size_t kAhead = 8;
  const std::span<Pair> pairs = world.pairs.all();
  if (const Manifold* soon = pairs[std::min(position + kAhead, pairs.size() - 1)].manifolds) prefetch(soon);
  const size_t start = items_.size();
  log_pair(items_, pairs[position]);
  items_(ItemTrailer{position | ItemTrailer::kPair, static_cast<uint32_t>(items_.size() - start)});
}

std::vector<std::byte> WorldDraft::take_bytes() {
  using Item = std::span<const std::byte>;
  const std::vector<std::byte> log = items_.take();
  std::vector<Item> bodies(slots_), pairs(pairs_);
  for (size_t end = log.size(); end > 0;) {
    ItemTrailer trailer;
    std::memcpy(static_cast<void*>(&trailer), &log[end - sizeof trailer], sizeof trailer);
    end -= sizeof trailer + trailer.size;
    std::vector<Item>& items = (trailer.index & ItemTrailer::kPair) != 0 ? pairs : bodies;
    const uint32_t index = trailer.index & ~ItemTrailer::kPair;
    if (index < items.size() && items[index].empty()) items[index] = {&log[end], trailer.size};
  }

  std::vector<std::byte> bytes;
  bytes.reserve(log.size() + slot_lists_.size() + joints_and_vehicles_.size());
  ArchiveWriter write(bytes);
  const auto append = [&](Item item) { bytes.insert(bytes.end(), item.begin(), item.end()); };
  const std::span<const Item> slots = std::span(bodies).subspan(1);
  append(counters_);
  write(slots_, /*the world's own serial*/ uint32_t{0});
  for (const Item body : slots) append(body.first(sizeof(uint32_t)));
  append(slot_lists_);
  for (const Item body : slots) append(body.subspan(sizeof(uint32_t)));
  write(active_pairs_, pairs_);
  std::ranges::for_each(pairs, append);
  append(joints_and_vehicles_);
  return bytes;
}

}  // namespace arbiter::physics
