// Bodies that change what they are.

#include <random>

#include "physics/shapes/height_field.hpp"
#include "tests/unit/replication/puppets.hpp"

namespace arbiter::test {
namespace {

physics::BodyDef ball_of(float radius, physics::Motion motion = physics::Motion::dynamic) {
  return {.shape = physics::Sphere{radius}, .motion = motion};
}

const client::BodyInfo& info_of(const Viewer& viewer, BodyNumber id) {
  return *viewer.session.world().bodies.at(id).info;
}

/// Bodies that wander among a few places, freeze, thaw, change size, touch, and come and go.
class Upheaval {
 public:
  explicit Upheaval(uint32_t seed) : random_(seed) {}

  void tick() {
    std::vector<BodyNumber> ids;
    ids.reserve(defs.size());
    for (const auto& [id, def] : defs) ids.push_back(id);
    for (const BodyNumber id : ids) {
      const bool fixed = defs[id].motion == physics::Motion::fixed;
      if (one_in(fixed ? 30 : 3)) room.move(id, {.pose = {place()}, .asleep = one_in(2)});
      if (one_in(25)) room.redefine(id, defs[id] = any_def());
      if (const BodyNumber other = ids[random_() % ids.size()]; id < other && defs.contains(other))
        room.touch(id, other, one_in(3));
      if (one_in(150) && defs.erase(id) == 1) room.remove(id);
    }
    while (defs.size() < 12) {
      const physics::BodyDef def = any_def();
      defs[room.spawn(place(), def)] = def;
    }
    room.tick();
  }

  bool one_in(uint32_t count) { return random_() % count == 0; }

  Puppets room{{.interest_radius_m = 10, .interest_margin_m = 0}};
  BodyNumber own = room.spawn({});
  std::map<BodyNumber, physics::BodyDef> defs;

 private:
  Vec3 place() { return {static_cast<float>(random_() % 4) * 7.1234F, 0, 0}; }
  physics::BodyDef any_def() {
    return ball_of(one_in(2) ? 0.5F : 5, one_in(2) ? physics::Motion::fixed : physics::Motion::dynamic);
  }

  std::mt19937 random_;
};

void require_same_world(const Upheaval& world, const Viewer& viewer, bool limited) {
  for (const auto& [id, def] : world.defs) {
    CAPTURE(id);
    const Vec3 position = world.room.states.at(id).pose.position;
    const float radius = std::get<physics::Sphere>(def.shape).radius;
    const bool fixed = def.motion == physics::Motion::fixed;
    REQUIRE(viewer.sees(id) == (!limited || fixed || position.x <= 10 + radius));
    if (!viewer.sees(id)) continue;
    REQUIRE(info_of(viewer, id).shape.radius == radius);
    REQUIRE((info_of(viewer, id).motion == client::Motion::fixed) == fixed);
    REQUIRE(viewer.position(id).x == Approx(position.x).epsilon(0).margin(fixed ? 0 : 0.0005));
  }
  auto pairs = world.room.pairs;
  std::erase_if(pairs,
                [&](const auto& pair) { return !viewer.sees(pair.first) || !viewer.sees(pair.second); });
  REQUIRE(viewer.open_pairs == pairs);
}

}  // namespace

TEST_CASE("every client follows bodies that freeze, thaw and change, whenever it joins, stalls or asks") {
  const uint32_t seed = GENERATE(range(1U, 9U));
  Upheaval world(seed);
  std::map<const Viewer*, bool> limited;
  size_t checks = 0;
  for (uint32_t tick = 0; tick < 400; ++tick) {
    CAPTURE(seed, tick);
    if (tick % 20 == 0) {
      const bool plays = world.one_in(2);
      const bool packed = !world.one_in(4);
      limited[&world.room.add({.packed = packed,
                               .compact = packed && world.one_in(2),
                               .interval_ticks = world.one_in(2) ? 1U : 3U,
                               .byte_budget = world.one_in(3) ? 100U : 0U,
                               .body = plays ? world.own : 0})] = plays;
    }
    world.tick();
    for (Viewer& viewer : world.room.viewers) {
      if (world.one_in(viewer.reading ? 40 : 8)) viewer.reading = !viewer.reading;
      if (world.one_in(5)) world.room.serve(viewer, /*force=*/true);
      if (!viewer.reading || !viewer.unread.empty() || !world.room.replicator.up_to_date(viewer.id)) continue;
      require_same_world(world, viewer, limited.at(&viewer));
      ++checks;
    }
  }
  CHECK(checks > 1000);
}

TEST_CASE("a redefined body's state comes with it, however tight the budget") {
  Puppets room;
  for (int i = 0; i < 200; ++i) room.spawn({});
  Viewer& viewer = room.add({.packed = GENERATE(false, true), .byte_budget = 1});
  room.tick(250);
  for (BodyNumber id = 1; id <= 200; ++id)
    room.move(id, {.pose = {{100, 0, 0}}, .velocity = {id == 77 ? 0.0F : 9.0F, 0, 0}});
  room.redefine(77, ball_of(2));
  room.tick();
  CHECK(!room.replicator.up_to_date(viewer.id));
  CHECK(info_of(viewer, 77).shape.radius == 2);
  CHECK(viewer.position(77).x == 100);
}

TEST_CASE("a body that becomes a height field brings its samples") {
  Puppets room;
  const BodyNumber id = room.spawn({});
  Viewer& viewer = room.add({.packed = true});
  room.tick(2);
  const std::vector<float> heights{0, 1, 2, 3, 4, 5};
  const auto field =
      std::make_shared<const physics::HeightField>(physics::HeightField::Grid{3, 2, 2, 10}, heights);
  room.redefine(id, {.shape = field, .motion = physics::Motion::fixed});
  room.tick();
  REQUIRE(info_of(viewer, id).shape.type == client::Shape::Type::heightfield);
  const auto& received = viewer.session.world().geometry.at(info_of(viewer, id).shape.geometry)->height_field;
  CHECK(received.value().heights == heights);
  const client::Geometry mesh = triangulate(*received);
  CHECK(mesh.vertices.at(2) == client::Vec3{2, 2, -5});
  CHECK(mesh.indices == std::vector<uint32_t>{0, 3, 1, 1, 3, 4, 1, 4, 2, 2, 4, 5});
}

TEST_CASE("a picture lists a redefined body once, when it shows that tick") {
  Puppets room;
  const BodyNumber own = room.spawn({}), other = room.spawn({});
  Viewer& viewer = room.add({.interval_ticks = 3, .body = own}, client::Detail::drawn);
  std::map<BodyNumber, std::vector<double>> listed;
  for (uint32_t tick = 1; tick < 60; ++tick) {
    for (const BodyNumber id : {own, other}) {
      if (tick == 30) room.redefine(id, ball_of(2));
    }
    room.tick();
    const client::Picture& picture = viewer.session.draw(room.now);
    for (const BodyNumber id : picture.redefined) listed[id].push_back(picture.tick);
    for (const auto& [id, body] : picture.world.bodies)
      REQUIRE((body.info->shape.radius == 2) == listed.contains(id));
  }
  REQUIRE((listed[own].size() == 1 && listed[other].size() == 1));
  CHECK(listed[own][0] < 30);  // The player's own is drawn in the present.
  CHECK(listed[other][0] == Approx(30.5).margin(0.75));
}

}  // namespace arbiter::test
