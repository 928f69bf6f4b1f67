#pragma once
// The constants that more than one file needs, or that are worth tuning. The rest stand beside their use.
// Nearly all affect results, and a change of results raises kSimulationRevision.

#include <cstdint>

namespace arbiter::physics::tuning {

// Solver

/// Sub-steps come at least this often, so that contacts are equally stiff at any tick rate.
inline constexpr float kSubstepRate_hz = 240;

struct Spring {
  float hertz;
  float damping_ratio;
};

/// Soft contacts. Overdamped, so that penetration fades with no bounce. Stiffer makes tall stacks oscillate.
inline constexpr Spring kContactSpring{45, 5};
/// Stiffer, so that a load cannot press a body into the level.
inline constexpr Spring kStaticContactSpring{90, 5};
inline constexpr Spring kJointSpring{90, 1};
/// The locks and limits of a pivot. While (omega * sub-step)² is at most 2, iteration is stable even where it
/// is far from converged.
inline constexpr Spring kPivotSpring{54, 2};
/// These bound (omega * sub-step)² of a joint's spring. Up to the first, 12 Hz, it is integrated explicitly,
/// which keeps its energy, and a body could bear 40 such. The rest is implicit, and so damped. Past the
/// second, 47 Hz, the iterative solver softens it, and leaves it to the direct solver if that shows.
inline constexpr float kMaxExplicitStiffness = 0.1F;
inline constexpr float kMaxIterativeStiffness = 1.5F;
/// Soft contacts resolve the depth that their load explains, plus this much. A position pass removes this
/// fraction of the rest in each step.
inline constexpr float kSoftOverlap_m = 0.002F;
inline constexpr float kDepenetrationFraction = 0.5F;
/// The highest speeds at which penetration and joint error are corrected.
inline constexpr float kMaxDepenetration_mps = 3;
inline constexpr float kMaxJointBias_mps = 20;
/// Gauss-Seidel iterations among the points of one manifold, in each solve. With one, stacks tip.
inline constexpr uint32_t kPointIterations = 2;
/// The same for restitution, which is solved only once in a step and must come out symmetric.
inline constexpr uint32_t kRestitutionIterations = 8;
/// Two bodies turn together, as on a turntable, if they spin faster than this, and this many times faster
/// than their relative spin. Friction then follows the circle, and a recycled contact turns with them.
inline constexpr float kCommonSpin_radps = 0.02F;
inline constexpr float kCommonSpinRatio = 2;
/// Static friction applies below this sliding speed.
inline constexpr float kSlipSpeed_mps = 0.05F;
/// A computed moment of inertia is at least this fraction of the largest, or thin bodies spin unstably.
inline constexpr float kMinInertiaRatio = 1e-3F;

// Thresholds that send an island to the direct solver (world/direct_priority.cpp)

/// A contact's load, in weights of its lighter body. Weights assume at least kMinGravity_mps2.
inline constexpr float kHeavyLoad = 16;
inline constexpr float kMinGravity_mps2 = 1;
/// An island stays with the direct solver while a contact or a joint bears this many weights.
inline constexpr float kLastingLoad = 4;
/// A contact has not converged if it sinks this far in a step, between masses that differ by this ratio.
inline constexpr float kSinking_m = 0.0005F;
inline constexpr float kUnevenMassRatio = 4;
/// The joint error that counts while at most kManyJoints are awake.
inline constexpr float kJointDrift_m = 0.0005F;
inline constexpr float kJointDrift_rad = 0.003F;
/// The joint error that always counts.
inline constexpr float kJointError_m = 0.003F;
inline constexpr float kJointError_rad = 0.025F;
/// The error allowed to a ball joint that may stretch (Joint::may_stretch), as a fraction of a link's length.
inline constexpr float kLinkStretch = 0.1F;
/// With more of their joints awake than this, the limbs of ragdolls (world/limbs.hpp) are left to the
/// iterative solver, unless a joint stays out by this much for this long.
inline constexpr uint32_t kManyLimbJoints = 64;
inline constexpr float kStrain_m = 0.02F;
inline constexpr float kStrain_rad = 0.25F;
inline constexpr float kLastingStrain_s = 0.25F;
/// The ratio of an anchor's angular to its linear inverse mass, above which floats cannot solve the joint.
inline constexpr float kMaxLeverage = 20'000;
/// The sum, over a body's joints, of its part in each one's correction. Above this, iteration diverges.
inline constexpr uint32_t kLightHub_percent = 140;
/// The most that a constrained body may turn in a step. It is slender if its moments differ by the ratio.
inline constexpr float kStoutTurn_rad = 0.5F;
inline constexpr float kJointedTurn_rad = 0.3F;
inline constexpr float kSlenderTurn_rad = 0.15F;
inline constexpr float kSlenderRatio = 4;
/// A body is small if it falls this fraction of its inner radius in one step from rest. It then rocks faster
/// than the step rate, and may turn only kRockingTurn_rad.
inline constexpr float kSmallBodyFall = 0.15F;
inline constexpr float kRockingTurn_rad = 0.008F;
/// A body tumbles if turning moves its surface faster than this fraction of its speed.
inline constexpr float kTumbling = 0.2F;
/// A body that bounces and travels this far in a step may hit something else in the same step.
inline constexpr float kRicochet_m = 0.4F;
/// The number of contacts with other dynamic bodies that makes a body a hub, such as a loaded pallet.
inline constexpr int kCrowdedContacts = 6;
/// Limits on the direct solver's cost. This counts the cycles in an island's graph of pairs and joints.
inline constexpr uint32_t kMaxLoops = 256;
/// The same for pairs under load: a heap has many such cycles, and a stack none.
inline constexpr uint32_t kMaxLoadedLoops = 8;
/// The same for an island whose priority is only DirectPriority::drift.
inline constexpr uint32_t kMaxDriftingLoops = 32;
/// With more joints awake than this, small joint errors are tolerated.
inline constexpr uint32_t kManyJoints = 256;
/// With more bodies awake than the first, islands that bear no load are solved directly only while they have
/// at most the second in all.
inline constexpr uint32_t kManyBodies = 256;
inline constexpr uint32_t kManyImpactBodies = 24;
/// An island is calm while its bodies' velocities differ by less than this. Impacts cost the most, so any
/// other may have at most kMaxBusyPairs, or kMaxTumblingPairs for DirectPriority::fast_motion.
inline constexpr float kCalmSpeed_mps = 1;
inline constexpr uint32_t kMaxBusyPairs = 40;
inline constexpr uint32_t kMaxTumblingPairs = 8;

// Contact recycling and fat AABBs

/// A manifold is recycled until its bodies have moved this far relative to each other, or by kRecycleFraction
/// of the smaller inner radius.
inline constexpr float kRecycleDistance_m = 0.015F;
/// A four-point manifold between convex shapes cannot gain a point, so it lasts longer. Tall stacks need it.
inline constexpr float kFaceRecycleDistance_m = 0.04F;
inline constexpr float kRecycleFraction = 0.1F;
/// A body is long if its radius is this many times its inner radius. Its turns are then bounded axis by axis.
inline constexpr float kLongBodyRatio = 8;
/// A ball that rolls on a static face keeps its manifold for up to this many steps' travel. The rounding of
/// its position bounds that, since the solver follows the separation without it.
inline constexpr float kRollingRecycle_steps = 16;
/// A fat AABB is extended along the motion, and padded by the lesser of a length and a part of the radius.
inline constexpr uint32_t kBoxLookahead_steps = 4;
inline constexpr float kBoxPadding_m = 0.04F;
inline constexpr float kBoxPaddingFraction = 0.2F;

// Sleep

/// An island sleeps once no point of it has moved faster than this speed for this time.
inline constexpr float kSleepSpeed_mps = 0.05F;
inline constexpr float kSleepAfter_s = 0.5F;
/// Its net displacement in that time must also stay under this mean speed and this distance.
inline constexpr float kSleepCreep_mps = 0.0006F;
inline constexpr float kSleepCreep_m = 0.001F;
/// A ragdoll's limb may creep this many times as much: iteration, or rounding far out, leaves it trembling.
inline constexpr float kLimbCreepFactor = 10;
/// How often islands are built and tested for sleep.
inline constexpr float kSleepCheckRate_hz = 10;

// Collision

/// Bodies this close get speculative contacts: points that exist before the surfaces touch.
inline constexpr float kSpeculativeDistance_m = 0.02F;
/// A ledge lower than this is an internal edge. A collision ends when the separation grows past it.
inline constexpr float kLinearSlop_m = 0.005F;
/// Surfaces this close are touching: a little more than rounding error in the working range.
inline constexpr float kTouchDistance_m = 0.0002F;
/// Normals that agree to this cosine differ only by rounding.
inline constexpr float kSameNormalCosine = 0.999999F;
/// Contacts whose normals agree to this cosine (0.8 degrees) are merged into one patch.
inline constexpr float kSamePatchCosine = 0.9999F;
/// The same (20 degrees) once a pair has kMaxPatches.
inline constexpr float kCrowdedPatchCosine = 0.94F;
/// An edge normal within this cosine (1.8 degrees) of a face's counts as the face's, so that a ball can rest
/// on an internal edge.
inline constexpr float kInternalEdgeCosine = 0.9995F;

// Vehicles

/// A wheel stands on ground whose normal is within this cosine (70 degrees) of its suspension. The rest is
/// wall.
inline constexpr float kSteepestGroundCosine = 0.35F;

}  // namespace arbiter::physics::tuning
