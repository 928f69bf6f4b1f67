#include "cli/json_lines.hpp"

#include "cli/json_object.hpp"
#include "encoding/values.hpp"
#include "room/names.hpp"

namespace arbiter::cli {
namespace {

/// One line of output, which names bodies as the mirror knows them.
class OutputLine : public JsonObject {
 public:
  OutputLine(const char* type, const room::Mirror& mirror) : mirror_(mirror) {
    field("type", type);
    field("tick", mirror.tick());
  }

  std::string name_of(room::BodyNumber id) const {
    const room::Mirror::Body* found = mirror_.find(id);
    return found ? room::display_name(*found->info) : room::unnamed(id);
  }

  void add_state(const room::Mirror::Body& body) {
    object([&] {
      field("id", body.info->id);
      field("name", room::display_name(*body.info));
      vector("position", body.state.pose.position);
      vector("rotation", body.state.pose.rotation);
      vector("velocity", body.state.velocity);
      vector("angular_velocity", body.state.angular_velocity);
      field("asleep", body.state.asleep);
    });
  }

 private:
  const room::Mirror& mirror_;
};

std::string hex_digits(uint64_t number) {
  std::string text(16, '0');
  for (size_t i = text.size(); i-- > 0; number >>= 4) text[i] = "0123456789abcdef"[number & 15];
  return text;
}

}  // namespace

void JsonLines::print(const room::Frame& frame) {
  const bool whole = !started_;
  skip(frame);
  if (!whole) {
    for (const room::Answer& answer : frame.answers) print_answer(answer);
    for (const room::Event& event : frame.events) print_event(event);
  }
  if (every_ != 0 && frame.tick % every_ == 0) print_state();
}

void JsonLines::skip(const room::Frame& frame) {
  mirror_.apply(frame);
  started_ = true;
  state_printed_ = false;
}

void JsonLines::finish() {
  if (started_ && !state_printed_) print_state();
}

void JsonLines::print_event(const room::Event& event) {
  using enum physics::EventType;
  OutputLine line(fb::EnumNameEventType(encoding::to_fb(event.type)), mirror_);
  if (event.type == joint_break) {
    line.field("joint", event.joint);
  } else if (event.type == out_of_world) {
    line.field("body", line.name_of(event.a));
  } else {
    line.field("a", line.name_of(event.a));
    line.field("b", line.name_of(event.b));
  }
  if (event.type == collision_enter || event.type == collision_stay) {
    line.vector("point", event.touch.point);
    line.vector("normal", event.touch.normal);
    line.field("depth", event.touch.depth);
    line.field("speed", event.touch.speed);
    line.field("impulse", event.touch.impulse);
  }
  line.print();
}

void JsonLines::print_answer(const room::Answer& answer) {
  using enum room::Answer::Kind;
  if (answer.kind == miss) {
    OutputLine("miss", mirror_).print();
  } else if (answer.kind == hit && !answer.bodies.empty()) {
    OutputLine line("hit", mirror_);
    line.field("body", line.name_of(answer.bodies.front()));
    line.field("distance", answer.distance);
    line.vector("point", answer.point);
    line.vector("normal", answer.normal);
    line.print();
  } else if (answer.kind == overlap) {
    OutputLine line("overlap", mirror_);
    line.list("bodies", [&] {
      for (const room::BodyNumber id : answer.bodies) line.value(line.name_of(id));
    });
    line.print();
  }
}

void JsonLines::print_state() {
  OutputLine line("state", mirror_);
  line.field("hash", hex_digits(mirror_.hash()));
  line.list("bodies", [&] {
    mirror_.for_each([&](const room::Mirror::Body& body) {
      if (body.info->description.def.motion != physics::Motion::fixed) line.add_state(body);
    });
  });
  line.print();
  state_printed_ = true;
}

}  // namespace arbiter::cli
