#include "client/cpp/tool/common.hpp"

#include <fmt/format.h>

#include <csignal>

#include "base/key_reader.hpp"
#include "schema/world_generated.h"

namespace arbiter::client::tool {
namespace {

volatile std::sig_atomic_t interrupt_came = 0;

EventFilter read_filter(Json json) {
  const auto* const names = fb::EnumNamesEventType();
  const std::vector<std::string_view> types(names, names + std::size(fb::EnumValuesEventType()));
  KeyTracker keys(json);
  EventFilter filter{.own = keys.find("own").boolean(),
                     .layers = keys.find("layers").whole(),
                     .min_speed = keys.find("min_speed").number(),
                     .min_impulse = keys.find("min_impulse").number()};
  for (const Json type : keys.find("types").items())
    filter.types.push_back(static_cast<EventType>(read_word(type, types)));
  for (const Json body : keys.find("bodies").items()) filter.bodies.emplace_back(body.string());
  keys.finish();
  return filter;
}

std::vector<EventFilter> read_filters(const std::string& text) {
  const JsonDocument document(text, "--events");
  std::vector<EventFilter> filters;
  for (const Json filter : document.root().items()) filters.push_back(read_filter(filter));
  return filters;
}

}  // namespace

void Target::declare(cli::Options& options) {
  options.add("ADDRESS", address, "The server; with tls:// before it, over TLS")
      .value_name("HOST:PORT")
      .required();
  options.add("--ca-file", ca_file, "PEM certificates to trust, in place of the system's").value_name("FILE");
  options.add("--room", room, "The room to join, if not the main one").value_name("NAME");
  options.add("--encoding", encoding, "Exact floats, few bytes, or fewer")
      .one_of({"plain", "packed", "compact"});
  options.add("--snapshot-rate", snapshot_rate, "Snapshots a second, up to one a tick").range(1, 1000);
  options.add("--byte-budget", byte_budget, "The most bytes a second to be sent");
  options.add("--events", events, R"(Only the events that these filters pick, such as [{"own": true}])")
      .value_name("JSON");
}

Options Target::session_options(Role role) const {
  return {.role = role,
          .room = room,
          .encoding = encoding == "plain"    ? Encoding::plain
                      : encoding == "packed" ? Encoding::packed
                                             : Encoding::compact,
          .snapshot_rate = static_cast<float>(snapshot_rate),
          .byte_budget = byte_budget,
          .geometry = false,
          .ca_file = ca_file,
          .events = events ? std::optional(read_filters(*events)) : std::nullopt};
}

std::string describe(const PredictionStats& stats) {
  return fmt::format(
      "{} ticks predicted: {} corrections, the largest {:.1f} mm; {} replays of {} ticks; {} late inputs",
      stats.ticks, stats.corrections, 1000 * stats.largest_correction_m, stats.replays, stats.replayed_ticks,
      stats.late_inputs);
}

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      interrupt_came = 1;
      std::signal(caught, SIG_DFL);  // A second one ends a program that is stuck in a write.
    });
  }
}

bool interrupted() { return interrupt_came != 0; }

}  // namespace arbiter::client::tool
