#include "host/rules/pose_history.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace arbiter::host {
namespace {

/// As a client draws it.
Transform between(const Transform& a, const Transform& b, float fraction) {
  const float wa = 1 - fraction;
  const float wb = dot(a.rotation, b.rotation) < 0 ? -fraction : fraction;
  const Vec3 axis = wa * a.rotation.xyz() + wb * b.rotation.xyz();
  return {wa * a.position + fraction * b.position,
          normalize(Quat{axis.x, axis.y, axis.z, wa * a.rotation.w + wb * b.rotation.w})};
}

std::unique_ptr<const PoseHistory::Definition> define(const std::shared_ptr<const room::BodyInfo>& info) {
  return std::make_unique<PoseHistory::Definition>(
      PoseHistory::Definition{info, physics::outer_radius(info->description.def.shape, {})});
}

}  // namespace

PoseHistory::PoseHistory(const room::Frame& whole) { advance(whole, 0); }

void PoseHistory::advance(const room::Frame& frame, size_t kept_ticks) {
  tick_ = frame.tick;
  for (const auto& info : frame.added)
    bodies_[info->id] = {.definition = define(info), .added = tick_, .moved = tick_};

  Changes changes;
  for (; !ticks_.empty() && ticks_.size() >= kept_ticks; ticks_.pop_front())
    changes.movements.swap(ticks_.front().movements);
  changes.movements.clear();
  auto redefined = frame.redefined.begin();
  for (const room::BodyUpdate& update : frame.updates) {
    Body& body = bodies_.at(update.id);
    const bool is_redefined = redefined != frame.redefined.end() && (*redefined)->id == update.id;
    if (body.pose == update.state.pose && !is_redefined) continue;
    if (body.added != tick_)
      changes.movements.push_back(
          {update.id, body.moved, body.pose, update.state.pose, body.definition.get()});
    if (is_redefined) changes.replaced.push_back(std::exchange(body.definition, define(*redefined++)));
    body.pose = update.state.pose;
    body.moved = tick_;
  }
  assert(redefined == frame.redefined.end());
  for (const room::BodyNumber id : frame.removed) bodies_.erase(id);
  if (kept_ticks > 0) ticks_.push_back(std::move(changes));
}

Moment PoseHistory::clamp(Moment moment) const {
  const uint32_t oldest = tick_ - static_cast<uint32_t>(ticks_.size());
  if (moment.tick < oldest) return {oldest, 0};
  return moment.tick >= tick_ ? Moment{tick_, 0} : moment;
}

PoseHistory::Rewound PoseHistory::undo(const Movement& movement, uint32_t tick, Moment moment) {
  const float fraction = tick == moment.tick + 1 ? moment.fraction : 0;
  return {movement.id, between(movement.from, movement.to, fraction), movement.definition};
}

std::vector<PoseHistory::Rewound> PoseHistory::changed_since(Moment moment) const {
  std::vector<Rewound> rewound;
  for (uint32_t tick = moment.tick + 1; tick <= tick_; ++tick) {
    for (const Movement& movement : movements_in(tick)) {
      if (movement.since <= moment.tick && bodies_.contains(movement.id))
        rewound.push_back(undo(movement, tick, moment));
    }
  }
  std::ranges::sort(rewound, {}, &Rewound::id);
  return rewound;
}

PoseHistory::Rewound PoseHistory::rewind(room::BodyNumber id, Moment moment) const {
  const Body& body = bodies_.at(id);
  for (uint32_t tick = moment.tick + 1; tick <= body.moved; ++tick) {
    const auto found = std::ranges::equal_range(movements_in(tick), id, {}, &Movement::id);
    if (!found.empty()) return undo(found.front(), tick, moment);
  }
  return {id, body.pose, body.definition.get()};
}

}  // namespace arbiter::host
