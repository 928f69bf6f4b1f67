#include "client/cpp/library/interpolator.hpp"

#include <algorithm>

#include "client/cpp/library/motion.hpp"

namespace arbiter::client {
namespace {

/// Past this, dead reckoning is more often wrong than standing still.
constexpr double kMaxExtrapolation_s = 0.25;
constexpr double kCorrectionFade_s = 0.08;  // The time constant.
/// A larger error is a teleport, and is not smoothed.
constexpr float kMaxCorrection_m = 3;

}  // namespace

void Interpolator::push(Delta delta, Time now) {
  if (delta.reset) {
    local_ = {};
    clock_.jump(delta.tick);
  } else if (delta.tick > newest_tick_) {
    clock_.add_arrival(newest_tick_, now);
  }
  newest_tick_ = delta.tick;
  deltas_.push_back(std::move(delta));
}

void Interpolator::set_local(Local which, uint32_t id, const BodyState& state, const ServerClock& server,
                             Time now) {
  LocalBody& local = local_[static_cast<size_t>(which)];
  const bool smooth = local.id == id && server.rate() != 0;  // A paused room is drawn exactly.
  const BodyState drawn = present_state(local, server, now);
  local = {.id = id, .tick = newest_tick_, .state = state, .corrected = now};
  const BodyState right = present_state(local, server, now);
  if (!smooth || length(drawn.position - right.position) > kMaxCorrection_m) return;
  local.shift = drawn.position - right.position;
  local.turn = rotation_between(right.rotation, drawn.rotation);
}

Picture& Interpolator::draw(const World& newest, const ServerClock& server, Time now) {
  picture_.reset = false;
  picture_.removed.clear();
  picture_.added.clear();
  picture_.events.clear();
  picture_.redefined.clear();
  const double limit = newest_tick_ + (server.rate() == 0 ? 0 : kMaxExtrapolation_s * tick_rate);
  picture_.tick = clock_.advance(server.rate(), limit, now);

  // Nothing is interpolated across a reset, so earlier snapshots are played out at once.
  auto resets = std::ranges::count(deltas_, true, &Delta::reset);
  for (; !deltas_.empty(); deltas_.pop_front()) {
    Delta& delta = deltas_.front();
    if (!opened_) open(delta);
    const bool past = resets > 0 || delta.tick <= picture_.tick;
    release_events(delta, past ? HUGE_VAL : picture_.tick);
    if (!past) break;
    close(delta);
    resets -= delta.reset ? 1 : 0;
  }

  pose_moving_bodies();
  for (const LocalBody& local : local_) pose_local(local, newest, server, now);

  std::vector<uint32_t>& redefined = picture_.redefined;
  std::ranges::sort(redefined);
  redefined.erase(std::ranges::unique(redefined).begin(), redefined.end());
  std::erase_if(redefined, [&](uint32_t id) {
    return !picture_.world.bodies.contains(id) || std::ranges::count(picture_.added, id) > 0;
  });
  return picture_;
}

/// A body shows from the snapshot before the one that adds it, since events in between may name it.
void Interpolator::open(const Delta& delta) {
  World& world = picture_.world;
  if (delta.reset) {
    clear_bodies_and_values(world);
    moving_.clear();
    picture_.reset = true;
    picture_.added.clear();
    picture_.removed.clear();
  }
  delta.add_geometry(world);
  for (const auto& [body, player, wheels, values] : delta.added) {
    const uint32_t id = body.info->id;
    world.bodies[id] = body;
    if (player) world.players[id] = *player;
    if (!wheels.empty()) world.wheels[id] = wheels;
    if (!values.empty()) world.body_values[id] = values;
    picture_.added.push_back(id);
  }
  for (const auto& [id, state] : delta.updates) {
    const auto found = world.bodies.find(id);
    if (found == world.bodies.end()) continue;
    Body& body = found->second;
    moving_.try_emplace(id, MovingBody{&body, body.state, world.tick, body.state}).first->second.to = &state;
  }
  open_components(delta);
  opened_ = true;
  next_event_ = 0;
}

void Interpolator::open_components(const Delta& delta) {
  World& world = picture_.world;
  for (const auto& [id, to] : delta.players) {
    const auto found = world.players.find(id);
    if (found != world.players.end()) looks_.push_back({&found->second, found->second, to});
  }
  for (const auto& [id, to] : delta.wheels) {
    const auto found = world.wheels.find(id);
    if (found == world.wheels.end() || found->second.size() != to.size()) continue;
    const auto moving = moving_.find(id);
    const bool moves = moving != moving_.end() && moving->second.to != nullptr;
    const BodyState start = moves ? moving->second.from : BodyState{},
                    end = moves ? *moving->second.to : start;
    const std::vector<Wheel>& wheels = world.bodies.at(id).info->wheels;
    for (size_t i = 0; i < to.size(); ++i) {
      const float expected_roll_rad = roll_over(wheels[i], end.rotation, end.position - start.position);
      wheels_.push_back({&found->second[i], found->second[i], to[i], expected_roll_rad});
    }
  }
}

void Interpolator::redefine(const std::shared_ptr<const BodyInfo>& info) {
  const auto body = picture_.world.bodies.find(info->id);
  if (body == picture_.world.bodies.end() || body->second.info == info) return;
  // Its wheels may move in memory.
  if (const auto wheels = picture_.world.wheels.find(info->id); wheels != picture_.world.wheels.end()) {
    for (const WheelState& wheel : wheels->second)
      std::erase_if(wheels_, [&](const MovingWheel& moving) { return moving.drawn == &wheel; });
  }
  describe_body(picture_.world, info);
  picture_.redefined.push_back(info->id);
}

void Interpolator::close(const Delta& delta) {
  looks_.clear();
  wheels_.clear();
  for (const auto& info : delta.redefined) {
    if (std::ranges::count(local_, info->id, &LocalBody::id) == 0) redefine(info);
  }
  for (auto entry = moving_.begin(); entry != moving_.end();) {
    MovingBody& moving = entry->second;
    const bool updated = moving.to != nullptr;
    if (updated) moving = {moving.body, *moving.to, delta.tick};
    const bool stopped = moving.sent.asleep || (!updated && !delta.partial);
    if (stopped) moving.sent.velocity = moving.sent.angular_velocity = {};
    moving.body->state = moving.from = dead_reckon(moving.sent, delta.tick - moving.sent_tick);
    entry = stopped ? moving_.erase(entry) : std::next(entry);
  }
  for (const uint32_t id : delta.removed) {
    moving_.erase(id);
    if (!remove_body(picture_.world, id)) continue;
    // One that came and went between two pictures is in neither list.
    if (std::erase(picture_.added, id) == 0) picture_.removed.push_back(id);
  }
  delta.finish(picture_.world);
  opened_ = false;
}

void Interpolator::release_events(Delta& delta, double tick) {
  for (; next_event_ < delta.events.size() && delta.events[next_event_].tick <= tick; ++next_event_) {
    picture_.events.push_back(std::move(delta.events[next_event_]));
  }
}

void Interpolator::pose_moving_bodies() {
  const Delta* next = deltas_.empty() ? nullptr : &deltas_.front();
  const double start = picture_.world.tick;
  const auto share =
      static_cast<float>(next ? std::clamp((picture_.tick - start) / (next->tick - start), 0.0, 1.0) : 0);
  for (auto& [id, moving] : moving_) {
    if (moving.to != nullptr) {
      moving.body->state = interpolate(moving.from, *moving.to, share);
    } else if (next == nullptr || next->partial) {
      moving.body->state = dead_reckon(moving.sent, picture_.tick - moving.sent_tick);
    } else {
      moving.body->state = interpolate(moving.from, moving.sent, share);
    }
  }
  for (const auto& [drawn, from, to] : looks_) *drawn = interpolate(from, to, share);
  for (const auto& [drawn, from, to, roll] : wheels_) *drawn = interpolate(from, to, roll, share);
}

/// All of it is taken from the newest snapshot, or a crouching walker would be drawn sunk into the floor.
void Interpolator::pose_local(const LocalBody& local, const World& newest, const ServerClock& server,
                              Time now) {
  World& world = picture_.world;
  const uint32_t id = local.id;
  if (!world.bodies.contains(id)) return;
  world.bodies.at(id).state = present_state(local, server, now);
  if (!newest.bodies.contains(id)) return;
  redefine(newest.bodies.at(id).info);
  if (newest.players.contains(id)) world.players[id] = newest.players.at(id);

  const std::vector<Wheel>& wheels = newest.bodies.at(id).info->wheels;
  const Vec3 travel = local.state.velocity * (local.state.asleep ? 0 : lead_s(local, server, now));
  for (size_t i = 0; i < wheels.size(); ++i)
    world.wheels.at(id)[i] =
        rolled(newest.wheels.at(id)[i], roll_over(wheels[i], local.state.rotation, travel));
}

BodyState Interpolator::dead_reckon(const BodyState& state, double ticks) const {
  return extrapolate(state, extrapolation_s(ticks));
}

float Interpolator::extrapolation_s(double ticks) const {
  return static_cast<float>(std::clamp(ticks / tick_rate, 0.0, kMaxExtrapolation_s));
}

/// How far past its newest state a local body is drawn.
float Interpolator::lead_s(const LocalBody& local, const ServerClock& server, Time now) const {
  return server.rate() == 0 ? 0 : extrapolation_s(server.tick(now) - local.tick);
}

BodyState Interpolator::present_state(const LocalBody& local, const ServerClock& server, Time now) const {
  BodyState state = extrapolate(local.state, lead_s(local, server, now));
  // The snapshot that a room pauses on may come before the news of the pause.
  if (server.rate() == 0) return state;
  const auto left =
      static_cast<float>(std::exp(-std::max(seconds(now - local.corrected), 0.0) / kCorrectionFade_s));
  state.position = state.position + local.shift * left;
  state.rotation = rotated(state.rotation, local.turn * left);
  return state;
}

}  // namespace arbiter::client
