// Queries as a player saw the world, explosions, private values and vehicles, through a whole host.

#include <nlohmann/json.hpp>

#include "rig.hpp"

namespace arbiter::test {
namespace {

/// Ann is at the origin. The target crosses x = 0 at tick 60, at a metre a tick, and the post shrinks at 70.
struct Range {
  Range() { rig.must(game, R"({"step": 80})"); }

  /// The query's result, when Ann looks along -z and sees that tick.
  nlohmann::json ask(uint32_t seen_tick, const std::string& query) {
    const fb::Vec3 look(0, 0, -1);
    rig.send(ann, message([&](auto& builder) {
               return wire::CreateInput(builder, ++sequence, 0, seen_tick, 0, nullptr, &look);
             }));
    rig.must(game, R"({"step": 1})");
    return nlohmann::json::parse(rig.must(game, query))[0];
  }

  Rig rig{R"({"world": {"gravity": [0, 0, 0]}, "player": {"control": "none", "spawn_points": [[0, 0, 0]]},
              "bodies": [{"name": "target", "motion": "kinematic", "shape": {"type": "box", "size": [0.4, 2, 1]},
                          "position": [-60, 0.25, -10], "velocity": [60, 0, 0]},
                         {"name": "post", "motion": "static", "shape": {"type": "sphere", "radius": 2}, "position": [1.5, 0, -20]}],
              "script": [{"tick": 70, "set": {"body": "post", "shape": {"type": "sphere", "radius": 0.5}}}]})",
          {.paused = true}};
  TestClient& game = rig.join(controller());
  TestClient& ann = rig.join(player("ann"));
  uint32_t sequence = 0;
};

}  // namespace

TEST_CASE("every query can see the poses and shapes that a player saw") {
  Range range;
  const std::string ray = R"({"raycast": {"from_player": "ann", "offset": [0, 0, 0]}})";
  const nlohmann::json hit = range.ask(60, ray);
  CHECK(hit["body"] == "target");
  CHECK(hit["local_point"][0].get<float>() == Approx(0).margin(0.001));
  CHECK(hit["local_point"][1].get<float>() == Approx(-0.25));
  CHECK(hit["local_point"][2].get<float>() == Approx(0.5));
  CHECK(range.ask(69, ray)["body"] == "post");
  CHECK(range.ask(70, ray)["type"] == "miss");

  const std::string cast = R"({"shapecast": {"shape": {"type": "sphere", "radius": 0.9}, )";
  CHECK(range.ask(61, cast + R"("from_player": "ann"}})")["body"] == "target");
  CHECK(range.ask(62, cast + R"("direction": [0, 0, -7], "as_seen_by": "ann"}})")["body"] == "post");
  CHECK(range.ask(75, cast + R"("direction": [0, 0, -7], "as_seen_by": "ann"}})")["type"] == "miss");

  const std::string overlap =
      R"({"overlap": {"shape": {"type": "box", "size": [1, 1, 50]}, "as_seen_by": "ann"}})";
  CHECK(range.ask(60, overlap)["bodies"] == nlohmann::json{"target", "post"});
  CHECK(range.ask(75, overlap)["bodies"].empty());
}

TEST_CASE("a walker that has crouched since is hit as it stood") {
  Rig rig(R"({"bodies": [{"motion": "static", "shape": {"type": "plane"}}], "player": {"control": "walk"},
              "script": [{"join": {"player": "bob", "position": [0, 0.9, -10]}},
                         {"tick": 40, "input": {"player": "bob", "crouch": true}}]})",
          {.paused = true});
  TestClient& game = rig.join(controller());
  TestClient& ann = rig.join(player("ann"));
  rig.must(game, R"({"step": 50})");
  const auto shot = [&](uint32_t seen_tick) {
    rig.send(ann, input_message(seen_tick, 0, {}, 0, seen_tick));
    rig.must(game, R"({"step": 1})");
    return rig.must(game,
                    R"({"raycast": {"origin": [0, 1.6, -5], "direction": [0, 0, -1], "as_seen_by": "ann"}})");
  };
  CHECK(has(shot(39), "bob"));
  CHECK(has(shot(45), "miss"));
  CHECK(ann.world().players.at(ann.world().find("bob")->info->id).crouching);
}

TEST_CASE("an explosion's result lists the bodies and their shares") {
  Rig rig(R"({"world": {"gravity": [0, 0, 0]},
              "bodies": [{"name": "near", "shape": {"type": "sphere", "radius": 1}, "position": [3, 0, 0]},
                         {"name": "far", "shape": {"type": "sphere", "radius": 1}, "position": [30, 0, 0]}]})");
  TestClient& game = rig.join(controller());
  const auto result = nlohmann::json::parse(
      rig.must(game, R"({"explode": {"position": [0, 0, 0], "radius": 8, "impulse": 1}})"))[0];
  CHECK(result["type"] == "explosion");
  CHECK(result["bodies"] == nlohmann::json::array({"near"}));
  CHECK(result["shares"][0].get<float>() == Approx(0.75).margin(0.001));
}

TEST_CASE("a private value stays with its player through a resume, and a lost player lets go of the wheel") {
  Rig rig(kYard);
  TestClient& game = rig.join(controller());
  TestClient& ann = rig.join(player("ann"));
  TestClient& bob = rig.join(player("bob"));
  TestClient& watcher = rig.join(spectator());
  ann.session.set_input({.handbrake = true, .throttle = 1, .steer = -1}, rig.now);
  rig.pass(200ms);
  CHECK(game.inputs.back().throttle == 1);

  ann.receiver.reset();
  ann.session.disconnected();
  rig.must(game, R"({"set_value": {"key": "role", "value": "spy", "to": ["ann"]}})");
  rig.pass(200ms);
  CHECK(game.inputs.back() == client::Input{.handbrake = true});
  rig.reconnect(ann);
  rig.pass(200ms);
  CHECK(ann.world().values.at("role") == "spy");
  CHECK(game.world().values.at("role") == "spy");
  CHECK((bob.world().values.empty() && watcher.world().values.empty()));
}

TEST_CASE("a private value does not pass to the next player of that name") {
  Rig rig(kYard);
  TestClient& game = rig.join(controller());
  rig.must(game, R"({"set_value": {"key": "role", "value": "spy", "to": ["ann", "bob"]}})");
  TestClient& ann = rig.join(player("ann"));
  TestClient& bob = rig.join(player("bob"));
  CHECK(ann.world().values.at("role") == "spy");
  rig.must(game, R"([{"set_value": {"key": "gold", "value": "7", "body": "ball", "to": ["ann"]}},
                     {"leave": {"player": "ann"}},
                     {"set_value": {"key": "card", "value": "ace", "to": ["ann"]}}])");

  TestClient& next = rig.join(player("ann"));
  rig.pass(200ms);
  CHECK(next.world().values.empty());
  CHECK(next.world().body_values.empty());
  CHECK(bob.world().values.at("role") == "spy");
  CHECK(game.world().values.at("card") == "ace");
  CHECK(game.world().body_values.size() == 1);
  rig.must(game, R"({"set_value": {"key": "card", "value": "ace", "to": ["ann"]}})");
  rig.pass(200ms);
  CHECK(next.world().values.at("card") == "ace");
}

TEST_CASE("a lost flier hovers, a lost walker stops jumping, and one that crouches stays down") {
  const auto [control, held, kept] = GENERATE(
      table<std::string, client::Input, client::Input>({{"fly", {.buttons = 1, .jump = true}, {.buttons = 1}},
                                                        {"fly", {.crouch = true}, {}},
                                                        {"walk", {.jump = true}, {}},
                                                        {"walk", {.crouch = true}, {.crouch = true}}}));
  Rig rig(kYard);
  TestClient& game = rig.join(controller());
  TestClient& ann = rig.join(player("ann"));
  rig.must(game, R"({"set_player": {"player": "ann", "control": ")" + control + R"("}})");
  rig.must(game, R"({"move": {"player": "ann", "position": [0, 30, 0]}})");
  ann.session.set_input(held, rig.now);
  rig.pass(500ms);
  REQUIRE(game.inputs.back() == held);

  ann.receiver.reset();
  rig.pass(4s);
  CHECK(game.inputs.back() == kept);
  const float height = game.world().find("ann")->state.position.y;
  CHECK((height > 20) == (control == "fly"));
  rig.pass(300ms);
  CHECK(game.world().find("ann")->state.position.y == Approx(height).margin(0.001));
}

}  // namespace arbiter::test
