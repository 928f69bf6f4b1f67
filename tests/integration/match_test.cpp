// Whole matches against the real server.

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include "remote.hpp"

namespace arbiter::test {
namespace {

using Positions = std::map<uint32_t, client::Vec3>;  // By id.

struct History {
  std::map<uint32_t, Positions> states;  // By tick.
  std::multimap<uint32_t, std::string> events;
};

/// A square bowl with a pyramid in the middle.
std::string write_bowl(const TempFolder& folder) {
  folder.write("bowl.obj",
               "v -6 0 -6\nv 6 0 -6\nv 6 0 6\nv -6 0 6\nv -20 10 -20\nv 20 10 -20\nv 20 10 20\nv -20 10 20\n"
               "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv 0 0.6 0\n"
               "f 4 3 2 1\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"
               "f 10 9 13\nf 11 10 13\nf 12 11 13\nf 9 12 13\n");
  return folder.write("bowl.json", R"({
    "levels": [{ "file": "bowl.obj" }],
    "bodies": [
      { "name": "ball", "shape": { "type": "sphere", "radius": 0.3 }, "mass": 5, "restitution": 0.8,
        "position": [-3, 1.5, -3], "repeat": { "count": [4, 1, 4], "step": [2, 0, 2] } },
      { "name": "crate", "shape": { "type": "box", "size": [0.6, 0.6, 0.6] }, "mass": 5,
        "position": [-2, 0.3, -2], "repeat": { "count": [2, 2, 2], "step": [4, 0.6, 4] } },
      { "name": "middle", "motion": "static", "trigger": true, "shape": { "type": "box", "size": [5, 1, 5] } }
    ],
    "player": { "spawn_points": [[5, 1, 0], [-5, 1, 0], [0, 1, 5], [0, 1, -5], [5, 1, 5], [-5, 1, -5]] }
  })");
}

History replay(const std::string& recording) {
  const Finished replayed = run({"arbiter", "replay", recording, "--json", "--every", "1", "--strict"});
  INFO(replayed.log);
  REQUIRE(replayed.status == 0);
  History history;
  std::istringstream lines(replayed.output);
  for (std::string text; std::getline(lines, text);) {
    const nlohmann::json line = nlohmann::json::parse(text);
    const uint32_t tick = line["tick"];
    if (line["type"] == "join" || line["type"] == "leave") continue;
    if (line["type"] != "state") {
      history.events.emplace(tick,
                             line.value("type", "") + " " + line.value("a", "") + " " + line.value("b", ""));
      continue;
    }
    for (const nlohmann::json& body : line["bodies"]) {
      history.states[tick][body["id"]] = {body["position"][0], body["position"][1], body["position"][2]};
    }
  }
  return history;
}

void keep_states(Remote& remote, History& history) {
  remote.on_snapshot = [&] {
    for (const auto& [id, body] : remote.world().bodies) {
      if (body.info->motion != client::Motion::fixed)
        history.states[remote.world().tick][id] = body.state.position;
    }
  };
}

void check_against(const History& truth, const Remote& remote, History seen, float tolerance_m) {
  for (const auto& [tick, positions] : seen.states) {
    INFO("tick " << tick);
    const Positions& real = truth.states.at(tick);
    REQUIRE(positions.size() == real.size());
    float worst = 0;
    for (const auto& [id, at] : positions) {
      worst = std::max({worst, std::abs(at.x - real.at(id).x), std::abs(at.y - real.at(id).y),
                        std::abs(at.z - real.at(id).z)});
    }
    REQUIRE(worst <= tolerance_m);
  }

  for (const client::Event& event : remote.events) {
    if (event.of_view) continue;
    seen.events.emplace(event.tick,
                        std::string(client::name_of(event.type)) + " " + event.a->name + " " + event.b->name);
  }
  const decltype(truth.events) happened(truth.events.upper_bound(remote.snapshot_ticks.front()),
                                        truth.events.upper_bound(remote.snapshot_ticks.back()));
  CHECK(happened.size() > 50);
  CHECK(seen.events == happened);
}

TEST_CASE("eight clients see the same match, which is the one that the recording replays") {
  const TempFolder folder;
  ServerProcess server({write_bowl(folder), "--record", folder / "match.arb"});
  Party party(server.address());
  std::array<History, 8> seen;
  std::vector<Remote*> clients;
  // Each of the three, at both rates.
  const auto encoding_of = [](size_t i) { return static_cast<client::Encoding>((i + i / 3) % 3); };
  for (size_t i = 0; i < seen.size(); ++i) {
    client::Options options = i < 6 ? player("p" + std::to_string(i)) : spectator();
    options.encoding = encoding_of(i);
    options.snapshot_rate = i % 3 == 0 ? 60 : 20;
    clients.push_back(&party.connect(options, i % 4 == 3 ? Carrier::websocket : Carrier::tcp));
    keep_states(*clients[i], seen[i]);
  }
  const auto all = [&](auto holds) { return std::ranges::all_of(clients, holds); };
  party.wait_for("everyone", [&] { return all([](Remote* c) { return c->world().tick > 0; }); });

  const uint32_t start = clients[0]->world().tick;
  party.wait_for("the players to meet", [&] {
    for (size_t i = 0; i < 6; ++i) {
      const client::Vec3 at = clients[i]->position(clients[i]->session.welcome().name);
      clients[i]->session.set_input({.move = {-at.x, 0, -at.z}, .jump = clients[i]->world().tick % 50 > 40},
                                    clock_now());
    }
    return clients[0]->world().tick > start + 150;
  });
  server.signal(SIGTERM);
  party.wait_for("the goodbyes", [&] { return all([](Remote* c) { return c->closed(); }); });
  REQUIRE(server.wait() == 0);

  const History truth = replay(folder / "match.arb");
  const auto player_meets_trigger = [](const auto& event) {
    return has(event.second, "trigger_enter middle p");
  };
  CHECK(std::ranges::any_of(truth.events, player_meets_trigger));
  for (size_t i = 0; i < seen.size(); ++i) {
    INFO("client " << i);
    CHECK(clients[i]->reason() == "stopping");
    CHECK(clients[i]->world().tick == truth.states.rbegin()->first);
    CHECK(seen[i].states.size() > 10);
    check_against(truth, *clients[i], seen[i], encoding_of(i) == client::Encoding::plain ? 0 : 0.001F);
  }
}

TEST_CASE("a match in lockstep gives the same bits each time, and replays without its controller") {
  const auto play = [](const char* threads) {
    const TempFolder folder;
    ServerProcess server(
        {write_bowl(folder), "--paused", "--record", folder / "match.arb", "--threads", threads},
        with_secret());
    Party party(server.address());
    Remote& game = party.join(controller());
    Remote& ann = party.join(player("ann"));
    // The reply to a request follows the input that was sent before it, as a pong does.
    ann.send(as_text(input_message(1, 30, {-1, 0, 0.2F})) + as_text(input_message(2, 200, {0, 0, 0})));
    party.must(ann, R"({"inspect": "contacts"})");
    party.must(game, R"({"step": 100})");
    party.must(game, R"([{"impulse": {"body": "crate.0", "impulse": [20, 20, 0]}}, {"step": 200}])");
    party.wait_for_tick(ann, 300);
    CHECK(ann.position("ann") == game.position("ann"));
    party.must(game, R"({"close": {}})");
    party.wait_for("the goodbyes", [&] { return ann.closed() && game.closed(); });
    CHECK(server.wait() == 0);
    CHECK_FALSE(has(server.log() + read_text(folder / "match.arb"), kSecret));
    const Finished replayed = run({"arbiter", "replay", folder / "match.arb", "--json", "--strict"});
    CHECK(replayed.status == 0);
    return replayed.output;
  };
  const std::string first = play("1");
  CHECK(has(first, R"("tick":300)"));
  CHECK(play("2") == first);
}

TEST_CASE("a player comes back to its body after a crash, and the match can then be watched") {
  const TempFolder folder;
  client::Options options = player("ann");
  uint32_t seen_tick = 0, body = 0;
  {
    const ServerProcess killed({write_bowl(folder), "--record", folder / "match.arb"});
    Party party(killed.address());
    Remote& ann = party.join(options);
    party.wait_for_tick(ann, 20);
    options.resume_token = ann.session.welcome().resume_token;
    body = ann.session.welcome().body;
    seen_tick = ann.world().tick;
  }
  {
    ServerProcess server({"--resume", "--record", folder / "match.arb", "--grace", "100"});
    Party party(server.address());
    Remote& ann = party.join(options);
    CHECK(ann.session.welcome().resumed);
    CHECK(ann.session.welcome().body == body);
    CHECK(ann.world().tick >= seen_tick);
    server.signal(SIGINT);
    party.wait_for("the goodbye", [&] { return ann.closed(); });
    CHECK(server.wait() == 0);
  }
  const History truth = replay(folder / "match.arb");

  const ServerProcess cinema({folder / "match.arb"});
  Party party(cinema.address());
  Remote& viewer = party.join(spectator());
  party.must(viewer, R"([{"pause": true}, {"seek": )" + std::to_string(seen_tick) + "}]");
  CHECK(viewer.world().tick == seen_tick);
  CHECK(viewer.position("ann").y == Approx(truth.states.at(seen_tick).at(body).y).margin(0.002));
}

}  // namespace
}  // namespace arbiter::test
