#include "replication/replicator.hpp"

#include <cassert>
#include <exception>
#include <utility>

namespace arbiter::replication {
namespace {

/// How many bodies may come into view, over all of a room's clients: for each tick, and saved up. When those
/// are used, each client still gets an equal share of one tick's.
constexpr ptrdiff_t kAdmissionsPerTick = 1024;
constexpr ptrdiff_t kSavedAdmissions = 3072;

/// Each phase encodes the bodies again, so a new one is worth it only past this many clients.
constexpr long kClientsPerPhase = 64;
constexpr uint32_t kMaxPhases = 4;

/// Fewer are not worth waking a thread for.
constexpr size_t kSnapshotsPerThread = 24;

}  // namespace

uint32_t interval_for(float snapshot_rate, float tick_rate) {
  return static_cast<uint32_t>(clamp(std::floor(tick_rate / snapshot_rate + 0.5F), 1, max(tick_rate, 1)));
}

Replicator::Replicator(ReplicatedState world, const Settings& settings,
                       std::shared_ptr<GeometryStore> geometry)
    : world_(std::move(world)),
      settings_(settings),
      geometry_(std::move(geometry)),
      admissions_(kSavedAdmissions) {}

Replicator::Replicator(const room::Frame& whole, const Settings& settings,
                       std::shared_ptr<GeometryStore> geometry)
    : Replicator(ReplicatedState(settings), settings, std::move(geometry)) {
  advance(whole);
}

void Replicator::advance(const room::Frame& frame) {
  size_t description_bytes = 0;
  for (const auto& body : frame.added) {
    const room::BodyDescription& description = body->description;
    description_bytes += geometry_->adopt(description.def.shape) + description.tag.text().size();
  }
  for (const auto& body : frame.redefined) geometry_->adopt(body->description.def.shape);
  world_.apply(frame, description_bytes, event_detail_, room_);
  for (const auto& scratch : scratches_) scratch->shared_events.clear();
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
  admissions_ = std::min(admissions_ + kAdmissionsPerTick, kSavedAdmissions);
  const auto present = std::ranges::count_if(clients_, [](const auto& client) { return client != nullptr; });
  admissions_each_ = kAdmissionsPerTick / std::max<ptrdiff_t>(present, 1);
}

void Replicator::reset(const room::Frame& whole) {
  // The old bodies are held meanwhile, so that the store keeps the geometry that clients have already.
  const ReplicatedState old = std::exchange(world_, ReplicatedState(settings()));
  for (const auto& scratch : scratches_) {
    scratch->players = {};
    scratch->wheels = {};
  }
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

Outcome Replicator::prepare(Subscriber& client, bool force, Time now) {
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
  return Outcome::sent;
}

// Snapshots differ in cost, and a thread may start late, so each thread takes the next that is left.
void Replicator::write_due(SnapshotSource& source, physics::Executor& executor) {
  const auto threads =
      static_cast<uint32_t>(std::clamp<size_t>(due_.size() / kSnapshotsPerThread, 1, executor.workers()));
  while (scratches_.size() < threads) scratches_.push_back(std::make_unique<SnapshotScratch>());

  const auto queries_room = [&](const SnapshotRequest* request) {
    return at(request->client).queries_room();
  };
  const auto first_shared = static_cast<size_t>(
      threads == 1 ? std::ssize(due_) : std::ranges::partition(due_, queries_room).begin() - due_.begin());
  std::atomic<size_t> next = first_shared;
  std::atomic_flag failed;
  std::exception_ptr failure;  // An executor's tasks may not throw.
  executor.for_each(threads, 1, [&](uint32_t share, uint32_t /*end*/, uint32_t /*worker*/) {
    const auto write_one = [&](const SnapshotRequest* request) {
      at(request->client).write(source, request->input, *scratches_[share], *request->out);
    };
    try {
      if (share == 0) std::ranges::for_each(std::span(due_).first(first_shared), write_one);
      for (size_t index = next++; index < due_.size(); index = next++) write_one(due_[index]);
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void Replicator::write(std::span<SnapshotRequest> requests, Time now, physics::Executor& executor) {
  due_.clear();
  for (SnapshotRequest& request : requests) {
    request.outcome = prepare(at(request.client), request.force, now);
    if (request.outcome == Outcome::sent) due_.push_back(&request);
  }
  if (due_.empty()) return;

  SnapshotSource source{world_, settings_, *geometry_, room_, now, admissions_, admissions_each_};
  write_due(source, executor);
  admissions_ = std::max<ptrdiff_t>(source.admissions, 0);
  for (const auto& scratch : scratches_) {
    for (const auto& [channel, body, track] : std::exchange(scratch->states.seeds, {}))
      channel->track(body, track);
  }
}

Outcome Replicator::write(ClientId client, uint32_t input, bool force, Time now, std::vector<uint8_t>& out) {
  SnapshotRequest request{client, input, force, &out};
  write({&request, 1}, now, physics::serial_executor());
  return request.outcome;
}

}  // namespace arbiter::replication
