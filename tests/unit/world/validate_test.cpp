#include <functional>

#include "physics/world/state.hpp"
#include "tests/unit/world/fixtures.hpp"

namespace arbiter::physics::testing {
namespace {

/// Two crates stacked on a floor, and a ball that hangs from the world, once their contacts are made.
struct Stacked {
  static constexpr uint32_t kFloor = 1, kLower = 2, kUpper = 3, kBall = 4;

  Stacked() {
    for (const BodyDef& def : {slab(), crate({0, 0.5F, 0}), crate({0, 1.5F, 0}), ball({5, 5, 0})}) {
      const uint32_t slot = world.bodies.add(def).slot;
      Aabb box = bounds(def.shape, def.pose);
      if (def.motion == Motion::dynamic) {
        world.bodies.add_awake(slot);
        world.solver.refit(world.bodies.records(), slot);
        box = world.bodies.fat_aabb(slot);
      }
      world.broadphase.add(slot, world.partition_of(slot), {box});
    }
    world.is_changed.resize(world.bodies.serials.size());
    world.joints.add(make_joint(world, {.limits = {{}}}, 0, kBall)).serial = ++world.last_joint_serial;
    update_pairs(world);
    update_contacts(world);
  }

  WorldState world{{}, serial_executor()};
};

}  // namespace

TEST_CASE("the validator names each kind of corruption") {
  using S = Stacked;
  using Corruption = std::pair<std::string, std::function<void(WorldState&)>>;
  const auto pair = [](WorldState& w) -> Pair& { return w.pairs.all()[0]; };
  const std::vector<Corruption> corruptions{
      {"not finite", [](WorldState& w) { w.bodies.motions[S::kBall].center.x = NAN; }},
      {"unit length", [](WorldState& w) { w.bodies.motions[S::kBall].rotation.w = 0.9F; }},
      {"speed above", [](WorldState& w) { w.bodies.motions[S::kBall].velocity.y = 3000; }},
      {"while not awake", [](WorldState& w) { w.bodies.motions[S::kFloor].velocity.y = 1; }},
      {"acceleration", [](WorldState& w) { w.bodies.inertias[S::kBall].acceleration.x = kInfinity; }},
      {"inverse inertia", [](WorldState& w) { w.bodies.inertias[S::kBall].inverse_inertia.x *= 2; }},
      {"never given", [](WorldState& w) { w.bodies.serials[S::kBall] = 99; }},
      {"free slot that is awake", [](WorldState& w) { w.bodies.serials[S::kBall] = 0; }},
      {"list of free slots", [](WorldState& w) { w.bodies.free_slots.push_back(S::kBall); }},
      {"solver index", [](WorldState& w) { std::swap(w.bodies.awake[0], w.bodies.awake[1]); }},
      {"solver index", [](WorldState& w) { w.bodies.in_solver[S::kBall] |= kReadOnly; }},
      {"unlisted awake", [](WorldState& w) { w.bodies.awake.pop_back(); }},
      {"count of triggers", [](WorldState& w) { ++w.bodies.trigger_count; }},
      {"outside its box", [](WorldState& w) { w.bodies.motions[S::kBall].center.x += 1; }},
      {"outside its box", [](WorldState& w) { w.bodies.motions[S::kFloor].center.y += 1; }},
      {"misplaced proxy", [](WorldState& w) { w.broadphase.remove(S::kFloor); }},
      {"misplaced proxy",
       [](WorldState& w) { w.broadphase.set_partition(S::kBall, Broadphase::Partition::sleepers); }},
      {"partly asleep",
       [](WorldState& w) {
         w.bodies.remove_awake(S::kUpper);
         w.broadphase.set_partition(S::kUpper, Broadphase::Partition::sleepers);
       }},
      {"missed activation", [](WorldState& w) { w.pairs.deactivate(w.positions = {0}); }},
      {"missed activation", [](WorldState& w) { w.joints.deactivate(w.positions = {0}); }},
      {"same pair twice", [&](WorldState& w) { w.pairs.add(pair(w)); }},
      {"distant boxes",
       [](WorldState& w) { w.pairs.add({.a = S::kFloor, .b = S::kBall, .flags = Pair::kCollides}); }},
      {"should be dynamic", [&](WorldState& w) { std::swap(pair(w).a, pair(w).b); }},
      {"filter flags", [](WorldState& w) { w.bodies.cold[S::kLower].surface.filter.mask = 0; }},
      {"adjacency list", [](WorldState& w) { w.joints.all()[0].b = S::kLower; }},
      {"number of points", [&](WorldState& w) { pair(w).manifolds->count = 5; }},
      {"stale count", [&](WorldState& w) { pair(w).manifolds->count = 2; }},
      {"too many manifolds", [&](WorldState& w) { pair(w).manifolds->next = pair(w).manifolds; }},
      {"orthonormal", [&](WorldState& w) { pair(w).manifolds->normal *= 2; }},
      {"pulls", [&](WorldState& w) { pair(w).manifolds->impulses[0] = -1; }},
      {"leaked manifold", [](WorldState& w) { w.workers[0].cache.take(); }},
      {"joint with no body", [](WorldState& w) { w.joints.all()[0].a = 9; }},
  };
  for (const auto& [fault, corrupt] : corruptions) {
    Stacked stacked;
    REQUIRE(validate_world(stacked.world, 1).empty());
    corrupt(stacked.world);
    CHECK_THAT(validate_world(stacked.world, 1), Catch::Contains(fault));
  }
}

TEST_CASE("a validator that samples finds a corrupt static body once in each round of steps") {
  Stacked stacked;
  stacked.world.bodies.motions[Stacked::kFloor].center.y += 1;
  int found = 0;
  for (; stacked.world.steps < 7; ++stacked.world.steps)
    found += validate_world(stacked.world, 7).empty() ? 0 : 1;
  CHECK(found == 1);
}

TEST_CASE("a colour that writes one body twice is not valid") {
  Manifold manifold;
  GraphColoring coloring;
  std::vector<GraphColoring::Used> used(5);
  coloring.reset(used);
  coloring.add({&manifold, 1, 2}, 0, false);
  coloring.add({&manifold, 3, 4}, 0, false);
  coloring.add({&manifold, 2, 3}, 0, false);
  coloring.build(4, {64}, 1, 5);
  std::vector<uint32_t> scratch;
  CHECK(coloring.stages().size() == 2);
  CHECK(coloring.is_valid(scratch));
  const_cast<Constraint&>(coloring.batches()[0].constraints[1]).a = 2;
  CHECK_FALSE(coloring.is_valid(scratch));
}

TEST_CASE("the last few constraints of a kind take the spare lanes of a later kind in its family") {
  const auto kinds_of_batches = [](const std::vector<uint32_t>& kinds) {
    Manifold manifold;
    GraphColoring coloring;
    std::vector<GraphColoring::Used> used(kinds.size() + 1);
    coloring.reset(used);
    for (uint32_t i = 0; i < kinds.size(); ++i) coloring.add({&manifold, kImmovable, i + 1}, kinds[i], false);
    coloring.build(4, {}, 3, 0);
    std::vector<uint32_t> batches;
    size_t placed = 0;
    for (const Batch& batch : coloring.batches()) {
      batches.push_back(batch.kind);
      for (const Constraint& constraint : std::span(batch.constraints, 4))
        placed += constraint.source != nullptr && kinds[constraint.b - 1] <= batch.kind ? 1 : 0;
    }
    CHECK(placed == kinds.size());
    return batches;
  };
  using Kinds = std::vector<uint32_t>;
  CHECK(kinds_of_batches({0, 1, 2}) == Kinds{2});
  CHECK(kinds_of_batches({0, 0, 0, 0, 0, 2, 2, 2}) == Kinds{0, 2});
  CHECK(kinds_of_batches({0, 0, 2, 2, 2}) == Kinds{0, 2});
  CHECK(kinds_of_batches({2, 3}) == Kinds{2, 3});
}

TEST_CASE("a world reports a command that broke its preconditions, and refuses its own checkpoint then") {
  const BodyDef def = ball({});
  const JointDef joint;
  World world({});
  const BodyId body = world.add_body(def);
  run(world, 2);
  CHECK(world.validate().empty());
  world.set_pose(body, {{}, {0, 0, 0, 2}});
  CHECK(world.validate() == "a rotation that is not of unit length, at awake body 0");
  CHECK_THROWS_WITH(World({}).restore(
                        world.save(), [&](BodyId) -> const BodyDef& { return def; },
                        [&](JointId) -> const JointDef& { return joint; }),
                    Catch::Contains("not of unit length"));
}

TEST_CASE("a cancelled exit is never published, and the other events keep their order") {
  const auto event = [](EventType type, uint32_t b) { return Event{type, {1, 1}, {b, b}}; };
  using enum EventType;
  EventQueue queue;
  uint32_t other = 1;
  for (const EventType type :
       {collision_exit, collision_enter, collision_exit, collision_exit, trigger_exit, collision_exit})
    queue.push(event(type, ++other));
  CHECK(queue.cancel_exit({4, 4}, {1, 1}));
  CHECK_FALSE(queue.cancel_exit({3, 3}, {1, 1}));
  std::vector<uint32_t> others;
  for (const Event& published : queue.publish()) others.push_back(published.b.serial);
  CHECK(others == std::vector<uint32_t>{2, 3, 5, 6, 7});
  CHECK_FALSE(queue.cancel_exit({1, 1}, {2, 2}));
}

}  // namespace arbiter::physics::testing
