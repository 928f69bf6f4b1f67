#include "recording/tables.hpp"
#include "room/limits.hpp"

namespace arbiter::recording {
namespace {

using encoding::optional_from_fb;

/// The address of a struct for a field, or null, until the end of the expression.
template <class Struct>
const Struct* field(const std::optional<Struct>& value) {
  return value ? &*value : nullptr;
}
auto stored(const auto& value) { return std::optional(to_fb(value)); }
template <class Value>
auto stored(const std::optional<Value>& value) {
  return value ? stored(*value) : std::nullopt;
}
std::optional<rec::Bits> stored(const std::optional<uint32_t>& bits) {
  return bits ? std::optional(rec::Bits(*bits)) : std::nullopt;
}

// Each makes at most one string or table in an argument list, since compilers differ on their order.
struct ActionWriter {
  Builder& out;
  encoding::Encoder& encoder;

  auto operator()(const room::Spawn& c) const { return rec::CreateSpawn(out, encoder.body(out, c.body)); }
  auto operator()(const room::Remove& c) const { return rec::CreateRemove(out, out.CreateString(c.body)); }
  auto operator()(const room::Set& c) const {
    return rec::CreateSet(out, out.CreateString(c.body), field(stored(c.position)), field(stored(c.rotation)),
                          field(stored(c.velocity)), field(stored(c.angular_velocity)),
                          field(stored(c.layer)), field(stored(c.mask)));
  }
  auto operator()(const room::Impulse& c) const {
    return rec::CreateImpulse(out, out.CreateString(c.body), field(stored(c.impulse)),
                              field(stored(c.point)));
  }
  auto operator()(const room::Force& c) const {
    return rec::CreateForce(out, out.CreateString(c.body), field(stored(c.force)), field(stored(c.torque)));
  }
  auto operator()(const room::AddJoint& c) const {
    return rec::CreateAddJoint(out, encoding::Encoder::joint(out, c.joint));
  }
  auto operator()(const room::RemoveJoint& c) const {
    return rec::CreateRemoveJoint(out, out.CreateString(c.joint));
  }
  auto operator()(const room::Join& c) const { return rec::CreateJoin(out, out.CreateString(c.player)); }
  auto operator()(const room::Leave& c) const { return rec::CreateLeave(out, out.CreateString(c.player)); }
  auto operator()(const room::Input& c) const {
    return rec::CreateInput(out, out.CreateString(c.player), field(stored(c.input.move)),
                            field(stored(c.input.look)), c.input.buttons, c.input.jump);
  }
  auto operator()(const room::SetValue& c) const { return write_value(out, c); }
  auto operator()(const room::Raycast& c) const {
    return rec::CreateRaycast(out, field(stored(c.ray.origin)), field(stored(c.ray.direction)),
                              c.ray.max_distance, c.mask, out.CreateString(c.ignore));
  }
  auto operator()(const room::Shapecast& c) const {
    const encoding::ShapeOffset shape = encoder.shape(out, c.shape);
    return rec::CreateShapecast(out, (*this)(c.path), shape.type, shape.value, field(stored(c.rotation)));
  }
  auto operator()(const room::Overlap& c) const {
    const encoding::ShapeOffset shape = encoder.shape(out, c.shape);
    return rec::CreateOverlap(out, shape.type, shape.value, field(stored(c.pose)), c.mask);
  }
};

template <class Action>
Offset<rec::Command> command_of(Builder& builder, Offset<Action> action, uint32_t tick) {
  return rec::CreateCommand(builder, rec::ActionTraits<Action>::enum_value, action.Union(), tick);
}

std::optional<uint32_t> read_bits(const rec::Bits* bits) {
  return bits ? std::optional(bits->value()) : std::nullopt;
}

room::Raycast read_raycast(const rec::Raycast& c) {
  return {{from_fb(*c.origin()), from_fb(*c.direction()), c.max_distance()}, c.mask(), from_fb(c.ignore())};
}

}  // namespace

Offset<rec::Command> write_command(Builder& builder, encoding::Encoder& encoder, const room::Command& command,
                                   uint32_t tick) {
  const ActionWriter write{builder, encoder};
  if (!room::check(command).empty()) return command_of(builder, write(room::Remove{}), tick);
  return std::visit([&](const auto& action) { return command_of(builder, write(action), tick); }, command);
}

// The room checks each command as it takes it, so only shapes and bodies are checked here.
room::Command read_command(const encoding::Decoder& decoder, const rec::Command& command) {
  if (const auto* c = command.action_as_Spawn()) return room::Spawn{decoder.body(*c->body())};
  if (const auto* c = command.action_as_Remove()) return room::Remove{from_fb(c->body())};
  if (const auto* c = command.action_as_Set()) {
    return room::Set{from_fb(c->body()),
                     optional_from_fb(c->position()),
                     optional_from_fb(c->rotation()),
                     optional_from_fb(c->velocity()),
                     optional_from_fb(c->angular_velocity()),
                     read_bits(c->layer()),
                     read_bits(c->mask())};
  }
  if (const auto* c = command.action_as_Impulse()) {
    return room::Impulse{from_fb(c->body()), from_fb(*c->impulse()), optional_from_fb(c->point())};
  }
  if (const auto* c = command.action_as_Force()) {
    return room::Force{from_fb(c->body()), from_fb(*c->force()), from_fb(*c->torque())};
  }
  if (const auto* c = command.action_as_AddJoint())
    return room::AddJoint{encoding::Decoder::joint(*c->joint())};
  if (const auto* c = command.action_as_RemoveJoint()) return room::RemoveJoint{from_fb(c->joint())};
  if (const auto* c = command.action_as_Join()) return room::Join{from_fb(c->player())};
  if (const auto* c = command.action_as_Leave()) return room::Leave{from_fb(c->player())};
  if (const auto* c = command.action_as_Input()) {
    return room::Input{from_fb(c->player()),
                       {from_fb(*c->move()), from_fb(*c->look()), c->buttons(), c->jump()}};
  }
  if (const auto* c = command.action_as_SetValue()) return read_value(*c);
  if (const auto* c = command.action_as_Raycast()) return read_raycast(*c);
  if (const auto* c = command.action_as_Shapecast()) {
    physics::Shape shape = decoder.shape(c->shape_type(), c->shape());
    return room::Shapecast{read_raycast(*c->path()), std::move(shape), from_fb(*c->rotation())};
  }
  if (const auto* c = command.action_as_Overlap()) {
    return room::Overlap{decoder.shape(c->shape_type(), c->shape()), from_fb(*c->pose()), c->mask()};
  }
  throw BadInput("it holds a command that this version does not know");
}

Offset<rec::SetValue> write_value(Builder& builder, const room::SetValue& value) {
  const auto key = builder.CreateString(value.key);
  return rec::CreateSetValue(builder, key, builder.CreateString(value.value));
}

room::SetValue read_value(const rec::SetValue& value) {
  return {from_fb(value.key()), from_fb(value.value())};
}

}  // namespace arbiter::recording
