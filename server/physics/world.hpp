#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "physics/event.hpp"
#include "physics/excerpt.hpp"
#include "physics/executor.hpp"
#include "physics/settings.hpp"
#include "physics/shapes/ray.hpp"

namespace arbiter::physics {

struct NearbyBody {
  BodyId body;
  Aabb box;
};

/// The three sets of bodies that the broad phase keeps apart.
enum class Activity : uint8_t { fixed, asleep, awake };

struct QueryFilter {
  uint32_t mask = UINT32_MAX;  // Matched against each layer. Queries never hit triggers.
  BodyId ignore;
  /// If given, only bodies for which this holds are found. It may not make a query itself.
  std::optional<FunctionRef<bool(BodyId)>> accept;
  /// If given, a budget: it is decremented for each body, child or triangle that is tested. At 0 the query
  /// stops, and its result is invalid. The count may differ between CPUs.
  uint32_t* work = nullptr;
  /// If given, a cast tests only these, from World::nearby(), and skips the broad phase.
  const std::vector<NearbyBody>* among = nullptr;
};

struct Hit {
  BodyId body;
  float distance = 0;  // m
  Vec3 point;
  Vec3 normal;
};

/// One contact manifold of a body, as of the last step.
struct Contact {
  BodyId other;
  Vec3 point;
  Vec3 normal;           // Out of `other`.
  float separation = 0;  // m, after the step. Above 0 for a speculative contact.
  float impulse = 0;     // N s along the normal, over the step.
};

/// How a body responds to an impulse at a point.
struct Resistance {
  float inverse_mass = 0;  // 1/kg along the impulse, with the mass of all that is joined to the body.
  float grip = 0;          // The last step's friction limit, in N s. Infinite if it is joined to the level.
};

/// Where the last step's time went, in the units of the clock given to World::profile_with().
struct StepProfile {
  uint64_t broadphase = 0, narrowphase = 0, prepare = 0, solve = 0, integrate = 0, events = 0;
};

struct WorldCounts {
  uint32_t bodies = 0, awake = 0, pairs = 0, manifolds = 0, joints = 0;
  uint32_t direct_islands = 0;  // Those that the last step gave to the direct solver.
};

struct WorldState;

/// A deterministic rigid-body world, in SI units. Descriptions must pass the checks in limits.hpp, and ids
/// must be live. One thread at a time may use it, even for queries. "The level" means its static and
/// kinematic bodies. world/step.cpp lists the phases of a step.
class World {
 public:
  explicit World(const WorldSettings& settings, Executor& executor = serial_executor());
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  void step();
  /// Checks the world's invariants. Returns the first that is broken, or an empty string. It may be called
  /// between any two other calls. Builds with assertions run it after each step.
  [[nodiscard]] std::string validate() const;

  BodyId add_body(const BodyDef& def);
  /// Ends its pairs, with their exit events, and removes its joints.
  void remove_body(BodyId body);
  /// Gives a body another description, with its pose and velocity, and wakes it. It keeps its joints, whose
  /// descriptions the callback gives. Its pairs get exit events only if they end.
  void redefine(BodyId body, const BodyDef& def, FunctionRef<const JointDef&(JointId)> joint);
  bool contains(BodyId body) const;
  BodyState state(BodyId body) const;
  Filter filter(BodyId body) const;
  /// Infinite unless the body is dynamic.
  float mass(BodyId body) const;
  Vec3 center_of_mass(BodyId body) const;
  /// The change of angular velocity that an angular impulse would give it.
  Vec3 spin_from(BodyId body, Vec3 angular_impulse) const;
  /// Whether the two would collide, by their filters, groups, joints and the bodies that they ignore. A
  /// query's `accept` may call it.
  bool meets(BodyId a, BodyId b) const;
  /// The serial of the body that it never meets, or 0.
  uint32_t ignored(BodyId body) const;

  // Each of these wakes the body. Velocities mean nothing to a static body, nor impulses to a kinematic one.
  /// Also lists it in changed().
  void keep_awake(BodyId body);
  void set_pose(BodyId body, const Transform& pose);
  void set_velocity(BodyId body, Vec3 velocity, Vec3 angular_velocity);
  void set_filter(BodyId body, Filter filter);
  void set_ignored(BodyId body, BodyId other);
  void apply_impulse(BodyId body, Vec3 impulse, std::optional<Vec3> point = {});
  void apply_angular_impulse(BodyId body, Vec3 impulse);
  /// Acts on the centre of mass throughout the next step.
  void apply_force(BodyId body, Vec3 force);

  /// Gives a dynamic body an acceleration in place of its share of the world's gravity; or, with none, its
  /// share again. It holds while the body sleeps, and does not wake it.
  void set_gravity(BodyId body, std::optional<Vec3> acceleration);
  /// The acceleration that it falls with, in m/s².
  Vec3 gravity(BodyId body) const;

  /// Sets the velocities and applies a force, for a controller that does so on every step: unlike
  /// set_velocity() and apply_force(), it lets a body that is held still fall asleep.
  void steer(BodyId body, Vec3 velocity, Vec3 angular_velocity, Vec3 force = {});

  // For a body that is a vehicle.
  /// The input holds until the next. A change wakes the body.
  void drive(BodyId body, const VehicleInput& input);
  VehicleInput vehicle_input(BodyId body) const;
  WheelState wheel(BodyId body, uint32_t index) const;
  /// Takes its steering, roll and slip. The rest follows from the ground.
  void set_wheel(BodyId body, uint32_t index, const WheelState& state);
  /// 0 for any other body.
  uint32_t wheel_count(BodyId body) const;

  /// For a character controller that has put `body` back on `other` after a step, and before events() is
  /// read: if the two separated in that step, their contact continues, and they get no exit event.
  void keep_touching(BodyId body, BodyId other);

  /// Either body may be BodyId{}, for the world.
  JointId add_joint(const JointDef& def, BodyId a, BodyId b);
  void remove_joint(JointId joint);
  /// Gives a joint other limits, drives, spring or strength, and wakes its bodies.
  void redefine_joint(JointId joint, const JointDef& def);
  bool contains(JointId joint) const;

  /// The next body and the next joint get serials above these, so that a world can be rebuilt with its ids.
  void skip_serials(uint32_t body, uint32_t joint);

  /// The next body and the next joint get these serials, which no live one has. Call skip_serials()
  /// afterwards.
  void choose_serials(uint32_t body, uint32_t joint);

  /// Makes the bodies shareable. The world must only have had bodies added, and must not change afterwards.
  void freeze();
  /// Copies the bodies of a frozen world with the same settings into this new one, copy-on-write.
  void copy_bodies(const World& frozen);

  // Queries see the present state and change nothing. Of equal hits, the oldest body's is given.
  std::optional<Hit> raycast(const Ray& ray, const QueryFilter& filter = {}) const;
  std::optional<Hit> shapecast(const Shape& shape, Quat rotation, const Ray& ray,
                               const QueryFilter& filter = {}) const;
  /// Replaces `found`, oldest body first.
  void overlap(const Shape& shape, const Transform& pose, const QueryFilter& filter,
               std::vector<BodyId>& found) const;
  /// The solids that `body` would meet and that may reach into the box, in no fixed order. Replaces `found`.
  void nearby(BodyId body, const Aabb& box, std::vector<NearbyBody>& found) const;
  /// Appends the bodies whose bounds overlap the box, triggers too, in no fixed order. It may list one twice.
  void find(const Aabb& box, Activity activity, std::vector<NearbyBody>& found) const;
  /// A box that holds the body throughout the next step.
  Aabb box_of(BodyId body) const;
  /// Visits the bodies that it may touch in the next step, or is joined to. `acts` says whether they have a
  /// contact or a joint. The visitor may not make a query.
  void for_each_adjacent(BodyId body, FunctionRef<void(BodyId other, bool acts)> visit) const;
  /// The dynamic bodies that touch a trigger now. Replaces `found`, oldest first.
  void visitors(BodyId trigger, bool with_sleepers, std::vector<BodyId>& found) const;
  /// The point of a body's solid parts that is nearest to `point`, if one is within `reach`.
  std::optional<Vec3> nearest_point(BodyId body, Vec3 point, float reach, uint32_t mask = UINT32_MAX) const;
  /// The material at a point of its surface, such as a hit's: that of the nearest child, for a compound.
  const Material& material_at(BodyId body, Vec3 point) const;
  /// Replaces `found`, oldest other body first.
  void contacts(BodyId body, std::vector<Contact>& found) const;
  /// The body is dynamic, and the direction has unit length or none.
  Resistance resistance(BodyId body, Vec3 point, Vec3 direction) const;

  /// The events since forget_changes(), in a deterministic order.
  std::span<const Event> events() const;
  /// The live bodies that were added, moved, woken or put to sleep since then, each once, in a fixed order.
  std::span<const BodyId> changed() const;
  void forget_changes();
  /// An enter event for each pair that is touching or in a trigger now, by serial. It looks at no more than
  /// `max_pairs` of the world's pairs.
  std::vector<Event> open_pairs(size_t max_pairs = SIZE_MAX) const;

  /// A checkpoint of all state that affects later steps, except descriptions. Call forget_changes() first.
  std::vector<std::byte> save() const;
  /// Loads a checkpoint into a new world. The callbacks give each body's and joint's description. Throws
  /// std::invalid_argument if the bytes are not a valid world.
  void restore(std::span<const std::byte> saved, FunctionRef<const BodyDef&(BodyId)> body,
               FunctionRef<const JointDef&(JointId)> joint);

  // For a world that follows a part of another.
  ExactMotion motion(BodyId body) const;
  /// Fills in all but the constraints.
  void excerpt(BodyId body, BodyExcerpt& out) const;
  /// Leaves out those with bodies that are not known.
  void excerpt_constraints(BodyId body, FunctionRef<bool(BodyId)> is_known, BodyExcerpt& out) const;
  /// Gives these bodies those states, with no events. They must include all that are not static. `body_of`
  /// finds a body by its serial, or gives BodyId{}. Throws std::invalid_argument for a damaged excerpt, after
  /// which the world is of no use.
  void rewind(uint32_t steps, std::span<const RewoundBody> bodies, FunctionRef<BodyId(uint32_t)> body_of);
  /// How many it has made. That decides which steps test for sleep.
  uint32_t steps() const;

  const WorldSettings& settings() const;
  WorldCounts counts() const;
  /// Whether a step would change nothing: all bodies sleep, and none has been touched since the last.
  bool at_rest() const;
  OctreeStats static_octree_stats() const;
  std::vector<Aabb> static_octree_cells() const;

  /// Turns on profiling. The engine reads no clock of its own.
  void profile_with(uint64_t (*clock)());
  const StepProfile& profile() const;

 private:
  friend class WorldDraft;

  std::unique_ptr<WorldState> state_;
};

}  // namespace arbiter::physics
