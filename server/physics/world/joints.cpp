// Adds, changes and removes joints, between steps.

#include <algorithm>

#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

void set_max_error(const Bodies& bodies, Joint& joint) {
  JointConstraint& constraint = joint.constraint;
  const Body &a = bodies.cold[joint.a], &b = bodies.cold[joint.b];
  const bool to_level = !bodies.is_dynamic(joint.a) || !bodies.is_dynamic(joint.b);
  joint.is_chain_link = constraint.is_ball() && !to_level && a.mass == b.mass && a.moments == b.moments;
  joint.may_stretch = joint.is_chain_link || (to_level && constraint.is_ball());
  constraint.max_error = tuning::kJointError_m;
  if (joint.may_stretch) {
    const float length = 2 * bodies.extents[bodies.is_dynamic(joint.b) ? joint.b : joint.a].radius;
    constraint.max_error = max(tuning::kLinkStretch * length, tuning::kJointError_m);
  }
  const float mobility = bodies.inverse_mass_at(joint.a, constraint.anchor_a) +
                         bodies.inverse_mass_at(joint.b, constraint.anchor_b);
  if (mobility >
      tuning::kMaxLeverage * (bodies.inertias[joint.a].inverse_mass + bodies.inertias[joint.b].inverse_mass))
    constraint.max_error = -1;
  joint.joins_limbs = constraint.is_pivot() && !to_level && constraint.max_error > 0;
}

/// Call when a joint that disables collision between two bodies is added or removed.
void refilter_joined(WorldState& world, uint32_t a, uint32_t b) {
  if (a == 0 || b == 0 || (!world.bodies.is_dynamic(a) && !world.bodies.is_dynamic(b))) return;
  refilter_pairs(world, world.bodies.is_dynamic(b) ? b : a);
}

void wake_if_dynamic(WorldState& world, uint32_t a, uint32_t b) {
  for (const uint32_t slot : {a, b}) {
    if (world.bodies.is_dynamic(slot)) wake(world, slot);
  }
}

bool measure_alike(const JointRow& x, const JointRow& y) {
  return !x.is_rotation && !y.is_rotation && x.angular == y.angular && x.axes == y.axes;
}

/// A twist keeps its whole turns, whichever row counted them.
void keep_angles(const JointConstraint& old, JointConstraint& joint) {
  for (JointRow& row : joint.rows) {
    const auto before =
        std::ranges::find_if(old.rows, [&](const JointRow& one) { return measure_alike(one, row); });
    if (before != old.rows.end()) row.last_angle = before->last_angle;
  }
}

/// `frame` is the joint's frame a, in the world.
void keep_warm_start(const JointConstraint& old, JointConstraint& joint, Quat frame) {
  Vec3 linear = old.linear_impulse;
  if (old.pulls_in_world() != joint.pulls_in_world())
    linear = old.pulls_in_world() ? unrotate(frame, linear) : rotate(frame, linear);
  joint.linear_impulse = linear * joint.linear_locks;
  joint.angular_impulse = old.angular_impulse * joint.angular_locks;
  joint.strained_s = joint.is_pivot() ? old.strained_s : 0;
  for (size_t i = 0, next = 0; i < joint.rows.size(); ++i) {
    JointRow& row = joint.rows[i];
    const auto before = std::ranges::find_if(
        old.rows.begin() + static_cast<ptrdiff_t>(next), old.rows.end(), [&](const JointRow& one) {
          return one.is_spring == row.is_spring && one.hard == row.hard &&
                 (row.is_rotation ? one.is_rotation : measure_alike(one, row));
        });
    if (before == old.rows.end()) continue;
    row.impulse = row.is_spring ? before->impulse : clamp(before->impulse, -row.max_impulse, row.max_impulse);
    next = before - old.rows.begin() + 1;
  }
}

}  // namespace

Joint make_joint(const WorldState& world, const JointDef& def, uint32_t a, uint32_t b) {
  Joint joint{.a = a,
              .b = b,
              .break_force = def.break_force,
              .collide = def.collide,
              .constraint = compile_joint(def, world.solver.substep_s())};
  joint.motorised = std::ranges::any_of(joint.constraint.rows, [](const JointRow& row) {
    return row.target_velocity != 0 && row.max_impulse > 0;
  });
  joint.kind = static_cast<uint8_t>(joint_kind(joint.constraint));
  joint.constraint.slot_a = a;
  joint.constraint.slot_b = b;
  joint.constraint.anchor_a = def.frame_a.position - world.bodies.cold[a].local_center;
  joint.constraint.anchor_b = def.frame_b.position - world.bodies.cold[b].local_center;

  set_max_error(world.bodies, joint);
  tune_spring(world, joint, def.spring);
  return joint;
}

void remake_joint(const WorldState& world, Joint& joint, const JointDef& def, bool keep_impulses) {
  Joint remade = make_joint(world, def, joint.a, joint.b);
  remade.id = joint.id;
  remade.serial = joint.serial;
  keep_angles(joint.constraint, remade.constraint);
  const Quat frame = world.bodies.motions[joint.a].rotation * def.frame_a.rotation;
  if (keep_impulses) keep_warm_start(joint.constraint, remade.constraint, frame);
  joint = std::move(remade);
}

JointId World::add_joint(const JointDef& def, BodyId a, BodyId b) {
  assert((!a || contains(a)) && (!b || contains(b)));
  WorldState& world = *state_;
  wake_if_dynamic(world, a.slot, b.slot);
  Joint joint = make_joint(world, def, a.slot, b.slot);
  joint.serial = ++world.last_joint_serial;
  const JointId id{world.last_joint_serial, world.joints.add(std::move(joint)).id};
  world.has_idle_edges = true;
  if (!def.collide) refilter_joined(world, a.slot, b.slot);
  return id;
}

void World::redefine_joint(JointId id, const JointDef& def) {
  assert(contains(id));
  WorldState& world = *state_;
  Joint& joint = *world.joints.find(id.slot);
  assert(def.collide == joint.collide);
  remake_joint(world, joint, def, true);
  wake_if_dynamic(world, joint.a, joint.b);
}

void World::remove_joint(JointId id) {
  assert(contains(id));
  WorldState& world = *state_;
  const Joint& joint = *world.joints.find(id.slot);
  const uint32_t a = joint.a, b = joint.b;
  const bool collided = joint.collide;
  world.positions.push_back(world.joints.position(joint));
  world.joints.remove(world.positions);
  wake_if_dynamic(world, a, b);
  if (!collided) refilter_joined(world, a, b);
}

}  // namespace arbiter::physics
