#include "physics/world/direct_solver.hpp"

#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

/// The recycle distance between the direct solver's sub-steps.
constexpr float kRecycleDistance_m = 0.0005F;

/// Divides a pair's impulse among its manifolds by their final loads, or else gives it to the closest.
void share_impulse(Pair& pair, float impulse) {
  float total = 0;
  Manifold* nearest = pair.manifolds;
  for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next) {
    total += manifold->load();
    if (manifold->least_separation() < nearest->least_separation()) nearest = manifold;
  }
  for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next)
    manifold->step_impulse = impulse * (total > 0             ? manifold->load() / total
                                        : manifold == nearest ? 1.0F
                                                              : 0.0F);
}

}  // namespace

direct::RigidBody rigid_body_of(const WorldState& world, uint32_t slot, bool movable) {
  const BodyMotion& motion = world.bodies.motions[slot];
  const BodyInertia& inertia = world.bodies.inertias[slot];
  direct::RigidBody body{.pose = {widen(motion.center), to_rotation(motion.rotation)},
                         .velocity = {widen(motion.velocity * inertia.linear_retention),
                                      widen(motion.angular_velocity * inertia.angular_retention)},
                         .radius = world.bodies.extents[slot].radius,
                         .planar = world.settings.planar,
                         .is_ball = motion.turn_radius == 0,
                         .is_round = world.bodies.is_round(slot)};
  if (!movable) return body;
  body.acceleration = widen(world.settings.gravity * motion.gravity_scale + inertia.acceleration);
  body.inverse_mass = inertia.inverse_mass;
  body.inverse_inertia = widen(inertia.inverse_inertia);
  body.axes = to_rotation(inertia.axes);
  return body;
}

void DirectSolver::solve(WorldState& world, std::span<const uint32_t> members) {
  load_members(world, members);
  find_edges(world);
  find_wheels(world);
  solver_.step(island_, [&](double seconds) { collide(world, static_cast<float>(seconds)); });

  for (uint32_t i = 0; i < pairs_.size(); ++i) store_pair(world, *pairs_[i], island_.pairs[i]);
  for (const direct::IslandJoint& joint : island_.joints)
    joint.constraint->force =
        static_cast<float>(std::min(length(joint.impulse) / world.solver.step_s(), 1e30));
  store_bodies(world);
}

bool DirectSolver::should_continue(const WorldState& world) const {
  const float weight =
      max(length(world.settings.gravity), tuning::kMinGravity_mps2) * world.solver.substep_s();
  const auto is_heavy = [&](const auto& edge, float impulse) {
    const double lighter = std::max(island_.bodies[edge.a].inverse_mass, island_.bodies[edge.b].inverse_mass);
    return impulse * lighter > tuning::kLastingLoad * weight;
  };
  const auto is_pressed = [&](const direct::IslandContact& contact) {
    return is_heavy(contact, contact.manifold->load());
  };
  const auto is_pulled = [&](const direct::IslandJoint& joint) {
    return joint.constraint->max_error <= tuning::kJointError_m &&
           is_heavy(joint, joint.constraint->force * world.solver.substep_s());
  };
  const auto is_slow = [](const direct::RigidBody& body) {
    return length(body.velocity.linear) + length(body.velocity.angular) * body.radius <
           tuning::kSleepSpeed_mps;
  };
  return std::ranges::any_of(island_.contacts, is_pressed) ||
         std::ranges::any_of(island_.joints, is_pulled) ||
         (world.settings.sleep &&
          std::ranges::all_of(std::span(island_.bodies).first(island_.movable), is_slow));
}

void DirectSolver::load_members(const WorldState& world, std::span<const uint32_t> members) {
  indices_.resize(world.bodies.serials.size());
  slots_.assign(members.begin(), members.end());
  std::ranges::sort(slots_);
  island_.bodies.clear();
  starts_.clear();
  for (const uint32_t member : slots_) {
    assert(indices_[member] == 0 && world.bodies.is_awake(member) && world.bodies.is_dynamic(member));
    island_.bodies.push_back(rigid_body_of(world, member, true));
    starts_.push_back(world.bodies.motions[member]);
    indices_[member] = static_cast<uint32_t>(starts_.size());
  }
  island_.movable = static_cast<uint32_t>(slots_.size());
  island_.has_character =
      std::ranges::any_of(members, [&](uint32_t member) { return world.bodies.is_character(member); });
}

/// A pair with a dynamic body of another island is left to continuous_collision.cpp, and the next step.
void DirectSolver::find_edges(WorldState& world) {
  assert(world.positions.empty());
  pairs_.clear();
  for (const uint32_t slot : slots_) {
    world.pairs.for_each_of(slot, [&](Pair& pair, uint32_t other) {
      const bool inside = indices_[other] != 0 || !world.bodies.is_dynamic(other);
      if (inside && pair.b == slot && (pair.flags & Pair::kCollides) != 0) pairs_.push_back(&pair);
    });
    world.joints.for_each_of(slot, [&](const Joint& joint, uint32_t other) {
      if (slot < other || indices_[other] == 0) world.positions.push_back(world.joints.position(joint));
    });
  }
  std::ranges::sort(pairs_);
  std::ranges::sort(world.positions);

  island_.joints.clear();
  for (const uint32_t position : world.positions) {
    Joint& joint = world.joints.all()[position];
    const uint32_t a = index_of(world, joint.a), b = index_of(world, joint.b);
    island_.joints.push_back({&joint.constraint, a, b, {}});
    island_.bodies[a].is_jointed = island_.bodies[b].is_jointed = true;
    for (JointRow& row : joint.constraint.rows) row.last_angle = row.first_angle;
  }
  world.positions.clear();
  for (Pair* pair : pairs_) {
    index_of(world, pair->a);
    pair->recycle_distance = 0;
  }
  island_.pairs.assign(pairs_.size(), {});
}

void DirectSolver::find_wheels(WorldState& world) {
  island_.vehicles.clear();
  island_.wheels.clear();
  for (uint32_t chassis = 0; chassis < island_.movable; ++chassis) {
    if (!world.bodies.cold[slots_[chassis]].is_vehicle) continue;
    island_.vehicles.push_back(&world.bodies.vehicle(slots_[chassis]));
    for (Wheel& wheel : island_.vehicles.back()->wheels) {
      if (wheel.ground == 0) continue;
      wheel.compression = wheel.contact.first_compression;
      island_.wheels.push_back({&wheel, index_of(world, wheel.contact.ground_slot), chassis});
    }
  }
}

/// A body from outside the island is added as immovable.
uint32_t DirectSolver::index_of(const WorldState& world, uint32_t slot) {
  if (indices_[slot] == 0) {
    slots_.push_back(slot);
    island_.bodies.push_back(rigid_body_of(world, slot, false));
    starts_.push_back(world.bodies.motions[slot]);
    indices_[slot] = static_cast<uint32_t>(slots_.size());
  }
  return indices_[slot] - 1;
}

void DirectSolver::collide(WorldState& world, float seconds) {
  for (uint32_t i = 0; i < slots_.size(); ++i) {
    if (!world.bodies.is_awake(slots_[i])) continue;
    const direct::RigidBody& body = island_.bodies[i];
    BodyMotion& motion = world.bodies.motions[slots_[i]];
    motion.center = narrow(body.pose.center);
    motion.rotation = to_quat(body.pose.rotation);
    motion.velocity = narrow(body.velocity.linear);
    motion.angular_velocity = narrow(body.velocity.angular);
  }

  stale_ = pairs_;
  stale_.resize(keep_stale_pairs(stale_, world.bodies.records(), seconds, length(world.settings.gravity)));
  for (Pair* pair : stale_) collide_pair(world, *pair, seconds, {}, world.workers[0]);
  remove_internal_edges(world, seconds);
  world.collect_found().clear();

  // The narrow phase saw positions rounded to floats, so the separations are corrected for that.
  const auto rounding = [&](uint32_t slot) {
    return narrow(island_.bodies[indices_[slot] - 1].pose.center - widen(world.bodies.motions[slot].center));
  };
  for (Pair* pair : stale_) {
    for (Manifold* manifold = pair->manifolds; manifold != nullptr; manifold = manifold->next) {
      pair->recycle_distance = min(pair->recycle_distance, kRecycleDistance_m);
      const float change = dot(rounding(pair->b) - rounding(pair->a), manifold->normal);
      for (uint32_t i = 0; i < manifold->count; ++i) manifold->separations[i] += change;
    }
  }
  list_contacts();
}

void DirectSolver::list_contacts() {
  island_.contacts.clear();
  for (uint32_t i = 0; i < pairs_.size(); ++i) {
    const Pair& pair = *pairs_[i];
    for (Manifold* manifold = pair.manifolds; manifold != nullptr; manifold = manifold->next)
      island_.contacts.push_back({manifold, indices_[pair.a] - 1, indices_[pair.b] - 1, i});
  }
}

void DirectSolver::store_pair(WorldState& world, Pair& pair, const direct::PairImpulse& exchanged) {
  pair.recycle_distance = 0;
  if (pair.manifolds == nullptr) pair.flags &= ~Pair::kOverlapped;
  if (exchanged.largest > 0) touches_.emplace_back(world.pairs.position(pair), exchanged.touch);
  // Bodies that touched and separated within the step keep a manifold, so that the collision is reported.
  if (exchanged.largest > 0 && pair.manifolds == nullptr) {
    Manifold& manifold = *(pair.manifolds = world.workers[0].cache.take()) = exchanged.of_largest;
    std::fill_n(manifold.separations.begin(), manifold.count, tuning::kSpeculativeDistance_m);
    manifold.impulses = {};
    manifold.friction_impulse = manifold.rolling_impulse = {};
    manifold.next = nullptr;
    pair.single_points = static_cast<uint8_t>(manifold.count);
  }
  share_impulse(pair, exchanged.touch.impulse);
}

void DirectSolver::store_bodies(WorldState& world) {
  for (uint32_t i = 0; i < slots_.size(); ++i) {
    const BodyMotion& start = starts_[i];
    if (world.bodies.is_awake(slots_[i])) world.bodies.motions[slots_[i]] = start;
    indices_[slots_[i]] = 0;
    if (i >= island_.movable) continue;
    const direct::RigidBody& body = island_.bodies[i];
    const DVec3 turn = turn_of(body.pose.rotation * inverted(to_rotation(start.rotation)), body.turned);
    world.solver.replace(world.bodies.in_solver[slots_[i]],
                         {narrow(body.pose.center - widen(start.center)), 0, narrow(turn)},
                         {narrow(body.velocity.linear), 0, narrow(body.velocity.angular)});
  }
}

void DirectSolver::sort_touches() { std::ranges::sort(touches_, {}, &std::pair<uint32_t, Touch>::first); }

const Touch* DirectSolver::touch_at(uint32_t position) const {
  const auto found = std::ranges::lower_bound(touches_, position, {}, &std::pair<uint32_t, Touch>::first);
  return found != touches_.end() && found->first == position ? &found->second : nullptr;
}

}  // namespace arbiter::physics
