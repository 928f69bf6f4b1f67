#include "client/prediction/server_state.hpp"

namespace arbiter::prediction {

using encoding::ExcerptEntry;
using encoding::ExcerptReader;
using encoding::ExcerptRole;

void ServerState::read(std::span<const uint8_t> bits) {
  ExcerptReader in(bits);
  const encoding::ExcerptHeader next = in.start();
  ExcerptEntry entry = in.entry();
  if (entry == ExcerptEntry::world) {
    *this = {};
    Bytes settings;
    in.part(settings);
    world = encoding::Decoder().decode<physics::WorldSettings>(verified<fb::WorldSettings>(settings));
    world_is_new = true;
    entry = in.entry();
  }
  if (!world || next.tick < header.tick) throw BadInput("a prediction is out of sequence");
  std::shift_right(gaps_.begin(), gaps_.end(), 1);
  gaps_[0] = next.tick - header.tick;
  header = next;
  for (; entry != ExcerptEntry::end; entry = in.entry()) read_entry(entry, in);
}

void ServerState::read_entry(ExcerptEntry entry, ExcerptReader& in) {
  const uint32_t number = in.number();
  switch (entry) {
    case ExcerptEntry::body:
      return read_body(number, in);
    case ExcerptEntry::body_gone:
      bodies.erase(number);
      std::erase_if(joints,
                    [&](const auto& joint) { return joint.second.a == number || joint.second.b == number; });
      return gone_bodies.push_back(number);
    case ExcerptEntry::body_leaves:
      known(number).is_leaving = true;
      return;
    case ExcerptEntry::joint: {
      const uint32_t a = in.number(), b = in.number();
      in.part(last_joint_);
      joints[number] = {a, b, last_joint_};
      return gone_joints.push_back(number);
    }
    case ExcerptEntry::joint_gone:
      joints.erase(number);
      return gone_joints.push_back(number);
    case ExcerptEntry::state: {
      Body& body = known(number);
      in.state(body.excerpt);
      body.state_tick = header.tick;
      body.state_is_new = true;
      body.has_constraints = body.is_leaving = false;
      return;
    }
    case ExcerptEntry::constraints:
      known(number).has_constraints = true;
      return in.part(known(number).excerpt.constraints);
    default:
      throw BadInput("a prediction has an entry out of place");
  }
}

void ServerState::read_body(room::BodyNumber number, ExcerptReader& in) {
  const uint32_t role = in.number();
  if (role > static_cast<uint32_t>(ExcerptRole::proxy))
    throw BadInput("a predicted body has an unknown role");
  Body& body = bodies[number] = {.role = static_cast<ExcerptRole>(role)};
  for (uint32_t left = in.number(); left > 0; --left) body.geometry.push_back(in.number());
  Bytes& last = body.role == ExcerptRole::player ? last_player_ : last_body_;
  in.part(last);
  body.description = last;
}

ServerState::Body& ServerState::known(room::BodyNumber number) {
  const auto found = bodies.find(number);
  if (found == bodies.end()) throw BadInput("a prediction names an unknown body");
  return found->second;
}

}  // namespace arbiter::prediction
