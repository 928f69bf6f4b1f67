#include "client/cpp/library/replica.hpp"

#include <algorithm>
#include <utility>

#include "client/cpp/library/motion.hpp"
#include "schema/compact_bodies.hpp"
#include "schema/keys_generated.hpp"
#include "schema/packed_components.hpp"
#include "schema/packed_events.hpp"

namespace arbiter::client {
namespace {

static_assert(LikeEventType<EventType> && LikeMotion<Motion> && LikeControl<Control>);

std::optional<Vec3> to_optional(const fb::Vec3* v) { return v ? std::optional(to_vec3(*v)) : std::nullopt; }

Field to_field(const fb::Field& field) {
  Field result{to_optional(field.gravity()), to_optional(field.launch())};
  if (const fb::Fluid* fluid = field.fluid())
    result.fluid = {fluid->density(), fluid->drag(), to_optional(fluid->flow()).value_or(Vec3{})};
  return result;
}

std::shared_ptr<const BodyInfo> to_info(const wire::BodyInfo& given) {
  BodyInfo info{given.id(),
                to_text(given.name()),
                to_text(given.tag()),
                to_shape(given.shape_type(), given.shape()),
                static_cast<Motion>(given.motion()),
                given.trigger(),
                given.player()};
  if (info.name.empty()) info.name = '#' + std::to_string(info.id);
  for_each_in(given.wheels(), [&](const wire::WheelInfo* wheel) {
    info.wheels.push_back({to_vec3(wheel->position()), wheel->radius()});
  });
  if (given.field()) info.field = to_field(*given.field());
  info.surface_velocity = to_optional(given.surface_velocity()).value_or(Vec3{});
  return std::make_shared<const BodyInfo>(std::move(info));
}

WheelState to_wheel(const fb::WheelState& wheel) {
  return {wheel.compression(), wheel.steer(), wheel.roll(), wheel.slip(), wheel.grounded()};
}

}  // namespace

std::string_view name_of(EventType type) { return fb::EnumNameEventType(static_cast<fb::EventType>(type)); }

const Body* World::find(std::string_view name) const {
  for (const auto& [id, body] : bodies) {
    if (body.info->name == name) return &body;
  }
  return nullptr;
}

Delta Replica::apply(const wire::Snapshot& snapshot, float tick_rate, bool first, Predictor* predictor) {
  Delta delta{snapshot.tick(), snapshot.reset(), first, snapshot.partial()};
  if (delta.reset) {
    clear_bodies_and_values(world_);
    entries_.clear();
    moving_.clear();
    precision_ = snapshot.precision() ? *snapshot.precision() : wire::Precision();
    is_compact_ = snapshot.compact();
  } else if (delta.tick < world_.tick) {
    malformed("a snapshot goes back in time");
  }

  read_descriptions(snapshot, delta);
  for_each_in(snapshot.bodies(), [&](const wire::BodyUpdate* update) {
    delta.updates.emplace_back(update->id(), entry(update->id()).body->state = to_state(update->state()));
  });
  if (snapshot.packed_bodies()) unpack_bodies(to_span(snapshot.packed_bodies()), tick_rate, delta);
  if (!delta.partial) stop_unchanged(delta);
  for (const wire::BodyUpdate* exact : {snapshot.own(), snapshot.driven()}) {
    if (exact) entry(exact->id()).body->state = to_state(exact->state());
  }

  read_players(snapshot, delta);
  read_vehicles(snapshot, delta);
  read_events(snapshot, delta);
  read_values(snapshot, delta);
  for_each_in(snapshot.removed(), [&](uint32_t id) {
    remove_body(world_, entry(id).body->info->id);
    entries_.erase(id);
    delta.removed.push_back(id);
  });
  if (!delta.removed.empty()) std::erase_if(moving_, [&](uint32_t id) { return !entries_.contains(id); });
  for_each_in(snapshot.geometry(), [&](const wire::GeometryPiece* piece) {
    if (auto geometry = assembler_.add(*piece, predictor)) delta.geometry[piece->id()] = std::move(geometry);
  });
  for_each_in(snapshot.forgotten_geometry(), [&](uint32_t id) { delta.forgotten_geometry.push_back(id); });
  delta.add_geometry(world_);
  delta.finish(world_);
  // A body that came and went between two snapshots has no pose, so it is never drawn.
  for_each_in(snapshot.added(), [&](const wire::BodyInfo* info) {
    if (entries_.contains(info->id())) delta.added.push_back(addition_of(info->id()));
  });
  return delta;
}

Replica::Entry& Replica::entry(uint32_t id) {
  const auto found = entries_.find(id);
  if (found == entries_.end())
    malformed("a snapshot names body " + std::to_string(id) + ", which is unknown");
  return found->second;
}

const wire::Precision& Replica::precision() const {
  if (!wire::is_valid(precision_)) malformed("packed data has no valid precision");
  return precision_;
}

void Replica::read_descriptions(const wire::Snapshot& snapshot, Delta& delta) {
  for_each_in(snapshot.added(), [&](const wire::BodyInfo* info) {
    const auto [place, fresh] = entries_.try_emplace(info->id());
    if (!fresh) malformed("a snapshot adds body " + std::to_string(info->id()) + " again");
    place->second.body = &describe_body(world_, to_info(*info));
  });
  for_each_in(snapshot.redefined(), [&](const wire::BodyInfo* info) {
    entry(info->id());
    delta.redefined.push_back(describe_body(world_, to_info(*info)).info);
  });
}

Delta::Addition Replica::addition_of(uint32_t id) const {
  Delta::Addition addition{world_.bodies.at(id)};
  if (world_.players.contains(id)) addition.player = world_.players.at(id);
  if (world_.wheels.contains(id)) addition.wheels = world_.wheels.at(id);
  if (world_.body_values.contains(id)) addition.values = world_.body_values.at(id);
  return addition;
}

void Replica::unpack_bodies(std::span<const uint8_t> bytes, float tick_rate, Delta& delta) {
  const wire::Precision& steps = precision();
  wire::BitReader in(bytes);
  const auto read = [&](uint32_t id) {
    auto& [body, track, moving] = entry(id);
    (is_compact_ ? wire::read_compact_record : wire::read_record)(in, track, delta.tick, steps);

    const fb::Transform pose = wire::dequantise(track.pose, steps);
    BodyState state{to_vec3(pose.position()), to_quat(pose.rotation()), {}, {}, track.pose.asleep};
    if (track.gap_ticks != 0 && !state.asleep) {
      const float per_second = tick_rate / static_cast<float>(track.gap_ticks);
      state.velocity = (state.position - body->state.position) * per_second;
      state.angular_velocity = rotation_between(body->state.rotation, state.rotation) * per_second;
      if (!std::exchange(moving, true)) moving_.push_back(id);
    }
    body->state = state;
    delta.updates.emplace_back(id, state);
  };
  is_compact_ ? wire::read_bodies(in, read, wire::AdaptiveOrders()) : wire::read_bodies(in, read);
}

/// A packed body that a complete snapshot leaves out has stopped.
void Replica::stop_unchanged(const Delta& delta) {
  std::erase_if(moving_, [&](uint32_t id) {
    auto& [body, track, moving] = entry(id);
    moving = track.tick == delta.tick;
    if (!moving) body->state.velocity = body->state.angular_velocity = {};
    return !moving;
  });
}

void Replica::read_players(const wire::Snapshot& snapshot, Delta& delta) {
  const auto take = [&](const wire::PlayerUpdate* player) {
    entry(player->id());
    const bool known = player->control() <= fb::Control::MAX;
    delta.players.emplace_back(player->id(),
                               PlayerState{to_vec3(player->look()), player->crouching(), player->drives(),
                                           known ? static_cast<Control>(player->control()) : Control::none});
  };
  for_each_in(snapshot.players(), take);
  if (!snapshot.packed_players()) return;
  wire::BitReader in(to_span(snapshot.packed_players()));
  wire::read_bodies(in, [&](uint32_t id) {
    const wire::PlayerUpdate player = wire::read_player(in, id);
    take(&player);
  });
}

void Replica::read_vehicles(const wire::Snapshot& snapshot, Delta& delta) {
  const auto take = [&](uint32_t id, std::vector<WheelState> wheels) {
    if (wheels.size() != entry(id).body->info->wheels.size())
      malformed("a snapshot gives body " + std::to_string(id) + " the wrong number of wheels");
    delta.wheels.emplace_back(id, std::move(wheels));
  };
  for_each_in(snapshot.vehicles(), [&](const wire::VehicleUpdate* vehicle) {
    std::vector<WheelState> wheels;
    for_each_in(vehicle->wheels(), [&](const fb::WheelState* wheel) { wheels.push_back(to_wheel(*wheel)); });
    take(vehicle->id(), std::move(wheels));
  });
  if (!snapshot.packed_vehicles()) return;
  wire::BitReader in(to_span(snapshot.packed_vehicles()));
  wire::read_bodies(in, [&](uint32_t id) {
    std::vector<WheelState> wheels;
    std::ranges::transform(wire::read_wheels(in, precision()), std::back_inserter(wheels), to_wheel);
    take(id, std::move(wheels));
  });
}

void Replica::read_values(const wire::Snapshot& snapshot, Delta& delta) {
  const auto take = [&](const wire::Value& value, std::shared_ptr<const BodyInfo> body) {
    delta.values.push_back({value.tick() != 0 ? value.tick() : delta.tick, std::move(body),
                            to_text(value.key()), to_text(value.value())});
  };
  for_each_in(snapshot.values(), [&](const wire::Value* value) { take(*value, nullptr); });
  for_each_in(snapshot.body_values(),
              [&](const wire::Value* value) { take(*value, entry(value->body()).body->info); });
  std::ranges::stable_sort(delta.values, {}, &ValueChange::tick);
}

void Replica::read_events(const wire::Snapshot& snapshot, Delta& delta) {
  std::vector<wire::Event> events;
  for_each_in(snapshot.events(), [&](const wire::Event* event) { events.push_back(*event); });
  if (snapshot.packed_events()) {
    wire::BitReader in(to_span(snapshot.packed_events()));
    wire::read_events(in, events, delta.tick, precision());
  }

  const auto info = [&](uint32_t id) { return id == 0 ? nullptr : entry(id).body->info; };
  const auto* joints = snapshot.broken_joints();
  uint32_t next_joint = 0;
  for (const wire::Event& event : events) {
    if (event.type() > fb::EventType::MAX) continue;  // From a newer server.
    const fb::Touch& touch = event.touch();
    delta.events.push_back({event.tick(), static_cast<EventType>(event.type()), event.of_view(),
                            info(event.a()), info(event.b()), "", to_vec3(touch.point()),
                            to_vec3(touch.normal()), touch.depth(), touch.speed(), touch.impulse()});
    if (event.type() != fb::EventType::joint_break) continue;
    if (joints == nullptr || next_joint == joints->size()) malformed("a joint_break names no joint");
    delta.events.back().joint = joints->Get(next_joint++)->str();
  }
}

}  // namespace arbiter::client
