#include "host/rules/lag_compensator.hpp"

#include <algorithm>
#include <cmath>

#include "base/overloaded.hpp"
#include "host/rules/rewound_world.hpp"

namespace arbiter::host {

void LagCompensator::follow(std::span<const room::Command> commands, const room::Frame& frame,
                            const room::Mirror& mirror, bool has_clients) {
  for (const room::Command& command : commands) {
    if (const auto* set = std::get_if<room::SetLag>(&command)) lags_[room_.find(set->player).serial] = *set;
  }
  for (const room::BodyNumber id : frame.removed) lags_.erase(id);
  if (history_) {
    history_->advance(frame, in_ticks(max_rewind() + from_seconds(Sight::kPressMemory_s)) + 1);
  } else if (has_clients || settings_.simulation || !lags_.empty()) {
    history_.emplace(mirror.whole());
  }
}

room::Answer LagCompensator::ask(const QueryAsSeen& asked, uint32_t& work) {
  room::Command query = asked.query;
  const room::SetLag lag = lag_of(asked.player);
  std::vector<physics::BodyId> hidden{room_.find(asked.player)};
  if (room::Raycast* cast = cast_in(query)) {
    hidden.insert(hidden.end(), {room_.find(cast->from_player), room_.find(cast->ignore)});
    *cast = aimed(*cast, lag);
  }
  RewoundWorld world(room_, history_ ? &*history_ : nullptr, moment_before(lag.ticks), std::move(hidden),
                     work);
  for (size_t i = 0; i < std::min(lag.bodies.size(), lag.shares.size()); ++i)
    world.advance(lag.bodies[i], moment_before(std::lerp(lag.ticks, lag.own_ticks, lag.shares[i])));
  return std::visit(Overloaded{[&](const room::Query auto& each) { return world.answer(each); },
                               [](const auto&) { return room::Answer{}; }},
                    query);
}

// In lockstep a test's players are as far behind as it makes them, so they may look further back.
Time LagCompensator::max_rewind() const {
  return std::max(settings_.max_rewind, timeline_.paused() ? std::chrono::seconds(1) : Time::zero());
}

uint32_t LagCompensator::in_ticks(Time time) const {
  return static_cast<uint32_t>(std::lround(in_seconds(time) * room_.world().settings().tick_rate));
}

// The client names the moment, so it is bounded by the delay that the server has measured. In lockstep that
// delay means nothing.
room::SetLag LagCompensator::lag_of(const std::string& player, const Sight& sight) const {
  room::SetLag lag{player};
  if (sight.seen.tick == 0 || sight.seen.tick >= tick()) return lag;
  uint32_t allowed = in_ticks(max_rewind());
  if (!timeline_.paused()) allowed = std::min(allowed, in_ticks(sight.view_delay) + sight.waited_ticks);
  lag.ticks = std::min(static_cast<float>(tick() - sight.seen.tick) - sight.seen.fraction,
                       static_cast<float>(sight.ticks_since_press + allowed));
  if (!sight.own_lag_ticks || timeline_.paused()) return lag;

  lag.own_ticks = clamp(*sight.own_lag_ticks + static_cast<float>(sight.ticks_since_press), 0, lag.ticks);
  lag.look = sight.look;
  for (const auto [id, share] : sight.bodies) {
    lag.bodies.push_back(id);
    lag.shares.push_back(share);
  }
  return lag;
}

room::SetLag LagCompensator::queued_lag_of(const std::string& player) const {
  const auto known = lags_.find(room_.find(player).serial);
  const room::SetLag* lag = known == lags_.end() ? nullptr : &known->second;
  for (const room::Command& command : queue_.commands()) {
    const auto* set = std::get_if<room::SetLag>(&command);
    if (set && set->player == player) lag = set;
  }
  return lag ? *lag : room::SetLag{player};
}

// A client's lag goes into the recording, so that its shots are judged alike when its inputs are played
// again.
room::SetLag LagCompensator::lag_of(const std::string& player) {
  room::SetLag queued = queued_lag_of(player);
  const std::optional<Sight> sight = control_.sight_of(player);
  if (!sight) return queued;
  room::SetLag lag = lag_of(player, *sight);
  const auto fields = [](const room::SetLag& of) {
    return std::tie(of.ticks, of.own_ticks, of.look, of.bodies, of.shares);
  };
  if (fields(lag) != fields(queued)) queue_.add_if_allowed(lag);
  return lag;
}

Moment LagCompensator::moment_before(float ticks) const {
  if (!(ticks > 0)) return {tick()};
  const float whole_ticks = std::ceil(ticks);
  if (whole_ticks > static_cast<float>(tick())) return {};
  return {tick() - static_cast<uint32_t>(whole_ticks), whole_ticks - ticks};
}

room::Raycast LagCompensator::aimed(room::Raycast cast, const room::SetLag& lag) const {
  const physics::BodyId shooter = room_.find(cast.from_player);
  if (!history_ || !shooter || shooter != room_.find(lag.player)) return room_.aimed(cast);
  if (cast.ray.direction == Vec3{} && is_finite(lag.look)) cast.ray.direction = lag.look;
  const PoseHistory::Rewound then =
      history_->rewind(shooter.serial, history_->clamp(moment_before(lag.own_ticks)));
  const room::Stance stance{then.pose, &then.definition->info->description.def.shape};
  return room_.aimed(cast, &stance);
}

}  // namespace arbiter::host
