// Sleep, filters, events and queries.

#include "tests/unit/room/harness.hpp"

namespace arbiter::room::test {
namespace {

Bodies with_stack(const Body& base, float lowest_y) {
  Bodies bodies = {base};
  for (int i = 0; i < 3; ++i) {
    bodies.push_back(box("crate" + std::to_string(i), {0, lowest_y + static_cast<float>(i), 0}).mass(1));
  }
  return bodies;
}

}  // namespace

TEST_CASE("a sleeping stack keeps still until it is hit") {
  Sim sim(with_stack(slab(), 0.5F));
  const Vec3 rest = sim.run(150).position("crate2");
  REQUIRE(sim.run(30).state("crate2").asleep);
  CHECK(sim.position("crate2") == rest);
  sim.then(Spawn{ball("ball", {-3, 0.6F, 0}).velocity({12, 0, 0}).mass(5)}).run(60);
  CHECK(length(sim.position("crate2") - rest) > 0.3F);
}

TEST_CASE("sleepers fall at once when their shelf goes, moves or stops meeting them") {
  const Command change =
      GENERATE(as<Command>{}, Remove{"shelf"}, Set{.body = "shelf", .position = Vec3{50, 0, 0}},
               Set{.body = "shelf", .mask = 0});
  Sim sim(with_stack(box("shelf", {}, {4, 1, 4}).fixed(), 1));
  REQUIRE(sim.run(180).state("crate2").asleep);
  CHECK(sim.then(change).run(30).position("crate2").y == about(3 - kG / 8, 0.15));
  CHECK(sim.events("shelf", "crate0") == Words{"enter", "exit"});
}

TEST_CASE("a kinematic body shoves a sleeper along") {
  Sim sim({slab(), box("pusher", {-3, 0.5F, 0}).kinematic().velocity({1, 0, 0}), box("crate", {0, 0.5F, 0})});
  REQUIRE(sim.run(90).state("crate").asleep);
  CHECK(sim.run(210).position("crate") == Near{{3, 0.5F, 0}, 0.06});
}

TEST_CASE("static bodies never touch") {
  CHECK(
      Sim({slab(), box("wall", {}).fixed(), ball("ball", splat(9))}).run(5).events("floor", "wall").empty());
}

TEST_CASE("a body falls through a layer that its mask leaves out") {
  Sim sim({slab().layer(2), ball("solid", {0, 0.6F, 0}), ball("ghost", {3, 0.6F, 0}).mask(1)});
  CHECK(sim.run(60).position("solid").y == about(0.5, 0.02));
  CHECK(sim.position("ghost").y < -3);
}

TEST_CASE("a trigger reports a crossing on time, and does not push") {
  Sim sim({box("zone", {}, splat(2)).trigger(), ball("ball", {-3.01F, 0, 0}).velocity({2, 0, 0})},
          kNoGravity);
  REQUIRE(sim.run(180).events("zone", "ball") == Words{"trigger_enter", "trigger_exit"});
  CHECK(sim.events("trigger_enter")[0].a == "zone");
  CHECK(sim.events("trigger_enter")[0].tick == about(46, 1));
  CHECK(sim.events("trigger_exit")[0].tick == about(136, 1));
  CHECK(sim.velocity("ball") == Vec3{2, 0, 0});
}

TEST_CASE("a removal ends its own overlaps, in its own tick") {
  Sim sim({box("zone", {}, splat(4)).trigger(), ball("a", {-1, 0, 0}), ball("b", {1, 0, 0})}, kNoGravity);
  sim.run(9).then(Remove{"a"}).run(10).then(Remove{"zone"}).run(11);
  const auto exits = sim.events("trigger_exit");
  REQUIRE(exits.size() == 2);
  CHECK((exits[0].tick == 10 && exits[0].b == "a"));
  CHECK((exits[1].tick == 20 && exits[1].b == "b"));
}

TEST_CASE("falling asleep and waking end no pair") {
  Sim sim({slab(), box("zone", {}, splat(4)).trigger(), box("crate", {0, 0.6F, 0})});
  REQUIRE(sim.run(299).state("crate").asleep);
  sim.then(Set{.body = "crate", .velocity = Vec3{0.1F, 0, 0}}).run(101);
  CHECK(sim.events("zone", "crate") == Words{"trigger_enter"});
  CHECK(sim.events("floor", "crate") == Words{"enter"});
}

TEST_CASE("queries find solid bodies, by mask and by reach") {
  const Sim sim({box("zone", {2, 0, 0}).trigger(), box("wall", {5, 0, 0}).fixed().layer(2),
                 ball("target", {10, 0, 0}, 1)},
                kNoGravity);
  const auto check_hit = [&](const Command& query, const std::string& body, float distance) {
    const Answer answer = sim.room.ask(query);
    REQUIRE(answer.kind == Answer::Kind::hit);
    CHECK(sim.name(answer.bodies.at(0)) == body);
    CHECK(answer.distance == about(distance, 0.005));
    CHECK(answer.normal == Near{{-1, 0, 0}, 1e-4});
  };
  const physics::Ray ray{{}, {1, 0, 0}};
  check_hit(Raycast{ray}, "wall", 4.5F);
  check_hit(Raycast{{{}, {1e30F, 0, 0}}}, "wall", 4.5F);
  check_hit(Raycast{ray, 1}, "target", 9);
  check_hit(Raycast{.ray = ray, .ignore = "wall"}, "target", 9);
  check_hit(Shapecast{{ray}, physics::Sphere{0.25F}}, "wall", 4.25F);
  CHECK(sim.room.ask(Raycast{{{}, {1, 0, 0}, 4}}).kind == Answer::Kind::miss);
  CHECK(sim.room.ask(Overlap{physics::Sphere{2}, {{7.2F, 0, 0}, {}}}).bodies ==
        std::vector<BodyNumber>{2, 3});
  CHECK(sim.room.ask(Remove{"wall"}).kind == Answer::Kind::refused);
}

TEST_CASE("rays aimed at a mesh's edges and corners all hit it") {
  const Sim sim({grid(10, 5)});
  for (int i = 0; i < 19 * 19; ++i) {
    const auto [row, column] = std::div(i, 19);
    const Vec3 spot = Vec3{static_cast<float>(row - 9), 0, static_cast<float>(column - 9)} * 2.5F;
    for (const Vec3 offset : {Vec3{0, 4, 0}, Vec3{3, 4, 0}}) {
      const Answer answer = sim.room.ask(Raycast{{spot + offset, -offset}});
      REQUIRE(answer.kind == Answer::Kind::hit);
      REQUIRE(answer.point == Near{spot, 1e-4});
    }
  }
}

TEST_CASE("a ray sees what the commands before it in the tick have done") {
  Sim sim({box("block", {}, splat(20))}, kNoGravity);
  const Raycast down{{{0, 20, 0}, {0, -1, 0}}};
  sim.then(down).then(Set{.body = "block", .position = Vec3{0, 5, 0}});
  sim.then(down).then(Set{.body = "block", .position = Vec3{0, 15, 0}}).then(down).run(1);
  const std::vector<Answer>& answers = sim.frame.answers;
  REQUIRE(answers.size() == 3);
  CHECK(Vec3{answers[0].distance, answers[1].distance, answers[2].distance} == Near{{10, 5, 0}, 1e-3});
  CHECK((answers[2].kind == Answer::Kind::hit && answers[2].command == 4));
}

}  // namespace arbiter::room::test
