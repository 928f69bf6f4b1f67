#include "client/cpp/library/timeline.hpp"

#include <algorithm>

#include "client/cpp/library/motion.hpp"

namespace arbiter::client {
namespace {

/// A guess gets worse than standing still after about this long.
constexpr double kMaxExtrapolation_s = 0.25;
constexpr double kCorrectionFade_s = 0.08;  // The time constant.
/// A larger error is a teleport, and is shown as one.
constexpr float kMaxCorrection_m = 3;

}  // namespace

void Timeline::push(Delta delta, Time now) {
  if (delta.reset) {
    own_ = {};
    clock_.jump(delta.tick);
  } else if (delta.tick > newest_tick_) {
    clock_.add_arrival(delta.tick, delta.tick - newest_tick_, now);
  }
  newest_tick_ = delta.tick;
  deltas_.push_back(std::move(delta));
}

void Timeline::set_own(uint32_t id, const BodyState& state, const ServerClock& server, Time now) {
  const bool same_body = own_.id == id;
  const BodyState drawn = own_state(server, now);
  own_ = {.id = id, .tick = newest_tick_, .state = state, .corrected = now};
  const BodyState right = own_state(server, now);
  if (!same_body || length(drawn.position - right.position) > kMaxCorrection_m) return;
  own_.shift = drawn.position - right.position;
  own_.turn = turn_between(right.rotation, drawn.rotation);
}

const Picture& Timeline::draw(const ServerClock& server, Time now) {
  picture_.reset = false;
  picture_.removed.clear();
  picture_.added.clear();
  picture_.events.clear();
  const double limit = newest_tick_ + (server.rate() == 0 ? 0 : kMaxExtrapolation_s * tick_rate);
  picture_.tick = clock_.advance(server.rate(), limit, now);

  // What came before a reset is of another timeline, so it is played out at once.
  auto resets = std::ranges::count(deltas_, true, &Delta::reset);
  for (; !deltas_.empty(); deltas_.pop_front()) {
    Delta& delta = deltas_.front();
    if (!opened_) open(delta);
    const bool past = resets > 0 || delta.tick <= picture_.tick;
    hand_over_events(delta, past ? HUGE_VAL : picture_.tick);
    if (!past) break;
    close(delta);
    resets -= delta.reset ? 1 : 0;
  }

  place_movers();
  if (const auto own = picture_.world.bodies.find(own_.id); own != picture_.world.bodies.end()) {
    own->second.state = own_state(server, now);
  }
  return picture_;
}

/// A body shows from the snapshot before the one that adds it, since events in between may name it.
void Timeline::open(const Delta& delta) {
  World& world = picture_.world;
  if (delta.reset) {
    world.bodies.clear();
    world.values.clear();
    movers_.clear();
    picture_.reset = true;
    picture_.added.clear();
    picture_.removed.clear();
  }
  for (const Body& body : delta.added) {
    world.bodies[body.info->id] = body;
    picture_.added.push_back(body.info->id);
  }
  for (const auto& [id, state] : delta.updates) {
    const auto [mover, fresh] = movers_.try_emplace(id);
    if (fresh) {
      Body& body = world.bodies.at(id);
      mover->second = {&body, body.state, world.tick, body.state};
    }
    mover->second.to = &state;
  }
  opened_ = true;
  next_event_ = 0;
}

void Timeline::close(const Delta& delta) {
  for (auto entry = movers_.begin(); entry != movers_.end();) {
    Mover& mover = entry->second;
    const bool updated = mover.to != nullptr;
    if (updated) mover = {mover.body, *mover.to, delta.tick};
    const bool stopped = mover.sent.asleep || (!updated && !delta.partial);
    if (stopped) mover.sent.velocity = mover.sent.angular_velocity = {};
    mover.body->state = mover.from = coast(mover.sent, delta.tick - mover.sent_tick);
    entry = stopped ? movers_.erase(entry) : std::next(entry);
  }
  for (const uint32_t id : delta.removed) {
    movers_.erase(id);
    picture_.world.bodies.erase(id);
    // One that came and went between two pictures is in neither list.
    if (std::erase(picture_.added, id) == 0) picture_.removed.push_back(id);
  }
  delta.apply_rest(picture_.world);
  opened_ = false;
}

void Timeline::hand_over_events(Delta& delta, double tick) {
  for (; next_event_ < delta.events.size() && delta.events[next_event_].tick <= tick; ++next_event_) {
    picture_.events.push_back(std::move(delta.events[next_event_]));
  }
}

void Timeline::place_movers() {
  const Delta* next = deltas_.empty() ? nullptr : &deltas_.front();
  const double start = picture_.world.tick;
  const auto share =
      static_cast<float>(next ? std::clamp((picture_.tick - start) / (next->tick - start), 0.0, 1.0) : 0);
  for (auto& [id, mover] : movers_) {
    if (mover.to != nullptr) {
      mover.body->state = interpolate(mover.from, *mover.to, share);
    } else if (next == nullptr || next->partial) {
      mover.body->state = coast(mover.sent, picture_.tick - mover.sent_tick);
    } else {
      mover.body->state = interpolate(mover.from, mover.sent, share);
    }
  }
}

BodyState Timeline::coast(const BodyState& state, double ticks) const {
  return extrapolate(state, static_cast<float>(std::clamp(ticks / tick_rate, 0.0, kMaxExtrapolation_s)));
}

BodyState Timeline::own_state(const ServerClock& server, Time now) const {
  BodyState state = server.rate() == 0 ? own_.state : coast(own_.state, server.tick(now) - own_.tick);
  const auto left =
      static_cast<float>(std::exp(-std::max(seconds(now - own_.corrected), 0.0) / kCorrectionFade_s));
  state.position = state.position + own_.shift * left;
  state.rotation = turned(state.rotation, own_.turn * left);
  return state;
}

}  // namespace arbiter::client
