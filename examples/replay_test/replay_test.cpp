// A recorded match as a regression test. Its scene is tests/recordings/machines.json.

#include <arbiter/replay.hpp>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

using arbiter::Replay;

TEST_CASE("a player reaches the goal, and nobody sinks into the ground") {
  // Mode::simulate runs the recorded commands on today's engine, so this test outlives upgrades.
  Replay match(MATCHES "/machines.arb", Replay::Mode::simulate);

  int goals = 0;
  while (match.step()) {
    for (const Replay::Event& event : match.events()) {
      if (event.type == "trigger_enter" && event.a == "goal") ++goals;
    }
    for (const Replay::Body& body : match.bodies()) {
      if (body.player) REQUIRE(body.position.y > 0.45F);
    }
  }
  CHECK(goals >= 1);
  CHECK(match.value("score") == "1:0");
}

TEST_CASE("the door is open after two seconds") {
  // By default, a step or a seek throws unless each tick is the recorded one, bit for bit.
  Replay match(MATCHES "/machines.arb");
  match.seek(120);
  CHECK(match.body("door")->position.z < -0.45F);
}
