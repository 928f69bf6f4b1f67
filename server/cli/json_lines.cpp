#include "cli/json_lines.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <charconv>

#include "cli/output.hpp"
#include "encoding/values.hpp"
#include "room/names.hpp"

namespace arbiter::cli {
namespace {

/// One line of output, which names bodies as the mirror knows them.
class OutputLine {
 public:
  OutputLine(const char* type, const room::Mirror& mirror) : mirror_(mirror), json_(text_) {
    json_.StartObject();
    field("type", type);
    field("tick", mirror.tick());
  }

  struct NameOf {
    room::BodyNumber id;
  };

  template <class Value>
  void field(const char* key, const Value& content) {
    json_.Key(key);
    value(content);
  }

  /// `fill` adds the items with value().
  void list(const char* key, FunctionRef<void()> fill) {
    json_.Key(key);
    json_.StartArray();
    fill();
    json_.EndArray();
  }

  void value(bool flag) { json_.Bool(flag); }
  void value(uint32_t number) { json_.Uint(number); }
  void value(const char* text) { json_.String(text); }
  void value(const std::string& text) { json_.String(text.data(), static_cast<unsigned>(text.size())); }
  void value(Vec3 v) { floats({v.x, v.y, v.z}); }
  void value(Quat q) { floats({q.x, q.y, q.z, q.w}); }

  /// The shortest digits that give the same 32-bit float.
  void value(float number) {
    if (!std::isfinite(number)) return static_cast<void>(json_.Null());
    std::array<char, 24> digits;
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    json_.RawValue(digits.data(), end - digits.data(), rapidjson::kNumberType);
  }

  void value(NameOf body) {
    const room::Mirror::Body* found = mirror_.find(body.id);
    value(found ? room::display_name(*found->info) : room::unnamed(body.id));
  }

  void value(const room::Mirror::Body& body) {
    json_.StartObject();
    field("id", body.info->id);
    field("name", room::display_name(*body.info));
    field("position", body.state.pose.position);
    field("rotation", body.state.pose.rotation);
    field("velocity", body.state.velocity);
    field("angular_velocity", body.state.angular_velocity);
    field("asleep", body.state.asleep);
    json_.EndObject();
  }

  void finish() {
    json_.EndObject();
    text_.Put('\n');
    print({text_.GetString(), text_.GetSize()});
  }

 private:
  void floats(std::initializer_list<float> numbers) {
    json_.StartArray();
    for (const float number : numbers) value(number);
    json_.EndArray();
  }

  const room::Mirror& mirror_;
  rapidjson::StringBuffer text_;
  rapidjson::Writer<rapidjson::StringBuffer> json_;
};

using NameOf = OutputLine::NameOf;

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
    line.field("body", NameOf{event.a});
  } else {
    line.field("a", NameOf{event.a});
    line.field("b", NameOf{event.b});
  }
  if (event.type == collision_enter || event.type == collision_stay) {
    line.field("point", event.touch.point);
    line.field("normal", event.touch.normal);
    line.field("depth", event.touch.depth);
    line.field("speed", event.touch.speed);
    line.field("impulse", event.touch.impulse);
  }
  line.finish();
}

void JsonLines::print_answer(const room::Answer& answer) {
  using enum room::Answer::Kind;
  if (answer.kind == miss) {
    OutputLine("miss", mirror_).finish();
  } else if (answer.kind == hit && !answer.bodies.empty()) {
    OutputLine line("hit", mirror_);
    line.field("body", NameOf{answer.bodies.front()});
    line.field("distance", answer.distance);
    line.field("point", answer.point);
    line.field("normal", answer.normal);
    line.finish();
  } else if (answer.kind == overlap) {
    OutputLine line("overlap", mirror_);
    line.list("bodies", [&] {
      for (const room::BodyNumber id : answer.bodies) line.value(NameOf{id});
    });
    line.finish();
  }
}

void JsonLines::print_state() {
  OutputLine line("state", mirror_);
  line.field("hash", hex_digits(mirror_.hash()));
  line.list("bodies", [&] {
    mirror_.for_each([&](const room::Mirror::Body& body) {
      if (body.info->description.def.motion != physics::Motion::fixed) line.value(body);
    });
  });
  line.finish();
  state_printed_ = true;
}

}  // namespace arbiter::cli
