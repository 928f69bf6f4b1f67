// arbiter summary: says what a recording holds.

#include <fmt/chrono.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <set>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "encoding/values.hpp"
#include "recording/cursors.hpp"

namespace arbiter::cli {
namespace {

struct Summary {
  const recording::Recording& file;
  uint64_t bodies = 0;  // All that ever were.
  std::set<std::string> players;
  std::map<fb::EventType, uint64_t> events;

  explicit Summary(const recording::Recording& recording) : file(recording) {
    for (const fb::EventType type : fb::EnumValuesEventType()) events[type] = 0;
    const recording::Mark start = file.index().keyframes.front();
    room::Frame frame = read_keyframe(file, start);
    count_bodies(frame);
    for (recording::OutcomeCursor outcomes(file, start); outcomes.next(frame);) {
      count_bodies(frame);
      for (const room::Event& event : frame.events) ++events[encoding::to_fb(event.type)];
    }
  }

  void count_bodies(const room::Frame& frame) {
    bodies += frame.added.size();
    for (const auto& body : frame.added) {
      if (body->player) players.insert(body->description.name);
    }
  }

  double tick_rate() const { return file.setup().room.world.tick_rate; }
  double seconds() const { return (file.last_tick() - file.first_tick()) / tick_rate(); }
  std::string started() const {
    // Past the year 9999, a time cannot be written.
    const std::time_t time = std::clamp<int64_t>(file.origin().started_unix_s, 0, 253'402'300'799);
    return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time));
  }
};

/// In quotes, with control characters escaped, since players choose their own names.
std::string in_quotes(const std::string& text) { return fmt::format("{:?}", text); }

void print_summary_text(const Summary& summary) {
  const recording::Recording& file = summary.file;
  const auto row = [](std::string_view label, const auto& value) {
    print(fmt::format("{:<18}{}\n", label, value));
  };
  if (!file.setup().room_name.empty()) row("room", in_quotes(file.setup().room_name));
  row("started", summary.started());
  row("length", fmt::format("{:.1f} s: ticks {} to {}, {:g} a second", summary.seconds(), file.first_tick(),
                            file.last_tick(), summary.tick_rate()));
  row("file", fmt::format("{} bytes, {}", file.size_bytes(), file.complete() ? "complete" : "incomplete"));
  row("versions",
      fmt::format("Arbiter {}, format {}, simulation revision {}{}", file.origin().program_version,
                  file.origin().format_version, file.origin().simulation_revision,
                  file.is_of_this_revision() ? "" : " (not this program's)"));
  row("checkpoints", file.index().checkpoints.size());
  row("bodies", summary.bodies);
  std::string players = std::to_string(summary.players.size());
  for (const std::string& name : summary.players) players += " " + in_quotes(name);
  row("players", players);
  for (const auto& [type, count] : summary.events) row(fb::EnumNameEventType(type), count);
}

void print_summary_json(const Summary& summary) {
  const recording::Recording& file = summary.file;
  rapidjson::StringBuffer text;
  rapidjson::Writer<rapidjson::StringBuffer> json(text);
  const auto key = [&](const char* name) -> auto& {
    json.Key(name);
    return json;
  };
  const auto string = [&](const std::string& value) {
    json.String(value.data(), static_cast<unsigned>(value.size()));
  };

  json.StartObject();
  key("room");
  string(file.setup().room_name);
  key("started").String(summary.started().c_str());
  key("seconds").Double(summary.seconds());
  key("tick_rate").Double(summary.tick_rate());
  key("first_tick").Uint(file.first_tick());
  key("last_tick").Uint(file.last_tick());
  key("complete").Bool(file.complete());
  key("bytes").Uint64(file.size_bytes());
  key("program_version").String(file.origin().program_version.c_str());
  key("format_version").Uint(file.origin().format_version);
  key("simulation_revision").Uint(file.origin().simulation_revision);
  key("checkpoints").Uint64(file.index().checkpoints.size());
  key("bodies").Uint64(summary.bodies);
  key("players").StartArray();
  for (const std::string& name : summary.players) string(name);
  json.EndArray();
  key("events").StartObject();
  for (const auto& [type, count] : summary.events) key(fb::EnumNameEventType(type)).Uint64(count);
  json.EndObject();
  json.EndObject();
  print(std::string(text.GetString(), text.GetSize()) + "\n");
}

}  // namespace

Action declare_summary(Options& options) {
  const auto path = std::make_shared<std::string>();
  const auto json = std::make_shared<bool>();
  options.add("FILE", *path, "A recording").required();
  options.add("--json", *json, "Print one JSON object");
  return [path, json] {
    const recording::Recording file(*path);
    (*json ? print_summary_json : print_summary_text)(Summary(file));
    return kExitSuccess;
  };
}

}  // namespace arbiter::cli
