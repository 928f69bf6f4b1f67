// Continuous trigger tests. The narrow phase sweeps in straight lines, so a turning path is swept in pieces.

#include "physics/tuning.hpp"
#include "physics/world/state.hpp"

namespace arbiter::physics {
namespace {

constexpr float kMaxPieces = 128;
constexpr float kMaxTurn_rad = 100;
/// A piece that seems to cross is halved, this often at most, until turning makes no difference to it.
constexpr int kMaxHalvings = 6;

class TriggerSweep {
 public:
  TriggerSweep(const WorldState& world, uint32_t trigger, uint32_t visitor)
      : world_(world),
        trigger_(trigger),
        visitor_(visitor),
        motion_(clamp_length(moved(visitor).linear - moved(trigger).linear, 1e6F)),
        swing_(swing_of(trigger) + swing_of(visitor)) {}

  TriggerOverlap run() {
    // Within a piece, turning moves the surfaces by at most a quarter of the visitor's thickness.
    const float tolerance = max(world_.bodies.extents[visitor_].inner_radius / 2, tuning::kLinearSlop_m);
    const float pieces = clamp(std::ceil(swing_ / tolerance), 1, kMaxPieces);
    const TriggerOverlap at_end = test_piece(0, 1 / pieces, kMaxHalvings);
    for (int piece = 1; at_end == TriggerOverlap::nothing && piece < static_cast<int>(pieces); ++piece) {
      if (test_piece(static_cast<float>(piece) / pieces, 1 / pieces, kMaxHalvings) != TriggerOverlap::nothing)
        return TriggerOverlap::crossed;
    }
    return at_end;
  }

 private:
  const Twist& moved(uint32_t slot) const {
    return world_.solver.displacement(world_.bodies.in_solver[slot]);
  }
  Vec3 turn_of(uint32_t slot) const { return clamp_length(moved(slot).angular, kMaxTurn_rad); }
  float swing_of(uint32_t slot) const {
    return length(turn_of(slot)) * world_.bodies.motions[slot].turn_radius;
  }

  /// The body at the time when the fraction `left` of the step remained.
  Collider earlier(uint32_t slot, float left) const {
    Collider collider = world_.collider(slot);
    if (left == 0) return collider;
    const Quat rotation = to_quat(rotation_by(widen(turn_of(slot) * -left))) * collider.pose.rotation;
    const Vec3 center = world_.bodies.motions[slot].center - clamp_length(moved(slot).linear, 1e6F) * left;
    collider.pose = {center - rotate(rotation, world_.bodies.cold[slot].local_center), rotation};
    return collider;
  }

  /// The piece lasts the fraction `share` of the step, and ends with `left` of it to go.
  TriggerOverlap test_piece(float left, float share, int halvings) {
    const TriggerOverlap result =
        test_trigger(earlier(trigger_, left), earlier(visitor_, left), motion_ * share);
    if (result != TriggerOverlap::crossed || halvings == 0 || swing_ * share < tuning::kTouchDistance_m)
      return result;
    const bool crossed = test_piece(left, share / 2, halvings - 1) != TriggerOverlap::nothing ||
                         test_piece(left + share / 2, share / 2, halvings - 1) != TriggerOverlap::nothing;
    return crossed ? TriggerOverlap::crossed : TriggerOverlap::nothing;
  }

  const WorldState& world_;
  uint32_t trigger_, visitor_;
  Vec3 motion_;  // Of the visitor relative to the trigger, in m.
  float swing_;  // How far rotation has moved their surfaces, in m.
};

}  // namespace

TriggerOverlap sweep_trigger(const WorldState& world, uint32_t trigger, uint32_t visitor) {
  assert(world.bodies.cold[trigger].has_triggers && trigger != visitor);
  return TriggerSweep(world, trigger, visitor).run();
}

}  // namespace arbiter::physics
