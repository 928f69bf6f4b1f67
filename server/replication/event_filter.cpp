#include "replication/event_filter.hpp"

namespace arbiter::replication {

bool EventFacts::reaches(const Impact& least) const {
  using enum fb::EventType;
  const bool is_collision = type == collision_enter || type == collision_stay || type == collision_exit;
  return !is_collision || onset.impact.reaches(least);
}

bool EventFilter::picks(const EventFacts& event, room::BodyNumber player) const {
  if (!types[static_cast<size_t>(event.type)] || !event.reaches(least)) return false;
  if (!own && names.empty() && ids.empty() && layers == 0) return true;
  const auto is_chosen = [&](const room::BodyInfo* body) {
    return body &&
           ((own && body->id == player) || ids.contains(body->id) || names.contains(body->description.name));
  };
  return (layers & event.onset.layers) != 0 || std::ranges::any_of(event.bodies, is_chosen) ||
         (own && std::ranges::count(event.onset.drivers, player) > 0);
}

}  // namespace arbiter::replication
