// The real clients against the real server.

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include "arbiter/client/client.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/programs.hpp"

namespace arbiter::test {
namespace {

constexpr const char* kLawn = R"({
  "bodies": [
    { "name": "lawn", "motion": "static", "shape": { "type": "plane", "normal": [0, 1, 0] } },
    { "name": "b\"all", "shape": { "type": "sphere", "radius": 0.5 }, "position": [0, 0.7, -50], "restitution": 1 },
    { "shape": { "type": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] }, "position": [50, 0, 0] }
  ],
  "player": { "spawn_points": [[0, 0.5, 0], [0, 0.5, 5], [0, 0.5, 10]] }
})";

struct Lawn {
  explicit Lawn(Arguments options = {}) : server((options.push_back(scene), options)) {}

  TempFolder folder;
  std::string scene = folder.write("lawn.json", kLawn);
  ServerProcess server;
};

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

nlohmann::json json_of(const std::string& line) { return nlohmann::json::parse(line); }

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("watch prints the events that --events picks, and names a mistake in it") {
  Lawn lawn;
  const auto watch = [&](const char* events) {
    return run(
        {"arbiter-client", "watch", lawn.server.address(), "--json", "--ticks", "60", "--events", events});
  };
  const Finished picked = watch(R"([{"types": ["collision_enter"], "bodies": ["b\"all"], "min_speed": 1}])");
  REQUIRE(picked.status == 0);
  CHECK(mentions(picked.output, "collision_enter"));
  for (const std::string& line : lines_of(picked.output)) {
    if (const nlohmann::json json = json_of(line); !json.contains("bodies"))
      CHECK((json["type"] == "collision_enter" && json["b"] == "b\"all"));
  }
  const Finished misspelt = watch(R"([{"min_sped": 1}])");
  CHECK(misspelt.status == 2);
  CHECK(mentions(misspelt.log, "min_sped"));
}

TEST_CASE("watch prints the very lines of simulate, save the hash") {
  Lawn lawn;
  const Finished watch =
      run({"arbiter-client", "watch", lawn.server.address(), "--json", "--ticks", "45", "--every", "5"});
  REQUIRE(watch.status == 0);
  const std::vector<std::string> seen = lines_of(watch.output);
  const uint32_t last_tick = json_of(seen.back())["tick"].get<uint32_t>();
  std::string truth =
      run({"arbiter", "simulate", lawn.scene, "--every", "1", "--ticks", std::to_string(last_tick)}).output;
  for (size_t at = 0; (at = truth.find("\"hash\"", at)) != std::string::npos;)
    truth.erase(at, truth.find(',', at) + 1 - at);

  size_t states = 0, events = 0;
  for (const std::string& line : seen) {
    const nlohmann::json json = json_of(line);
    const uint32_t tick = json["tick"].get<uint32_t>();
    if (json.contains("bodies")) {
      ++states;
      CHECK((tick % 5 == 0 || tick == last_tick));
    } else if (tick == json_of(seen.front())["tick"].get<uint32_t>()) {
      continue;  // A pair that was open on joining.
    } else {
      ++events;
    }
    CHECK(mentions(truth, line + '\n'));
  }
  CHECK(states >= 1);
  CHECK(events >= 1);
}

TEST_CASE("watch ends well when the server does, or when it is interrupted") {
  Lawn lawn;
  const bool stop_server = GENERATE(false, true);
  Process watch({"arbiter-client", "watch", lawn.server.address()});
  wait_until("a state", [&] { return mentions(watch.output(), "3 bodies"); });
  (stop_server ? lawn.server : watch).signal(SIGINT);
  CHECK(watch.wait() == 0);
}

TEST_CASE("play takes lines as an editor saves them, and stays until the last has had its effect") {
  Lawn lawn;
  Process play({"arbiter-client", "play", lawn.server.address(), "--name", "ann", "--json"});
  play.write_input("\xEF\xBB\xBF{\"buttons\": 1}\r\n\r\n{\"move\": [1, 0, 0], \"look\": [0, 0, -1],}");
  play.close_input();
  REQUIRE(play.wait() == 0);
  const nlohmann::json state = json_of(lines_of(play.output()).back());
  REQUIRE(state["bodies"].size() == 3);
  CHECK(state["bodies"][2]["name"].get<std::string>() == std::string("ann"));
  CHECK(state["bodies"][2]["velocity"][0].get<float>() > 0);
  wait_until("the player to leave", [&] { return mentions(lawn.server.log(), "\"ann\" left"); });
}

TEST_CASE("play names the line and the cause of bad input") {
  Lawn lawn;
  for (const auto& [line, cause] :
       {std::pair{R"({"mvoe": [1, 0, 0]})", "input:2: mvoe: unknown key"},
        {R"({"move": [1e39, 0, 0]})", "input:2: move[0]: expected a finite number"},
        {R"({"jump": 1})", "input:2: jump: expected true or false"},
        {"forward", "input:2:2: Invalid value"}}) {
    Process play({"arbiter-client", "play", lawn.server.address()});
    play.write_input(std::string("{}\n") + line + "\n");
    CHECK(play.wait() == 2);
    CHECK(mentions(play.log(), cause));
  }
}

TEST_CASE("bots report what they saw, over a line made worse and in several rooms") {
  Lawn lawn;
  const Finished bots = run({"arbiter-client", "bots", lawn.server.address(), "--json", "--count", "6",
                             "--seconds", "1.5", "--rooms", "2", "--latency", "100", "--jitter", "20",
                             "--stall", "100", "--stall-every", "0.5", "--decode"});
  REQUIRE(bots.status == 0);
  const nlohmann::json report = json_of(bots.output);
  CHECK(report["connected"].get<uint32_t>() == 6);
  CHECK(report["failed"].get<uint32_t>() == 0);
  for (const char* count : {"snapshots", "events", "bytes"}) CHECK(report[count].get<uint32_t>() >= 6);
  CHECK(report["p50_ms"].get<double>() >= 100);
  CHECK(report["p99_ms"].get<double>() >= report["p50_ms"].get<double>());
  CHECK(mentions(bots.log, "6 bots"));
  wait_until("the log", [&] { return mentions(lawn.server.log(), "room-1"); });
}

TEST_CASE("a client that is not let in says why") {
  Lawn lawn({"--max-room-clients", "2"});
  const std::string address = lawn.server.address();
  const client::Client ann(address, {.role = client::Role::player, .name = "ann"});
  const Finished twin = run({"arbiter-client", "play", address, "--name", "ann"});
  CHECK(twin.status == 1);
  CHECK(mentions(twin.log, "is taken"));

  const Finished bots = run({"arbiter-client", "bots", address, "--count", "3", "--seconds", "0", "--json"});
  CHECK(bots.status == 1);
  CHECK(json_of(bots.output)["connected"].get<uint32_t>() == 1);
  CHECK(json_of(bots.output)["failed"].get<uint32_t>() == 2);
  CHECK(mentions(bots.log, "2 of the bots failed: the room is at its limit of 2 clients"));

  for (const char* bad : {"127.0.0.1", "127.0.0.1:0", "127.0.0.1:70000", "ws://127.0.0.1:80"}) {
    const Finished watch = run({"arbiter-client", "watch", bad});
    CHECK(watch.status == 2);
    CHECK(mentions(watch.log, "is not HOST:PORT"));
  }
}

TEST_CASE("the library plays and draws, and a later run of the program gets the same body back") {
  Lawn lawn;
  client::Options options{.role = client::Role::player, .name = "ann", .detail = client::Detail::drawn};
  client::Client first(lawn.server.address(), options);
  first.set_input({.move = {0, 0, -1}});
  wait_until("the player to be drawn rolling", [&] {
    REQUIRE(first.poll());
    const client::World& drawn = first.draw().world;
    return drawn.find("ann") != nullptr && drawn.find("ann")->state.position.z < -0.2F;
  });
  const client::World& world = first.world();
  CHECK(world.geometry.at(world.find("#3")->info->shape.geometry)->indices.size() == 12);

  options.resume_token = first.session().welcome().resume_token;
  client::Client second(lawn.server.address(), options);
  CHECK(second.session().welcome().resumed);
  CHECK(second.session().welcome().body == first.session().welcome().body);
  wait_until("the first to be replaced", [&] { return !first.poll(); });
  CHECK(first.session().goodbye().reason == "replaced");
}

TEST_CASE("the Python example plays on generated code and a socket") {
  Lawn lawn;
  const std::string root = ARBITER_SOURCE_DIR;
  for (const char* schema : {"/schema/world.fbs", "/schema/control.fbs", "/schema/protocol.fbs"}) {
    REQUIRE(run({ARBITER_FLATC, "--python", "-o", lawn.folder / "generated", root + schema}).status == 0);
  }
  const Finished player =
      run({ARBITER_PYTHON, "-B", root + "/examples/python/player.py", lawn.server.address(), "1", "-1"},
          {"PYTHONPATH=" + lawn.folder / "generated"});
  INFO(player.log);
  CHECK(player.status == 0);
  CHECK(mentions(player.output, "lawn touched python"));
  CHECK(mentions(player.output, "arrived at"));
}

}  // namespace arbiter::test
