// Walkers among things that move.

#include "tests/unit/room/players.hpp"

namespace arbiter::room::test {
namespace {

Body deck() { return box("deck", {0, -0.25F, 0}, {10, 0.5F, 10}).kinematic(); }

}  // namespace

TEST_CASE("a walker rides a platform that starts, turns back and stops") {
  const Vec3 velocity = GENERATE(Vec3{4, 0, 1}, Vec3{0, 3, 0}, Vec3{1, -3, 0});
  const Body platform = GENERATE(as<Body>{}, deck(), as_mesh("deck", {deck()}).kinematic());
  CAPTURE(velocity);
  Play play({platform}, {1, 0, 1});
  const Vec3 offset = play.run(60).at() - play.position("deck");
  for (const Vec3 leg : {velocity, -velocity, Vec3{}}) {
    play.then(Set{.body = "deck", .velocity = leg});
    for (int tick = 0; tick < 60; ++tick) {
      play.run(1);
      REQUIRE(play.at() - play.position("deck") == Near{offset, 0.01});
    }
  }
  CHECK(play.events("p", "deck") == Words{"enter"});
}

TEST_CASE("a walker rides a platform that commands move a little each tick") {
  const Vec3 step = GENERATE(Vec3{0.03F, 0, 0}, Vec3{0, 0.04F, 0}, Vec3{0, -0.04F, 0.02F});
  Play play({deck()});
  play.run(60);
  for (int tick = 0; tick < 100; ++tick)
    play.then(Set{.body = "deck", .position = play.position("deck") + step}).run(1);
  CHECK(play.feet() == Near{step * 100, 0.01});
}

TEST_CASE("a walker goes round with a turntable, and does not drift outwards") {
  Play play({deck()}, {3, 0, 0});
  play.then(Set{.body = "deck", .angular_velocity = Vec3{0, 1.5F, 0}}).run(600);
  CHECK(to_local(play.state("deck").pose, play.feet()) == Near{{3, 0.25F, 0}, 0.03});
}

TEST_CASE("a walker walks and jumps relative to its platform") {
  Play play({deck().velocity({0, 0, 2})}, {0, 0, 0});
  play.go({1, 0, 0}, 30);
  CHECK(play.velocity("p") == Near{{3, 0, 2}, 0.01});
  play.go({}, 20);
  const Vec3 offset = play.at() - play.position("deck");
  play.go({}, 1, true);
  CHECK(highest(play.go({}, 90)) > 2);
  CHECK(play.at() - play.position("deck") == Near{offset, 0.01});
}

TEST_CASE("a walker steps onto a moving platform and is carried off") {
  Play play({slab(), box("deck", {3, 0.1F, 0}, {4, 0.2F, 40}).kinematic().velocity({0, 0, 2})});
  play.go({1, 0, 0}, 60);
  play.go({}, 30);
  CHECK(play.feet().y == about(0.2, 0.005));
  CHECK(play.velocity("p") == Near{{0, 0, 2}, 0.01});
}

TEST_CASE("a walker rides a crate that rides a platform") {
  Play play({deck().velocity({1, 0, 0}), box("crate", {0, 0.5F, 0}, {2, 1, 2}).velocity({1, 0, 0}).mass(100)},
            {0, 1, 0});
  const Vec3 offset = play.at() - play.position("deck");
  play.run(180);
  CHECK(play.at() - play.position("deck") == Near{offset, 0.03});
}

TEST_CASE("a walker pushes a crate, light or heavy, and does not climb it") {
  const float mass = GENERATE(2.F, 50.F, 1000.F);
  CAPTURE(mass);
  Play play({slab(), box("crate", {1.5F, 0.5F, 0}).mass(mass)});
  CHECK(highest(play.go({1, 0, 0}, 120)) < kWalkerHalfHeight + 0.05F);
  CHECK(play.position("crate").x > 4);
  CHECK(length(play.velocity("crate")) < 3.5F);
  CHECK(play.touch("p", "crate").normal == Near{{1, 0, 0}, 0.01});
}

TEST_CASE("a walker stands on a crate, and both sleep") {
  Play play({slab(), box("crate", {0, 0.5F, 0}).mass(GENERATE(20.F, 1000.F))}, {0.1F, 1, 0});
  CHECK(play.run(90).state("p").asleep);
  CHECK(play.feet() == Near{{0.1F, 1, 0}, 0.02});
  CHECK(highest(play.go({}, 40, true)) > 3);
}

TEST_CASE("a walker's weight tips a seesaw") {
  RoomDescription description =
      playground(Control::walk, {slab(), box("plank", {0, 0.5F, 0}, {6, 0.1F, 2})}, {2, 1.5F, 0});
  const Transform pivot{{0, 0.5F, 0}, {}};
  description.joints = {
      {"", "", "plank", {pivot, pivot, {{}, {true, physics::kAxisX | physics::kAxisY}}}, true}};
  Play play(description);
  CHECK(play.run(120).feet() == Near{{2, 0.25F, 0}, 0.08});
  CHECK(wander(play.follow("p", 60)) < 0.005F);
}

TEST_CASE("a moving wall shoves a walker, who stops when it does") {
  Play play({slab(), box("wall", {-2.8F, 1, 0}, {1, 2, 4}).kinematic().velocity({1, 0, 0})});
  play.run(210).then(Set{.body = "wall", .velocity = Vec3{}}).run(30);
  CHECK(play.feet() == Near{{2, 0, 0}, 0.04});
}

TEST_CASE("a walker sets off triggers, and walks through them and through what it does not meet") {
  Play play({slab(), box("zone", {2, 0, 0}, {1, 0.4F, 4}).trigger(), ledge(4, 0.2F).mask(2)});
  CHECK(highest(play.go({1, 0, 0}, 120)) < kWalkerHalfHeight + 0.005F);
  CHECK(play.events("zone", "p") == Words{"trigger_enter", "trigger_exit"});
}

TEST_CASE("a walker reports the ledge that it steps onto and the floor that it leaves") {
  Play play({slab(), ledge(2, 0.25F)});
  play.go({1, 0, 0}, 90);
  CHECK(play.events("p", "ledge") == Words{"enter"});
  CHECK(play.events("p", "floor") == Words{"enter", "exit"});
}

TEST_CASE("a walker can be thrown, lifted and bounced") {
  Play play({slab()});
  const float mass = play.room.world().mass(play.room.find("p"));
  SECTION("by an impulse") { play.then(Impulse{"p", {0, 7 * mass, 0}}); }
  SECTION("by a velocity") { play.then(Set{.body = "p", .velocity = Vec3{0, 7, 0}}); }
  SECTION("by a force") { play.then(Force{"p", {0, (kG + 5) * mass, 0}}); }
  SECTION("by a trampoline") {
    play.then(Spawn{box("trampoline", {9, -0.4F, 0}).fixed().restitution(1)});
    play.then(Set{.body = "p", .position = Vec3{9, 3.4F, 0}}).run(45);
  }
  CHECK(highest(play.follow("p", 60)) == about(kWalkerHalfHeight + 2.5, 0.1));
}

TEST_CASE("light balls that a walker lands on do not launch it") {
  const float start = GENERATE(0.0F, 0.05F, 0.1F, 0.15F, 0.2F, 0.25F);
  Bodies bodies{slab()};
  for (int i = 0; i < 2 * 12 * 8; ++i) {
    const std::array<int, 3> cell{i % 12, i / 96, i / 12 % 8};
    const Vec3 at{static_cast<float>(cell[0]), static_cast<float>(cell[1]), static_cast<float>(cell[2])};
    bodies.push_back(ball("b" + std::to_string(i), Vec3{1, 0.2F, -1.1F} + at * 0.32F, 0.15F).mass(0.5F));
  }
  Play play(bodies, {start, 0, 0});
  const float jump = highest(play.go({1, 0, 0}, 40, true));
  CHECK(highest(play.go({0.5F, 0, 0}, 150)) <= jump);
}

TEST_CASE("a walker whose ground goes cannot jump, and falls at once") {
  const Command change =
      GENERATE(as<Command>{}, Remove{"floor"}, Set{.body = "floor", .position = Vec3{0, -50, 0}},
               Set{.body = "floor", .mask = 0}, Set{.body = "p", .position = Vec3{500, 0.9F, 0}});
  Play play({slab()});
  REQUIRE(play.run(60).state("p").asleep);
  play.then(change);
  play.go({}, 30, true);
  CHECK(play.feet().y == about(-kG / 8, 0.05));
}

TEST_CASE("two walkers who meet head on neither pass nor climb each other") {
  RoomDescription description = playground(Control::walk, {slab()}, {-2, 0.95F, 0});
  description.player.spawn_points.push_back({2, 0.95F, 0});
  Play play(description);
  play.then(Join{"q"}).run(30).then(Input{"q", {.move = {-1, 0, 0}}});
  CHECK(highest(play.go({1, 0, 0}, 120)) < kWalkerHalfHeight + 0.005F);
  CHECK(play.position("q") - play.at() == Near{{0.6F, 0, 0}, 0.02});
}

}  // namespace arbiter::room::test
