#include "physics/direct/constraint_system.hpp"

#include <algorithm>
#include <utility>

namespace arbiter::physics::direct {
namespace {

constexpr int kMaxRounds = 8;
constexpr int kMaxNewtonSteps = 24;
constexpr int kMaxLineSteps = 24;
/// In m/s or rad/s.
constexpr double kTolerance = 2e-5;
constexpr double kShortStep = 2e-4;
/// Friction is solved again if its bound changed by more than this fraction, and by more than this speed.
constexpr double kFrictionTolerance = 0.02;
constexpr double kFrictionTolerance_mps = 2e-4;
/// A bounded row's first penalty is this fraction of its inverse mass, or less if its warm-start impulse
/// would then cause more than the speed below. It is divided by kStiffening after each round in error.
constexpr double kInitialPenalty = 0.01;
constexpr double kInitialPenalty_mps = 0.002;
constexpr double kStiffening = 20;
/// The least compliance that doubles can factor, as a fraction of the inverse mass.
constexpr double kMinCompliance = 1e-12;

Vector6 combined(const Vector6& a, double x, const Vector6& b, double y) {
  Vector6 sum;
  for (size_t i = 0; i < 6; ++i) sum[i] = a[i] * x + b[i] * y;
  return sum;
}

}  // namespace

void ConstraintSystem::begin(std::span<const RigidBody> bodies, std::span<const Motion6> unconstrained) {
  assert(bodies.size() == unconstrained.size() && movable_ <= bodies.size());
  unconstrained_ = unconstrained;
  roots_.clear();
  for (const RigidBody& body : bodies.first(movable_)) roots_.emplace_back(body);
  rows_.clear();
  frictions_.clear();
  changes_.assign(movable_, {});
  direction_.resize(movable_);
  is_factored_ = has_base_ = false;
}

void ConstraintSystem::add(const Jacobian& j, const RowSpec& spec) {
  assert(std::max(j.a, j.b) < unconstrained_.size());
  if (j.a < movable_ && j.b < movable_) matrix_.link(j.a, j.b);
  Row row{.a = j.a,
          .b = j.b,
          .ja = {},
          .jb = {},
          .free_speed = j.speed(unconstrained_[j.a], unconstrained_[j.b]) - spec.target + spec.bias,
          .bias = spec.bias,
          .compliance = spec.compliance,
          .lower = spec.lower,
          .upper = spec.upper,
          .impulse = std::clamp(spec.impulse, spec.lower, spec.upper),
          .penalty = 0};
  if (j.a < movable_) row.ja = roots_[j.a].of_impulse(j.linear * -1, cross(j.linear, j.arm_a) - j.angular);
  if (j.b < movable_) row.jb = roots_[j.b].of_impulse(j.linear, cross(j.arm_b, j.linear) + j.angular);

  const double inverse_mass = dot(row.ja, row.ja) + dot(row.jb, row.jb);
  row.compliance = std::max({row.compliance, kMinCompliance * inverse_mass, 1e-30});
  if (inverse_mass < 1e-30) row.lower = row.upper = row.impulse = 0;
  if (row.lower > -kUnlimited)
    row.penalty =
        kInitialPenalty * inverse_mass /
        (1 + kInitialPenalty * inverse_mass * std::abs(row.impulse) / (slack_ * kInitialPenalty_mps));
  rows_.push_back(row);
}

void ConstraintSystem::bound_friction(uint32_t first_normal, double coefficient,
                                      std::span<const double> radii) {
  assert(!radii.empty() && radii.size() <= 4 && rows_.size() >= first_normal + radii.size() + 3);
  const auto points = static_cast<uint32_t>(radii.size()), end = static_cast<uint32_t>(rows_.size());
  Friction friction{first_normal, points, end - 3, coefficient, {}};
  std::ranges::copy(radii, friction.radii.begin());
  frictions_.push_back(friction);
  // Equal stiffness along both tangents keeps friction exactly opposite to the slip.
  Row &first = rows_[end - 2], &second = rows_[end - 1];
  first.penalty = second.penalty = std::max(first.penalty, second.penalty);
  first.compliance = second.compliance = std::max(first.compliance, second.compliance);
  first.lower = second.lower = -kUnlimited;
  first.upper = second.upper = kUnlimited;
}

void ConstraintSystem::warm_start(uint32_t body, const Motion6& motion) {
  assert(body < movable_);
  const Motion6& free = unconstrained_[body];
  changes_[body] = roots_[body].of_motion({motion.linear - free.linear, motion.angular - free.angular});
}

Motion6 ConstraintSystem::motion(uint32_t body) const {
  const Motion6& free = unconstrained_[body];
  if (body >= movable_) return free;
  const Motion6 change = roots_[body].to_motion(changes_[body]);
  return {free.linear + change.linear, free.angular + change.angular};
}

bool ConstraintSystem::adds_energy() const {
  // An impulse does work at the mean of the speeds before and after it.
  double work = 0, scale = 0;
  for (const Row& row : rows_) {
    const double before = row.free_speed - row.bias;
    work += row.impulse * (2 * before + along(row, changes_));
    scale += std::abs(row.impulse * before);
  }
  return work > 1e-4 * scale;
}

bool ConstraintSystem::solve() {
  if (rows_.empty()) {
    changes_.assign(movable_, {});
    work_ += movable_;
    return true;
  }
  bool found = false;
  matrix_.analyze();
  update_friction_bounds();
  for (int round = 1; round <= kMaxRounds; ++round) {
    // The impulses are valid multipliers only at the minimum.
    found = minimize();
    if (!found) continue;
    const bool is_stiff_enough = update_multipliers();
    if (update_friction_bounds() && is_stiff_enough) return true;
  }
  return found;
}

double ConstraintSystem::along(const Row& row, std::span<const Vector6> u) const {
  return (row.a < movable_ ? dot(row.ja, u[row.a]) : 0) + (row.b < movable_ ? dot(row.jb, u[row.b]) : 0);
}

/// Sets the friction cone from the normal impulses. Returns whether the last solution still fits it.
bool ConstraintSystem::update_friction_bounds() {
  bool suits = true;
  for (Friction& friction : frictions_) {
    double load = 0, moment = 0;
    for (uint32_t i = 0; i < friction.points; ++i) {
      load += friction.coefficient * rows_[friction.first + i].impulse;
      moment += friction.coefficient * rows_[friction.first + i].impulse * friction.radii[i];
    }
    Row& twist = rows_[friction.twist];
    const double x = rows_[friction.twist + 1].impulse, y = rows_[friction.twist + 2].impulse;
    const auto fits = [&](const Row& row, double used, bool slips, double bound) {
      const double misfit =
          (slips ? std::abs(used - bound) : used - bound) - kFrictionTolerance * std::sqrt(slack_) * bound;
      return misfit * (dot(row.ja, row.ja) + dot(row.jb, row.jb)) <= slack_ * kFrictionTolerance_mps;
    };
    suits = suits && fits(rows_[friction.twist + 1], std::sqrt(x * x + y * y), friction.slip > 0, load) &&
            fits(twist, std::abs(twist.impulse), twist.weight == 0, moment);
    friction.bound = load;
    twist.lower = -moment;
    twist.upper = moment;
  }
  return suits;
}

/// The augmented Lagrangian's outer update. Returns whether every row has converged.
bool ConstraintSystem::update_multipliers() {
  bool converged = true;
  for (Row& row : rows_) {
    if (row.penalty * std::abs(row.bounded - row.impulse) > slack_ * kTolerance) {
      row.penalty /= kStiffening;
      converged = is_factored_ = false;
    }
    row.impulse = row.bounded;
  }
  for (const Friction& friction : frictions_) {
    Row &first = rows_[friction.twist + 1], &second = rows_[friction.twist + 2];
    first.penalty = second.penalty = std::min(first.penalty, second.penalty);
  }
  return converged;
}

/// Newton's method on the cost, with the multipliers fixed. Returns whether it converged.
bool ConstraintSystem::minimize() {
  for (Row& row : rows_) {
    row.stiffness = 1 / (row.compliance + row.penalty);
    row.trial = (row.penalty * row.impulse - row.free_speed - along(row, changes_)) * row.stiffness;
  }
  project_impulses(0);
  for (int i = 0, short_steps = 0; i < kMaxNewtonSteps; ++i) {
    if (!matches_matrix()) factor();
    find_newton_direction();
    const double step = line_search();
    double largest = 0;
    for (uint32_t body = 0; body < movable_; ++body) {
      changes_[body] = combined(changes_[body], 1, direction_[body], step);
      const Motion6 change = roots_[body].to_motion(direction_[body]);
      largest = std::max(largest, length_squared(change.linear) + 0.01 * length_squared(change.angular));
    }
    for (Row& row : rows_) row.trial += row.trial_rate * step;

    // The cost is quadratic while the active set is unchanged and nothing slides, so a full step is exact.
    const bool same =
        std::ranges::all_of(rows_, [](const Row& row) { return row.was_free == (row.weight > 0); });
    if (same && step == 1 && matches_matrix()) return true;
    // One short step does not prove convergence: it may only have released a stiff row.
    short_steps = largest < slack_ * slack_ * kShortStep * kShortStep ? short_steps + 1 : 0;
    if (short_steps >= (same ? 1 : 3)) return true;
  }
  return false;
}

/// Projects each row's impulse onto its bounds, at `step` along the Newton direction.
void ConstraintSystem::project_impulses(double step) {
  for (Row& row : rows_) {
    const double trial = row.trial + row.trial_rate * step;
    // Written so that there is no branch to mispredict.
    const double raised = trial > row.lower ? trial : row.lower;
    row.bounded = raised < row.upper ? raised : row.upper;
    const double room_below = trial - row.lower, room_above = row.upper - trial;
    row.weight = row.stiffness * static_cast<double>((room_below < room_above ? room_below : room_above) > 0);
  }
  for (Friction& friction : frictions_) {
    Row &first = rows_[friction.twist + 1], &second = rows_[friction.twist + 2];
    const double size = std::sqrt(first.bounded * first.bounded + second.bounded * second.bounded);
    friction.slip = size > friction.bound ? size : 0;
    if (size < friction.bound) continue;
    first.weight = second.weight = 0;
    const double share = size > 0 ? friction.bound / size : 0;
    first.bounded *= share;
    second.bounded *= share;
  }
}

bool ConstraintSystem::matches_matrix() const {
  return is_factored_ &&
         std::ranges::all_of(rows_, [](const Row& row) { return row.was_free == (row.weight > 0); }) &&
         std::ranges::none_of(frictions_, [](const Friction& f) { return f.slip > 0 && f.bound > 0; });
}

void ConstraintSystem::factor() {
  const auto add_row = [&](const Row& row, const Vector6& ja, const Vector6& jb, double weight) {
    if (row.a < movable_ && row.b < movable_) return matrix_.add(row.a, ja, row.b, jb, weight);
    if (row.a < movable_) matrix_.add(row.a, ja, weight);
    if (row.b < movable_) matrix_.add(row.b, jb, weight);
  };
  // Unbounded rows add the same terms to every Hessian of one problem, so their sum is cached.
  if (!std::exchange(has_base_, true)) {
    matrix_.set_identity();
    for (const Row& row : rows_) {
      if (row.penalty == 0 && row.weight > 0) add_row(row, row.ja, row.jb, row.weight);
    }
    matrix_.keep_as_base();
  } else {
    matrix_.set_to_base();
  }
  for (Row& row : rows_) {
    row.was_free = row.weight > 0;
    if (row.was_free && row.penalty > 0) add_row(row, row.ja, row.jb, row.weight);
  }
  // Sliding friction has a fixed size, so it resists only a change of direction.
  for (const Friction& friction : frictions_) {
    if (friction.slip == 0 || friction.bound == 0) continue;
    const Row &first = rows_[friction.twist + 1], &second = rows_[friction.twist + 2];
    const double x = -second.bounded / friction.bound, y = first.bounded / friction.bound;
    add_row(first, combined(first.ja, x, second.ja, y), combined(first.jb, x, second.jb, y),
            first.stiffness * friction.bound / friction.slip);
  }
  matrix_.factor();
  work_ += movable_;
  is_factored_ = true;
}

void ConstraintSystem::find_newton_direction() {
  for (uint32_t body = 0; body < movable_; ++body) direction_[body] = combined(changes_[body], -1, {}, 0);
  for (const Row& row : rows_) {
    if (row.bounded == 0) continue;
    if (row.a < movable_) direction_[row.a] = combined(direction_[row.a], 1, row.ja, row.bounded);
    if (row.b < movable_) direction_[row.b] = combined(direction_[row.b], 1, row.jb, row.bounded);
  }
  matrix_.solve(direction_);
  kinetic_slope_ = {0, 0};
  for (uint32_t body = 0; body < movable_; ++body) {
    kinetic_slope_.first += dot(changes_[body], direction_[body]);
    kinetic_slope_.second += dot(direction_[body], direction_[body]);
  }
  first_slope_ = kinetic_slope_.first;
  for (Row& row : rows_) {
    const double rate = along(row, direction_);
    row.trial_rate = -rate * row.stiffness;
    first_slope_ -= row.bounded * rate;
  }
}

/// The first and second derivatives of the cost along the Newton direction.
ConstraintSystem::Slope ConstraintSystem::slope_at(double step) {
  project_impulses(step);
  Slope slope{kinetic_slope_.first + kinetic_slope_.second * step, kinetic_slope_.second};
  for (const Row& row : rows_) {
    const double rate = row.trial_rate * (row.compliance + row.penalty);
    slope.first += row.bounded * rate;
    slope.second += row.weight * rate * rate;
  }
  for (const Friction& friction : frictions_) {
    if (friction.slip == 0 || friction.bound == 0) continue;
    const Row &first = rows_[friction.twist + 1], &second = rows_[friction.twist + 2];
    const double across = first.bounded * second.trial_rate - second.bounded * first.trial_rate;
    slope.second += across * across * (first.compliance + first.penalty) / (friction.bound * friction.slip);
  }
  return slope;
}

/// A safeguarded Newton search for the step, at most 1, of least cost. Leaves the impulses at that step.
double ConstraintSystem::line_search() {
  double step = 1, low = 0, high = 1;
  for (int i = 1;; ++i) {
    const Slope slope = slope_at(step);
    if (first_slope_ >= 0 || std::abs(slope.first) <= -1e-3 * slack_ * first_slope_ ||
        (step == 1 && slope.first < 0) || i == kMaxLineSteps)
      return step;
    (slope.first < 0 ? low : high) = step;
    const double next = step - slope.first / slope.second;
    step = next > low && next < high ? next : (low + high) / 2;
  }
}

}  // namespace arbiter::physics::direct
