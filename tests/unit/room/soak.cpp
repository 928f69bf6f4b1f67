#include "tests/unit/room/harness.hpp"

namespace arbiter::room::test {
namespace {

/// Rains every kind of shape into a closed mesh, a box with ramps and a paddle in it, and now and then fires
/// some at the walls. Gives the number that were ever wholly outside, or whose centre is outside at the end.
size_t lost_in_soak(uint32_t side, uint32_t layers, uint32_t ticks) {
  const float half = static_cast<float>(side) * 0.6F + 2, height = static_cast<float>(layers) * 1.2F + 8;
  const Bodies level = {box("", {0, height / 2, 0}, {2 * half, height, 2 * half}),
                        box("", {half, 0, 0}, {4, 4, 2 * half}).turned({0, 0, 1}, 45),
                        box("", {0, 0, -half}, {2 * half, 3, 5}).turned({1, 0, 0}, 30)};
  RoomDescription description{
      kNoSleep,
      {as_mesh("level", level),
       box("paddle", {0, 2.5F, 0}, {half / 2, 1, 0.4F}).kinematic().spin({0, 0.6F, 0})}};
  Random random(1);
  std::vector<physics::Shape> shapes = solid_shapes(0.5F);
  for (const physics::Shape& small : solid_shapes(0.2F)) shapes.push_back(small);
  const uint32_t count = side * side * layers;
  for (uint32_t i = 0; i < count; ++i) {
    const auto at = [&](uint32_t cell) { return 1.2F * static_cast<float>(cell); };
    Body body("", shapes[i % shapes.size()],
              {at(i % side) - half + 2.6F, at(i / side / side) + 5, at(i / side % side) - half + 2.6F});
    body.def.pose.rotation = random.rotation();
    description.bodies.push_back(
        body.velocity(random.vector(4)).restitution(random.pick<float>({0, 0, 0.6F})));
  }

  const auto pool = physics::make_thread_pool(0);
  Room room(description, *pool);
  const Aabb walls{{-half, 0, -half}, {half, height, half}};
  std::map<BodyNumber, Vec3> lost;
  for (uint32_t tick = 1; tick <= ticks; ++tick) {
    const std::vector<Command> shot = {Set{.body = "#" + std::to_string(3 + random.below(count)),
                                           .velocity = random.vector(100),
                                           .angular_velocity = random.vector(30)}};
    for (const auto& [id, state] : room.tick(shot).updates) {
      const Vec3 at = state.pose.position;
      const float size = physics::outer_radius(description.bodies[id - 1].def.shape, {});
      if (overlaps(walls, box_around(at, splat(tick == ticks ? 0 : size))) || !lost.emplace(id, at).second)
        continue;
      UNSCOPED_INFO("tick " << tick << ": shape " << (id - 3) % shapes.size() << " is at " << at);
    }
  }
  return lost.size();
}

}  // namespace

TEST_CASE("a closed mesh holds two hundred bodies of all shapes") { CHECK(lost_in_soak(7, 4, 300) == 0); }

TEST_CASE("a closed mesh holds ten thousand bodies of all shapes", "[.soak]") {
  CHECK(lost_in_soak(25, 16, 1800) == 0);
}

}  // namespace arbiter::room::test
