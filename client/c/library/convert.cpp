#include "client/c/library/convert.hpp"

#include "client/c/library/structs.hpp"

namespace arbiter::c {

static_assert(ARBITER_CONTROLLER == static_cast<int>(client::Role::controller));
static_assert(ARBITER_SHAPE_HEIGHTFIELD == static_cast<int>(client::Shape::Type::heightfield));
static_assert(ARBITER_STATIC == static_cast<int>(client::Motion::fixed));

namespace {

client::EventFilter to_filter(const arbiter_event_filter& given) {
  constexpr uint32_t kTypes = ARBITER_REST - ARBITER_COLLISION_ENTER + 1;
  if (given.types >> kTypes != 0) throw Error(ARBITER_ERROR_ARGUMENT, "an event filter has an unknown type");
  client::EventFilter filter{.own = given.own != 0,
                             .layers = given.layers,
                             .min_speed = given.min_speed,
                             .min_impulse = given.min_impulse};
  for (uint32_t type = 0; type < kTypes; ++type) {
    if ((given.types >> type & 1) != 0) filter.types.push_back(static_cast<client::EventType>(type));
  }
  for (const char* const* name = given.bodies; name && *name; ++name) filter.bodies.emplace_back(*name);
  return filter;
}

std::vector<client::EventFilter> filters_of(const arbiter_options& options) {
  std::vector<client::EventFilter> filters;
  const auto* next = reinterpret_cast<const std::byte*>(required(options.event_filters, "event_filters"));
  for (size_t i = 0; i < options.event_filter_count; ++i, next += options.event_filter_size) {
    filters.push_back(to_filter(read_struct(reinterpret_cast<const arbiter_event_filter*>(next),
                                            options.event_filter_size, "an event filter")));
  }
  return filters;
}

}  // namespace

client::Time to_time(double seconds, const char* name) {
  constexpr double kDay_s = 86400;  // Keeps infinity from overflowing the clock.
  if (!(seconds >= 0)) throw Error(ARBITER_ERROR_ARGUMENT, std::string(name) + " must be 0 or more");
  return std::chrono::duration_cast<client::Time>(std::chrono::duration<double>(std::min(seconds, kDay_s)));
}

client::Options from_c(const arbiter_options& options) {
  if (options.role > ARBITER_CONTROLLER)
    throw Error(ARBITER_ERROR_ARGUMENT, std::to_string(options.role) + " is not a role");
  const auto text = [](const char* given) { return given ? given : ""; };
  client::Options result;
  result.role = static_cast<client::Role>(options.role);
  result.name = text(options.name);
  result.room = text(options.room);
  result.join_token = text(options.join_token);
  result.controller_secret = text(options.controller_secret);
  result.resume_token = text(options.resume_token);
  result.ca_file = text(options.ca_file);
  result.encoding = options.exact     ? client::Encoding::plain
                    : options.compact ? client::Encoding::compact
                                      : client::Encoding::packed;
  result.snapshot_rate = options.snapshot_rate;
  result.byte_budget = options.byte_budget;
  result.geometry = !options.no_geometry;
  result.detail = options.draw || options.predict ? client::Detail::drawn : client::Detail::newest;
#ifdef ARBITER_PREDICTS
  result.predict = options.predict != 0;
#else
  if (options.predict) throw Error(ARBITER_ERROR_ARGUMENT, "this build of the library cannot predict");
#endif
  result.added_latency = to_time(options.added_latency, "the added latency");
  result.added_jitter = to_time(options.added_jitter, "the added jitter");
  if (options.event_filters || options.event_filter_count > 0) result.events = filters_of(options);
  return result;
}

client::Input from_c(const arbiter_input& input) {
  return {.move = from_c(input.move),
          .look = from_c(input.look),
          .buttons = input.buttons,
          .jump = input.jump != 0,
          .sprint = input.sprint != 0,
          .crouch = input.crouch != 0,
          .handbrake = input.handbrake != 0,
          .throttle = input.throttle,
          .steer = input.steer,
          .brake = input.brake};
}

arbiter_input to_c(const client::Input& input) {
  // This stops compiling when the schema's input gains a field that arbiter_input lacks.
  const auto& [move, look, buttons, jump, sprint, crouch, handbrake, throttle, steer, brake] = input;
  return {to_c(move), to_c(look), buttons, throttle, steer, brake, jump, sprint, crouch, handbrake};
}

arbiter_shape to_c(const client::Shape& shape) {
  return {.type = static_cast<uint32_t>(shape.type),
          .geometry = shape.geometry,
          .radius = shape.radius,
          .half_height = shape.half_height,
          .half_size = to_c(shape.half_size),
          .start = to_c(shape.start),
          .end = to_c(shape.end),
          .normal = to_c(shape.normal),
          .scale = to_c(shape.scale)};
}

arbiter_child to_c(const client::Geometry::Child& child) {
  return {to_c(child.shape), to_c(child.position), to_c(child.rotation), child.trigger};
}

arbiter_body_ref to_c(const client::BodyInfo* info) {
  if (info == nullptr) return {kNoText, kNoText};
  return {to_c(info->name), to_c(info->tag), info->id, info->player};
}

arbiter_body to_c(const client::Body& body, const client::World& world) {
  const client::BodyInfo& info = *body.info;
  const auto found = world.players.find(info.id);
  const client::PlayerState player = found == world.players.end() ? client::PlayerState{} : found->second;
  return {.name = to_c(info.name),
          .tag = to_c(info.tag),
          .id = info.id,
          .motion = static_cast<uint32_t>(info.motion),
          .shape = to_c(info.shape),
          .position = to_c(body.state.position),
          .rotation = to_c(body.state.rotation),
          .velocity = to_c(body.state.velocity),
          .angular_velocity = to_c(body.state.angular_velocity),
          .look = to_c(player.look),
          .drives = player.drives,
          .asleep = body.state.asleep,
          .trigger = info.trigger,
          .player = info.player,
          .crouching = player.crouching};
}

arbiter_wheel to_c(const client::Wheel& wheel, const client::WheelState& state) {
  const arbiter_vec3 position{wheel.position.x, wheel.position.y + state.compression, wheel.position.z};
  return {position, wheel.radius, state.steer, state.roll, state.slip, state.grounded};
}

}  // namespace arbiter::c
