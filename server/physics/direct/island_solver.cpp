#include "physics/direct/island_solver.hpp"

#include "physics/direct/wheel_rows.hpp"
#include "physics/limits.hpp"
#include "physics/solver/union_find.hpp"
#include "physics/tuning.hpp"

namespace arbiter::physics::direct {
namespace {

/// The most that a sub-step may turn a body.
constexpr double kMaxTurn_rad = 0.25;
/// A sub-step is cut into at most this many parts, and fewer in an island of more than this many bodies.
constexpr uint32_t kMaxParts = 32;
/// A loaded joint cuts a sub-step into at most this many parts. Past that, its light body gains inertia.
constexpr double kMaxPartsForLoad = 4;
/// That gain is at most this fraction of a free island's inertia, since its angular momentum is then lost.
constexpr double kMaxAddedInertia = 5e-5;
constexpr int kCurvatureRounds = 5;
/// Curvature that has changed by less than this, in m or rad, is left to the next sub-step.
constexpr double kCurvatureTolerance = 2e-6;
/// In m/s or rad/s.
constexpr double kMinCurvingSpeed = 0.02;
/// The most work that SHAKE may do in one sub-step, as a fraction of the kinetic energy.
constexpr double kMaxCurvingWork = 0.01;
/// How many times a nominal sub-step may end early for an impact, on average. Large islands get fewer.
constexpr double kImpactsPerSubstep = 8;
/// The budget, in bodies factored for each nominal sub-step. Past it, a step resolves no more impacts, and
/// cuts sub-steps into at most kMaxPartsForLoad.
constexpr double kMaxWorkPerSubstep = 1000;
/// A sub-step that ends at an impact allows this penetration, so that the contact takes no speed early.
constexpr double kImpactDepth_m = 0.001;
constexpr double kMaxProjectedTurn_rad = 0.1;
/// A character is steered anew in each step, so its island needs the masses right but not the timing. Unless
/// it has joints or wheels, its sub-steps and its tolerances are this many times as large.
constexpr double kCharacterStride = 4;
constexpr double kCharacterSlack = 25;

DVec3 clamp_length(DVec3 v, double most) {
  const double size = length(v);
  if (size <= most) return v;
  return std::isfinite(size) ? v * (most / size) : DVec3{};
}

}  // namespace

void IslandSolver::begin(Island& island) {
  assert(island.movable > 0 && island.movable <= island.bodies.size());
  island_ = &island;
  const bool is_coarse = island.has_character && island.joints.empty() && island.vehicles.empty();
  system_.reset(island.movable, is_coarse ? kCharacterSlack : 1);
  mass_ = kMinMass_kg;
  size_ = elapsed_s_ = stiffness_ = 0;
  for (const RigidBody& body : std::span(island.bodies).first(island.movable)) {
    if (body.inverse_mass > 0) mass_ += 1 / body.inverse_mass;
    size_ = std::max(size_, length(body.pose.center - island.bodies[0].pose.center) + body.radius);
  }
  UnionFind joined(parents_, island.movable);
  joints_loop_ = false;
  for (const IslandJoint& joint : island.joints) {
    const uint32_t a = std::min(joint.a, island.movable), b = std::min(joint.b, island.movable);
    joints_loop_ = joints_loop_ || joined.find(a) == joined.find(b);
    joined.unite(a, b);
    if (joint.a < island.movable) size_ = std::max<double>(size_, length(joint.constraint->anchor_a));
    if (joint.b < island.movable) size_ = std::max<double>(size_, length(joint.constraint->anchor_b));
  }
  shortest_s_ = settings_.substep_s / std::clamp(kMaxParts * kMaxParts / island.movable, 4U, kMaxParts);
  longest_s_ = settings_.substep_s * (is_coarse ? kCharacterStride : 1);
}

void IslandSolver::step(Island& island, Collide collide) {
  begin(island);
  double impacts_left =
      std::min(kImpactsPerSubstep, 128.0 / island.movable) * settings_.step_s / settings_.substep_s;
  double length_s = longest_s_, curving_speed = 0;
  while (elapsed_s_ < settings_.step_s) {
    const double left_s = settings_.step_s - elapsed_s_;
    if (is_over_budget()) {
      shortest_s_ = settings_.substep_s / (island.joints.empty() ? 1 : kMaxPartsForLoad);
      impacts_left = 0;
    }
    length_s = next_length(length_s);
    double seconds = left_s < 1.001 * length_s ? left_s : length_s;
    collide(seconds);
    if (resolve_impacts(impacts_left > 0 ? 0 : seconds)) collide(seconds);
    if (const double impact_s = time_to_impact(); impacts_left > 0 && impact_s < seconds) {
      seconds = impact_s;
      --impacts_left;
    }
    while (!solve_velocities(substep_for(Substep::Goal::velocities, seconds)))
      length_s = seconds = std::max(seconds / 2, shortest_s_);
    advance(substep_for(Substep::Goal::velocities, seconds));
    curving_speed = joint_rows_.largest_curvature() / seconds;
    project_positions(seconds);
    elapsed_s_ = seconds == left_s ? settings_.step_s : elapsed_s_ + seconds;
  }
  if (curving_speed > kMinCurvingSpeed) project_velocities();
}

bool IslandSolver::is_over_budget() const {
  return system_.work() * settings_.substep_s > kMaxWorkPerSubstep * settings_.step_s;
}

Substep IslandSolver::substep_for(Substep::Goal goal, double seconds) const {
  return {goal, seconds, settings_.substep_s, elapsed_s_, mass_, size_, joints_loop_};
}

/// Starts a problem whose unconstrained velocities include `seconds` of acceleration.
void IslandSolver::begin_system(double seconds) {
  unconstrained_.clear();
  for (const RigidBody& body : island_->bodies)
    unconstrained_.push_back({body.velocity.linear + body.acceleration * seconds, body.velocity.angular});
  system_.begin(island_->bodies, unconstrained_);
  contact_rows_.clear();
}

void IslandSolver::read_motions() {
  motions_.resize(island_->bodies.size());
  for (uint32_t i = 0; i < motions_.size(); ++i) {
    const Motion6 motion = system_.motion(i);
    motions_[i] = {clamp_length(motion.linear, kMaxSpeed_mps), clamp_length(motion.angular, kMaxSpin_radps)};
  }
}

/// In rad/s, of the solved motions.
double IslandSolver::fastest_turn() const {
  double fastest = 0;
  for (uint32_t i = 0; i < motions_.size(); ++i)
    fastest = std::max(fastest, island_->bodies[i].turn_rate(motions_[i].angular));
  return fastest;
}

double IslandSolver::next_length(double last_s) const {
  double fastest = 0;
  for (const RigidBody& body : island_->bodies)
    fastest = std::max(fastest, body.turn_rate(body.velocity.angular));
  double seconds = std::min(stiffness_ < 0.2 ? 2 * last_s : last_s, longest_s_);
  while (seconds > shortest_s_ && fastest * seconds > 0.9 * kMaxTurn_rad) seconds /= 2;
  return std::max(seconds, shortest_s_);
}

/// Returns false if the sub-step must be retried with a shorter length.
bool IslandSolver::solve_velocities(const Substep& substep) {
  const double seconds = substep.seconds;
  const bool may_shorten = seconds > 1.001 * shortest_s_;
  for (bool steadied = false;; steadied = true) {
    const bool solved = solve_tangent(substep, true);
    if (may_shorten && (!solved || fastest_turn() * seconds > kMaxTurn_rad)) return false;
    stiffness_ = geometric_stiffness(seconds);
    if (stiffness_ <= 1 || steadied) break;
    if (may_shorten && seconds * kMaxPartsForLoad > 1.001 * settings_.substep_s) return false;
    add_stabilizing_inertia(seconds);
  }
  if (may_shorten && stiffness_ > 2) return false;
  if (iterate_shake(seconds) && !curves_add_energy(seconds)) return true;
  // Without the SHAKE correction, a solve can only lose energy.
  if (!may_shorten) solve_tangent(substep, false);
  return !may_shorten;
}

/// The first solve of a sub-step. The SHAKE correction, if any, is estimated from the present velocities.
bool IslandSolver::solve_tangent(const Substep& substep, bool with_curvature) {
  begin_system(substep.seconds);
  joint_rows_.add(system_, *island_, substep);
  for (const IslandContact& contact : island_->contacts) {
    const Manifold& manifold = *contact.manifold;
    const bool is_due = is_impact(contact, 1.001 * substep.seconds) && !is_impact(contact, 0);
    std::array<double, 4> biases{};
    for (uint32_t i = 0; i < manifold.count; ++i)
      biases[i] = substep.speculative_bias(manifold.separations[i] + (is_due ? kImpactDepth_m : 0));
    contact_rows_.add(system_, *island_, contact, substep, biases);
  }
  first_wheel_row_ = add_wheel_rows(system_, *island_, substep);
  motions_.clear();
  for (const RigidBody& body : island_->bodies) motions_.push_back(body.velocity);
  for (uint32_t i = 0; i < island_->movable; ++i) system_.warm_start(i, motions_[i]);
  if (with_curvature) allow_for_curvature(substep.seconds);
  const bool solved = system_.solve();
  read_motions();
  return solved;
}

/// An ideal joint does no work, so work shows that the sub-step is too long for SHAKE.
bool IslandSolver::curves_add_energy(double seconds) const {
  if (joint_rows_.largest_curvature() < kMinCurvingSpeed * seconds) return false;
  double energy = 0;
  for (const RigidBody& body : std::span(island_->bodies).first(island_->movable))
    energy += body.kinetic_energy();
  return joint_rows_.work(system_, unconstrained_, motions_) > kMaxCurvingWork * energy;
}

/// Solves again until the SHAKE correction agrees with the velocities. False if it does not converge.
bool IslandSolver::iterate_shake(double seconds) {
  double last = kUnlimited;
  for (int round = 0;; ++round) {
    const double change = allow_for_curvature(seconds);
    if (change <= kCurvatureTolerance) return true;
    if (round == kCurvatureRounds || change > 0.7 * last) return change < 10 * kCurvatureTolerance;
    last = change;
    if (!system_.solve()) return false;
    read_motions();
  }
}

double IslandSolver::allow_for_curvature(double seconds) {
  if (island_->joints.empty()) return 0;
  ends_.clear();
  for (uint32_t i = 0; i < motions_.size(); ++i)
    ends_.push_back(island_->bodies[i].pose_after(motions_[i], seconds));
  return joint_rows_.allow_for_curvature(system_, *island_, motions_, ends_, seconds);
}

/// (omega * seconds)² of the fastest oscillation that loaded joints cause. Above 1 it nears instability.
double IslandSolver::geometric_stiffness(double seconds) {
  turning_.assign(island_->movable, {});
  double largest = joint_rows_.geometric_stiffness(system_, *island_, turning_);
  for (uint32_t i = 0; i < island_->movable; ++i) {
    const DVec3 rates = scaled(turning_[i], island_->bodies[i].inverse_inertia);
    largest = std::max({largest, rates.x, rates.y, rates.z});
  }
  return largest * seconds;
}

/// A light link under a heavy load vibrates too fast for any sub-step. For the rest of the step it gains the
/// inertia that makes it stable, and keeps its momentum (after Andrews, Teichmann and Kry, "Geometric
/// Stiffness for Real-time Constrained Multibody Dynamics", 2017).
void IslandSolver::add_stabilizing_inertia(double seconds) {
  const bool is_free = island_->bodies.size() == island_->movable;
  const double most = is_free ? kMaxAddedInertia * mass_ * size_ * size_ : kUnlimited;
  for (uint32_t i = 0; i < island_->movable; ++i) {
    const DVec3 needed = turning_[i] * (1.5 * seconds);
    island_->bodies[i].raise_inertia(
        {std::min(needed.x, most), std::min(needed.y, most), std::min(needed.z, most)});
  }
}

void IslandSolver::advance(const Substep& substep) {
  assert(substep.seconds > 0 && motions_.size() == island_->bodies.size());
  joint_rows_.accumulate(system_, *island_);
  joint_rows_.store(system_, *island_, substep);
  contact_rows_.accumulate(system_, *island_);
  contact_rows_.store(system_, substep);
  advance_wheels(system_, first_wheel_row_, *island_, motions_, substep);
  move_contacts(substep.seconds);
  for (uint32_t i = 0; i < motions_.size(); ++i) {
    island_->bodies[i].velocity = motions_[i];
    island_->bodies[i].advance(substep.seconds);
  }
}

/// A sub-step leaves velocities along the chords of the joints' arcs. This projects them onto the tangents
/// (Andersen, "RATTLE: A Velocity Version of the SHAKE Algorithm", 1983).
void IslandSolver::project_velocities() {
  begin_system(0);
  joint_rows_.add(system_, *island_,
                  substep_for(Substep::Goal::impact, kImpactFraction * settings_.substep_s));
  system_.solve();
  read_motions();
  joint_rows_.accumulate(system_, *island_);
  for (uint32_t i = 0; i < island_->movable; ++i) island_->bodies[i].velocity = motions_[i];
}

/// Post-stabilization: removes joint error and penetration by moving the bodies, with no change of speed.
void IslandSolver::project_positions(double seconds) {
  const double joint_error = largest_joint_error(*island_);
  const auto is_deep = [](const IslandContact& contact) {
    return contact.manifold->least_separation() < -2 * kSoftError;
  };
  if (joint_error <= 2 * kSoftError && std::ranges::none_of(island_->contacts, is_deep)) return;

  const Substep substep = substep_for(Substep::Goal::positions, seconds);
  unconstrained_.assign(island_->bodies.size(), {});
  system_.begin(island_->bodies, unconstrained_);
  contact_rows_.clear();
  joint_rows_.add(system_, *island_, substep);
  for (const IslandContact& contact : island_->contacts) {
    std::array<double, 4> biases{};
    for (uint32_t i = 0; i < contact.manifold->count; ++i) {
      biases[i] = std::max(substep.speculative_bias(contact.manifold->separations[i]),
                           -tuning::kMaxDepenetration_mps * seconds);
    }
    contact_rows_.add(system_, *island_, contact, substep, biases);
  }
  system_.solve();
  read_motions();

  // The linearized rows hold only for small displacements, so the correction is scaled down.
  const double farthest =
      (joint_error > 2 * kSoftError ? tuning::kMaxJointBias_mps : 2 * tuning::kMaxDepenetration_mps) *
      seconds;
  double excess = 1;
  for (const Motion6& motion : motions_)
    excess =
        std::max({excess, length(motion.linear) / farthest, length(motion.angular) / kMaxProjectedTurn_rad});
  move_contacts(1 / excess);
  for (uint32_t i = 0; i < island_->movable; ++i) island_->bodies[i].shift(motions_[i], 1 / excess);
}

/// Keeps the separations up to date with the solved motions, until the bodies are collided again.
void IslandSolver::move_contacts(double seconds) {
  for (const IslandContact& contact : island_->contacts) {
    for (uint32_t i = 0; i < contact.manifold->count; ++i) {
      const double speed = normal_jacobian(contact, i).speed(motions_[contact.a], motions_[contact.b]);
      contact.manifold->separations[i] += static_cast<float>(speed * seconds);
    }
  }
}

}  // namespace arbiter::physics::direct
