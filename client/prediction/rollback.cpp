#include "client/prediction/rollback.hpp"

#include "room/directory.hpp"
#include "room/names.hpp"

namespace arbiter::prediction {
namespace {

// A part of a world may solve its contacts in another order, so the last bits can differ. Within these, an
// error grows to well under a millimetre by the time that it is drawn.
constexpr float kSamePosition_m = 5e-5F;
constexpr float kSameVelocity_mps = 5e-4F;
constexpr float kSameRotation_rad = 1e-4F;
constexpr float kSameSpin_radps = 1e-3F;

bool are_alike(const room::BodyExcerpt& a, const room::BodyExcerpt& b) {
  const physics::ExactMotion &x = a.motion, &y = b.motion;
  return x.asleep == y.asleep && length(x.center - y.center) <= kSamePosition_m &&
         length(x.velocity - y.velocity) <= kSameVelocity_mps &&
         2 * length((x.rotation * inverse(y.rotation)).xyz()) <= kSameRotation_rad &&
         length(x.angular_velocity - y.angular_velocity) <= kSameSpin_radps && a.filter == b.filter &&
         a.controls == b.controls;
}

uint32_t number_of(const Mover& mover) { return mover.body.serial; }

}  // namespace

bool Rollback::reconcile(ServerState& server, const encoding::Decoder& decoder, bool forced) {
  Changes changes = update_bodies(server, decoder);
  update_joints(server, decoder, changes);
  const Frame* then = frame_at(server.header.tick);
  if (forced || changes.alter_past || !then || !agrees(server, *then)) {
    rewind(server, server.header.tick, then, /*corrected=*/true);
    return true;
  }
  if (changes.any) rewind(server, tick(), frame_at(tick()), /*corrected=*/false);
  return false;
}

Rollback::Changes Rollback::update_bodies(ServerState& server, const encoding::Decoder& decoder) {
  Changes changes{.any = !server.gone_bodies.empty()};
  for (const room::BodyNumber number : server.gone_bodies) remove(number);
  server.gone_bodies.clear();

  for (auto& [number, body] : server.bodies) {
    const physics::BodyId old = room_.find(number);
    if (!body.is_new) {
      const bool is_static = !std::ranges::binary_search(movers_, number, {}, number_of);
      changes.alter_past |= is_static && body.state_is_new;
      continue;
    }
    if (old) remove(number);
    changes.alter_past |= bool(old);
    if (!std::ranges::all_of(body.geometry, [&](uint32_t id) { return decoder.has_geometry(id); })) continue;
    add(number, body, decoder);
    body.is_new = false;
    body.state_is_new = changes.any = true;
    changes.alter_past |= body.excerpt.motion.asleep == 0;
  }
  for (Mover& mover : movers_) {
    const ServerState::Body& body = server.bodies.at(number_of(mover));
    mover.is_drawn = body.role != encoding::ExcerptRole::proxy && !body.is_leaving;
  }
  return changes;
}

void Rollback::update_joints(ServerState& server, const encoding::Decoder& decoder, Changes& changes) {
  const std::map<uint32_t, room::Directory::Joint>& present = room().directory().joints();
  changes.alter_past |= !server.gone_joints.empty();
  for (const uint32_t number : server.gone_joints) room_.remove_joint(number);
  server.gone_joints.clear();
  for (const auto& [number, joint] : server.joints) {
    if (present.contains(number)) continue;
    auto description = decoder.decode<room::JointDescription>(verified<fb::Joint>(joint.description));
    description.a = joint.a == 0 ? "" : room::unnamed(joint.a);
    description.b = joint.b == 0 ? "" : room::unnamed(joint.b);
    room_.add_joint(number, std::move(description));
    changes.any = true;
  }
}

void Rollback::add(room::BodyNumber number, const ServerState::Body& body, const encoding::Decoder& decoder) {
  if (body.role == encoding::ExcerptRole::player) {
    room_.add_player(number, decoder.decode<room::Patch<room::PlayerSettings>>(
                                 verified<fb::SettingsPatch>(body.description)));
  } else {
    room_.add_body(number, decoder.decode<room::BodyDescription>(verified<fb::Body>(body.description)));
  }
  const physics::BodyId id = room_.find(number);
  if (room().directory().info(id).description.def.motion == physics::Motion::fixed) return;
  movers_.insert(std::ranges::lower_bound(movers_, number, {}, number_of), {id});
}

void Rollback::remove(room::BodyNumber number) {
  room_.remove_body(number);
  if (std::erase_if(movers_, [&](const Mover& mover) { return number_of(mover) == number; }) == 0) return;
  for (Frame& frame : history_) {
    for (Saved& saved : frame.bodies) saved.number = saved.number == number ? 0 : saved.number;
  }
}

bool Rollback::agrees(const ServerState& server, const Frame& frame) const {
  return std::ranges::all_of(movers_, [&](const Mover& mover) {
    const ServerState::Body& body = server.bodies.at(number_of(mover));
    if (!server.is_current(body)) return true;
    const room::BodyExcerpt* predicted = frame.find(number_of(mover));
    return predicted ? are_alike(*predicted, body.excerpt) : body.excerpt.motion.asleep != 0;
  });
}

void Rollback::rewind(ServerState& server, uint32_t tick, const Frame* frame, bool corrected) {
  rewound_.clear();
  for (auto& [number, body] : server.bodies) {
    const bool state_is_new = std::exchange(body.state_is_new, false);
    if (body.is_new || !(state_is_new || std::ranges::binary_search(movers_, number, {}, number_of)))
      continue;
    const room::BodyExcerpt* own = frame ? frame->find(number) : nullptr;
    const bool takes_state = !own || (corrected && server.is_current(body));
    const bool takes_constraints = takes_state && body.has_constraints;
    rewound_.push_back({number, takes_state ? &body.excerpt : own,
                        (takes_constraints || !own ? body.excerpt : *own).constraints, takes_state,
                        takes_constraints});
  }
  room_.rewind(tick, server.header.steps + (tick - server.header.tick), rewound_);
  save();
}

std::span<const physics::Event> Rollback::step(room::BodyNumber player, const room::PlayerInput* input,
                                               bool is_kept) {
  const std::span<const physics::Event> events = room_.tick(player, input);
  is_kept ? save() : history_[tick() % history_.size()].tick.reset();
  return events;
}

void Rollback::save() {
  Frame& frame = history_[tick() % history_.size()];
  frame.tick = tick();
  frame.bodies.resize(movers_.size());
  for (size_t i = 0; i < movers_.size(); ++i) {
    const physics::BodyId body = movers_[i].body;
    Saved& saved = frame.bodies[i];
    saved.number = body.serial;
    room().excerpt(body, saved.excerpt);
    room().world().excerpt_constraints(body, [](physics::BodyId) { return true; }, saved.excerpt);
  }
}

const Rollback::Frame* Rollback::frame_at(uint32_t tick) const {
  const Frame& frame = history_[tick % history_.size()];
  return frame.tick == tick && tick <= this->tick() ? &frame : nullptr;
}

const room::BodyExcerpt* Rollback::Frame::find(room::BodyNumber number) const {
  const auto found = std::ranges::find(bodies, number, &Saved::number);
  return found == bodies.end() ? nullptr : &found->excerpt;
}

}  // namespace arbiter::prediction
