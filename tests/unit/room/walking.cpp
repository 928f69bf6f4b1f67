// Walkers on fixed ground: steps, slopes and walls.

#include "tests/unit/room/players.hpp"

namespace arbiter::room::test {
namespace {

/// The obstacles on a floor, as static boxes or as one mesh.
Bodies course(Bodies obstacles, bool mesh) {
  obstacles.push_back(slab());
  return mesh ? Bodies{as_mesh("level", obstacles)} : obstacles;
}

/// Eight stairs up from x = 2.
Bodies stairs(float rise, float run) {
  Bodies steps;
  for (int i = 0; i < 8; ++i)
    steps.push_back(ledge(2 + run * static_cast<float>(i), rise * static_cast<float>(i + 1), ""));
  return steps;
}

Vec3 stride(const Track& track, size_t i) { return track[i].pose.position - track[i - 1].pose.position; }

}  // namespace

TEST_CASE("a walker glides over a mesh in even strides") {
  Play play({grid()}, {-5, 0, -3});
  play.go({0.8F, 0, 0.6F}, 15);
  const Track track = play.follow("p", 200);
  for (size_t i = 1; i < track.size(); ++i) REQUIRE(stride(track, i) == Near{{0.04F, 0, 0.03F}, 0.0005});
  CHECK(play.events("p", "floor") == Words{"enter"});
}

TEST_CASE("a walker does not feel the seams between static boxes") {
  Bodies tiles;
  for (int i = 0; i < 20; ++i)
    tiles.push_back(box("", {0.7F * static_cast<float>(i), -0.5F, 0}, {0.7F, 1, 3}).fixed());
  Play play(tiles);
  play.go({1, 0, 0}, 15);
  const Track track = play.follow("p", 200);
  for (size_t i = 1; i < track.size(); ++i) REQUIRE(stride(track, i) == Near{{0.05F, 0, 0}, 0.001});
}

TEST_CASE("a walker climbs a ledge up to its step height, from any side and at any pace") {
  const bool mesh = GENERATE(false, true);
  const float height = GENERATE(0.02F, 0.08F, 0.25F, 0.3F);
  const Vec3 move = GENERATE(Vec3{1, 0, 0}, Vec3{0.5F, 0, 0.8F}, Vec3{0.12F, 0, 0});
  CAPTURE(mesh, height, move);
  Play play(course({ledge(0.6F, height)}, mesh));
  const Track track = play.go(move, 210);
  CHECK(play.feet() == Near{move * 3 * 3.46F + Vec3{0, height, 0}, 0.15});
  CHECK(play.feet().y == about(height, 0.005));
  CHECK(highest(track) < height + kWalkerHalfHeight + 0.01F);
}

TEST_CASE("a higher ledge is a wall, at which a walker keeps still") {
  const bool mesh = GENERATE(false, true);
  const auto [limit, height, unused] =
      GENERATE(Vec3{0.3F, 0.32F}, Vec3{0.3F, 0.5F}, Vec3{0.1F, 0.15F}, Vec3{0.1F, 0.25F}, Vec3{0.6F, 0.65F});
  RoomDescription description = playground(Control::walk, course({ledge(2, height)}, mesh), {0, 0.95F, 0});
  description.player.step_height = limit;
  CAPTURE(mesh, description.player.step_height, description.bodies[0].def.pose.position);
  Play play(description);
  CHECK(highest(play.go({1, 0, 0}, 90)) < kWalkerHalfHeight + 0.01F);
  CHECK(wander(play.follow("p", 120)) < 0.003F);
  CHECK(play.at().x == about(1.72, 0.03));
}

TEST_CASE("with no step height a kerb is a wall, though a slope is still climbed") {
  const bool mesh = GENERATE(false, true);
  const auto reach = [&](const Body& obstacle) {
    RoomDescription description = playground(Control::walk, course({obstacle}, mesh), {0, 0.95F, 0});
    description.player.step_height = 0;
    return Play(description).go({1, 0, 0}, 120).back().pose.position;
  };
  CHECK(reach(ledge(2, 0.05F)) == Near{{1.834F, kWalkerHalfHeight, 0}, 0.02});
  CHECK(reach(ramp(40, {2, 0, 0})).x > 5.5F);
}

TEST_CASE("a slope past a very low limit is a wall too") {
  RoomDescription description = playground(Control::walk, {slab(), ramp(10)}, {-2, 0.95F, 0});
  description.player.max_slope = radians(5);
  CHECK(highest(Play(description).go({1, 0, 0}, 180)) < kWalkerHalfHeight + 0.01F);
}

TEST_CASE("a walker of any shape takes stairs, at any tick rate") {
  RoomDescription description = playground(Control::walk, course(stairs(0.2F, 0.3F), false), {0, 0.95F, 0});
  description.player.body.def.shape = GENERATE(as<physics::Shape>{}, physics::Box{{0.3F, 0.9F, 0.3F}},
                                               physics::Cylinder{0.3F, 0.9F}, physics::Sphere{0.9F});
  const uint32_t rate = GENERATE(20, 240);
  description.world.tick_rate = static_cast<float>(rate);
  Play play(description);
  play.go({1, 0, 0}, 3 * rate);
  CHECK(play.feet() == Near{{8.85F, 1.6F, 0}, 0.2});
}

TEST_CASE("a walker's step can be higher than its radius") {
  RoomDescription description =
      playground(Control::walk, course({ledge(2, 0.58F)}, GENERATE(false, true)), {0, 0.95F, 0});
  description.player.step_height = 0.6F;
  Play play(description);
  play.go({1, 0, 0}, 90);
  CHECK(play.feet() == Near{{4.4F, 0.58F, 0}, 0.1});
}

TEST_CASE("a walker takes stairs at full pace, and keeps its feet on the way down") {
  const bool mesh = GENERATE(false, true);
  const Vec3 stair = GENERATE(Vec3{0.28F, 0.18F}, Vec3{0.25F, 0.25F}, Vec3{0.6F, 0.3F});
  const bool along_a_wall = GENERATE(false, true);
  CAPTURE(mesh, stair, along_a_wall);
  Bodies obstacles = stairs(stair.y, stair.x);
  if (along_a_wall) obstacles.push_back(box("wall", {10, 3, 0.8F}, {40, 6, 1}).fixed());
  Play play(course(obstacles, mesh));
  const float lean = along_a_wall ? 0.2F : 0;

  const Track up = play.go({1, 0, lean}, 180);
  CHECK(play.feet().x == about(8.8, 0.35));
  CHECK(play.feet().y == about(8 * stair.y, 0.005));
  for (size_t i = 1; i < up.size(); ++i) REQUIRE(stride(up, i).y > -0.005F);

  const Track down = play.go({-1, 0, lean}, 180);
  CHECK(play.feet().y == about(0, 0.005));
  // A fall would show as a downward velocity.
  for (const auto& state : down) REQUIRE(std::abs(state.velocity.y) < 0.05F);
  if (mesh) CHECK(play.events("p", "level") == Words{"enter"});
}

TEST_CASE("a walker stands still on a stair's edge") {
  Play play(course(stairs(0.2F, 0.3F), GENERATE(false, true)));
  play.go({1, 0, 0}, GENERATE(range(50U, 56U)));
  play.go({}, 10);
  CHECK(wander(play.follow("p", 90)) < 0.002F);
  CHECK(play.state("p").asleep);
}

TEST_CASE("a walker steps over a bevelled kerb and a thin rail, but not under a low lintel") {
  const bool mesh = GENERATE(false, true);
  const auto reach = [&](const Bodies& obstacles) {
    return Play(course(obstacles, mesh)).go({1, 0, 0}, 120).back().pose.position.x;
  };
  CHECK(reach({box("kerb", {2, 0, 0}, {0.4F, 0.3F, 9}).turned({0, 0, 1}, 60).fixed()}) > 5.5F);
  CHECK(reach({box("rail", {2, 0.1F, 0}, {0.005F, 0.2F, 9}).fixed()}) > 5.5F);
  CHECK(reach({ledge(2, 0.25F), box("lintel", {4, 2.4F, 0}, {4, 1, 9}).fixed()}) < 2);
  CHECK(reach({ledge(2, 0.25F), box("roof", {2, 2.6F, 0}, {9, 1, 9}).fixed()}) > 5.5F);
}

TEST_CASE("a walker goes up, across and down a gentle slope without leaving it") {
  const bool mesh = GENERATE(false, true);
  const float degrees = GENERATE(5.F, 30.F, 45.F);
  CAPTURE(mesh, degrees);
  Play play(course({ramp(degrees)}, mesh), {-2, 0, 0});
  const float gradient = std::tan(radians(degrees)), over = 0.6F + 0.3F / std::cos(radians(degrees));
  for (const Vec3 move : {Vec3{1, 0, 0}, Vec3{0, 0, 1}, Vec3{-1, 0, 0}}) {
    const Vec3 start = play.at();
    for (const auto& state : play.go(move, 120)) {
      const Vec3 at = state.pose.position;
      REQUIRE(at.y == about(max(at.x * gradient + over, kWalkerHalfHeight), 0.01));
    }
    play.go({}, 10);
    CHECK((play.at() - start) * Vec3{1, 0, 1} == Near{move * 6, 0.1});
  }
}

TEST_CASE("a walker lands on a slope, stands still and sleeps") {
  Play play({ramp(40)}, {0, 0.6F, 0});
  CHECK(play.at().x == about(0, 0.03));
  CHECK(wander(play.follow("p", 60)) < 0.001F);
  CHECK(play.state("p").asleep);
}

TEST_CASE("a steep slope is a wall, and a walker who is dropped on it slides off") {
  const bool mesh = GENERATE(false, true);
  const float degrees = GENERATE(47.F, 60.F, 80.F);
  CAPTURE(mesh, degrees);
  Play play(course({ramp(degrees)}, mesh), {-2, 0, 0});
  CHECK(highest(play.go({1, 0, 0}, 90)) < kWalkerHalfHeight + 0.01F);
  CHECK(wander(play.follow("p", 90)) < 0.003F);
  play.go({0.6F, 0, 0.8F}, 60);
  CHECK(play.velocity("p").z == about(2.4, 0.1));

  play.then(Set{.body = "p", .position = rotate(turn({0, 0, 1}, degrees), {4, 1, 0})}).go({1, 0, 0}, 150);
  CHECK(play.feet().y == about(0, 0.01));
}

TEST_CASE("a walker is not flung off the top of a ramp") {
  const Body slope = ramp(40, {0, 0, 0}, 4);
  const Vec3 top = rotate(turn({0, 0, 1}, 40), {2, 0, 0});
  const bool plateau = GENERATE(false, true);
  Play play(course(plateau ? Bodies{slope, ledge(top.x, top.y)} : Bodies{slope}, GENERATE(false, true)),
            {-2, 0, 0});
  CHECK(highest(play.go({1, 0, 0}, 180)) == about(top.y + kWalkerHalfHeight, 0.05));
}

TEST_CASE("a walker falls off a cliff as anything would") {
  Play play({slab(), ledge(-19, 5)}, {0, 5, 0});
  const Track track = play.go({1, 0, 0}, 120);
  for (size_t i = 10; i < track.size(); ++i) REQUIRE(stride(track, i).x == about(0.05, 0.01));
  for (size_t i = 2; i < track.size(); ++i) REQUIRE(stride(track, i).y - stride(track, i - 1).y > -0.05F);
  CHECK(play.feet().y == about(0, 0.005));
}

TEST_CASE("a walker slides along a wall, and rests in a corner") {
  Play play(course({ledge(1, 3), box("end", {0, 2, 5.5F}, {9, 4, 1}).fixed()}, GENERATE(false, true)));
  play.go({0.6F, 0, 0.8F}, 60);
  const Track track = play.follow("p", 40);
  for (size_t i = 1; i < track.size(); ++i) REQUIRE(stride(track, i) == Near{{0, 0, 0.04F}, 0.002});
  CHECK(wander(play.run(60).follow("p", 90)) < 0.002F);
  CHECK(play.feet() == Near{{0.7F, 0, 4.7F}, 0.01});
}

TEST_CASE("a walker can jump out of a crevice") {
  Play play({ramp(60), Body(box("other", rotate(turn({0, 0, 1}, -60), {0, -0.5F, 0}), {40, 1, 20}))
                           .turned({0, 0, 1}, -60)
                           .fixed()},
            {0, 0.4F, 0});
  const float rest = play.at().y;
  CHECK(highest(play.go({}, 60, true)) > rest + 1);
}

TEST_CASE("a walker keeps its feet on rolling hills") {
  Play play({grid(80, 0.5F, [](float x, float z) { return 0.6F * std::sin(x * 0.8F) + 0.4F * std::sin(z); })},
            {-15.7F, 0.2F, 0});
  for (const auto& state : play.run(30).go({0.9F, 0, 0.4F}, 500)) {
    const Answer under =
        play.room.ask(Shapecast{{{state.pose.position + Vec3{0, 0.1F, 0}, {0, -1, 0}}, UINT32_MAX, "p"},
                                physics::Capsule{0.3F, 0.6F}});
    REQUIRE(under.distance == about(0.1, 0.025));
  }
  CHECK(play.at().x == about(-15.7 + 22.4, 0.5));
  CHECK(play.events("p", "floor") == Words{"enter"});
}

}  // namespace arbiter::room::test
