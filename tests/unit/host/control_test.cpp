#include "arbiter/server/rules.hpp"
#include "rig.hpp"

namespace arbiter::test {
namespace {

constexpr const char* kSpawnCrate =
    R"({"spawn": {"name": "crate", "motion": "static", "shape": {"type": "box", "size": [2, 2, 2]}, "position": [9, 1, 0]}})";
constexpr const char* kCastAtCrate = R"({"raycast": {"origin": [5, 1, 0], "direction": [1, 0, 0]}})";

std::string batch(const Lines& steps) {
  std::string json;
  for (const std::string& step : steps) json += (json.empty() ? "[" : ",") + step;
  return json + "]";
}

TEST_CASE("a batch applies in one tick, and its queries see its commands") {
  Rig rig(kYard);
  TestClient& game = rig.join(controller());
  const client::Reply reply = rig.ask(
      game, batch({kCastAtCrate, kSpawnCrate, kCastAtCrate,
                   R"({"overlap": {"shape": {"type": "sphere", "radius": 1}, "position": [9, 0, 0]}})",
                   R"({"set_value": {"key": "score", "value": "1 : 0"}})"}));
  CHECK(reply.results ==
        R"([{"type":"miss"},{"type":"spawned","id":3,"body":"crate"},)"
        R"({"type":"hit","id":3,"body":"crate","distance":3,"point":[8,1,0],"normal":[-1,0,0],)"
        R"("local_point":[-1,0,0]},)"
        R"({"type":"overlap","bodies":["floor","crate"]},{"type":"done"}])");
  CHECK(game.world().tick == reply.tick);
  CHECK(game.world().find("crate"));
  CHECK(rig.join(spectator()).world().values.at("score") == "1 : 0");
}

TEST_CASE("a batch with one bad step changes nothing, and says which") {
  using Case = std::pair<std::string, std::string>;
  const auto [bad, error] =
      GENERATE(Case{R"({"remove": {"body": "ghost"}})", "step 3: remove: there is no body 'ghost'"},
               Case{kSpawnCrate, "step 3: spawn: the name 'crate' is taken"},
               Case{R"({"kick": {"player": "ann"}})", "there is no player 'ann'"},
               Case{R"({"move": {"player": "ball", "position": [0, 0, 0]}})", "there is no player"},
               Case{R"({"message": {"player": "bob", "text": "?"}})", "there is no player"},
               Case{R"({"message": {"to": "bob", "text": "?"}})", "unknown key \"to\""},
               Case{R"({"raycast": {"direction": [1, 0, 0], "as_seen_by": "bob"}})", "there is no player"},
               Case{R"({"spawn": {"shape": {"type": "hull", "file": "rock.obj"}}})", "file"},
               Case{R"({"set": {"body": "ball", "position": [1e39, 0, 0]}})", "position"},
               Case{R"({"step": 0})", "from 1"}, Case{R"({"step": 1}, {"pause": true})", "last"},
               Case{R"({"seek": 1})", "recording"}, Case{"7", "[3]"}, Case{"{", "request"});
  Rig rig(kYard);
  TestClient& game = rig.join(controller());
  TestClient& ann = rig.join(player("ann"));
  const client::Reply reply = rig.ask(
      game, batch({kSpawnCrate, R"({"message": {"text": "hello"}})", R"({"kick": {"player": "ann"}})", bad}));
  INFO(reply.error);
  CHECK(has(reply.error, error));
  rig.pass(100ms);
  CHECK(game.world().find("crate") == nullptr);
  CHECK(ann.joined());
  CHECK(ann.notes.empty());
  CHECK_FALSE(game.session.status().paused);
}

TEST_CASE("batches that share a tick are each checked against those before, and each answered") {
  Rig rig(kYard);
  TestClient& game = rig.join(controller());
  const uint32_t first = game.session.request(
      R"([{"spawn": {"shape": {"type": "sphere", "radius": 1}, "repeat": {"count": [3, 1, 1], "step": [3, 0, 0]}}},
          {"remove": {"body": "ball"}}])");
  const uint32_t second = game.session.request(R"({"impulse": {"body": "ball", "impulse": [0, 1, 0]}})");
  CHECK(rig.must(game, kSpawnCrate) == R"([{"type":"spawned","id":6,"body":"crate"}])");
  CHECK(game.replies.at(first).results == R"([{"type":"spawned","id":3,"body":"#3"},{"type":"done"}])");
  CHECK(has(game.replies.at(second).error, "no body 'ball'"));
  CHECK(rig.must(game, "[]") == "[]");
}

TEST_CASE("a refused batch leaves no mark on the next") {
  Rig rig(kYard, {.paused = true});
  TestClient& game = rig.join(controller());
  rig.must(game, R"({"remove": {"body": "ball"}})");
  CHECK_FALSE(rig.ask(game, batch({kSpawnCrate, kSpawnCrate})).error.empty());
  rig.must(game, kSpawnCrate);
  CHECK(has(rig.ask(game, R"({"remove": {"body": "ball"}})").error, "no body 'ball'"));
}

TEST_CASE("a script step that no longer applies takes no batch with it") {
  Rig rig(R"({"bodies": [{"name": "ball", "shape": {"type": "sphere", "radius": 1}}],
              "script": [{"tick": 2, "impulse": {"body": "ball", "impulse": [1, 0, 0]}},
                         {"tick": 2, "set_value": {"key": "half", "value": "2"}}]})",
          {.paused = true});
  TestClient& game = rig.join(controller());
  rig.must(game, R"([{"remove": {"body": "ball"}}, {"step": 1}])");
  rig.must(game, batch({kSpawnCrate, R"({"step": 1})"}));
  CHECK(game.world().values.at("half") == "2");
  CHECK(game.world().find("crate"));
}

TEST_CASE("a controller hears, moves, tells and kicks players") {
  Rig rig(kYard);
  TestClient& ann = rig.join(player("ann"));
  TestClient& game = rig.join(controller());
  TestClient& bob = rig.join(player("bob"));
  ann.session.set_input({.buttons = 4}, rig.now);
  ann.session.set_input({}, rig.now);
  rig.pass(200ms);
  CHECK(game.inputs == std::vector<client::Input>{{.buttons = 4}, {}});

  rig.must(game, R"([{"message": {"text": "all"}}, {"message": {"text": "bye", "player": "bob"}},
                     {"move": {"player": "ann", "position": [30, 0.5, 0]}}, {"kick": {"player": "bob", "reason": "offside"}}])");
  CHECK(game.position("ann").x == Approx(30));
  CHECK(ann.notes == Lines{"all"});
  CHECK(bob.notes == Lines{"all", "bye"});
  CHECK(bob.reason() == "kicked");
  CHECK(bob.session.goodbye().text == "offside");
  CHECK(game.notices == Lines{"joined ann", "joined bob", "left bob"});
}

TEST_CASE("in lockstep, ticks run only when asked for, and every client sees the last") {
  Rig rig(kYard, {.paused = true});
  TestClient& game = rig.join(controller());
  TestClient& ann = rig.join(player("ann"));
  rig.pass(1s);
  CHECK(ann.world().tick == 0);
  CHECK(rig.must(game, kSpawnCrate) == R"([{"type":"queued"}])");
  CHECK(rig.must(game, kCastAtCrate) == R"([{"type":"miss"}])");
  CHECK(
      has(rig.ask(game, batch({R"({"remove": {"body": "ball"}})", kCastAtCrate})).error, "needs a \"step\""));

  rig.send(ann, input_message(1, 500, {}, 1));
  const host::Time before = rig.now;
  const uint32_t first = game.session.request(R"({"step": 499})");
  CHECK(has(rig.must(game, kCastAtCrate), "crate"));
  CHECK(game.replies.at(first).tick == 499);
  CHECK(ann.world().tick == 499);
  CHECK(ann.world().find("ann")->info->id == ann.session.welcome().body);
  CHECK(game.inputs.empty());
  CHECK(rig.ask(game, R"({"step": 1})").tick == 500);
  CHECK(game.inputs.size() == 1);
  CHECK(rig.now == before);
}

TEST_CASE("a pause lets the commands before it apply, and ends when its controller dies") {
  Rig rig(kYard);
  TestClient& watcher = rig.join(spectator());
  TestClient& game = rig.join(controller());
  const uint32_t spawn = game.session.request(kSpawnCrate);
  const uint32_t paused_at = rig.ask(game, R"({"pause": true})").tick;
  CHECK(game.replies.at(spawn).tick == paused_at);
  rig.pass(1s);
  CHECK(watcher.world().tick == paused_at);
  CHECK(watcher.session.status().paused);

  game.receiver.reset();
  rig.pass(1s);
  CHECK(watcher.world().tick >= paused_at + 57);
  rig.reconnect(game);
  CHECK(has(rig.must(game, kCastAtCrate), "crate"));
}

TEST_CASE("requests are answered even when the match ends under them") {
  Rig rig(kYard, {.ticks = 50, .paused = true});
  TestClient& game = rig.join(controller());
  const uint32_t stepping = game.session.request(R"({"step": 80})");
  const client::Reply late = rig.ask(game, kSpawnCrate);
  CHECK(std::tie(late.error, late.reason) == std::tuple("the room is closing", "finished"));
  CHECK(game.replies.at(stepping).tick == 50);
}

TEST_CASE("a reply has a reason only if its room is closing") {
  Rig rig(R"({"world": {"tick_rate": 20}})");
  TestClient& game = rig.join(controller());
  const client::Reply mistaken = rig.ask(game, R"({"remove": {"body": "ghost"}})");
  CHECK((!mistaken.error.empty() && mistaken.reason.empty()));
  CHECK(rig.ask(game, R"({"set_value": {"key": "a", "value": "1"}})").reason.empty());

  const uint32_t waiting = game.session.request(kSpawnCrate);
  rig.pass(10ms);
  rig.host.stop();
  rig.pass(1s);
  CHECK(game.replies.at(waiting).reason == "stopping");
}

TEST_CASE("a ray is cast in the world as its player saw it") {
  // The target crosses x = 0 at tick 60, at a metre a tick. The sleeper is moved away at tick 70.
  Rig rig(R"({"world": {"gravity": [0, 0, 0]}, "player": {"control": "none", "spawn_points": [[0, 0, 0]]},
              "bodies": [{"name": "target", "motion": "kinematic", "shape": {"type": "box", "size": [0.4, 1, 1]},
                          "position": [-60, 0, -10], "velocity": [60, 0, 0]},
                         {"name": "sleeper", "shape": {"type": "sphere", "radius": 1}, "position": [0, 0, -20]},
                         {"name": "wall", "motion": "static", "shape": {"type": "box", "size": [9, 9, 2]}, "position": [0, 0, -30]}],
              "script": [{"tick": 70, "set": {"body": "sleeper", "position": [50, 0, -20]}},
                         {"tick": 75, "spawn": {"name": "newcomer", "shape": {"type": "sphere", "radius": 1}, "position": [0, 0, -5]}}]})",
          {.paused = true});
  TestClient& game = rig.join(controller());
  TestClient& ann = rig.join(player("ann"));
  rig.must(game, R"({"step": 80})");
  uint32_t sequence = 0;
  const auto shot = [&](uint32_t seen_tick, float fraction, const std::string& origin = "[0, 0, 0]") {
    rig.send(ann, input_message(++sequence, 0, {}, 0, seen_tick, fraction));
    rig.must(game, R"({"step": 1})");
    return rig.must(
        game, R"({"raycast": {"direction": [0, 0, -1], "as_seen_by": "ann", "origin": )" + origin + "}}");
  };
  CHECK(has(shot(60, 0), R"("body":"target","distance":9.5,)"));
  CHECK(has(shot(60, 0.5F), "sleeper"));
  CHECK(has(shot(60, 0.5F, "[0.5, 0, 0]"), "target"));
  CHECK(has(shot(69, 0), "sleeper"));
  CHECK(has(shot(72, 0), "wall"));
  CHECK(has(shot(76, 0), "newcomer"));
  CHECK(has(shot(0, 0), "newcomer"));
  CHECK(has(shot(1'000'000, 0), "newcomer"));
  rig.must(game, R"({"step": 31})");
  CHECK(has(shot(10, 0), "target"));  // At tick 120, a second back is as far as it goes.
  CHECK(has(shot(60, 0), "sleeper"));
}

TEST_CASE("a player is rewound no further than its measured delay, or the cap") {
  // A metre is a tick.
  Rig rig(R"({"world": {"gravity": [0, 0, 0]}, "player": {"control": "none", "spawn_points": [[0, 9, 0]]},
              "bodies": [{"motion": "kinematic", "shape": {"type": "sphere", "radius": 1}, "velocity": [60, 0, 0]}]})");
  TestClient& game = rig.join(controller());
  const auto rewound_ticks = [&](const char* name, float snapshot_rate, uint32_t claimed) {
    client::Options options = player(name);
    options.snapshot_rate = snapshot_rate;
    TestClient& shooter = rig.join(options);
    rig.pass(2s);
    const uint32_t fired_at = game.world().tick + 1;
    rig.send(shooter, input_message(1, 0, {}, 1, fired_at - claimed));
    rig.pass(100ms);
    const std::string hit =
        rig.must(game, R"({"raycast": {"origin": [-1, 0, 0], "direction": [1, 0, 0], "as_seen_by": ")" +
                           std::string(name) + "\"}}");
    return fired_at - std::lround(std::stof(hit.substr(hit.find("distance") + 10)));
  };
  CHECK(rewound_ticks("ann", 60, 3) == 3);
  CHECK(rewound_ticks("bob", 60, 60) == 5);  // No round trip, two intervals, and 50 ms.
  CHECK(rewound_ticks("cy", 1, 60) == 30);
}

TEST_CASE("a long request is read off the room's thread, and keeps its place") {
  Rig rig(kYard);
  TestClient& watcher = rig.join(spectator());
  TestClient& game = rig.join(controller());
  const auto request = [](const std::string& value, size_t padding) {
    const std::string steps = R"({"message": {"text": ")" + value + "\"}}" + std::string(padding, ' ');
    return message([&](auto& builder) { return wire::CreateRequestDirect(builder, 1, steps.c_str()); });
  };
  game.receiver->receive(request("long", 10'000), rig.now);
  CHECK(rig.scheduler.jobs() == 2);
  game.receiver->receive(request("short", 0), rig.now);
  game.session.leave();
  rig.pass(50ms);
  CHECK(watcher.notes == Lines{"long", "short"});
  CHECK(rig.scheduler.jobs() == 1);
}

TEST_CASE("rules may throw anything") {
  struct Thrower : server::Rules {
    void on_join(server::Game&, const std::string&) override { throw 7; }
  };
  Rig rig(kYard, {.make_rules = [] { return std::make_unique<Thrower>(); }});
  TestClient& ann = rig.join(player("ann"));
  rig.pass(1s);
  CHECK(ann.world().tick >= 60);
  CHECK_THROWS_WITH(Rig(kYard, {.make_rules = []() -> std::unique_ptr<server::Rules> { throw "no map"; }}),
                    "making the rules threw: no map");
}

TEST_CASE("anyone may inspect, and only a controller may do more") {
  Rig rig(kQuietYard);
  TestClient& ann = rig.join(player("ann"));
  rig.pass(100ms);
  CHECK(has(rig.must(ann, R"({"inspect": "octree"})"), R"([{"type":"octree","rows":[[)"));
  CHECK(has(rig.must(ann, R"({"inspect": "contacts"})"), R"([{"type":"contacts","rows":[[)"));
  CHECK(has(rig.ask(ann, R"({"inspect": "secrets"})").error, "expected"));
  CHECK(has(rig.ask(ann, kSpawnCrate).error, "only a controller"));
  CHECK(has(rig.ask(ann, std::string(15'000, '[')).error, "request"));

  Rig foggy(R"({"interest": {"radius": 10}})");
  CHECK(has(foggy.ask(foggy.join(player("ann")), R"({"inspect": "contacts"})").error, "may not"));
}

struct Bounces : server::Rules {
  void on_start(server::Game& game) override { game.apply({server::SetValue{"bounces", "0"}}); }
  void on_join(server::Game& game, const std::string& player) override {
    game.apply({server::Message{"hello " + player, player}});
  }
  void on_input(server::Game& game, const std::string& player, const server::Input& input) override {
    if (input.buttons == 2) throw std::runtime_error("a bug in the rules");
    const server::Reply down =
        game.apply({server::Raycast{game.body(player)->position, {0, -1, 0}, 10, 1, player}});
    const server::Reply bad =
        game.apply_json(R"([{"message": {"text": "lost"}}, {"remove": {"body": "ghost"}}])");
    game.apply({server::Message{down.results.at(0).bodies.at(0)}, server::Message{bad.error}});
  }
  void on_event(server::Game& game, const server::Event& event) override {
    if (event.type != server::EventType::collision_enter || event.b != "ball") return;
    game.apply({server::SetValue{"bounces", std::to_string(std::stoi(game.value("bounces")) + 1)}});
  }
};

TEST_CASE("rules hear and act as a controller does, and a match outlives them") {
  Rig rig(kYard, {.make_rules = [] { return std::make_unique<Bounces>(); }});
  TestClient& ann = rig.join(player("ann"));
  ann.session.set_input({.buttons = 1}, rig.now);
  rig.pass(3s);
  CHECK(ann.notes == Lines{"hello ann", "floor", "step 1: remove: there is no body 'ghost'"});
  CHECK(ann.world().values.at("bounces") == "2");
  CHECK(rig.join(spectator("other")).world().tick < 10);

  ann.session.set_input({.buttons = 2}, rig.now);
  rig.pass(3s);
  CHECK(ann.world().values.at("bounces") == "2");
  CHECK(ann.world().tick > 350);
}

}  // namespace
}  // namespace arbiter::test
