#include <random>

#include "physics/shapes/compound.hpp"
#include "physics/shapes/mesh.hpp"
#include "replication/geometry.hpp"
#include "tests/unit/replication/puppets.hpp"

namespace arbiter::test {
namespace {

using replication::Outcome;

const physics::BodyDef kLevel{.shape = physics::Box{{1, 1, 1}}, .motion = physics::Motion::fixed};
const replication::Settings kTenMetres{.interest_radius_m = 10, .interest_margin_m = 2};

physics::Shape rough_mesh(uint32_t triangles) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> any(0, 1);
  std::vector<Vec3> vertices;
  std::vector<physics::TriangleIndices> indices;
  for (uint32_t i = 0; i < 3 * triangles; i += 3) {
    for (int corner = 0; corner < 3; ++corner)
      vertices.push_back({static_cast<float>(i) + any(random), any(random), any(random)});
    indices.push_back({i, i + 1, i + 2});
  }
  return physics::MeshInstance{std::make_shared<physics::Mesh>(vertices, indices)};
}

}  // namespace

TEST_CASE("sleepers cost no bytes, and the resting pose arrives") {
  const bool packed = GENERATE(false, true);
  Puppets room, empty;
  for (int i = 0; i < 500; ++i) room.spawn({static_cast<float>(i), 0, 0});
  Viewer &viewer = room.add({.packed = packed, .interval_ticks = 3}), &idle = empty.add({.packed = packed});
  room.tick(3);
  room.move(7, {.pose = {{1.25F, 2, 3}}, .asleep = true});  // Between two snapshots.
  room.tick(6);
  empty.tick(9);
  CHECK(viewer.position(7) == Vec3{1.25F, 2, 3});
  CHECK(viewer.session.world().bodies.at(7).state.asleep);
  CHECK(viewer.last_bytes == idle.last_bytes);
}

TEST_CASE("a static body's pose is exact in the packed encoding too") {
  Puppets room;
  physics::BodyDef level = kLevel;
  level.pose.rotation = normalize(Quat{0, 0.0003F, 0, 1});
  const BodyNumber id = room.spawn({0.1234567F, 0, 0}, level);
  Viewer& viewer = room.add({.packed = true});
  room.tick();
  CHECK(viewer.position(id).x == 0.1234567F);
  CHECK(viewer.session.world().bodies.at(id).state.rotation.y == level.pose.rotation.y);
}

TEST_CASE("a body enters at the radius, leaves past the margin, and its pairs follow it") {
  Puppets room(kTenMetres);
  const BodyNumber level = room.spawn({500, 0, 0}, kLevel), own = room.spawn({}),
                   ball = room.spawn({11, 0, 0});
  room.touch(level, ball, true);
  Viewer& player = room.add({.packed = true, .body = own});
  const auto seen_at = [&](float x) {
    room.move(ball, Vec3{x, 0, 0});
    room.tick();
    return player.sees(ball);
  };
  CHECK(!seen_at(10.6F));
  CHECK(player.sees(level));
  CHECK(player.events.empty());
  CHECK(seen_at(10.4F));  // Its radius counts.
  CHECK(player.open_pairs == room.pairs);
  CHECK(seen_at(12.4F));
  CHECK(!seen_at(12.6F));
  CHECK(player.open_pairs.empty());
  REQUIRE(player.events.size() == 2);
  CHECK((player.events[0].of_view && player.events[1].of_view));

  const size_t quiet_bytes = (room.tick(), player.last_bytes);
  room.touch(level, ball, false);
  room.spawn({50, 0, 0});
  CHECK(!seen_at(11));
  CHECK(player.last_bytes == quiet_bytes);

  room.move(own, Vec3{5, 0, 0});  // The ball stays where it is.
  room.tick();
  CHECK(player.position(ball) == Vec3{11, 0, 0});
}

TEST_CASE("a player without a body sees only the level, and a spectator what it chooses") {
  Puppets room(kTenMetres);
  const BodyNumber level = room.spawn({}, kLevel), here = room.spawn({}), there = room.spawn({100, 0, 0});
  Viewer &player = room.add({.player = true}), &spectator = room.add({});
  const auto seen = [&](const Viewer& viewer) {
    room.tick();
    return std::vector{viewer.sees(level), viewer.sees(here), viewer.sees(there)};
  };
  CHECK(seen(player) == std::vector{true, false, false});
  CHECK(seen(spectator) == std::vector{true, true, true});
  room.replicator.look(spectator.id, Vec3{95, 0, 0}, 0);
  CHECK(seen(spectator) == std::vector{true, false, true});
  room.replicator.look(spectator.id, Vec3{-40, 0, 0}, 60);
  CHECK(seen(spectator) == std::vector{true, true, false});
  room.replicator.look(spectator.id, std::nullopt, 0);
  CHECK(seen(spectator) == std::vector{true, true, true});
  room.replicator.follow(player.id, there);
  CHECK(seen(player) == std::vector{true, false, true});
}

TEST_CASE("a body that comes and goes between two snapshots still has its events, and its name") {
  Puppets room;
  const BodyNumber wall = room.spawn({}, kLevel);
  Viewer& viewer = room.add({.packed = true, .interval_ticks = 6});
  room.tick();
  const BodyNumber bullet = room.spawn({});
  room.touch(wall, bullet, true);
  room.frame.events.push_back({.type = physics::EventType::joint_break, .joint = "rope"});
  room.tick();
  room.remove(bullet);
  room.tick(4);
  REQUIRE(viewer.events.size() == 3);
  CHECK(std::vector{viewer.events[0].tick, viewer.events[2].tick} == std::vector{2U, 3U});
  CHECK(viewer.events[0].b->name == "#2");
  CHECK(viewer.events[1].joint == "rope");
  CHECK(!viewer.sees(bullet));
}

TEST_CASE("under a budget, near and fast bodies go first and nothing starves") {
  const bool packed = GENERATE(false, true);
  const uint32_t budget = packed ? 12'000 : 60'000;
  Puppets room;
  const BodyNumber own = room.spawn({});
  for (int i = 0; i < 300; ++i) room.spawn({});
  const BodyNumber near_fast = 2, near_slow = 3, far_slow = 301;
  Viewer& player = room.add({.packed = packed, .interval_ticks = 3, .byte_budget = budget, .body = own});
  room.tick(600);
  REQUIRE(!player.joining);

  std::mt19937 random(1);
  std::map<BodyNumber, int> updates;
  size_t bytes = 0;
  for (int snapshot = 1; snapshot <= 200; ++snapshot) {
    const auto step = static_cast<float>(snapshot);
    for (BodyNumber id = 2; id <= far_slow; ++id) {
      const Vec3 position{id <= near_slow ? 1 : static_cast<float>(id), step / 16,
                          static_cast<float>(random() % 64) / 1024};
      room.move(id, {.pose = {position}, .velocity = {0, id == near_fast ? 10.0F : 0.1F, 0}});
    }
    room.tick(3);
    bytes += player.last_bytes;
    for (BodyNumber id = 2; id <= far_slow; ++id) updates[id] += player.position(id).y == step / 16 ? 1 : 0;
  }
  CHECK(bytes <= 10 * budget);
  CHECK(bytes > 7 * budget);
  CHECK(updates[near_fast] > updates[near_slow]);
  CHECK(updates[near_slow] > 2 * updates[far_slow]);
  CHECK(16 * updates[far_slow] >= updates[near_fast]);

  room.tick(90);
  for (const auto& [id, state] : room.states) REQUIRE(player.position(id) == state.pose.position);
}

TEST_CASE("a large world is taken in bit by bit, by however many clients") {
  Puppets room;
  for (int i = 0; i < 5000; ++i) room.spawn({static_cast<float>(i), 0, 0});
  room.touch(1, 5000, true);
  for (int i = 0; i < 6; ++i) room.add({.packed = true});
  size_t known = 0;
  for (int tick = 0; tick < 28; ++tick) {
    room.tick();
    size_t now_known = 0;
    for (const Viewer& viewer : room.viewers) {
      now_known += viewer.session.world().bodies.size();
      CHECK(viewer.joining == (viewer.session.world().bodies.size() < 5000));
    }
    CHECK(now_known - std::exchange(known, now_known) <= 4096 + 6 * 8);
  }
  CHECK(known == 6 * 5000);
  CHECK(room.viewers.back().open_pairs == room.pairs);
}

TEST_CASE("a newcomer gets its share of bodies when others have used up the room's") {
  Puppets room;
  for (int i = 0; i < 5000; ++i) room.spawn({static_cast<float>(i), 0, 0});
  for (int i = 0; i < 3; ++i) room.add({.packed = true});
  room.tick(1);
  CHECK(room.viewers.back().session.world().bodies.size() == 1024 / 3);
}

TEST_CASE("a crowd's snapshots are spread over the ticks") {
  Puppets room;
  const BodyNumber ball = room.spawn({});
  for (int i = 0; i < 210; ++i) room.add({.packed = true, .interval_ticks = 3});
  room.tick(3);
  for (int tick = 1; tick <= 6; ++tick) {
    room.move(ball, Vec3{static_cast<float>(tick), 0, 0});
    room.tick();
    CHECK(std::ranges::count_if(room.viewers, [&](const Viewer& viewer) {
            return viewer.position(ball) == room.states[ball].pose.position;
          }) == 70);
  }
}

TEST_CASE("geometry comes once, in pieces, and only to those who want it") {
  Puppets room;
  const physics::Shape mesh = rough_mesh(12'000);
  const physics::Shape compound = std::make_shared<const physics::Compound>(
      std::vector<physics::Child>{{mesh}, {physics::Sphere{2}, {{0, 3, 0}}}});
  room.spawn({}, {.shape = compound, .motion = physics::Motion::fixed});
  Viewer &wanting = room.add({}), &declining = room.add({.geometry = false});
  room.tick();
  CHECK(wanting.last_bytes < (257 << 10));
  CHECK(wanting.session.world().geometry.empty());
  CHECK(!room.replicator.up_to_date(wanting.id));
  room.tick();
  const client::World& world = wanting.session.world();
  const auto& children = world.geometry.at(world.bodies.at(1).info->shape.geometry)->children;
  REQUIRE(children.size() == 2);
  const bool mesh_first = children[0].shape.type == client::Shape::Type::mesh;
  CHECK(children[mesh_first ? 1 : 0].shape.radius == 2);
  CHECK(world.geometry.at(children[mesh_first ? 0 : 1].shape.geometry)->indices.size() == 3 * 12'000);
  CHECK(declining.session.world().geometry.empty());

  room.spawn({}, {.shape = mesh, .motion = physics::Motion::fixed});
  room.tick();
  CHECK(wanting.last_bytes == declining.last_bytes);
}

TEST_CASE("geometry that waits for a slow client is not kept alive for it") {
  replication::GeometryQueue queue;
  auto gone = std::make_shared<const replication::PackedGeometry>(1, 900, wire::Bytes(900));
  const auto kept = std::make_shared<const replication::PackedGeometry>(2, 50, wire::Bytes(50));
  queue.add(gone);
  queue.add(kept);
  flatbuffers::FlatBufferBuilder builder;
  queue.write(builder, 100);
  CHECK(gone.use_count() == 1);
  gone.reset();
  const auto& pieces = *flatbuffers::GetTemporaryPointer(builder, queue.write(builder, 100));
  REQUIRE(pieces.size() == 1);
  CHECK((pieces[0]->id() == 2 && pieces[0]->offset() == 0 && queue.empty()));
}

TEST_CASE("geometry that is gone for good is forgotten at both ends") {
  Puppets room;
  Viewer& viewer = room.add({});
  for (int i = 0; i < 500; ++i) {
    const BodyNumber id = room.spawn({}, {.shape = rough_mesh(1), .motion = physics::Motion::fixed});
    room.tick();
    REQUIRE(
        viewer.session.world().geometry.contains(viewer.session.world().bodies.at(id).info->shape.geometry));
    room.remove(id);
  }
  CHECK(viewer.session.world().geometry.size() < 100);
}

TEST_CASE("a client that does not read is held, and past the bound is given up and can start over") {
  Puppets room({.max_backlog_bytes = 50'000});
  const BodyNumber a = room.spawn({}), b = room.spawn({});
  Viewer &patient = room.add({.packed = true}), &healthy = room.add({.packed = true});
  const auto rattle = [&](int ticks) {
    for (int i = 0; i < ticks; ++i) {
      room.touch(a, b, room.pairs.empty());
      room.move(a, Vec3{static_cast<float>(room.frame.tick), 0, 0});
      room.tick();
    }
  };
  room.tick();
  patient.reading = false;
  rattle(100);
  CHECK(patient.outcome == Outcome::held);
  patient.reading = true;
  room.tick(2);
  CHECK(patient.events.size() == 100);
  CHECK(patient.position(a) == room.states[a].pose.position);

  patient.reading = false;
  rattle(401);
  CHECK(patient.outcome == Outcome::overrun);
  CHECK(healthy.events.size() == 501);

  patient.reading = true;
  room.replicator.resume(patient.id, {.packed = true}, patient.sequence, room.now, patient.unread);
  room.tick();
  CHECK(patient.resets == 2);
  CHECK(patient.open_pairs == room.pairs);
  CHECK(!room.replicator.acknowledge(patient.id, patient.sequence + 1, room.now));
}

TEST_CASE("a seek resets every client's world, and its values") {
  Puppets room;
  room.spawn({1, 0, 0});
  room.frame.values = {{"score", "0"}};
  room::Frame start = room.frame;
  start.updates = {{1, room.states[1]}};
  Viewer& viewer = room.add({.packed = true});
  room.tick(10);
  room.move(1, Vec3{9, 0, 0});
  room.spawn({});
  room.frame.values = {{"score", ""}, {"winner", "red"}};
  room.tick();
  CHECK(viewer.session.world().values == std::map<std::string, std::string>{{"winner", "red"}});

  room.replicator.reset(start);
  room.serve(viewer, true);
  CHECK(viewer.session.world().tick == 0);
  CHECK(viewer.session.world().bodies.size() == 1);
  CHECK(viewer.position(1) == Vec3{1, 0, 0});
  CHECK(viewer.session.world().values == std::map<std::string, std::string>{{"score", "0"}});
}

TEST_CASE("whatever a room does, each client holds exactly what is in its view") {
  const int seed = GENERATE(range(0, 7));
  const bool crowd = seed == 6;  // Large enough for threads to share its snapshots.
  std::mt19937 random(seed);
  const auto one_in = [&](uint32_t n) { return random() % n == 0; };
  const auto any = [&](float size) { return static_cast<float>(random() % 2049) / 1024 * size - size; };
  const std::unique_ptr<physics::Executor> threads = physics::make_thread_pool(3);
  Puppets room(kTenMetres);
  room.executor = threads.get();
  const BodyNumber own = room.spawn({});
  const auto some_body = [&] {
    return std::next(room.states.begin(), static_cast<ptrdiff_t>(random() % room.states.size()))->first;
  };
  std::map<const Viewer*, replication::Subscription> asked;

  for (int tick = 0; tick < (crowd ? 100 : 400); ++tick) {
    while (crowd ? asked.size() < 200 && !one_in(20) : asked.size() < 10 && one_in(10)) {
      const bool packed = !one_in(4);
      const replication::Subscription subscription{.packed = packed,
                                                   .compact = packed && one_in(2),
                                                   .interval_ticks = one_in(2) ? 1U : 3U,
                                                   .byte_budget = one_in(4) ? 6000U : 0U,
                                                   .body = one_in(2) ? own : 0};
      asked[&room.add(subscription)] = subscription;
    }
    while (room.states.size() < 30 || one_in(4)) room.spawn({any(16), any(4), 0});
    for (const auto& [id, state] : room.states) {
      if (id % 3 == 0 && !one_in(50)) continue;
      room.move(id, {.pose = {state.pose.position + Vec3{any(1), 0, 0}}, .asleep = id % 3 == 0 && one_in(2)});
    }
    for (int i = 0; i < 3; ++i) {
      if (const BodyNumber a = some_body(), b = some_body(); a < b)
        room.touch(a, b, !room.pairs.contains({a, b}));
    }
    if (const BodyNumber id = some_body(); id != own && one_in(2)) room.remove(id);
    room.tick();

    for (Viewer& viewer : room.viewers) {
      if (one_in(20)) room.serve(viewer, true);
      const bool current = viewer.reading && viewer.session.world().tick == room.frame.tick;
      if (one_in(30)) viewer.reading = !viewer.reading;
      if (!current || !room.replicator.up_to_date(viewer.id)) continue;

      size_t seen = 0, wrong = 0;
      for (const auto& [id, state] : room.states) {
        const float distance =
            asked[&viewer].body == 0 ? 0 : length(state.pose.position - room.states[own].pose.position);
        seen += viewer.sees(id) ? 1 : 0;
        wrong += (viewer.sees(id) ? distance > 12.501F || viewer.position(id) != state.pose.position
                                  : distance < 10.499F)
                     ? 1
                     : 0;
      }
      auto pairs = room.pairs;
      std::erase_if(pairs,
                    [&](const auto& pair) { return !viewer.sees(pair.first) || !viewer.sees(pair.second); });
      REQUIRE(wrong == 0);
      REQUIRE(seen == viewer.session.world().bodies.size());
      REQUIRE(pairs == viewer.open_pairs);
    }
  }
}

}  // namespace arbiter::test
