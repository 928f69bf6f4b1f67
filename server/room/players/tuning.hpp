#pragma once
// The constants that decide how players move. Changing one raises kSimulationRevision.

namespace arbiter::room::tuning {

// Acceleration. Each control reaches its speed in a set time, but has a minimum acceleration, which is what
// pushes crates and climbs slopes.

inline constexpr float kWalkRampUp_s = 0.1F;
inline constexpr float kMinWalkAcceleration_mps2 = 30;
inline constexpr float kRollRampUp_s = 0.4F;
inline constexpr float kMinRollAcceleration_mps2 = 16;
/// A walker above this multiple of its top speed skids, and brakes at the rate below.
inline constexpr float kSkidRatio = 1.05F;
inline constexpr float kSkidBraking_mps2 = 8;
/// Multiplies the friction under a dynamic body that a walker stands on, so that it can stop on a plank.
inline constexpr float kLegGrip = 10;
/// A smaller change of velocity is not applied to dynamic ground, which could then never sleep.
inline constexpr float kMinPush_mps = 0.001F;
/// Air control. Weak enough that a ball pressed to a wall does not hang there by friction.
inline constexpr float kAirRampUp_s = 0.7F;

/// Without gravity there is no ground to stop a spin, so an idle player keeps this fraction each tick.
inline constexpr float kIdleSpinKept = 0.9F;

// Posture

/// Of the standing height, unless `crouch_height` is given.
inline constexpr float kCrouchedHeight = 2.0F / 3;
/// A body is light if it has less than this share of a walker's mass. One that stands up pushes it aside.
inline constexpr float kLiftedMass = 0.25F;
/// The eyes are this share of the way from the middle to the top: 1.65 m up, for the default walker.
inline constexpr float kEyeHeight = 5.0F / 6;
/// A smaller turn is not made, since each wakes the body.
inline constexpr float kMinTurn_rad = 0.0001F;

// Swimming

/// As shares of the speed and the acceleration on the ground.
inline constexpr float kSwimSpeed = 0.6F;
inline constexpr float kSwimGain = 0.3F;
/// A swimmer with less than this share of its volume under the surface can leap out.
inline constexpr float kSurfacedImmersion = 0.9F;

// Ground

/// A walker that leaves its ground faster than this has been thrown, and is not snapped back down.
inline constexpr float kLaunchSpeed_mps = 0.5F;
/// A light body is no foothold if it moves this fast against both the walker and its last ground.
inline constexpr float kLooseGround_mps = 2;
/// A walker with no more than this under its feet needs no probe.
inline constexpr float kGroundedDistance_m = 0.001F;
/// Normals whose cosine is above this (0.8 degrees) belong to one plane.
inline constexpr float kSamePlaneCosine = 0.9999F;
/// A face whose normal has a smaller vertical part than this (1 degree) is a wall, and bears no weight.
inline constexpr float kWallCosine = 0.02F;
/// Steep faces wedge a player if their impulses sum to within this cosine (18 degrees) of straight up.
inline constexpr float kWedgedCosine = 0.95F;
/// So that a slope of exactly `max_slope` can be walked.
inline constexpr float kSlopeTolerance_rad = 0.002F;

// Probes

/// Bodies are looked up this far round a probe, so that the next probes need no search.
inline constexpr float kNearbyMargin_m = 0.45F;
/// Normals that agree to this cosine (45 degrees) are of one wall or corner.
inline constexpr float kSameWallCosine = 0.7F;
/// The slim probe is this much thinner than the walker, to pass along a wall that the walker touches.
inline constexpr float kProbeSkin_m = 0.01F;
/// A downward probe starts this far back, clear of what the walker rests on.
inline constexpr float kProbeLift_m = 0.03F;
/// How far past an edge to look for a top to stand on: just past it, then past a bevel.
inline constexpr float kLedgeDepths_m[] = {0.015F, 0.12F};
/// A walker that heads into an obstacle at a shallower angle than this (1 degree) is passing it.
inline constexpr float kMinApproachSine = 0.02F;
/// The fraction of its approach speed that a walker must lose before it steps onto an obstacle. It is higher
/// for dynamic bodies, so that light ones are kicked along.
inline constexpr float kBlockedByFixed = 0.03F;
inline constexpr float kBlockedByDynamic = 0.3F;

// Spawning

inline constexpr unsigned kSpawnPointsTried = 64;
/// When those are all taken, places are tried on a grid round one of them: out to this many rings, and
/// on for as long as players stand there.
inline constexpr int kSpawnRings = 12;

}  // namespace arbiter::room::tuning
