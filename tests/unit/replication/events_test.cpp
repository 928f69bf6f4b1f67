// Event filters, and the sharing of what is encoded.

#include <random>

#include "tests/unit/replication/puppets.hpp"

namespace arbiter::test {
namespace {

using replication::EventFilter;
using Filters = std::vector<EventFilter>;
using Pairs = std::set<std::pair<BodyNumber, BodyNumber>>;

void hit(Puppets& room, BodyNumber a, BodyNumber b, float speed, float impulse = 0) {
  room.touch(a, b, true);
  room.frame.events.back().touch = {.speed = speed, .impulse = impulse};
}

physics::BodyDef in_layer(uint32_t layer) {
  physics::BodyDef def{.shape = physics::Sphere{0.5F}};
  def.surface.filter.layer = layer;
  return def;
}

std::string told(const Viewer& viewer) {
  std::string text;
  for (const client::Event& event : viewer.events)
    text += std::string(name_of(event.type)) + (event.b ? event.b->name : event.joint) + " ";
  return text;
}

}  // namespace

TEST_CASE("a contact is heard whole or not at all, by how it began") {
  const bool packed = GENERATE(false, true);
  Puppets room;
  const BodyNumber floor = room.spawn({}), soft = room.spawn({}), hard = room.spawn({});
  Viewer &by_speed = room.add({.packed = packed, .events = Filters{{.least = {.speed_mps = 2}}}}),
         &by_impulse = room.add({.packed = packed, .events = Filters{{.least = {.impulse_ns = 50}}}}),
         &deaf = room.add({.packed = packed, .events = Filters{}}), &plain = room.add({.packed = packed});
  room.tick(2);
  hit(room, floor, soft, 1.99F, 50);
  hit(room, floor, hard, 2, 49);
  room.tick();
  using enum physics::EventType;
  room.frame.events = {{collision_stay, floor, soft, {}, {.speed = 9}},
                       {collision_stay, floor, hard, {}, {.impulse = 99}},
                       {trigger_enter, floor, soft}};
  room.touch(floor, soft, false);
  room.touch(floor, hard, false);
  room.tick();
  CHECK(told(by_speed) == "collision_enter#3 collision_stay#3 trigger_enter#2 collision_exit#3 ");
  CHECK(told(by_impulse) == "collision_enter#2 collision_stay#2 trigger_enter#2 collision_exit#2 ");
  CHECK(deaf.events.empty());
  CHECK(plain.events.size() == 7);
}

TEST_CASE("a player hears the end of its vehicle's contact, though it has got out") {
  Puppets room;
  const BodyNumber own = room.spawn({}), wall = room.spawn({}), kart = room.spawn({}), post = room.spawn({});
  Viewer &player = room.add({.body = own, .events = Filters{{.own = true}}}),
         &spectator = room.add({.events = Filters{{.own = true}}});
  room.tick();
  room.touch(kart, post, true);
  room.tick();
  room.frame.players = {{own, {.drives = kart}}};
  room.touch(wall, kart, true);
  room.touch(kart, post, false);
  room.tick();
  room.frame.players = {{own, {}}};
  room.touch(wall, kart, false);
  room.touch(kart, post, true);
  room.touch(own, wall, true);
  room.tick();
  CHECK(told(player) == "collision_enter#3 collision_exit#3 collision_enter#2 ");
  CHECK(spectator.events.empty());
}

TEST_CASE("each broken joint that is heard has its own name") {
  Puppets room;
  const BodyNumber a = room.spawn({}), b = room.spawn({});
  Viewer& viewer = room.add({.packed = true, .events = Filters{{.ids = {b}}}});
  room.tick();
  using enum physics::EventType;
  room.frame.events = {{joint_break, a, 0, "rope"}, {joint_break, b, 0, "hinge"}};
  room.tick();
  CHECK(told(viewer) == "joint_breakhinge ");
}

TEST_CASE("whatever a room does, each client's open pairs are the ones that it wants") {
  std::mt19937 random(GENERATE(range(0, 6)));
  const auto one_in = [&](uint32_t n) { return random() % n == 0; };
  const auto any = [&](float size) { return static_cast<float>(random() % 2049) / 1024 * size - size; };
  const float room_speed = one_in(2) ? 1 : 0;
  Puppets room({.interest_radius_m = 10, .interest_margin_m = 2, .least_impact = {room_speed}});
  const BodyNumber own = room.spawn({});
  const auto some_body = [&] {
    return std::next(room.states.begin(), static_cast<ptrdiff_t>(random() % room.states.size()))->first;
  };
  struct Began {
    float speed;
    bool marked;
  };
  std::map<std::pair<BodyNumber, BodyNumber>, Began> began;
  std::set<BodyNumber> marked;  // In layer 2.
  std::map<const Viewer*, replication::Subscription> asked;
  const std::array<replication::EventFilters, 5> choices{std::nullopt, Filters{{.least = {2}}},
                                                         Filters{{.layers = 2}},
                                                         Filters{{.own = true}, {.least = {3}}}, Filters{}};
  size_t compared = 0;

  for (int tick = 0; tick < 400; ++tick) {
    if (asked.size() < 24 && one_in(5)) {
      const replication::Subscription subscription{.packed = !one_in(4),
                                                   .interval_ticks = one_in(2) ? 1U : 3U,
                                                   .body = one_in(2) ? own : 0,
                                                   .controller = one_in(4),
                                                   .events = choices[random() % choices.size()]};
      asked[&room.add(subscription)] = subscription;
    }
    while (room.states.size() < 20 || one_in(8)) room.spawn({any(16), any(4), 0});
    for (const auto& [id, state] : room.states) room.move(id, state.pose.position + Vec3{any(1), 0, 0});
    if (const BodyNumber id = some_body(); one_in(2)) {
      if (marked.erase(id) == 0) marked.insert(id);
      room.redefine(id, in_layer(marked.contains(id) ? 2 : 1));
    } else if (id != own && one_in(4)) {
      room.remove(id);
    }
    for (int i = 0; i < 6; ++i) {
      const BodyNumber a = some_body(), b = some_body();
      if (a >= b) continue;
      if (room.pairs.contains({a, b})) {
        room.touch(a, b, false);
      } else {
        began[{a, b}] = {2 + any(2), marked.contains(a) || marked.contains(b)};
        hit(room, a, b, began[{a, b}].speed);
      }
    }
    room.tick();

    for (Viewer& viewer : room.viewers) {
      const bool current = viewer.reading && viewer.session.world().tick == room.frame.tick;
      if (one_in(30)) viewer.reading = !viewer.reading;
      if (!current) continue;
      const replication::Subscription& it = asked[&viewer];
      Pairs wanted = room.pairs;
      std::erase_if(wanted, [&](const auto& pair) {
        const auto [speed, was_marked] = began[pair];
        const std::array picked{true, speed >= 2, was_marked, pair.first == it.body || speed >= 3, false};
        return !viewer.sees(pair.first) || !viewer.sees(pair.second) ||
               (speed < room_speed && !it.controller) ||
               !picked[std::ranges::find(choices, it.events) - choices.begin()];
      });
      REQUIRE(wanted == viewer.open_pairs);
      compared += wanted.size();
    }
  }
  CHECK(compared > 10'000);
}

TEST_CASE("clients that share an encoding get the bytes that each would get alone") {
  const auto play = [](const std::vector<replication::Subscription>& crowd) {
    Puppets room;
    for (int i = 0; i < 8; ++i) room.spawn({});
    for (const replication::Subscription& each : crowd) room.add(each);
    std::vector<wire::Bytes> streams(crowd.size());
    for (uint32_t tick = 0; tick < 60; ++tick) {
      const BodyNumber id = 2 + tick % 7;
      const auto step = static_cast<float>(tick);
      room.move(id, Vec3{step, 0, 0});
      room.frame.players = {{id, {.look = normalize(Vec3{1, step, 0})}}};
      room.pairs.contains({1, id}) ? room.touch(1, id, false) : hit(room, 1, id, static_cast<float>(id));
      for (Viewer& viewer : room.viewers) viewer.reading = false;
      room.tick();
      for (size_t i = 0; Viewer & viewer : room.viewers) {
        std::ranges::copy(viewer.unread, std::back_inserter(streams[i++]));
        viewer.reading = true;
        room.serve(viewer);
      }
    }
    return streams;
  };

  std::vector<replication::Subscription> crowd;
  for (uint32_t i = 0; i < 36; ++i) {
    crowd.push_back({.packed = i % 2 == 0, .interval_ticks = i / 2 % 2 + 2});
    if (i % 3 > 0) crowd.back().events = Filters{{.least = {static_cast<float>(2 * (i % 3) + 1)}}};
  }
  const std::vector<wire::Bytes> together = play(crowd);
  for (size_t i = 0; i < crowd.size(); ++i) REQUIRE(together[i] == play({crowd[i]})[0]);
}

}  // namespace arbiter::test
