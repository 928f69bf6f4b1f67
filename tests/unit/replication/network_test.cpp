#include <fmt/format.h>

#include <set>

#include "arbiter/server/rules.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/replication/bad_network.hpp"

namespace arbiter::test {
namespace {

std::string court(const char* more = "") {
  return std::string(R"({
    "bodies": [
      { "name": "floor", "motion": "static", "shape": { "type": "plane", "normal": [0, 1, 0] } },
      { "name": "zone", "motion": "static", "trigger": true, "shape": { "type": "box", "size": [9, 1, 9] }, "position": [0, 2, 0] },
      { "name": "ball", "shape": { "type": "sphere", "radius": 0.3 }, "position": [-9, 3, -9], "restitution": 1,
        "velocity": [0.3, 0, 0.2], "repeat": { "count": [6, 1, 6], "step": [3, 0, 3] } },
      { "name": "crate", "shape": { "type": "box", "size": [1, 1, 1] }, "position": [-5, 1, 12], "repeat": { "count": [4, 2, 1], "step": [3, 1.2, 0] } }
    ],
    "player": { "spawn_points": [[0, 0.5, 14], [3, 0.5, 14], [6, 0.5, 14], [9, 0.5, 14]] })") +
         more + "}";
}

/// What the server knows, taken down as it happens.
struct Truth {
  std::vector<std::pair<uint32_t, std::string>> events;
  std::map<std::string, std::vector<uint32_t>> buttons;  // Each change, by player.
  std::map<std::string, int> joins;
  server::Game* game = nullptr;
};

std::string describe(int type, const std::string& a, const std::string& b) {
  return fmt::format("{} {} {}", type, a, b);
}

/// Also spawns and removes bodies, and keeps a shared value.
class Scribe final : public server::Rules {
 public:
  explicit Scribe(Truth& truth) : truth_(truth) {}

  void on_start(server::Game& game) override { truth_.game = &game; }
  void on_join(server::Game&, const std::string& player) override { ++truth_.joins[player]; }
  void on_event(server::Game& game, const server::Event& event) override {
    truth_.events.emplace_back(game.tick(), describe(static_cast<int>(event.type), event.a, event.b));
  }
  void on_input(server::Game&, const std::string& player, const server::Input& input) override {
    std::vector<uint32_t>& changes = truth_.buttons[player];
    if (input.buttons != (changes.empty() ? 0 : changes.back())) changes.push_back(input.buttons);
  }
  void on_tick(server::Game& game) override {
    const uint32_t tick = game.tick();
    if (tick % 7 != 0) return;
    game.apply_json(
        fmt::format(R"([{{"spawn": {{"name": "shot{0}", "shape": {{"type": "sphere", "radius": 0.2}},
      "position": [1, 0.5, 1], "velocity": [9, -9, 3]}}}}, {{"set_value": {{"key": "last", "value": "{0}"}}}}])",
                    tick));
    if (tick > 35) game.apply({server::Remove{fmt::format("shot{}", tick - 35)}});
  }

 private:
  Truth& truth_;
};

host::Settings scribed(Truth& truth) {
  return {.controller_secret = kSecret, .make_rules = [&truth] { return std::make_unique<Scribe>(truth); }};
}

client::Options packed(client::Options options, float snapshot_rate = 20, uint32_t byte_budget = 0) {
  options.encoding = client::Encoding::packed;
  options.snapshot_rate = snapshot_rate;
  options.byte_budget = byte_budget;
  return options;
}

using Happenings = std::vector<std::pair<uint32_t, std::string>>;

Happenings heard_by(const Witness& witness) {
  Happenings heard;
  for (const client::Event& event : witness.events) {
    if (!event.of_view)
      heard.emplace_back(event.tick, describe(static_cast<int>(event.type), event.a->name, event.b->name));
  }
  return heard;
}

Happenings happened_for(const Witness& witness, const Truth& truth) {
  Happenings events = truth.events;
  std::erase_if(events, [&](const auto& event) {
    return event.first <= witness.snapshot_ticks.front() || event.first > witness.snapshot_ticks.back();
  });
  return events;
}

void check_alternation(const Witness& witness) {
  using enum client::EventType;
  std::set<std::pair<uint32_t, uint32_t>> open;
  size_t faults = 0;
  for (const client::Event& event : witness.events) {
    const std::pair pair(event.a->id, event.b->id);
    const bool enters = event.type == collision_enter || event.type == trigger_enter;
    faults += (enters ? open.insert(pair).second : open.erase(pair) == 1) ? 0 : 1;
  }
  CHECK(faults == 0);
}

Vec3 offset(const auto& a, const auto& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

void check_state(const Witness& witness, const Truth& truth, const Witness& all_seeing, float radius_m) {
  const client::World& world = witness.world();
  REQUIRE(world.tick == truth.game->tick());
  CHECK(world.values.at("last") == truth.game->value("last"));
  const auto own = truth.game->body(witness.session.welcome().name);
  for (const auto& [id, body] : all_seeing.world().bodies) {
    INFO(body.info->name);
    const server::BodyState state = truth.game->body(body.info->name).value();
    if (!world.bodies.contains(id)) {
      CHECK(length(offset(state.position, own.value().position)) > radius_m);
      continue;
    }
    const client::BodyState& seen = world.bodies.at(id).state;
    CHECK(max_component(abs(offset(seen.position, state.position))) < 0.0005F);
    CHECK(std::abs(seen.rotation.w - state.rotation.w) < 0.002F);
    CHECK(seen.asleep == state.asleep);
  }
  for (const auto& [id, body] : world.bodies) CHECK(truth.game->body(body.info->name).has_value());
}

}  // namespace

TEST_CASE(
    "over a bad network, every client ends with the server's state and gets each event once, in order") {
  const uint32_t seed = GENERATE(range(1U, 7U));
  const bool interest = seed % 2 == 0;
  INFO("seed " << seed);
  Truth truth;
  host::Settings settings = scribed(truth);
  settings.allow_spectators = true;
  BadNetwork network(court(interest ? R"(, "interest": {"radius": 12})" : ""), settings, seed);
  Traveller& referee = network.add(controller(), {});
  const Weather foul{.delay = 30ms, .jitter = 60ms, .stalls_a_second = 0.3, .breaks_a_second = 0.4};
  const std::vector players{&network.add(packed(player("ann")), foul), &network.add(player("bob"), foul),
                            &network.add(packed(player("cy"), 30, 9000), foul)};
  network.add(packed(spectator(), 60), foul);
  network.pass(1s);
  network.add(packed(spectator()), foul);

  std::map<std::string, std::vector<uint32_t>> pressed;
  network.pass(12s, [&] {
    Traveller& who = *players[static_cast<size_t>(network.chance() * 3)];
    if (network.chance() > 0.03 || who.session.welcome().name.empty()) return;
    std::vector<uint32_t>& presses = pressed[who.session.welcome().name];
    const client::Vec3 move{static_cast<float>(network.chance()) - 0.5F, 0,
                            static_cast<float>(network.chance()) - 0.7F};
    presses.push_back(static_cast<uint32_t>(presses.size()) + 1);
    who.session.set_input({.move = move, .buttons = presses.back()}, network.now);
    who.session.set_input({.move = move}, network.now);
  });
  uint32_t breaks = 0, stalls = 0;
  for (Traveller& traveller : network.travellers) {
    breaks += traveller.breaks;
    stalls += traveller.stalls;
    traveller.weather.breaks_a_second = traveller.weather.stalls_a_second = 0;
  }
  REQUIRE((breaks >= 8 && stalls >= 5));
  network.pass(2s);
  referee.session.request(R"({"pause": true})");
  network.pass(3s);

  for (const Traveller& traveller : network.travellers) {
    const std::string& name = traveller.session.welcome().name;
    INFO("client '" << name << "'");
    REQUIRE(traveller.joined());
    const bool limited = interest && !name.empty();
    check_state(traveller, truth, referee, limited ? 12 : kInfinity);
    check_alternation(traveller);
    const Happenings heard = heard_by(traveller), happened = happened_for(traveller, truth);
    REQUIRE(heard.size() > 100);
    // A narrow view, or one that a budget fills slowly, hears a part of them, in the same order.
    auto next = happened.begin();
    for (const auto& event : heard) {
      next = std::find(next, happened.end(), event);
      if (next++ == happened.end())
        FAIL("it heard " << event.second << " at " << event.first << " out of turn");
    }
    if (!limited && name != "cy") CHECK(heard.size() == happened.size());
    if (name.empty()) continue;
    CHECK(truth.joins[name] == 1);
    std::erase(truth.buttons[name], 0U);
    CHECK(truth.buttons[name] == pressed[name]);
  }
}

TEST_CASE("an honest shooter on a slow line is rewound to what it drew") {
  BadNetwork network(
      R"({"world": {"gravity": [0, 0, 0]}, "player": {"control": "none", "spawn_points": [[0, 9, 0]]},
    "bodies": [{"name": "target", "motion": "kinematic", "shape": {"type": "sphere", "radius": 1}, "velocity": [6, 0, 0]}]})",
      {.controller_secret = kSecret}, 1);
  Traveller& game = network.add(controller(), {});
  client::Options shooter = player("ann");
  shooter.detail = client::Detail::drawn;
  Traveller& ann = network.add(shooter, {.delay = GENERATE(0ms, 30ms, 65ms), .jitter = 10ms});
  const auto draw = [&] { return ann.session.draw(network.now).world.find("target"); };
  network.pass(3s, draw);
  for (int shot = 0; shot < 10; ++shot) {
    const float drawn_x = draw()->state.position.x;
    const size_t inputs = game.inputs.size();
    ann.session.set_input({.buttons = 1}, network.now);
    while (game.inputs.size() == inputs) network.pass(2ms, draw);
    const uint32_t id = game.session.request(
        R"({"raycast": {"origin": [-1, 0, 0], "direction": [1, 0, 0], "as_seen_by": "ann"}})");
    ann.session.set_input({}, network.now);
    network.pass(510ms, draw);
    const std::string& hit = game.replies.at(id).results;
    CHECK(std::stof(hit.substr(hit.find("distance") + 10)) == Approx(drawn_x).margin(0.01));
  }
}

TEST_CASE(
    "a client at half speed stays fresh, one that does not read is dropped, and the others miss nothing") {
  const auto [encoding, rate] =
      GENERATE(std::pair(client::Encoding::packed, 20.0F), std::pair(client::Encoding::packed, 60.0F),
               std::pair(client::Encoding::plain, 20.0F));
  const client::Options options{.encoding = encoding, .snapshot_rate = rate};
  Truth truth;
  host::Settings settings = scribed(truth);
  settings.limits.max_backlog_bytes = 40'000;
  BadNetwork network(court(), settings, GENERATE(range(0U, 8U)));
  Traveller &healthy = network.add(options, {}), &half = network.add(options, {}),
            &deaf = network.add(options, {});
  network.pass(2s);
  deaf.weather.bytes_a_second = 0;
  uint32_t stalest_ticks = 0;
  const auto reading_time = std::chrono::duration_cast<Time>(2s / rate);
  half.on_snapshot = [&] {
    stalest_ticks = std::max(stalest_ticks, truth.game->tick() - half.world().tick);
    half.quiet_until = network.now + reading_time;
  };
  network.pass(14s);
  CHECK(stalest_ticks < 15);
  CHECK(half.snapshot_ticks.size() < healthy.snapshot_ticks.size() * 3 / 4);
  CHECK(heard_by(half) == happened_for(half, truth));
  CHECK(heard_by(healthy) == happened_for(healthy, truth));
  CHECK(healthy.snapshot_ticks.size() >= static_cast<size_t>(16 * rate));

  CHECK(deaf.most_queued_bytes < 16'000);
  deaf.weather.bytes_a_second = 1e9;
  network.pass(10ms);
  CHECK(deaf.reason() == "too_slow");
}

TEST_CASE("on a narrow line no snapshot waits behind another, and the full rate comes back with the line") {
  Truth truth;
  BadNetwork network(court(), scribed(truth), 1);
  Traveller& narrow = network.add(spectator(), {});
  network.pass(2s);
  narrow.weather.bytes_a_second = 25'000;
  network.pass(2s);

  size_t bytes = 0, snapshots = 0;
  double longest_wait_s = 0;
  narrow.on_snapshot = [&] {
    const double age_s = (truth.game->tick() - narrow.world().tick) / 60.0;
    const double reading_s = static_cast<double>(narrow.bytes - std::exchange(bytes, narrow.bytes)) / 25'000;
    longest_wait_s = std::max(longest_wait_s, age_s - reading_s);
    ++snapshots;
  };
  network.pass(10s);
  CHECK((snapshots > 30 && snapshots < 100));
  CHECK(longest_wait_s < 0.02);

  narrow.weather = {.delay = 20ms, .jitter = 10ms};
  network.pass(1s);
  snapshots = 0;
  network.pass(2s);
  CHECK(snapshots >= 39);
}

TEST_CASE("a distant client gets its full rate, even after its path grows longer") {
  Truth truth;
  BadNetwork network(court(), scribed(truth), 1);
  const float rate = GENERATE(10.0F, 20.0F, 60.0F);
  Traveller& distant = network.add(packed(spectator(), rate), {.delay = 50ms, .jitter = 15ms});
  const auto rate_after = [&](Time wait) {
    network.pass(wait);
    const size_t before = distant.snapshot_ticks.size();
    network.pass(2s);
    return static_cast<double>(distant.snapshot_ticks.size() - before) / 2;
  };
  CHECK(rate_after(2s) >= 0.96 * rate);
  distant.weather.delay = 200ms;
  CHECK(rate_after(12s) >= 0.92 * rate);
}

TEST_CASE("a client's clock finds the server's through jitter, and its own body is drawn at the present") {
  Truth truth;
  BadNetwork network(court(), scribed(truth), 1);
  client::Options options = packed(player("ann"));
  options.detail = client::Detail::drawn;
  Traveller& ann = network.add(options, {.delay = 40ms, .jitter = 20ms});
  network.pass(1s);
  ann.session.set_input({.move = {1, 0, 0}}, network.now);
  network.pass(4s, [&] { ann.session.draw(network.now); });

  double clock_error = 0, own_error_m = 0, longest_delay = 0;
  network.pass(2s, [&] {
    const client::Picture& picture = ann.session.draw(network.now);
    const double tick = truth.game->tick() + 0.5;
    const server::BodyState state = truth.game->body("ann").value();
    const float present_x = state.position.x + state.velocity.x / 120;
    clock_error = std::max(clock_error, std::abs(ann.session.server_tick(network.now) - tick));
    own_error_m =
        std::max<double>(own_error_m, std::abs(picture.world.find("ann")->state.position.x - present_x));
    longest_delay = std::max(longest_delay, tick - picture.tick);
  });
  REQUIRE(truth.game->body("ann")->velocity.x > 4);
  CHECK(clock_error < 1.2);
  CHECK(own_error_m < 0.1);                      // Without extrapolation it would trail by 0.4 m.
  CHECK(longest_delay < (60 + 50 + 25) * 0.06);  // The path at its slowest, an interval, and a little.
}

}  // namespace arbiter::test
