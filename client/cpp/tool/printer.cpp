#include "client/cpp/tool/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/json_object.hpp"
#include "cli/output.hpp"
#include "client/cpp/tool/common.hpp"

namespace arbiter::client::tool {
namespace {

std::string_view name_in(const std::shared_ptr<const BodyInfo>& body) {
  return body ? std::string_view(body->name) : std::string_view();
}

bool has_touch(const Event& event) {
  return event.type == EventType::collision_enter || event.type == EventType::collision_stay;
}

void print_json(const Event& event) {
  cli::JsonObject line;
  line.field("type", name_of(event.type));
  line.field("tick", event.tick);
  if (event.type == EventType::joint_break) {
    line.field("joint", event.joint);
  } else if (event.type == EventType::out_of_world) {
    line.field("body", name_in(event.a));
  } else {
    line.field("a", name_in(event.a));
    line.field("b", name_in(event.b));
  }
  if (has_touch(event)) {
    line.vector("point", event.point);
    line.vector("normal", event.normal);
    line.field("depth", event.depth);
    line.field("speed", event.speed);
    line.field("impulse", event.impulse);
  }
  line.print();
}

void print_json(const World& world) {
  cli::JsonObject line;
  line.field("type", "state");
  line.field("tick", world.tick);
  line.list("bodies", [&] {
    for (const auto& entry : world.bodies) {
      const Body& body = entry.second;
      if (body.info->motion == Motion::fixed) continue;
      line.object([&] {
        line.field("id", body.info->id);
        line.field("name", body.info->name);
        line.vector("position", body.state.position);
        line.vector("rotation", body.state.rotation);
        line.vector("velocity", body.state.velocity);
        line.vector("angular_velocity", body.state.angular_velocity);
        line.field("asleep", body.state.asleep);
      });
    }
  });
  line.print();
}

/// Names come from other people, and must not steer the terminal.
std::string shown(std::string_view name) { return fmt::format("{:?}", name); }

void print_text(const Event& event) {
  std::string line =
      fmt::format("{:>7}  {:<15}  {}", event.tick, name_of(event.type),
                  shown(event.type == EventType::joint_break ? event.joint : name_in(event.a)));
  if (event.b && event.type != EventType::joint_break) line += ' ' + shown(event.b->name);
  if (has_touch(event) && !event.of_view) line += fmt::format(" at {:.2f} m/s", event.speed);
  cli::print(line + '\n');
}

void print_text(const Session& session) {
  const World& world = session.world();
  const auto awake = std::ranges::count_if(world.bodies, [](const auto& entry) {
    return entry.second.info->motion != Motion::fixed && !entry.second.state.asleep;
  });
  std::string line =
      fmt::format("{:>7}  {:<15}  {} bodies, {} awake; round trip {:.1f} ms", world.tick, "state",
                  world.bodies.size(), awake, static_cast<double>(session.round_trip().count()) / 1e6);
  if (const auto own = world.bodies.find(session.welcome().body); own != world.bodies.end()) {
    const Vec3 at = own->second.state.position;
    line += fmt::format("; you are at [{:.2f}, {:.2f}, {:.2f}]", at.x, at.y, at.z);
  }
  for (const auto& [key, value] : world.values) line += fmt::format("; {} = {}", shown(key), shown(value));
  cli::print(line + '\n');
}

}  // namespace

void Printer::declare(cli::Options& options) {
  options.add("--json", json_, "Print JSON lines, as `arbiter simulate` does");
  options.add("--ticks", ticks_, "Leave so many ticks after joining");
  options.add("--every", every_, "Print the state at each K-th tick, as well as at the last")
      .value_name("K")
      .range(1, UINT32_MAX);
}

void Printer::print(const Snapshot& snapshot, const Session& session) {
  if (done_) return;
  const uint32_t own = session.welcome().body;
  for (const Event& event : snapshot.events) {
    if (json_) {
      print_json(event);
    } else if (own == 0 || (event.a && event.a->id == own) || (event.b && event.b->id == own)) {
      print_text(event);
    }
  }
  if (snapshot.reset) last_tick_.reset();
  // Under a byte budget a view may never be whole again, so only the first wait counts.
  if (snapshot.joining && !last_tick_) return;

  const auto second = [&](uint32_t tick) {
    return std::floor(static_cast<float>(tick) / session.welcome().tick_rate);
  };
  const bool due = every_ != 0 ? snapshot.tick % every_ == 0 && snapshot.tick != last_tick_
                               : !json_ && (!last_tick_ || second(snapshot.tick) != second(*last_tick_));
  state_owed_ = snapshot.tick != last_tick_ || state_owed_;
  elapsed_ticks_ += snapshot.tick - last_tick_.value_or(snapshot.tick);
  last_tick_ = snapshot.tick;
  done_ = ticks_ && elapsed_ticks_ >= *ticks_;
  if (state_owed_ && (due || done_)) {
    print_state(session);
    state_owed_ = false;
  }
}

void Printer::finish(const Client& client, bool connected) {
  if (state_owed_) print_state(client.session());
  cli::flush_output();
  if (connected || done_) return;
  if (!is_orderly(client.session().goodbye())) throw std::runtime_error(client.cause());
  cli::log_info(client.cause());
}

void Printer::print_state(const Session& session) const {
  json_ ? print_json(session.world()) : print_text(session);
}

}  // namespace arbiter::client::tool
