// Properties of seeded random sessions.

#include <random>
#include <set>

#include "physics/simd/level.hpp"
#include "room/checkpoint_draft.hpp"
#include "tests/unit/room/chaos.hpp"

namespace arbiter::room::test {
namespace {

/// Follows a session's events, and fails on one that is out of turn.
class PairLedger {
 public:
  void follow(const Frame& frame) {
    using enum physics::EventType;
    for (const Event& event : frame.events) {
      if (event.type >= joint_break) continue;
      const auto pair = std::tuple(event.a, event.b, event.type >= trigger_enter);
      const bool enters = event.type == collision_enter || event.type == trigger_enter;
      if (open.contains(pair) == enters)
        FAIL("event " << int(event.type) << " of " << event.a << " and " << event.b);
      if (enters) open.insert(pair);
      if (event.type == collision_exit || event.type == trigger_exit) open.erase(pair);
    }
  }

  std::set<std::tuple<BodyNumber, BodyNumber, bool>> open;
};

bool all_finite(const Frame& frame) {
  bool finite = true;
  for (const auto& [id, state] : frame.updates) {
    finite &= is_finite(state.pose.position) && is_finite(state.pose.rotation) && is_finite(state.velocity) &&
              is_finite(state.angular_velocity);
  }
  for (const Event& event : frame.events) {
    const physics::Touch& touch = event.touch;
    finite &= is_finite(touch.point) && is_finite(touch.normal) &&
              is_finite(Vec3{touch.depth, touch.speed, touch.impulse});
  }
  for (const Answer& answer : frame.answers) {
    finite &= std::isfinite(answer.distance) && is_finite(answer.point) && is_finite(answer.normal) &&
              is_finite(answer.local_point);
    for (const float share : answer.shares) finite &= share > 0 && share <= 1;
  }
  return finite;
}

bool same_updates(const Frame& a, const Frame& b) {
  return std::ranges::equal(a.updates, b.updates,
                            [](const auto& x, const auto& y) { return x.id == y.id && x.state == y.state; });
}

bool same_outcome(const Frame& a, const Frame& b) {
  const auto same_event = [](const Event& x, const Event& y) {
    return std::tie(x.type, x.a, x.b, x.joint, x.touch) == std::tie(y.type, y.a, y.b, y.joint, y.touch);
  };
  const auto same_answer = [](const Answer& x, const Answer& y) {
    return std::tie(x.error, x.bodies, x.distance, x.normal) ==
           std::tie(y.error, y.bodies, y.distance, y.normal);
  };
  return a.players == b.players && a.wheels == b.wheels && a.tick == b.tick && a.hash == b.hash &&
         a.removed == b.removed && same_updates(a, b) && std::ranges::equal(a.events, b.events, same_event) &&
         std::ranges::equal(a.answers, b.answers, same_answer);
}

}  // namespace

TEST_CASE("in any session all stays finite, pairs open and close in turn, and frames tell the whole story") {
  const bool extreme = GENERATE(false, true);
  const uint32_t seed = GENERATE(range(0U, 30U));
  Chaos chaos(seed, extreme);
  Room room(chaos.room());
  Mirror mirror;
  mirror.apply(room.whole());
  PairLedger ledger;
  for (int tick = 1; tick <= 300; ++tick) {
    CAPTURE(seed, extreme, tick);
    const std::vector<Command> commands = chaos.commands();
    const auto foreseen = first_refusal(room, commands);
    const Frame& frame = room.tick(commands);
    const auto refused = std::ranges::find(frame.answers, Answer::Kind::refused, &Answer::kind);
    REQUIRE(foreseen.value_or(Answer{}).error == (refused == frame.answers.end() ? "" : refused->error));
    REQUIRE(all_finite(frame));
    REQUIRE_THAT(room.world().validate(), Catch::Equals(""));
    ledger.follow(frame);
    REQUIRE(mirror.apply(frame));
    if (tick % 20 != 0) continue;
    PairLedger present;
    present.follow(room.whole());
    REQUIRE(bool(present.open == ledger.open));
    REQUIRE(mirror.whole().events.size() == ledger.open.size());
    REQUIRE(same_updates(mirror.whole(), room.whole()));
    REQUIRE(bool(mirror.whole().added == room.whole().added));
    REQUIRE(bool(mirror.whole().players == room.whole().players));
    REQUIRE(bool(mirror.whole().wheels == room.whole().wheels));
    REQUIRE(mirror.whole().values.size() == room.whole().values.size());
  }
}

TEST_CASE("a checkpoint that is drafted over many ticks is the one that would be taken at once") {
  const uint32_t seed = GENERATE(range(200U, 216U));
  Chaos chaos(seed, seed % 4 == 0);
  RoomDescription description = chaos.room();
  // Far off, so many stacks that a draft takes several ticks. Most of them sleep.
  constexpr uint32_t kStacks = 150;
  for (uint32_t i = 0; i < 3 * kStacks; ++i) {
    BodyDescription& box = description.bodies.emplace_back(BodyDescription{"s" + std::to_string(i)});
    box.def = {.shape = physics::Box{splat(0.5F)},
               .motion = i < kStacks ? physics::Motion::fixed : physics::Motion::dynamic};
    const uint32_t level = i / kStacks;
    box.def.pose.position = {static_cast<float>(2 * (i % kStacks)), static_cast<float>(50 + level), 500};
  }
  Room room(description);
  std::mt19937 random(seed);
  const auto disturbance = [&]() -> Command {
    const std::string body = "s" + std::to_string(random() % (3 * kStacks));
    if (random() % 3 == 0) return Remove{body};
    return random() % 2 == 0 ? Set{body} : Set{.body = body, .layer = 3};
  };

  std::optional<CheckpointDraft> draft(std::in_place);
  uint32_t finished = 0, unfinished = 0;
  for (int tick = 1; tick <= 300; ++tick) {
    CAPTURE(seed, tick);
    std::vector<Command> commands = chaos.commands();
    if (tick % 2 == 0) commands.push_back(disturbance());
    room.tick(commands);
    if (tick % 97 == 0) draft.emplace();  // It is abandoned.
    if (!draft->advance(room)) {
      if (++unfinished % 16 != 0) continue;
      CheckpointDraft second;
      REQUIRE(second.advance(room));
      REQUIRE(bool(second.take().state == room.checkpoint().state));
      continue;
    }
    const Checkpoint drafted = draft->take(), expected = room.checkpoint();
    REQUIRE(bool(drafted.state == expected.state));
    REQUIRE(bool(drafted.bodies == expected.bodies && drafted.joints == expected.joints));
    REQUIRE(drafted.standing.size() == expected.standing.size());
    draft.emplace();
    ++finished;
  }
  CHECK(finished >= 5);
  CHECK(unfinished >= 32);
}

TEST_CASE("a room that is restored from a checkpoint at every tick has the same future") {
  const uint32_t seed = GENERATE(range(100U, 112U));
  Chaos chaos(seed, seed % 4 == 0);
  const RoomDescription description = chaos.room();
  Room original(description);
  auto copy = std::make_unique<Room>(description);
  for (int tick = 1; tick <= 240; ++tick) {
    CAPTURE(seed, tick);
    copy = std::make_unique<Room>(description, copy->checkpoint());
    REQUIRE(same_outcome(copy->whole(), original.whole()));
    // A quiet spell lets things fall asleep.
    const std::vector<Command> commands = tick / 80 == 1 ? std::vector<Command>() : chaos.commands();
    REQUIRE(same_outcome(copy->tick(commands), original.tick(commands)));
  }
}

TEST_CASE("a checkpoint that is cut short is refused") {
  Chaos chaos(7, false);
  const RoomDescription description = chaos.room();
  Room room(description);
  for (int tick = 0; tick < 60; ++tick) room.tick(chaos.commands());
  for (Checkpoint cut = room.checkpoint(); !cut.state.empty();) {
    cut.state.resize(cut.state.size() * 9 / 10);
    REQUIRE_THROWS_AS(Room(description, cut), std::invalid_argument);
  }
}

TEST_CASE("neither threads nor the width of lanes change a bit") {
  RoomDescription description{.bodies = {grid()}};
  for (int i = 0; i < 1024; ++i) {
    const auto cell = [&](int shift, int bits) {
      return static_cast<float>((i >> shift) & ((1 << bits) - 1));
    };
    const Vec3 at{cell(0, 3) * 1.1F - 4, cell(6, 4) * 1.2F + 1, cell(3, 3) * 1.1F - 4};
    description.bodies.push_back(i < 512 ? box("", at) : ball("", at + Vec3{0.3F, 1.4F, 0.2F}));
  }
  const auto hashes = [&](uint32_t threads, physics::SimdLevel level) {
    REQUIRE(physics::select_simd(level));
    const auto pool = physics::make_thread_pool(threads);
    Room room(description, *pool);
    std::set<uint64_t> seen;
    for (int tick = 0; tick < 100; ++tick) seen.insert(room.tick({}).hash);
    return seen;
  };
  const std::set<uint64_t> narrow = hashes(2, physics::SimdLevel::baseline);
  CHECK(narrow.size() == 100);
  CHECK(bool(hashes(1, physics::SimdLevel::automatic) == narrow));
  CHECK(bool(hashes(5, physics::SimdLevel::automatic) == narrow));
}

}  // namespace arbiter::room::test
