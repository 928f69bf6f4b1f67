#include "replication/replicator.hpp"

#include <cassert>
#include <utility>

namespace arbiter::replication {
namespace {

/// How many bodies may come into view, over all of a room's clients: for each tick, and saved up. When those
/// are used, each client still gets an equal share of one tick's.
constexpr size_t kAdmissionsPerTick = 1024;
constexpr size_t kSavedAdmissions = 3072;

/// Each phase encodes the bodies again, so a new one is worth it only past this many clients.
constexpr long kClientsPerPhase = 64;
constexpr uint32_t kMaxPhases = 4;

}  // namespace

uint32_t interval_for(float snapshot_rate, float tick_rate) {
  return static_cast<uint32_t>(clamp(std::floor(tick_rate / snapshot_rate + 0.5F), 1, max(tick_rate, 1)));
}

Replicator::Replicator(ReplicatedState world, const Settings& settings,
                       std::shared_ptr<GeometryStore> geometry)
    : world_(std::move(world)) {
  scratch_.settings = settings;
  scratch_.geometry = std::move(geometry);
  scratch_.admissions = kSavedAdmissions;
}

Replicator::Replicator(const room::Frame& whole, const Settings& settings,
                       std::shared_ptr<GeometryStore> geometry)
    : Replicator(ReplicatedState(settings), settings, std::move(geometry)) {
  advance(whole);
}

void Replicator::advance(const room::Frame& frame) {
  size_t description_bytes = 0;
  for (const auto& body : frame.added) {
    const room::BodyDescription& description = body->description;
    description_bytes += scratch_.geometry->adopt(description.def.shape) + description.tag.text().size();
  }
  for (const auto& body : frame.redefined) scratch_.geometry->adopt(body->description.def.shape);
  world_.apply(frame, description_bytes, event_detail_, scratch_.room);
  scratch_.shared_events.clear();
  trim_journal();
  std::erase_if(channels_, [](const auto& channel) { return channel.use_count() == 1; });
  for (const auto& channel : channels_) channel->note_changes(world_);
  grant_admissions();
}

// Gives up on the clients that are too far behind, and drops the entries that all the others have read.
void Replicator::trim_journal() {
  Journal::Cursor keep = world_.journal().end();
  for (const auto& client : clients_) {
    const std::optional<Journal::Cursor> cursor = client ? client->cursor() : std::nullopt;
    if (!cursor) continue;
    if (static_cast<float>(world_.version() - client->sent()) > settings().tick_rate &&
        world_.journal().bytes_from(*cursor) > settings().max_backlog_bytes) {
      client->start_over(client->subscription(), channel_for(client->subscription()), /*overrun=*/true);
    } else {
      keep = std::min(keep, *cursor);
    }
  }
  world_.trim(keep);
}

void Replicator::grant_admissions() {
  scratch_.admissions = std::min(scratch_.admissions + kAdmissionsPerTick, kSavedAdmissions);
  const auto present = std::ranges::count_if(clients_, [](const auto& client) { return client != nullptr; });
  scratch_.admissions_each = kAdmissionsPerTick / std::max<size_t>(present, 1);
}

void Replicator::reset(const room::Frame& whole) {
  // The old bodies are held meanwhile, so that the store keeps the geometry that clients have already.
  const ReplicatedState old = std::exchange(world_, ReplicatedState(settings()));
  scratch_.players = {};
  scratch_.wheels = {};
  channels_.clear();
  for (const auto& client : clients_) {
    if (client) client->restart(channel_for(client->subscription()));
  }
  advance(whole);
}

// Many clients are spread over the ticks of their interval, so that no one tick has to write to them all.
std::shared_ptr<Channel> Replicator::channel_for(const Subscription& subscription) {
  const wire::Precision precision(settings().steps_per_metre, settings().rotation_steps);
  assert(wire::is_valid(precision) && subscription.interval_ticks > 0);
  event_detail_.codes |= subscription.packed;
  event_detail_.onsets |= subscription.events || settings().least_impact != Impact{};
  const std::shared_ptr<Channel>* emptiest = nullptr;
  for (uint32_t phase = 0; phase < std::min(subscription.interval_ticks, kMaxPhases); ++phase) {
    const auto found = std::ranges::find_if(
        channels_, [&](const auto& channel) { return channel->serves(subscription, phase); });
    if (found == channels_.end())
      return channels_.emplace_back(std::make_shared<Channel>(subscription, phase, precision));
    if (found->use_count() <= kClientsPerPhase) return *found;
    if (emptiest == nullptr || found->use_count() < emptiest->use_count()) emptiest = &*found;
  }
  return *emptiest;
}

ClientId Replicator::add(const Subscription& subscription) {
  auto free = std::find(clients_.begin(), clients_.end(), nullptr);
  if (free == clients_.end()) free = clients_.emplace(free);
  *free = std::make_unique<Subscriber>(subscription, settings(), channel_for(subscription));
  return static_cast<ClientId>(free - clients_.begin());
}

void Replicator::resume(ClientId id, const Subscription& subscription, uint32_t last_snapshot, Time now,
                        std::vector<uint8_t>& out) {
  Subscriber& client = at(id);
  if (client.overrun() || subscription != client.subscription() ||
      !client.window().resend_after(last_snapshot, now, out)) {
    client.start_over(subscription, channel_for(subscription), /*overrun=*/false);
  }
}

Outcome Replicator::write(ClientId id, uint32_t input, bool force, Time now, std::vector<uint8_t>& out) {
  Subscriber& client = at(id);
  if (client.overrun()) return Outcome::overrun;
  Channel& channel = client.channel();
  const bool snapshot_tick = channel.is_snapshot_tick(world_.tick());
  const bool due = force ? !client.up_to_date(world_)
                         : !client.cursor() || (snapshot_tick && client.sent() != world_.version());
  if (!due) return Outcome::nothing;
  if (!client.window().has_room(now)) return Outcome::held;

  // A paused room has no ticks to grant admissions.
  if (force && now - granted_ > std::chrono::duration<float>(1 / settings().tick_rate)) {
    granted_ = now;
    grant_admissions();
  }
  if (snapshot_tick && channel.sampled() != world_.version()) {
    for (const auto& each : clients_) {
      if (each && &each->channel() == &channel) each->miss_sample();
    }
    channel.sample(world_);
  }
  client.write(world_, input, now, scratch_, out);
  return Outcome::sent;
}

}  // namespace arbiter::replication
