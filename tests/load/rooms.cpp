// Loads the real server with rooms, and prints what they cost. `./dev rooms` runs it.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <future>
#include <map>
#include <sstream>
#include <thread>

#include "arbiter/client/client.hpp"
#include "ops/http_client.hpp"
#include "tests/support/programs.hpp"

namespace {

using namespace arbiter;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr const char* kUsage =
    "usage: load-rooms KIND ROOMS SECONDS [OPTION of serve...]\n"
    "  busy         8 bots and 50 bodies in each room, with sleep off\n"
    "  light        the same, but the players weigh as much as a crate, and not nine times that\n"
    "  small        as busy, with 4 bots and 30 bodies, and each room is recorded\n"
    "  small-light  the same, with the players of light\n"
    "  football     4 bots in each room of that template, with its rules\n"
    "  idle         50 sleeping bodies in each, kept open with no client\n"
    "  watched      the same, with a spectator in each\n";

struct Kind {
  std::string_view name;
  int bots = 0;  // In each room.
  int rows = 5;  // Each of five crates and five balls.
  bool light = false, recorded = false;
};

constexpr std::array kKinds{
    Kind{"busy", 8},
    Kind{.name = "light", .bots = 8, .light = true},
    Kind{.name = "small", .bots = 4, .rows = 3, .recorded = true},
    Kind{.name = "small-light", .bots = 4, .rows = 3, .light = true, .recorded = true},
    Kind{"football", 4},
    Kind{"idle"},
    Kind{"watched"}};
constexpr int kWatchers = 10;
constexpr const char* kSecret = "load";

std::string scene(const Kind& kind) {
  const std::string grid = fmt::format(R"({{ "count": [5, 1, {}], "step": [3, 0, 3] }})", kind.rows);
  return std::string(R"({ "world": { "sleep": )") + (kind.bots == 0 ? "true" : "false") + R"( },
    "bodies": [
      { "motion": "static", "shape": { "type": "box", "size": [22, 1, 22] }, "position": [0, -0.5, 0] },
      { "motion": "static", "shape": { "type": "box", "size": [22, 8, 1] }, "position": [0, 4, -10.5],
        "repeat": { "count": [1, 1, 2], "step": [0, 0, 21] } },
      { "motion": "static", "shape": { "type": "box", "size": [1, 8, 20] }, "position": [-10.5, 4, 0],
        "repeat": { "count": [2, 1, 1], "step": [21, 0, 0] } },
      { "shape": { "type": "box", "size": [0.8, 0.8, 0.8] }, "density": 100, "position": [-7, 0.4, -7],
        "repeat": )" +
         grid + R"( },
      { "shape": { "type": "sphere", "radius": 0.4 }, "density": 100, "position": [-5.5, 0.4, -5.5],
        "repeat": )" +
         grid + R"( }
    ],
    "player": { )" +
         (kind.light ? R"("body": { "mass": 50 },)" : "") + R"(
      "spawn_points": [[-9, 1, -9], [0, 1, -9], [9, 1, -9], [-9, 1, 0], [9, 1, 0], [-9, 1, 9], [0, 1, 9], [9, 1, 9]] } })";
}

double cpu_seconds(const test::Process& process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process.pid(), &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("a program ended early: " + process.log());
  }
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Watches a room. Returns how late each snapshot tick came, in ms, counted from the most punctual one. That
/// holds the wait for a worker, the tick, the network thread and this thread. A snapshot that is left out is
/// as late as the next that comes.
std::vector<double> watch_delays(const std::string& address, const std::string& room, Clock::time_point end) {
  constexpr uint32_t kInterval = 3;
  constexpr double kTick_ms = 1000.0 / 60;
  std::vector<double> delays;
  client::Client spectator(address, {.room = room, .snapshot_rate = 20, .geometry = false});
  for (uint32_t next = 0; Clock::now() < end;) {
    if (!spectator.poll(100ms)) throw std::runtime_error(spectator.cause());
    const double now_ms = std::chrono::duration<double, std::milli>(Clock::now() - end).count();
    const uint32_t tick = spectator.world().tick;
    if (next == 0 && tick > 0) next = (tick / kInterval + 2) * kInterval;
    for (; next != 0 && next <= tick; next += kInterval) delays.push_back(now_ms - next * kTick_ms);
  }
  const double least = std::ranges::min(delays);
  for (double& delay : delays) delay -= least;
  return delays;
}

/// By name and labels.
using Metrics = std::map<std::string, double>;

Metrics metrics_of(const std::string& address) {
  const size_t colon = address.rfind(':');
  const ops::HttpClient http{address.substr(0, colon),
                             static_cast<uint16_t>(std::stoi(address.substr(colon + 1))), 30s};
  std::istringstream page(http.request("GET", "/metrics"));
  Metrics metrics;
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with('#'))
      metrics[line.substr(0, line.rfind(' '))] = std::stod(line.substr(line.rfind(' ')));
  }
  return metrics;
}

void print_ticks(const Metrics& before, Metrics risen, double span_s, int rooms) {
  std::map<double, double> buckets;  // How many ticks began within each bound, in seconds.
  for (auto& [name, value] : risen) {
    value -= before.at(name);
    if (name.starts_with("arbiter_tick_delay_seconds_bucket"))
      buckets[std::stod(name.substr(name.find('"') + 1))] = value;
  }
  for (const auto& [bound_s, count] : buckets) {
    if (bound_s < 0.001 || bound_s > 0.04) continue;
    fmt::print("ticks that began within {:g} ms: {:.2f}%\n", 1000 * bound_s,
               100 * count / buckets.rbegin()->second);
  }
  const double ticks = risen["arbiter_ticks_total"], with_rules = risen["arbiter_rules_ticks_total"];
  fmt::print("ticks a second in a room: {:.1f}, and {:.2f}% late\n", ticks / span_s / (rooms + 1),
             100 * risen["arbiter_late_ticks_total"] / ticks);
  if (with_rules > 0)
    fmt::print("late rules: {:.2f}%\n", 100 * risen["arbiter_late_rules_total"] / with_rules);
}

/// Over all cores, since the machine started.
double idle_seconds() {
  std::string label;
  double user = 0, nice = 0, system = 0, idle = 0;
  std::ifstream("/proc/stat") >> label >> user >> nice >> system >> idle;
  return idle / static_cast<double>(sysconf(_SC_CLK_TCK));
}

void run_busy(test::ServerProcess& server, int rooms, int bots_per_room, int seconds) {
  test::Process bots({"arbiter-client", "bots", server.address(), "--json", "--count",
                      std::to_string(rooms * bots_per_room), "--rooms", std::to_string(rooms), "--seconds",
                      std::to_string(seconds + 4), "--snapshot-rate", "20", "--input-rate", "20"});
  std::this_thread::sleep_for(3s);  // The bots join.
  const Metrics metrics_before = metrics_of(server.address());
  const double idle_before = idle_seconds(), server_before = cpu_seconds(server),
               bots_before = cpu_seconds(bots);
  const Clock::time_point end = Clock::now() + std::chrono::seconds(seconds);
  std::vector<std::future<std::vector<double>>> watchers;
  for (int room = 0; room < rooms; room += (rooms + kWatchers - 1) / kWatchers)
    watchers.push_back(
        std::async(std::launch::async, watch_delays, server.address(), fmt::format("room-{}", room), end));
  std::this_thread::sleep_until(end - 500ms);
  const double span_s = seconds - 0.5;
  fmt::print("server: {:.1f}% of a core; bots: {:.1f}%; idle: {:.1f}%\n",
             100 * (cpu_seconds(server) - server_before) / span_s,
             100 * (cpu_seconds(bots) - bots_before) / span_s, 100 * (idle_seconds() - idle_before) / span_s);
  print_ticks(metrics_before, metrics_of(server.address()), span_s, rooms);

  std::vector<double> delays;
  for (auto& watcher : watchers) std::ranges::copy(watcher.get(), std::back_inserter(delays));
  std::ranges::sort(delays);
  fmt::print("snapshot delay at a client: p50 {:.1f} ms, p99 {:.1f} ms\n", delays[delays.size() / 2],
             delays[delays.size() * 99 / 100]);
  if (bots.wait() != 0) throw std::runtime_error(bots.log());
  fmt::print("bots: {}", bots.output());
}

void keep_open(const std::string& address, const std::string& room) {
  bool answered = false;
  client::Client controller(address,
                            {.role = client::Role::controller, .room = room, .controller_secret = kSecret},
                            {.reply = [&](const client::Reply&) { answered = true; }});
  controller.session().request(R"({"keep_open": true})");
  while (!answered) {
    if (!controller.poll(10ms)) throw std::runtime_error(controller.cause());
  }
}

void run_idle(test::ServerProcess& server, int rooms, int seconds, bool watched) {
  std::vector<client::Client> spectators;
  for (int i = 0; i < rooms; ++i) {
    const std::string room = fmt::format("idle-{}", i);
    keep_open(server.address(), room);
    if (watched) spectators.emplace_back(server.address(), client::Options{.room = room});
  }
  const auto pass = [&](Clock::duration time) {
    for (const Clock::time_point end = Clock::now() + time; Clock::now() < end;
         std::this_thread::sleep_for(20ms)) {
      for (client::Client& spectator : spectators) {
        if (!spectator.poll()) throw std::runtime_error(spectator.cause());
      }
    }
  };
  pass(3s);  // The bodies fall asleep.
  const double before = cpu_seconds(server);
  pass(std::chrono::seconds(seconds));
  fmt::print("server: {:.2f}% of a core\n", 100 * (cpu_seconds(server) - before) / seconds);
}

}  // namespace

int main(int argc, char** argv) try {
  const test::Arguments arguments(argv, argv + argc);
  const auto* const kind = argc < 4 ? kKinds.end() : std::ranges::find(kKinds, arguments[1], &Kind::name);
  if (kind == kKinds.end()) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  const int rooms = std::stoi(arguments[2]), seconds = std::stoi(arguments[3]);

  const test::TempFolder folder;
  test::Arguments options{folder.write("room.json", scene(*kind)), "--threads", "1", "--max-rooms",
                          std::to_string(rooms + 1)};
  if (kind->recorded) options.insert(options.end(), {"--record", folder / "recordings/"});
  if (kind->name == "football") {
    options[0] = folder / "game";
    if (test::run({"arbiter", "new", options[0]}).status != 0)
      throw std::runtime_error("`arbiter new` failed");
  }
  options.insert(options.end(), arguments.begin() + 4, arguments.end());
  test::ServerProcess server(options, {std::string("ARBITER_CONTROLLER_SECRET=") + kSecret});
  if (kind->bots > 0) {
    run_busy(server, rooms, kind->bots, seconds);
  } else {
    run_idle(server, rooms, seconds, kind->name == "watched");
  }
  const int status = server.stop();
  const std::string log = server.log();
  fmt::print("{}", log.substr(log.rfind("stopped:")));
  return status;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
