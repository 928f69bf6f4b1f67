#pragma once

#include <vector>

#include "physics/body.hpp"
#include "physics/math/function_ref.hpp"
#include "physics/memory/cow_vector.hpp"
#include "physics/settings.hpp"
#include "physics/solver/body_records.hpp"
#include "physics/solver/graph_coloring.hpp"
#include "physics/vehicle/vehicle_state.hpp"

namespace arbiter::physics {

/// A body's cold data, which only the narrow phase and commands read.
struct Body {
  using Bitwise = void;  // See BitwiseCopyable.

  Shape shape;
  Vec3 local_center;  // Of mass.
  Motion motion = Motion::fixed;
  bool has_solids = false;
  bool has_triggers = false;
  bool stay_events = false;
  Surface surface;
  bool fixed_rotation = false;
  bool axis_aligned = false;
  uint16_t level_pairs = 0;         // The number of its pairs with static and kinematic bodies.
  float mass = kInfinity;           // kg
  Vec3 moments = splat(kInfinity);  // Principal, in kg m².
  uint32_t group = 0;
  uint32_t ignored = 0;     // A serial.
  float gravity_scale = 0;  // As described.
  Vec3 extra_gravity;       // What World::set_gravity() cannot express as a scale, in m/s².
  bool has_child_materials = false;
  bool is_vehicle = false;
  bool is_centered = true;  // `local_center` is zero.
};

/// A body's state when its sleep timer was first seen running.
struct SleepStart {
  Vec3 center;
  float speed = 0;  // m/s
  Quat rotation;
};

/// How much a body needs the direct solver. A higher priority justifies a more costly island.
enum class DirectPriority : uint8_t {
  none,
  drift,        // Accepted in a calm stack, or among few joints.
  heavy_load,   // Accepted in any calm island.
  fast_motion,  // Accepted during impacts too, if the island is small or has joints.
  urgent,
  visited,  // A marker: its island has been handled in this step.
};

/// Visits the inner sphere of each of the body's solid parts, in the body's space.
void for_each_inner_sphere(const Body& body, FunctionRef<void(InnerSphere, const Surface&)> visit);

/// A world's bodies, in arrays by slot. Slot 0 stands for the world in joints. A body that falls asleep stays
/// in its slot, and only leaves `awake`, which is all that a step iterates over.
class Bodies {
 public:
  explicit Bodies(const WorldSettings& settings);

  /// Gives the new body a slot and a serial. It is not awake yet.
  BodyId add(const BodyDef& def);
  void remove(uint32_t slot);
  /// Fills in a slot from a description.
  void describe(uint32_t slot, const BodyDef& def);
  /// Likewise for a live body, which keeps its count of pairs and the body that it ignores.
  void describe_again(uint32_t slot, const BodyDef& def);
  void resize(uint32_t slots);

  BodyId id(uint32_t slot) const { return {serials[slot], slot}; }
  bool contains(BodyId body) const {
    return body && body.slot < serials.size() && serials[body.slot] == body.serial;
  }
  bool is_live(uint32_t slot) const { return slot < serials.size() && serials[slot] != 0; }
  uint32_t count() const { return static_cast<uint32_t>(serials.size() - free_slots.size() - 1); }
  BodyRecords records() { return {motions.data(), inertias.data(), extents.data()}; }

  Transform pose(uint32_t slot) const {
    const BodyMotion& motion = motions[slot];
    if (cold[slot].is_centered) return {motion.center, motion.rotation};
    return {motion.center - rotate(motion.rotation, cold[slot].local_center), motion.rotation};
  }
  void set_pose(uint32_t slot, const Transform& pose);
  /// Clamps to the engine's limits, and to the body's degrees of freedom.
  void set_velocity(uint32_t slot, Vec3 velocity, Vec3 angular_velocity);
  Vec3 spin_from(uint32_t slot, Vec3 angular_impulse) const;
  /// About the largest inverse effective mass at a point, in 1/kg. The anchor is from the centre of mass, in
  /// the body's space.
  float inverse_mass_at(uint32_t slot, Vec3 anchor) const;
  Aabb fat_aabb(uint32_t slot) const { return {extents[slot].box_min, extents[slot].box_max}; }

  bool is_awake(uint32_t slot) const { return in_solver[slot] != kImmovable; }
  bool is_dynamic(uint32_t slot) const { return cold[slot].motion == Motion::dynamic; }
  /// A body that neither turns nor has friction, as a character controller makes it. Its controller dictates
  /// its velocity in each step, so it has no use for an exact impact.
  bool is_character(uint32_t slot) const {
    const Material& material = cold[slot].surface.material;
    return cold[slot].fixed_rotation && material.friction == 0 &&
           material.friction_combine == Combine::minimum;
  }
  /// Whether it is symmetric about its own y axis.
  bool is_round(uint32_t slot) const {
    const Body& body = cold[slot];
    return (std::holds_alternative<Capsule>(body.shape) || std::holds_alternative<Cylinder>(body.shape)) &&
           body.is_centered;
  }
  /// How much of a turn moves the body's outline, in rad. Rolling about its own axis moves none.
  float outline_turn(uint32_t slot, Vec3 turn) const {
    if (motions[slot].turn_radius == 0) return 0;
    return length(is_round(slot) ? cross(turn, rotate(motions[slot].rotation, {0, 1, 0})) : turn);
  }
  /// How far a turn, in the body's own axes, moves its surface, in m. For a long body that rolls, this is far
  /// less than the angle times its radius.
  float swing(uint32_t slot, Vec3 turn) const {
    const Vec3 t = abs(turn), r = abs(extents[slot].offset) + extents[slot].half_size;
    return min(length(Vec3{t.y * r.z + t.z * r.y, t.z * r.x + t.x * r.z, t.x * r.y + t.y * r.x}),
               length(t) * motions[slot].turn_radius);
  }
  bool is_long(uint32_t slot) const {
    return motions[slot].turn_radius > tuning::kLongBodyRatio * extents[slot].inner_radius;
  }
  bool is_moving(uint32_t slot) const {
    return motions[slot].velocity != Vec3{} || motions[slot].angular_velocity != Vec3{};
  }
  void count_pair(uint32_t a, uint32_t b, int change) {
    if (!is_dynamic(a)) cold[b].level_pairs = static_cast<uint16_t>(cold[b].level_pairs + change);
  }
  /// The body must be one.
  Vehicle& vehicle(uint32_t slot);
  void add_awake(uint32_t slot);
  void remove_awake(uint32_t slot);

  std::vector<uint32_t> serials;  // 0 in a free slot.
  CowVector<Body> cold;
  CowVector<BodyMotion> motions;
  CowVector<BodyInertia> inertias;
  CowVector<BodyExtent> extents;
  CowVector<SleepStart> sleep_starts;
  std::vector<DirectPriority> rejected;  // The highest at which its island lately cost too much.
  std::vector<SolverBody> in_solver;     // One more than the body's index in `awake`.
  std::vector<Vehicle> vehicles;         // In order of their slots.

  std::vector<uint32_t> awake;
  std::vector<uint32_t> free_slots;
  uint32_t last_serial = 0;
  uint32_t trigger_count = 0;  // The number of bodies with a trigger part.
  /// Whether any body has had a belt or rolling resistance. It only spares work, and shapes no result.
  bool has_surface_effects = false;

 private:
  void set_mass_properties(uint32_t slot, const BodyDef& def);
  void set_extents(uint32_t slot);
  void set_vehicle(uint32_t slot, const Boxed<VehicleDef>& def);

  float step_s_;
  bool planar_;
};

/// `v`, shortened to at most `most`. A vector that is not finite becomes zero.
Vec3 clamp_length(Vec3 v, float most);

}  // namespace arbiter::physics
