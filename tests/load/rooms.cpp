// Loads the real server with rooms, and prints what they cost. `./dev rooms` runs it.

#include <fmt/format.h>

#include <ctime>
#include <thread>

#include "arbiter/client/client.hpp"
#include "tests/support/programs.hpp"

namespace {

using namespace arbiter;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr const char* kUsage =
    "usage: load-rooms busy|idle|watched ROOMS SECONDS [OPTION of serve...]\n"
    "  busy     8 bots and 50 bodies in each room, with sleep off\n"
    "  idle     50 sleeping bodies in each, kept open with no client\n"
    "  watched  the same, with a spectator in each\n";
constexpr int kBotsPerRoom = 8;
constexpr const char* kSecret = "load";

std::string scene(bool sleep) {
  return std::string(R"({ "world": { "sleep": )") + (sleep ? "true" : "false") + R"( },
    "bodies": [
      { "motion": "static", "shape": { "type": "box", "size": [22, 1, 22] }, "position": [0, -0.5, 0] },
      { "motion": "static", "shape": { "type": "box", "size": [22, 8, 1] }, "position": [0, 4, -10.5],
        "repeat": { "count": [1, 1, 2], "step": [0, 0, 21] } },
      { "motion": "static", "shape": { "type": "box", "size": [1, 8, 20] }, "position": [-10.5, 4, 0],
        "repeat": { "count": [2, 1, 1], "step": [21, 0, 0] } },
      { "shape": { "type": "box", "size": [0.8, 0.8, 0.8] }, "density": 100, "position": [-7, 0.4, -7],
        "repeat": { "count": [5, 1, 5], "step": [3, 0, 3] } },
      { "shape": { "type": "sphere", "radius": 0.4 }, "density": 100, "position": [-5.5, 0.4, -5.5],
        "repeat": { "count": [5, 1, 5], "step": [3, 0, 3] } }
    ],
    "player": { "spawn_points": [[-9, 1, -9], [0, 1, -9], [9, 1, -9], [-9, 1, 0], [9, 1, 0], [-9, 1, 9], [0, 1, 9], [9, 1, 9]] } })";
}

double cpu_seconds(const test::Process& process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process.pid(), &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("a program ended early: " + process.log());
  }
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void run_busy(test::ServerProcess& server, int rooms, int seconds) {
  const double before = cpu_seconds(server);
  const Clock::time_point start = Clock::now();
  test::Process bots({"arbiter-client", "bots", server.address(), "--json", "--count",
                      std::to_string(rooms * kBotsPerRoom), "--rooms", std::to_string(rooms), "--seconds",
                      std::to_string(seconds), "--snapshot-rate", "20", "--input-rate", "20"});
  std::this_thread::sleep_for(std::chrono::seconds(seconds));
  if (bots.wait() != 0) throw std::runtime_error(bots.log());
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  fmt::print("bots: {}server: {:.1f}% of a core\n", bots.output(),
             100 * (cpu_seconds(server) - before) / elapsed.count());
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
  if (argc < 4 || (arguments[1] != "busy" && arguments[1] != "idle" && arguments[1] != "watched")) {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  const bool busy = arguments[1] == "busy";
  const int rooms = std::stoi(arguments[2]), seconds = std::stoi(arguments[3]);

  const test::TempFolder folder;
  test::Arguments options{folder.write("room.json", scene(/*sleep=*/!busy)), "--threads", "1", "--max-rooms",
                          std::to_string(rooms + 1)};
  options.insert(options.end(), arguments.begin() + 4, arguments.end());
  test::ServerProcess server(options, {std::string("ARBITER_CONTROLLER_SECRET=") + kSecret});
  if (busy) {
    run_busy(server, rooms, seconds);
  } else {
    run_idle(server, rooms, seconds, arguments[1] == "watched");
  }
  const int status = server.stop();
  const std::string log = server.log();
  fmt::print("{}", log.substr(log.rfind("stopped:")));
  return status;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
