#include "replication/subscriber.hpp"

namespace arbiter::replication {
namespace {

// The most bodies that one snapshot admits: enough to fill a view quickly, without delaying a tick.
constexpr size_t kMaxAdmissions = 2048;
constexpr ptrdiff_t kMinAdmissions = 8;  // However many others are joining.
constexpr size_t kMaxGeometryBytes = 256 << 10;

// Under a budget, a quarter each may go to bodies that come into view, to geometry, and to players and
// wheels. States get what is left, but never less than a quarter, so that they flow whatever the events take.
constexpr size_t kShares = 4;
constexpr size_t kAdmissionBytes = 128;  // About: a description, a first state and an open pair.
constexpr size_t kEnvelopeBytes = 176;   // About: the tables round it all, and the player's own state.

/// Bytes a second for a predictor, or a quarter of the client's budget if that is less.
constexpr double kPredictionRate = 13'000;

using Builder = flatbuffers::FlatBufferBuilder;

// An empty list is left out.
template <class Value>
auto scalars(Builder& builder, std::span<const Value> values) {
  return values.empty() ? flatbuffers::Offset<flatbuffers::Vector<Value>>()
                        : builder.CreateVector(values.data(), values.size());
}

template <class Struct>
auto structs(Builder& builder, const std::vector<Struct>& values) {
  return values.empty() ? flatbuffers::Offset<flatbuffers::Vector<const Struct*>>()
                        : builder.CreateVectorOfStructs(values);
}

template <class Table, class Value, class Write>
List<Table> tables(Builder& builder, const std::vector<Value>& values, Write write) {
  if (values.empty()) return {};
  return encoding::write_list(builder, values, write);
}

List<wire::Value> write_values(Builder& builder, const std::vector<SnapshotEvents::Value>& values) {
  return tables<wire::Value>(builder, values, [&](const SnapshotEvents::Value& value) {
    const auto key = builder.CreateString(value.key.data(), value.key.size());
    return wire::CreateValue(builder, key, builder.CreateString(value.text.data(), value.text.size()),
                             value.body, value.tick);
  });
}

std::optional<wire::BodyUpdate> exact_state(const ReplicatedState& world, room::BodyNumber id) {
  const Slot slot = world.slot_of(id);
  if (slot == kNoSlot) return {};
  return wire::BodyUpdate(id, encoding::to_fb(world[slot].state));
}

}  // namespace

Subscriber::Subscriber(const Subscription& subscription, const Settings& settings,
                       std::shared_ptr<Channel> channel)
    : subscription_(subscription), view_(settings, subscription_), states_(std::move(channel)) {
  if (subscription.player || subscription.body != 0) view_.follow(subscription.body);
}

void Subscriber::restart(std::shared_ptr<Channel> channel) {
  view_.clear();
  states_ = StateSelector(std::move(channel));
  players_ = ComponentSelector<PlayerTable>(subscription_.packed);
  wheels_ = ComponentSelector<WheelTable>(subscription_.packed);
  prediction_ = {};
  cursor_.reset();
}

void Subscriber::start_over(const Subscription& subscription, std::shared_ptr<Channel> channel,
                            bool overrun) {
  overrun_ = overrun;
  subscription_ = subscription;
  restart(std::move(channel));
  if (subscription.player || subscription.body != 0) view_.follow(subscription.body);
  geometry_ = {};
  window_.abandon();
}

void Subscriber::follow(room::BodyNumber body) {
  subscription_.body = body;
  view_.follow(body);
}

size_t Subscriber::budget_bytes(const Settings& settings) const {
  if (subscription_.byte_budget == 0) return SIZE_MAX;
  return std::max(static_cast<size_t>(subscription_.byte_budget * interval(settings).count()),
                  kMinSnapshotBytes);
}

std::chrono::duration<double> Subscriber::interval(const Settings& settings) const {
  return std::chrono::duration<double>(subscription_.interval_ticks) / settings.tick_rate;
}

/// Brings the view up to date, which fills `scratch.changes`, and encodes the events.
const EncodedEvents& Subscriber::gather(SnapshotSource& source, SnapshotScratch& scratch) {
  const ReplicatedState& world = source.world;
  SnapshotEvents& changes = scratch.changes;
  changes.clear();
  if (!cursor_) view_.add_values(world, 0, changes);

  const Journal::Cursor from = cursor_.value_or(world.journal().end());
  const SharedEvents::Lookup shared =
      view_.knows_everything() ? scratch.shared_events.find(subscription_, from) : SharedEvents::Lookup();
  view_.read_journal(world, from, !shared.ready, changes);

  const size_t spawned = changes.added.size();
  const size_t affordable = budget_bytes(source.settings) / kShares / kAdmissionBytes + 1;
  const size_t granted = std::max({source.admissions.load(), source.admissions_each, kMinAdmissions});
  view_.update(world, std::min({granted, kMaxAdmissions, affordable}), changes);
  source.admissions -= static_cast<ptrdiff_t>(changes.added.size() - spawned);

  EncodedEvents& events = shared.events ? *shared.events : scratch.events;
  if (!shared.ready)
    events.encode(changes, world.tick(), subscription_.packed ? &channel().precision() : nullptr);
  return events;
}

List<wire::BodyInfo> Subscriber::describe(const SnapshotSource& source, std::span<const Slot> slots,
                                          SnapshotScratch& scratch) {
  std::vector<const room::BodyInfo*> bodies;
  bodies.reserve(slots.size());
  for (const Slot slot : slots) bodies.push_back(source.world[slot].info.get());
  std::vector<GeometryRef> needed;
  const List<wire::BodyInfo> list =
      source.geometry.describe(scratch.builder, bodies, needed, /*shares_shapes=*/subscription_.compact);
  if (!subscription_.geometry) return list;
  for (const GeometryRef& geometry : needed) geometry_.add(geometry);
  return list;
}

Subscriber::Components Subscriber::write_components(const ReplicatedState& world, size_t max_bytes,
                                                    SnapshotScratch& scratch) {
  Builder& builder = scratch.builder;
  const size_t each =
      world.players().items().empty() || world.wheels().items().empty() ? max_bytes : max_bytes / 2;
  const auto& chosen_players =
      players_.choose(world, world.players(), view_, scratch.changes, each, scratch.players);
  const auto& chosen_wheels =
      wheels_.choose(world, world.wheels(), view_, scratch.changes, each, scratch.wheels);
  if (subscription_.packed) {
    return {.packed_players = scalars(builder, chosen_players.packed.bytes()),
            .packed_vehicles = scalars(builder, chosen_wheels.packed.bytes())};
  }
  std::vector<wire::PlayerUpdate> players;
  players.reserve(chosen_players.items.size());
  for (const PlayerTable::Item* item : chosen_players.items) players.push_back(item->plain);
  return {structs(builder, players),
          tables<wire::VehicleUpdate>(builder, chosen_wheels.items, [&](const auto* item) {
            return wire::CreateVehicleUpdate(builder, item->id, structs(builder, item->plain));
          })};
}

Subscriber::Prediction Subscriber::write_prediction(const SnapshotSource& source, SnapshotScratch& scratch) {
  const ReplicatedState& world = source.world;
  if (!subscription_.predicts || !source.room) return {};
  assert(source.room->current_tick() == world.tick());
  const auto is_visible = [&](physics::BodyId body) { return view_.knows(world.slot_of(body.serial)); };
  const auto share_bytes = budget_bytes(source.settings) / kShares;
  const double budget =
      std::min(kPredictionRate * interval(source.settings).count(), static_cast<double>(share_bytes));
  PredictionFeed::Scratch& written = scratch.prediction;
  const auto bits = scalars(scratch.builder,
                            prediction_.write({*source.room, source.geometry, is_visible, subscription_.body,
                                               std::chrono::duration<float>(window_.round_trip()).count(),
                                               static_cast<float>(budget)},
                                              written));
  std::vector<const room::BodyInfo*> bodies;
  bodies.reserve(written.postures.size());
  for (const room::BodyInfo& posture : written.postures) bodies.push_back(&posture);
  const List<wire::BodyInfo> postures = source.geometry.describe(scratch.builder, bodies, written.geometry);
  for (const GeometryRef& geometry : std::exchange(written.geometry, {})) geometry_.add(geometry);
  written.postures.clear();
  return {bits, postures};
}

void Subscriber::write(SnapshotSource& source, uint32_t input, SnapshotScratch& scratch, wire::Bytes& out) {
  const ReplicatedState& world = source.world;
  Builder& builder = scratch.builder;
  const SnapshotEvents& changes = scratch.changes;
  const size_t budget = budget_bytes(source.settings);
  const EncodedEvents& events = gather(source, scratch);

  const auto added = describe(source, changes.added, scratch);
  const auto redefined = describe(source, changes.redefined, scratch);
  const auto plain_events = structs(builder, events.plain);
  const auto packed_events = scalars(builder, events.packed.bytes());
  const auto joints = tables<flatbuffers::String>(
      builder, events.broken_joints, [&](const std::string* name) { return builder.CreateString(*name); });
  const auto removed = scalars<uint32_t>(builder, changes.removed);
  const auto values = write_values(builder, changes.values);
  const auto body_values = write_values(builder, changes.body_values);
  const Components components = write_components(world, budget / kShares, scratch);
  const Prediction prediction = write_prediction(source, scratch);
  const auto geometry = geometry_.write(builder, std::min(budget / kShares, kMaxGeometryBytes));
  const auto forgotten = scalars<uint32_t>(builder, geometry_.take_forgotten());

  const size_t spent = builder.GetSize() + kEnvelopeBytes;
  const size_t left = budget == SIZE_MAX ? SIZE_MAX : budget - std::min(spent, budget - budget / kShares);
  const States& states = states_.write(world, view_, changes, left, scratch.states);
  const auto bodies = structs(builder, states.exact);
  const auto packed_bodies = scalars(builder, states.packed.bytes());

  const auto own = exact_state(world, subscription_.body);
  const auto driven = exact_state(world, world.driven_by(subscription_.body));
  const bool reset = !cursor_;
  const auto snapshot = wire::CreateSnapshot(
      builder, window_.next_sequence(), world.tick(), reset,
      reset && subscription_.packed ? &channel().precision() : nullptr, added, bodies, packed_bodies,
      plain_events, packed_events, joints, removed, values, geometry, forgotten, own ? &*own : nullptr, input,
      view_.joining(), states_.partial(), redefined, components.players, components.packed_players,
      components.vehicles, components.packed_vehicles, body_values, driven ? &*driven : nullptr,
      prediction.bits, prediction.postures, reset && subscription_.compact);

  const size_t start = out.size();
  wire::write_to_client(builder, snapshot, out);
  window_.send(std::span(out).subspan(start), std::chrono::duration_cast<Time>(interval(source.settings)),
               source.now);
  cursor_ = world.journal().end();
  sent_ = world.version();
}

}  // namespace arbiter::replication
