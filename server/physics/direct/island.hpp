#pragma once

#include <vector>

#include "physics/direct/rigid_body.hpp"
#include "physics/event.hpp"
#include "physics/solver/joint_constraint.hpp"
#include "physics/solver/manifold.hpp"
#include "physics/vehicle/vehicle_state.hpp"

namespace arbiter::physics::direct {

struct IslandJoint {
  JointConstraint* constraint;
  uint32_t a, b;  // Indices into Island::bodies.
  DVec3 impulse;  // Linear, in N s, over the step so far.
};

struct IslandContact {
  Manifold* manifold;
  uint32_t a, b;
  uint32_t pair;
};

struct IslandWheel {
  Wheel* wheel;
  uint32_t ground, chassis;
};

/// The impulses of one pair over the step so far, for its collision event.
struct PairImpulse {
  Touch touch;         // Its point and normal are those of the largest impulse.
  double largest = 0;  // N s, of one manifold in one solve.
  Manifold of_largest;
};

/// Dynamic bodies that touch or are joined, followed by the static and kinematic bodies that they touch.
struct Island {
  std::vector<RigidBody> bodies;
  uint32_t movable = 0;  // The number of dynamic bodies.
  std::vector<IslandJoint> joints;
  std::vector<IslandContact> contacts;
  std::vector<PairImpulse> pairs;
  std::vector<Vehicle*> vehicles;
  std::vector<IslandWheel> wheels;  // Those that have ground.
  bool has_character = false;
};

}  // namespace arbiter::physics::direct
