// What a predicting player sees.

#include <nlohmann/json.hpp>

#include "tests/unit/prediction/playtest.hpp"
#include "tests/unit/prediction/scenes.hpp"

namespace arbiter::test {
namespace {

constexpr float kWalkerRadius_m = 0.3F;
constexpr const char* kWall =
    R"(, {"name": "wall", "motion": "static", "shape": {"type": "box", "size": [1, 4, 20]}, "position": [5.5, 2, 0]})";

/// The x of a body in each frame.
std::vector<float> watch_x(Playtest& test, Tester& tester, Time time, const char* body = "ann") {
  std::vector<float> xs;
  tester.on_frame = [&](const client::Picture&) { xs.push_back(tester.drawn(body).state.position.x); };
  test.pass(time);
  tester.on_frame = {};
  return xs;
}

std::pair<float, float> least_and_most_stride(const std::vector<float>& xs) {
  std::vector<float> strides;
  for (size_t i = 1; i < xs.size(); ++i) strides.push_back(xs[i] - xs[i - 1]);
  return {std::ranges::min(strides), std::ranges::max(strides)};
}

}  // namespace

TEST_CASE("a key moves the body within two frames, and it is not pulled back when it stops") {
  Playtest test(yard());
  Tester& ann = test.join("ann", {GENERATE(50ms, 150ms, 300ms)});
  for (int press = 0; press < 10; ++press) {
    const float start = ann.at().x;
    ann.input.move = {1, 0, 0};
    CHECK(watch_x(test, ann, 400ms)[1] > start + 0.001F);
    ann.input.move = {};
    CHECK(least_and_most_stride(watch_x(test, ann, 903ms)).first > -1e-4F);
  }
  CHECK(ann.at().x == Approx(test.referee.position("ann").x).margin(1e-4));
  CHECK(ann.stats().late_inputs == 0);
  CHECK(ann.stats().replays == 0);
}

TEST_CASE("the client runs no farther ahead than its link needs") {
  Playtest test(yard());
  Tester& ann = test.join("ann");
  const auto lead_ms = [&] { return (ann.picture->predicted_tick - test.referee.world().tick) * 1000 / 60; };
  for (const Time round_trip : {150ms, 400ms, 40ms}) {
    ann.route.round_trip = round_trip;
    test.pass(8s);
    CHECK(lead_ms() > round_trip / 2ms - 17);
    CHECK(lead_ms() < round_trip / 2ms + 65);
  }
}

TEST_CASE("a walker is not drawn inside a wall, or a crate that it pushes") {
  const bool is_crate = GENERATE(false, true);
  Playtest test(yard(is_crate ? R"(, {"name": "wall", "mass": 60, "shape": {"type": "box", "size": [1, 1, 3]},
                                      "position": [12, 0.5, 0]})"
                              : kWall));
  Tester& ann = test.join("ann");
  float deepest_m = -kInfinity;
  ann.on_frame = [&](const client::Picture&) {
    deepest_m =
        std::max(deepest_m, ann.at().x + kWalkerRadius_m - (ann.drawn("wall").state.position.x - 0.5F));
  };
  for (const float way : {1.0F, 1.0F, -1.0F, 1.0F, 1.0F}) {
    ann.input.move = {way, 0, 0};
    test.pass(1500ms);
  }
  CHECK(deepest_m > -0.01F);
  CHECK(deepest_m < (is_crate ? 0.05F : 0.02F));
  CHECK((ann.drawn("wall").state.position.x > 14) == is_crate);
}

TEST_CASE("a body that passes by is predicted while it is near, with no jump") {
  Playtest test(yard(R"(, {"name": "tram", "motion": "kinematic", "shape": {"type": "box", "size": [1, 1, 1]},
                           "position": [-25, 1, -2], "velocity": [5, 0, 0]})"));
  Tester& ann = test.join("ann");
  const uint32_t tram = ann.drawn("tram").info->id;
  std::vector<float> xs;
  for (const bool is_near : {false, true, false}) {
    std::ranges::copy(watch_x(test, ann, xs.empty() ? 500ms : 3s, "tram"), std::back_inserter(xs));
    CHECK((std::ranges::count(ann.picture->predicted, tram) == 1) == is_near);
  }
  const auto [least, most] = least_and_most_stride(xs);
  constexpr float kStride_m = 5.0F / 60;
  CHECK(least > 0);
  CHECK(most < 2.2F * kStride_m);
}

TEST_CASE("a ball that bounces away is not drawn in the floor while it is blended out") {
  Playtest test(yard());
  Tester& ann = test.join("ann");
  const int height_m = GENERATE(1, 2, 3, 4);
  test.must(
      R"({"spawn": {"name": "ball", "shape": {"type": "sphere", "radius": 0.2}, "restitution": 1, "friction": 0,
                          "velocity": [4, 0, 0], "position": [1, )" +
      std::to_string(height_m) + ", 0]}}");
  test.pass(500ms);
  REQUIRE(ann.picture->predicted.size() == 2);
  ann.on_frame = [&](const client::Picture&) { CHECK(ann.drawn("ball").state.position.y > 0.18F); };
  test.pass(3s);
  CHECK(ann.stats().bodies == 1);
}

TEST_CASE("a shove is faded into the picture, and a teleport snaps") {
  Playtest test(yard("", R"("control": "walk", "body": {"mass": 80})"));
  Tester& ann = test.join("ann");
  test.must(R"({"impulse": {"body": "ann", "impulse": [320, 0, 0]}})");
  const auto [least, most] = least_and_most_stride(watch_x(test, ann, 2s));
  const float shoved_m = test.referee.position("ann").x;
  CHECK(shoved_m > 0.1F);
  CHECK(most < shoved_m / 4);
  CHECK(least > -1e-3F);
  CHECK(ann.at().x == Approx(shoved_m).margin(1e-3));
  CHECK(ann.stats().corrections == 1);

  test.must(R"({"set": {"body": "ann", "position": [-1, 0.9, 0]}})");
  for (const float x : watch_x(test, ann, 1s))
    CHECK(std::min(std::abs(x - shoved_m), std::abs(x + 1)) < 1e-3F);
  CHECK(ann.at().x == Approx(-1));
}

TEST_CASE("a jump and a contact are given at once, and once, through any replay") {
  Playtest test(yard(kWall + std::string(R"(, {"name": "pest", "shape": {"type": "sphere", "radius": 0.1},
                                                "gravity_scale": 0, "position": [3, 1, 1.5]})")));
  Tester& ann = test.join("ann");
  std::vector<Time> jumps, bumps;
  int confirmed = 0, unannounced = 0;
  const auto is_bump = [](const client::Event& event) {
    return event.type == client::EventType::collision_enter && event.a->name == "wall";
  };
  ann.on_frame = [&](const client::Picture& picture) {
    if (picture.jumped) jumps.push_back(test.now);
    for (const client::Event& event : picture.predicted_events) {
      if (!is_bump(event)) continue;
      bumps.push_back(test.now);
      CHECK(ann.at().x > 5 - kWalkerRadius_m - 0.1F);
      CHECK(event.speed > 4);
    }
    for (const client::Event& event : picture.events)
      (event.predicted ? confirmed : unannounced) += is_bump(event);
  };
  const auto pester = [&](int times) {
    for (int i = 0; i < times; ++i) {
      test.must(R"({"set": {"body": "pest", "velocity": [0, )" + std::to_string(test.chance() / 10) +
                ", 0]}}");
      test.pass(40ms);
    }
  };
  const Time pressed = test.now;
  ann.input.jump = true;
  pester(2);
  ann.input.jump = false;
  pester(30);
  ann.input.move = {1, 0, 0};
  pester(40);

  CHECK(ann.stats().replays > 40);
  REQUIRE(jumps.size() == 1);
  CHECK(jumps[0] - pressed < 34ms);
  CHECK(bumps.size() == 1);
  CHECK(confirmed == 1);
  CHECK(unannounced == 0);
}

TEST_CASE("a crouch changes the drawn shape at once, with the feet on the floor") {
  Playtest test(yard());
  Tester& ann = test.join("ann");
  client::Shape shape = ann.drawn("ann").info->shape;
  ann.on_frame = [&](const client::Picture& picture) {
    const client::Body& body = ann.drawn("ann");
    if (std::ranges::count(picture.redefined, body.info->id) > 0) shape = body.info->shape;
    CHECK(ann.at().y == Approx(shape.half_height + shape.radius).margin(0.005));
  };
  for (const bool crouch : {true, false, true, false}) {
    ann.input.crouch = crouch;
    test.pass(35ms);
    CHECK(ann.at().y == Approx(crouch ? 0.6 : 0.9).margin(0.005));
    CHECK(ann.picture->world.players.at(ann.session.welcome().body).crouching == crouch);
    test.pass(crouch ? 100ms : 500ms);
  }
  CHECK(ann.stats().replays == 0);
}

TEST_CASE("prediction recovers from what interrupts it") {
  Playtest test(yard());
  Tester& ann = test.join("ann");
  ann.input.move = {1, 0, 0};
  test.pass(500ms);
  const auto without = [&](bool& flag, Time time = 3s) {
    flag = false;
    test.pass(time);
    flag = true;
  };
  SECTION("a hidden tab") { without(ann.draws); }
  SECTION("a tab that is hidden for long") { without(ann.draws, 8s); }
  SECTION("a suspended process") { without(ann.runs); }
  SECTION("a lost connection") { without(ann.online); }
  SECTION("a stalled link") {
    ann.route.round_trip = 4s;
    test.pass(100ms);
    ann.route = {};
    test.pass(2s);
  }
  SECTION("a pause") {
    test.must(R"({"pause": true})");
    test.pass(1s);
    CHECK_FALSE(ann.stats().active);
    CHECK(length(ann.at() - test.referee.position("ann")) < 1e-5F);
    test.must(R"({"pause": false})");
  }
  SECTION("a scene that is loaded again") {
    test.reload(yard(kWall));
    test.pass(1s);
    CHECK(test.referee.world().tick < 70);
    CHECK(ann.drawn("wall").info->id == 2);
  }
  SECTION("other settings") {
    test.must(R"({"set_player": {"player": "ann", "control": "roll", "speed": 3}})");
  }
  SECTION("a vehicle to drive") {
    test.must(
        R"([{"spawn": {"name": "car", "mass": 300, "shape": {"type": "box", "size": [1.4, 0.4, 2.4]}, "position": [0, 0.5, 30],
                             "vehicle": {"wheels": [{"position": [-0.8, -0.2, -1]}, {"position": [0.8, -0.2, -1]},
                                                    {"position": [-0.8, -0.2, 1]}, {"position": [0.8, -0.2, 1]}]}}},
                  {"set_player": {"player": "ann", "drives": "car"}}])");
    ann.input.throttle = -1;
    test.pass(1s);
    CHECK(ann.drawn("car").state.position.z > test.referee.position("car").z + 0.1F);
  }
  test.pass(1500ms);

  const client::PredictionStats before = ann.stats();
  Accuracy accuracy;
  ann.on_frame = [&](const client::Picture&) { accuracy.note(ann); };
  for (const float way : {-1.0F, 1.0F, -1.0F, 0.0F}) {
    ann.input.move = {0, 0, way};
    test.pass(400ms);
  }
  REQUIRE(ann.stats().active);
  CHECK(ann.stats().corrections == before.corrections);
  CHECK(ann.stats().lead_ticks < 18);
  CHECK(accuracy.errors(test).back() < 0.001F);
}

TEST_CASE("the picture never stands still between snapshots that come once a second") {
  Playtest test(yard());
  Tester& ann = test.join("ann", {}, /*predict=*/true, /*snapshot_rate=*/1);
  ann.input.move = {1, 0, 0};
  test.pass(2s);
  float last_m = ann.at().x, least_step_m = kInfinity;
  ann.on_frame = [&](const client::Picture&) {
    least_step_m = min(least_step_m, ann.at().x - last_m);
    last_m = ann.at().x;
  };
  test.pass(3s);
  CHECK(least_step_m > 0.05F);
}

TEST_CASE("a change to the level is predicted with") {
  Playtest test(yard(kWall));
  Tester& ann = test.join("ann");
  test.must(GENERATE(R"({"remove": {"body": "wall"}})", R"({"set": {"body": "wall", "mask": 0}})",
                     R"({"set": {"body": "wall", "position": [5.5, 9, 0]}})",
                     R"({"set": {"body": "wall", "ignore": "ann"}})",
                     R"({"set": {"body": "wall", "motion": "kinematic", "velocity": [0, 9, 0]}})"));
  ann.input.move = {1, 0, 0};
  test.pass(2s);
  CHECK(ann.at().x > 8);
  CHECK(ann.stats().corrections == 0);
}

TEST_CASE("a predictor gets no body that interest hides") {
  const bool hides = GENERATE(false, true);
  Playtest test(yard(R"(, {"shape": {"type": "sphere", "radius": 0.2}, "position": [2.4, 0.2, 0]})",
                     R"("control": "walk")", hides ? R"(, "interest": {"radius": 1.5, "margin": 0})" : ""));
  CHECK(test.join("ann").stats().bodies == (hides ? 1 : 2));
}

TEST_CASE("a pile that reaches beyond the predicted bodies stands still") {
  Playtest test(
      yard(R"(, {"name": "crate", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [1.5, 0.5, -2],
                           "repeat": {"count": [8, 4, 5], "step": [1.02, 1, 1.02]}})",
           R"("control": "walk")", R"(, "world": {"sleep": false})"));
  Tester& ann = test.join("ann");
  test.pass(3s);
  CHECK(ann.stats().bodies > 40);
  for (const uint32_t id : ann.picture->predicted) {
    const client::Vec3 truth = test.referee.world().bodies.at(id).state.position;
    CHECK(length(ann.picture->world.bodies.at(id).state.position - truth) < 0.02F);
  }
}

TEST_CASE("a player gains no speed by sending more inputs, or early") {
  Playtest test(yard());
  Tester &ann = test.join("ann"), &bob = test.join("bob", {}, /*predict=*/false);
  ann.input.move = {1, 0, 0};
  const fb::Vec3 forward(1, 0, 0);
  for (uint32_t i = 1; i <= 600; ++i) {
    test.send_as(bob, message([&](auto& builder) {
                   wire::InputBuilder input(builder);
                   input.add_sequence(i);
                   input.add_tick(test.referee.world().tick + i / 10);
                   input.add_move(&forward);
                   input.add_predicted(true);
                   return input.Finish();
                 }));
    test.pass(2ms);
  }
  const float ann_x = test.referee.position("ann").x, bob_x = test.referee.position("bob").x;
  test.pass(1s);
  CHECK(test.referee.position("bob").x - bob_x ==
        Approx(test.referee.position("ann").x - ann_x).margin(1e-3));
}

TEST_CASE("a shooter who strafes hits what is under its crosshair") {
  const bool predict = GENERATE(true, false);
  // At 2 m the target is among the predicted bodies.
  const int range_m = GENERATE(2, 15);
  const Time round_trip = GENERATE(100ms, 150ms);
  CAPTURE(predict, range_m, round_trip / 1ms);
  const std::string z = std::to_string(-range_m);
  Playtest test(
      yard(R"(, {"name": "target", "motion": "kinematic", "shape": {"type": "sphere", "radius": 0.15},
                           "position": [-4, 1.5, )" +
           z + R"(], "path": {"keys": [{"time": 2.3, "position": [6, 1.5, )" + z +
           R"(]}], "repeat": "bounce", "ease": true}})"));
  Tester& ann = test.join("ann", {round_trip}, predict);
  const std::string down = test.must(R"({"raycast": {"from_player": "ann", "direction": [0, -1, 0]}})");
  const float eyes_m = nlohmann::json::parse(down)[0]["distance"].get<float>() - ann.at().y;
  ann.on_frame = [&](const client::Picture&) {
    ann.input.look = ann.drawn("target").state.position - (ann.at() + client::Vec3{0, eyes_m, 0});
  };

  int hits = 0;
  for (int shot = 0; shot < 28; ++shot) {
    // A thin client draws itself on the wrong course just after it turns, so there it gets time to settle.
    ann.input.move = {shot / 2 % 2 == 0 ? 1.0F : -1.0F, 0, 0};
    test.pass(predict ? 60ms : 600ms);
    ann.input.buttons = 1;
    test.pass(20ms);
    ann.input.buttons = 0;
    test.referee.inputs.clear();
    while (std::ranges::count(test.referee.inputs, 1U, &client::Input::buttons) == 0) test.pass(1ms);
    test.pass(shot % 4 * 20ms);  // The rules may take a while.
    hits += has(test.must(R"({"raycast": {"from_player": "ann"}})"), "target");
  }
  CHECK(hits == 28);
}

TEST_CASE("only a player can predict") {
  CHECK_THROWS_AS(client::Session({.predict = true}), std::invalid_argument);
}

}  // namespace arbiter::test
