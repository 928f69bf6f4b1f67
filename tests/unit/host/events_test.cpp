// The events that clients choose, and the contacts that a scene keeps quiet.

#include "rig.hpp"
#include "tests/support/programs.hpp"

namespace arbiter::test {
namespace {

using client::EventType;

/// The feather lands at 1.4 m/s, and then the anvil at 7.
std::string drop_yard(const std::string& more_keys = {}) {
  return "{" + more_keys + R"(
    "bodies": [
      { "name": "floor", "motion": "static", "shape": { "type": "plane", "normal": [0, 1, 0] } },
      { "name": "feather", "shape": { "type": "sphere", "radius": 0.5 }, "mass": 1, "position": [10, 0.6, 0] },
      { "name": "anvil", "shape": { "type": "sphere", "radius": 0.5 }, "mass": 100, "position": [20, 3, 0] }],
    "player": { "spawn_points": [[0, 0.55, 0], [0, 0.55, 5]] } })";
}

client::Options asking(client::Options options, std::vector<client::EventFilter> filters) {
  options.events = std::move(filters);
  return options;
}

Lines heard_by(const Witness& client) {
  Lines lines;
  for (const client::Event& event : client.events)
    lines.push_back((event.type == EventType::collision_enter ? "+" : "-") + event.b->name);
  return lines;
}

constexpr const char* kLiftBoth = R"([{"set": {"body": "feather", "position": [10, 500, 0]}},
                                      {"set": {"body": "anvil", "position": [20, 500, 0]}}])";

}  // namespace

TEST_CASE("each client hears the events that it has asked for") {
  Rig rig(drop_yard().c_str());
  TestClient &game = rig.join(controller()),
             &ann = rig.join(asking(player("ann"), {{.own = true}, {.min_speed = 5}})),
             &named = rig.join(asking(spectator(), {{.bodies = {"feather", "nobody"}}})),
             &numbered =
                 rig.join(asking(spectator(), {{.types = {EventType::collision_exit}, .bodies = {"#3"}}})),
             &heavy = rig.join(asking(controller(), {{.min_impulse = 600}})),
             &layered = rig.join(asking(spectator(), {{.layers = 4}})),
             &deaf = rig.join(asking(spectator(), {}));
  rig.must(game, R"({"set": {"body": "anvil", "layer": 5}})");
  rig.pass(2s);
  rig.must(game, R"([{"set": {"body": "anvil", "layer": 1}}, {"set": {"body": "feather", "layer": 5}}])");
  rig.must(game, kLiftBoth);
  rig.pass(200ms);

  CHECK(heard_by(game) == Lines{"+ann", "+feather", "+anvil", "-feather", "-anvil"});
  CHECK(heard_by(ann) == Lines{"+ann", "+anvil", "-anvil"});
  CHECK(heard_by(named) == Lines{"+feather", "-feather"});
  CHECK(heard_by(numbered) == Lines{"-anvil"});
  CHECK(heard_by(heavy) == Lines{"+anvil", "-anvil"});
  CHECK(heard_by(layered) == Lines{"+anvil", "-anvil"});
  CHECK(deaf.events.empty());
}

TEST_CASE("a session that resumes misses none of its events, and with other filters starts afresh") {
  Rig rig(drop_yard().c_str());
  client::Options options = asking(spectator(), {{.min_speed = 5}});
  TestClient& viewer = rig.join(options);
  viewer.receiver.reset();
  rig.pass(2s);
  rig.reconnect(viewer);
  rig.pass(200ms);
  REQUIRE(heard_by(viewer) == Lines{"+anvil"});
  CHECK(!viewer.events[0].of_view);

  options = asking(options, {{.bodies = {"feather"}}});
  options.resume_token = viewer.session.welcome().resume_token;
  TestClient& again = rig.join(options);
  CHECK(again.session.welcome().resumed);
  REQUIRE(heard_by(again) == Lines{"+feather"});
  CHECK(again.events[0].of_view);
}

TEST_CASE("a scene keeps trifling contacts from all but controllers, and so does its recording") {
  const std::string key = GENERATE(R"("min_speed": 2)", R"("min_impulse": 100)");
  const TempFolder folder;
  {
    Rig live(drop_yard(R"("collision_events": {)" + key + "},").c_str(), {.record = folder / "match.arb"});
    TestClient &game = live.join(controller()), &viewer = live.join(spectator()),
               &keen = live.join(asking(spectator(), {{.bodies = {"feather"}}}));
    live.pass(2s);
    TestClient& late = live.join(spectator());
    live.must(game, kLiftBoth);
    live.pass(200ms);
    CHECK(heard_by(game) == Lines{"+feather", "+anvil", "-feather", "-anvil"});
    CHECK(heard_by(viewer) == Lines{"+anvil", "-anvil"});
    CHECK(heard_by(late) == Lines{"+anvil", "-anvil"});
    CHECK(keen.events.empty());
  }
  Rig replay(host::Play{folder / "match.arb"}, {});
  TestClient &viewer = replay.join(spectator()), &analyst = replay.join(controller());
  replay.pass(3s);
  CHECK(heard_by(viewer) == Lines{"+anvil", "-anvil"});
  CHECK(heard_by(analyst) == Lines{"+feather", "+anvil", "-feather", "-anvil"});
}

TEST_CASE("a filter past the limits is refused with the cause") {
  Rig rig(kQuietYard);
  const auto refusal = [&](std::vector<client::EventFilter> filters) {
    TestClient& client = rig.connect(asking(spectator(), std::move(filters)));
    rig.pass(20ms);
    return client.session.goodbye().text;
  };
  CHECK(refusal(std::vector<client::EventFilter>(8, {.bodies = Lines(64, "ball")})).empty());
  CHECK(refusal(std::vector<client::EventFilter>(9)) == "events: over 8 filters");
  CHECK(refusal({{.bodies = Lines(65, "ball")}}) == "events: a filter names over 64 bodies");
  CHECK(refusal({{.bodies = {""}}}) == "events: a body's name is empty");
  CHECK(has(refusal({{.min_speed = -1}}), "min_speed"));
  CHECK(has(refusal({{.min_impulse = NAN}}), "min_impulse"));
}

}  // namespace arbiter::test
