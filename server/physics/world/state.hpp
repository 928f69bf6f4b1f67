#pragma once
// All that a World holds. The files of this folder are its phases and commands.

#include "physics/broadphase/broadphase.hpp"
#include "physics/narrowphase/collide.hpp"
#include "physics/solver/solver.hpp"
#include "physics/world.hpp"
#include "physics/world/bodies.hpp"
#include "physics/world/direct_solver.hpp"
#include "physics/world/event_queue.hpp"
#include "physics/world/graph.hpp"
#include "physics/world/limbs.hpp"
#include "physics/world/manifold_pool.hpp"
#include "physics/world/pair.hpp"

namespace arbiter::physics {

struct Joint {
  uint32_t a = 0, b = 0;
  uint32_t id = 0;
  uint32_t serial = 0;
  float break_force = kInfinity;  // N
  uint8_t kind = 0;               // joint_kind() of its constraint, here to spare the step two cache lines.
  bool collide = false;
  bool motorised = false;      // A running motor keeps its island awake.
  bool is_chain_link = false;  // A plain ball joint between two equal bodies.
  /// A chain link, or a plain ball joint to the level. The iterative solver is stable on these, and many
  /// times faster than the direct one, so they are allowed a larger error.
  bool may_stretch = false;
  bool joins_limbs = false;  // A pivot between two dynamic bodies, as in a ragdoll.
  JointConstraint constraint;
};

/// A contact with the level, as a candidate Occluder.
struct LevelContact {
  std::array<float, 3> rank;  // Compared in order; see rank_of().
  uint32_t slot;              // Of the piece of the level.
  uint32_t index;             // Among the pair's manifolds.
  Occluder plane;
  bool shared = false;  // Another piece touches the body in the same plane.
};

/// One thread's scratch memory and results in a parallel phase. Results are sorted before they are used.
struct alignas(64) Worker {
  explicit Worker(ManifoldPool& pool) : cache(pool) {}

  ManifoldPool::Cache cache;
  CollisionScratch collision;
  std::vector<Manifold> manifolds;
  std::vector<Pair*> edge_suspects;
  std::vector<uint32_t> found;
  std::vector<Event> events;
};

/// What has changed among the bodies that are not awake and the inactive pairs, for a WorldDraft.
struct EditLog {
  std::vector<uint32_t> slots, pairs;
};

struct WorldState {
  WorldState(const WorldSettings& world_settings, Executor& world_executor);

  Collider collider(uint32_t slot) const {
    return {bodies.cold[slot].shape, bodies.cold[slot].surface, bodies.pose(slot)};
  }
  Broadphase::Partition partition_of(uint32_t slot) const {
    using enum Broadphase::Partition;
    return bodies.is_awake(slot) ? awake : bodies.cold[slot].motion == Motion::fixed ? statics : sleepers;
  }
  void note_change(uint32_t slot) {
    if (std::exchange(is_changed[slot], 1) == 0) changed.push_back(bodies.id(slot));
  }

  /// For a change to a body that may not be awake, if there is no note_change().
  void note_edit(uint32_t slot) {
    if (edits) edits->slots.push_back(slot);
  }

  /// Hands the active pairs to all threads, a chunk at a time.
  void for_active_pairs(uint32_t chunk, FunctionRef<void(std::span<Pair>, Worker&)> visit);
  /// For light work, which takes a few chunks to be worth a thread.
  void for_active_pairs(FunctionRef<void(std::span<Pair>, Worker&)> visit);
  /// The contact pairs of one chunk, as list_contact_pairs() left them.
  std::span<const ContactPair> contact_pairs_of(size_t chunk) const {
    return {&contact_pairs[chunk * kPairsPerChunk], contact_pair_counts[chunk]};
  }
  size_t chunk_of(std::span<const Pair> chunk) const { return pairs.position(chunk[0]) / kPairsPerChunk; }
  /// Merges the workers' `found` lists, sorted and unique. The caller must empty the result.
  std::vector<uint32_t>& collect_found();
  /// Moves the workers' events to `events`, ordered by their bodies.
  void collect_events();

  WorldSettings settings;
  Executor& executor;
  Bodies bodies;
  Graph<Pair> pairs;
  Graph<Joint> joints;
  uint32_t last_joint_serial = 0;
  uint32_t steps = 0;
  uint32_t pairs_since_sort = 0;
  bool has_idle_edges = false;        // Some active pair or joint may have no awake body.
  std::vector<uint32_t> forced;       // The bodies with an applied force.
  std::vector<uint32_t> kept_direct;  // One body of each island that stays with the direct solver.

  ManifoldPool manifolds;
  Broadphase broadphase;
  Solver solver;
  DirectSolver direct_solver;
  std::vector<Worker> workers;

  EventQueue events;
  std::vector<BodyId> changed;  // May still list bodies that have gone.
  std::vector<uint8_t> is_changed;
  bool changed_has_dead = false;
  std::shared_ptr<EditLog> edits;  // Null unless a checkpoint is being drafted.

  uint64_t (*clock)() = nullptr;
  StepProfile profile;
  uint32_t direct_islands = 0;
  std::vector<DirectChoice> direct_choices;
  uint32_t limb_joints = 0;  // Those in the present step.
  bool may_break = false;    // Whether any of the step's joints has a break force.

  // Scratch memory, reused from step to step. The first three are empty between uses.
  std::vector<uint32_t> positions, slots, waking, islands;
  std::vector<Event> ended, breaks;
  std::vector<DirectPriority> priorities;  // By SolverBody.
  std::vector<Vehicle*> awake_vehicles;
  Limbs limbs;
  std::vector<LevelContact> level_contacts;
  std::vector<Occluder> occluders;
  Scratch<ContactPair> contact_pairs;  // Each chunk of pairs fills the start of its own range.
  std::vector<uint32_t> contact_pair_counts;
};

/// Visits the dynamic bodies that a body has contacts with, by its shape or by wheels, or is joined to.
void for_each_neighbour(WorldState& world, uint32_t slot, const auto& visit) {
  world.pairs.for_each_of(slot, [&](const Pair& pair, uint32_t other) {
    if (pair.joins_island() && world.bodies.is_dynamic(other)) visit(other);
  });
  world.joints.for_each_of(slot, [&](const Joint&, uint32_t other) {
    if (world.bodies.is_dynamic(other)) visit(other);
  });
}

// pairing.cpp
/// Whether the trigger reports this visitor, if their filters pass.
bool activates(const Body& visitor, const Body& trigger);
/// Static before kinematic before dynamic, and then the older first.
IdPair in_pair_order(const Bodies& bodies, uint32_t a, uint32_t b);
/// By their layers and masks, their groups, and the bodies that they ignore.
bool passes_filters(const Bodies& bodies, uint32_t slot_a, uint32_t slot_b);
/// Whether a joint keeps the two from colliding.
bool are_joined(WorldState& world, uint32_t slot_a, uint32_t slot_b);
/// Collision filtering: the Pair flags that two bodies get, or 0 for no pair. If either is dynamic, b is.
uint8_t filter_pair(WorldState& world, uint32_t slot_a, uint32_t slot_b);
/// Destroys the pairs whose fat AABBs have separated, and creates those whose boxes now overlap.
void update_pairs(WorldState& world);
/// Destroys the pairs at these positions, with their exit events. Empties the list.
void end_pairs(WorldState& world, std::vector<uint32_t>& positions);
/// After a change of filter or joints: filters the body's pairs again, and searches for new ones.
void refilter_pairs(WorldState& world, uint32_t slot);

// contacts.cpp
/// Brings every active pair's manifolds up to date, and wakes what they touch.
void update_contacts(WorldState& world);
/// Replaces the pair's manifolds with those for the coming `seconds`. With no occluders, it also accepts
/// them, or lists the pair in the worker's `edge_suspects`.
void collide_pair(const WorldState& world, Pair& pair, float seconds, std::span<const Occluder> occluders,
                  Worker& worker);
/// Flags a new penetration, and lists the bodies that the pair's manifolds wake in the worker's `found`.
void accept_contacts(const WorldState& world, Pair& pair, Worker& worker);
/// Fills `contact_pairs`. Call it once the set of awake bodies is final for this step.
void list_contact_pairs(WorldState& world);
void list_contact_pairs(WorldState& world, size_t chunk);
/// A bounce moves a ball after its contacts' separations are stored, so it may not roll on with those.
void end_bounced_rolls(WorldState& world);
/// Stops the body's pairs from being recycled in the next step.
void invalidate_contacts(WorldState& world, uint32_t slot);

// surface_effects.cpp
/// Gives a new manifold the belt and the rolling resistance of its two materials.
void add_surface_effects(const WorldState& world, Pair& pair, const Material& a, const Material& b,
                         Manifold& manifold);
/// Whether a running belt pulls at the pair.
bool is_conveyed(const Pair& pair);
/// Whether rolling resistance acts on it.
bool resists_rolling(const Pair& pair);

// internal_edges.cpp
/// Whether another contact may occlude one of these patches of a pair with the level.
bool may_hit_internal_edge(const WorldState& world, const Pair& pair, std::span<const Patch> patches,
                           Vec3 motion);
/// Collides the workers' `edge_suspects` again with their occluders, and accepts their contacts.
void remove_internal_edges(WorldState& world, float seconds);

// vehicles.cpp
/// Lists the awake vehicles, applies their controls, finds their wheels' ground, and wakes it.
void update_vehicles(WorldState& world);
/// Turns their wheels, and limits the speed of what they throw, once the step is solved.
void finish_vehicles(WorldState& world);

// locality.cpp
/// Sorts the awake bodies and their pairs in space, if enough pairs are new.
void sort_for_locality(WorldState& world);

// sleep.cpp
/// Wakes these bodies, with every dynamic body that they touch or are joined to, and so on. Empties the list.
void wake(WorldState& world, std::vector<uint32_t>& slots);
void wake(WorldState& world, uint32_t slot);
/// Wakes what the body touches or is joined to.
void wake_neighbours(WorldState& world, uint32_t slot);
void put_resting_islands_to_sleep(WorldState& world);
/// Takes the pairs and joints that have no awake body out of the step.
void deactivate_idle_edges(WorldState& world);

// solving.cpp
/// Gives the solver its bodies and constraints.
void begin_solving(WorldState& world);
/// Takes the solved poses, and finds the bodies that have left their boxes or the world.
void move_bodies(WorldState& world);
/// Reports the joints whose force exceeded their limit, and returns those events.
std::span<const Event> report_breaks(WorldState& world);

// direct_priority.cpp
/// Judges what the iterative solver has just done with an awake body.
DirectPriority direct_priority(WorldState& world, SolverBody body);
/// How far a body that has bounced may travel in this step, in m, if it could bounce again; else 0.
float ricochet_reach(const WorldState& world, SolverBody body);

// direct_islands.cpp
/// Solves again, with the direct solver, the islands on which the iterative one did not converge.
void solve_islands_directly(WorldState& world);

// events.cpp
/// Reports collisions, once the step is solved. Leaves the bodies that are deep in the level in the workers'
/// `found`, for solve_continuous_collision().
void report_collisions(WorldState& world);
/// Reports triggers to the workers' `events`, once the bodies have moved.
void report_triggers(WorldState& world);
/// Appends an event of each kind that the pair has open, of these types.
void list_open(const WorldState& world, const Pair& pair, EventType collision, EventType trigger,
               std::vector<Event>& events);

// trigger_sweep.cpp
/// As test_trigger(), along the paths that the two bodies have just taken, rotation included.
TriggerOverlap sweep_trigger(const WorldState& world, uint32_t trigger, uint32_t visitor);

// continuous_collision.cpp
/// Clamps any motion that would tunnel a body's centre through the level, or through another body.
void solve_continuous_collision(WorldState& world);

// draft.cpp
/// Adds `changed` to `edits`.
void log_changes(WorldState& world);

// edits.cpp
/// Puts a body that has just been described in the broad phase.
void add_proxy(WorldState& world, uint32_t slot);

// joints.cpp
Joint make_joint(const WorldState& world, const JointDef& def, uint32_t a, uint32_t b);
/// After a change to its description or its bodies. It keeps its ids, and the whole turns that it has made.
void remake_joint(const WorldState& world, Joint& joint, const JointDef& def, bool keep_impulses);

// joint_springs.cpp
/// Gives the joint's spring rows their stiffness and damping.
void tune_spring(const WorldState& world, Joint& joint, const JointSpring& spring);

// validate.cpp
/// World::validate(). Of the bodies and edges that are not awake, it checks only one in `stride`.
std::string validate_world(WorldState& world, uint32_t stride);

}  // namespace arbiter::physics
