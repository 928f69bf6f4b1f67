#include "schema/compact_bodies.hpp"

#include <cstdlib>

#include "schema/compact_codes_generated.hpp"
#include "schema/prefix_code.hpp"

namespace arbiter::wire {
namespace {

// A pose's seven components are numbered together: the position's three, then the rotation's four. Each of
// the two is sent as a triple of residuals.
constexpr int kComponents = 7, kRotation = 3;
using Components = std::array<int, 3>;
using Triple = std::array<uint32_t, 3>;

/// Predictions are finer than poses: they are in sixteenths of a step.
constexpr int kFractionBits = 4, kStep = 1 << kFractionBits;

// Rounding alone makes one acceleration differ from the last, or the sum of two from that of the two before,
// by about so much.
constexpr int kRoundingJerk = 40, kRoundingPairJerk = 48;
constexpr int kMaxCalm = 5;

/// A linear predictor of the next acceleration from the last ones, in 64ths, for each length of a calm spell.
/// Rounding errors come back with the opposite sign, so the newest weighs less than nothing.
constexpr std::array<std::array<int32_t, kMaxCalm + 1>, kMaxCalm + 1> kWeights{
    {{}, {-8, 3}, {-10, 13, 12}, {-19, 13, 21, 13}, {-26, 11, 23, 16, 7}, {-49, -6, 25, 37, 32, 18}}};

// The first code of each kind.
constexpr uint32_t kFresh = 0;      // There is no motion to go by.
constexpr uint32_t kStill = 1;      // None of the three has moved.
constexpr uint32_t kIrregular = 2;  // The gap differs from the last.
constexpr uint32_t kCalmPartlyStill = 3, kCalm = 5, kRough = 8;
constexpr uint32_t kStruck = 15;  // For a rotation, when its position has just shown an impact.
constexpr uint32_t kTopDigits = 21;

// A symbol below kWide is three residuals of two bits. From there it gives the width of the largest.
constexpr uint32_t kWide = 64, kLeastWidth = 3, kFlagsSymbol = kWide + 33 - kLeastWidth;

constexpr auto kCodes = [] {
  std::array<PrefixCode, std::size(kCompactCodeLengths)> codes;
  for (size_t i = 0; i < codes.size(); ++i) codes[i] = PrefixCode(kCompactCodeLengths[i]);
  return codes;
}();
static_assert(std::ranges::all_of(kCodes, &PrefixCode::is_complete));

int32_t& component(Pose& pose, int i) {
  return i < kRotation ? pose.position[i] : pose.rotation[i - kRotation];
}

Components sent_of_rotation(int axis) {
  return {kRotation + sent_component(0, axis), kRotation + sent_component(1, axis),
          kRotation + sent_component(2, axis)};
}

/// What a track expects of one triple.
struct Forecast {
  struct Guess {
    int component = 0;
    int32_t value = 0;
    bool leans_up =
        false;  // It was rounded down. Its residual is then negated, so that -1 is always likelier.
    bool is_still = false;
  };

  std::array<Guess, 3> guesses;  // The most doubtful first, which the codes allow for.
  uint32_t code = kFresh;
  uint32_t still_count = 0;  // Of the last guesses: those that are expected to stay still beside a wide one.
  uint32_t roughness = 0;    // The width of the recent errors; 0 while it is calm.

  /// How hard a body was struck, if a triple of this width was not to be expected. Otherwise 0.
  uint32_t impact_of(uint32_t width) const {
    return width >= kLeastWidth && (roughness == 0 || width - kLeastWidth > roughness) ? width - 2 : 0;
  }
};

/// The prediction for one record.
class Model {
 public:
  Model(Track& track, uint32_t tick, const Precision& precision)
      : track_(track),
        tick_(tick),
        gap_(recall(track, tick)),
        is_regular_(gap_ != 0 && gap_ == track.gap_ticks) {
    if (!is_regular_) track.history = {};
    for (int i = 0; i < kComponents; ++i) {
      last_[i] = component(track.pose, i);
      change_[i] = i < kRotation ? track.travel[i] : track.turn[i - kRotation];
    }
    coast(precision);
    measure_calm();
  }

  /// With the axis and the sign that need no flags.
  Pose expected_pose() const {
    Pose pose;
    for (int i = 0; i < 4; ++i) pose.rotation[i] = rounded(kRotation + i, coasting_[kRotation + i]);
    pose.axis = largest_component(pose.rotation);
    return pose;
  }

  Forecast forecast(const Components& components, uint32_t impact) const {
    const int calm = std::min({calm_[components[0]], calm_[components[1]], calm_[components[2]]});
    std::array<Forecast::Guess, 3> guesses;
    std::array<int32_t, 3> doubts{};
    uint32_t still_count = 0, errors = 0;
    for (int k = 0; k < 3; ++k) {
      const int i = components[k];
      const int64_t change =
          coasting_[i] + (calm > 0 ? calm_acceleration(i, calm) : rough_acceleration(i, 0));
      const auto fraction = static_cast<int32_t>((change + kStep / 2) & (kStep - 1)) - kStep / 2;
      guesses[k] = {i, rounded(i, change), fraction > 0, gap_ != 0 && change_[i] == 0 && has_moved_[i] == 0};
      const int32_t error = calm > 0 ? 0 : rough_error(i, 0) + rough_error(i, 1);
      doubts[k] = guesses[k].is_still ? -1 : calm > 0 ? std::abs(fraction) : error;
      still_count += guesses[k].is_still ? 1 : 0;
      errors += error;
    }

    Forecast forecast{.roughness = static_cast<uint32_t>(std::bit_width(errors / (2 * kStep)))};
    const int a = doubts[0] < doubts[1], b = doubts[0] < doubts[2], c = doubts[1] < doubts[2];
    forecast.guesses[a + b] = guesses[0];
    forecast.guesses[1 - a + c] = guesses[1];
    forecast.guesses[2 - b - c] = guesses[2];
    const bool is_struck = impact > forecast.roughness && still_count < 3;
    forecast.still_count = is_struck ? 0 : still_count % 3;
    forecast.code = gap_ == 0          ? kFresh
                    : is_struck        ? kStruck + std::min(impact, 6U) - 1
                    : still_count == 3 ? kStill
                    : !is_regular_     ? kIrregular
                    : calm == 0        ? kRough + std::clamp(forecast.roughness, 2U, 8U) - 2
                    : still_count > 0  ? kCalmPartlyStill + still_count - 1
                                       : kCalm + (calm - 1) / 2;
    return forecast;
  }

  void remember(Pose pose) {
    auto& history = track_.history;
    if (is_regular_) std::shift_right(history.begin(), history.end(), 1);
    for (int i = 0; i < kComponents && gap_ != 0; ++i) {
      const int32_t change = wrapped_difference(component(pose, i), last_[i]);
      (i < kRotation ? track_.travel[i] : track_.turn[i - kRotation]) = change;
      const int64_t acceleration = is_regular_ ? int64_t{change} * kStep - coasting_[i] : 0;
      history[0][i] =
          static_cast<int16_t>(std::clamp<int64_t>(acceleration, -kMaxRemembered, kMaxRemembered));
    }
    track_.gap_ticks = static_cast<uint8_t>(gap_);
    track_.pose = pose;
    track_.tick = tick_;
  }

 private:
  /// So that a sum of four fits 16 bits.
  static constexpr int64_t kMaxRemembered = 8191;

  int32_t rounded(int i, int64_t change) const {
    return wrapped_sum(last_[i], (change + kStep / 2) >> kFractionBits);
  }

  /// How far each component would go with no force on the body.
  void coast(const Precision& precision) {
    if (is_regular_) {
      // A steady spin follows a great circle, which bends from the straight line by |turn|² towards the
      // centre.
      const int64_t one = int64_t{precision.rotation_steps()} * precision.rotation_steps();
      int64_t bend = 0;
      for (const int64_t turn : track_.turn) bend += turn * turn;
      for (int i = 0; i < kComponents; ++i)
        coasting_[i] = int64_t{change_[i]} * kStep - (i < kRotation ? 0 : bend * last_[i] * kStep / one);
    } else if (gap_ != 0 && gap_ <= kMaxStretch * track_.gap_ticks) {
      for (int i = 0; i < kComponents; ++i)
        coasting_[i] = int64_t{change_[i]} * kStep * gap_ / track_.gap_ticks;
    }
  }

  /// Counts the records for which each component's acceleration has changed by no more than rounding
  /// explains. It has no branches, so that the compiler takes a row at a time.
  void measure_calm() {
    const auto& past = track_.history;
    const auto is_within = [](int change, int limit) {
      return static_cast<uint16_t>(change + limit) <= 2 * limit;
    };
    std::array<uint16_t, 8> is_calm;
    is_calm.fill(1);
    has_moved_ = std::bit_cast<decltype(has_moved_)>(past[0]);
#pragma GCC unroll 5
    for (int age = 0; age < kMaxCalm; ++age) {
      for (int i = 0; i < 8; ++i) {
        const int pair_jerk =
            age < 2 ? 0 : past[age - 2][i] + past[age - 1][i] - past[age][i] - past[age + 1][i];
        is_calm[i] &= is_within(past[age][i] - past[age + 1][i], kRoundingJerk);
        is_calm[i] &= is_within(pair_jerk, kRoundingPairJerk);
        calm_[i] += is_calm[i];
        has_moved_[i] |= past[age + 1][i];
      }
    }
  }

  /// The weights shrink what may be rounding, so they apply only to what is left of a clear trend.
  int32_t calm_acceleration(int i, int calm) const {
    const auto& past = track_.history;
    const int32_t mean = (past[0][i] + past[1][i]) >> 1;
    const int32_t trend = mean - std::clamp(mean, -kStep, kStep);
    int32_t sum = 32;
    for (int age = 0; age <= kMaxCalm; ++age) sum += kWeights[calm][age] * (past[age][i] - trend);
    return trend + (sum >> 6);
  }

  /// From the accelerations of that age and the one before. A single impact does not carry on.
  int32_t rough_acceleration(int i, int age) const {
    return minmod(track_.history[age][i], track_.history[age + 1][i]);
  }
  int32_t rough_error(int i, int age) const {
    return std::abs(track_.history[age][i] - rough_acceleration(i, age + 1));
  }

  Track& track_;
  uint32_t tick_, gap_;
  bool is_regular_;
  std::array<int32_t, kComponents> last_{}, change_{};
  std::array<int64_t, kComponents> coasting_{};
  std::array<uint16_t, 8> calm_{}, has_moved_{};
};

uint32_t symbol_of(const Triple& digits) { return digits[0] << 4 | digits[1] << 2 | digits[2]; }
Triple digits_of(uint32_t symbol) { return {symbol >> 4, symbol >> 2 & 3, symbol & 3}; }

/// Whether the k-th residual of a wide triple is a number(0), and not its low bits.
bool stays_narrow(const Forecast& forecast, uint32_t k, uint32_t top_digit) {
  return k + forecast.still_count >= 3 && top_digit == 0;
}

/// Returns the width of the largest residual.
uint32_t write_triple(BitWriter& out, const Forecast& forecast, Pose& pose) {
  Triple residuals;
  for (int k = 0; k < 3; ++k) {
    const Forecast::Guess& guess = forecast.guesses[k];
    const uint32_t error = wrapped_difference(component(pose, guess.component), guess.value);
    residuals[k] = zigzag(guess.leans_up ? 0 - error : error);
  }
  const uint32_t width = std::bit_width(residuals[0] | residuals[1] | residuals[2]);
  kCodes[forecast.code].write(out, width < kLeastWidth ? symbol_of(residuals) : kWide + width - kLeastWidth);
  if (width < kLeastWidth) return width;

  const uint32_t low_bits = width - 2;
  const Triple tops{residuals[0] >> low_bits, residuals[1] >> low_bits, residuals[2] >> low_bits};
  kCodes[kTopDigits + forecast.still_count].write(out, symbol_of(tops));
  for (uint32_t k = 0; k < 3; ++k) {
    const uint32_t low = residuals[k] - (tops[k] << low_bits);
    stays_narrow(forecast, k, tops[k]) ? out.number(low, 0) : out.bits(low, low_bits);
  }
  return width;
}

/// The rest of a triple that began with this symbol. Returns its width, or 0 if it is narrow.
uint32_t read_triple(BitReader& in, const Forecast& forecast, uint32_t symbol, Pose& pose) {
  if (symbol == kFlagsSymbol)
    throw ProtocolError(Reason::malformed, "a compact record has flags out of place");
  const uint32_t width = symbol < kWide ? 0 : symbol - kWide + kLeastWidth;
  Triple residuals = digits_of(width == 0 ? symbol : kCodes[kTopDigits + forecast.still_count].read(in));
  for (uint32_t k = 0; k < 3; ++k) {
    uint32_t& residual = residuals[k];
    if (width != 0)
      residual =
          stays_narrow(forecast, k, residual) ? in.number(0) : residual << (width - 2) | in.bits(width - 2);
    const Forecast::Guess& guess = forecast.guesses[k];
    const uint32_t error = unzigzag(residual);
    component(pose, guess.component) = wrapped_sum(guess.value, guess.leans_up ? 0 - error : error);
  }
  return width;
}

bool is_negative(const Pose& pose) { return pose.rotation[pose.axis] < 0; }

}  // namespace

[[gnu::flatten]] void write_compact_record(BitWriter& out, Track& track, const Pose& given, uint32_t tick,
                                           const Precision& precision) {
  Pose pose = given;
  Model model(track, tick, precision);
  const Pose expected = model.expected_pose();
  const Forecast position = model.forecast({0, 1, 2}, 0);
  if (pose.asleep || pose.axis != expected.axis || is_negative(pose) != is_negative(expected)) {
    kCodes[position.code].write(out, kFlagsSymbol);
    out.bits(pose.axis | (is_negative(pose) ? 4 : 0) | (pose.asleep ? 8 : 0), 4);
  }
  const uint32_t width = write_triple(out, position, pose);
  write_triple(out, model.forecast(sent_of_rotation(pose.axis), position.impact_of(width)), pose);
  model.remember(pose);
}

[[gnu::flatten]] void read_compact_record(BitReader& in, Track& track, uint32_t tick,
                                          const Precision& precision) {
  Model model(track, tick, precision);
  Pose pose = model.expected_pose();
  bool negative = is_negative(pose);
  const Forecast position = model.forecast({0, 1, 2}, 0);
  uint32_t symbol = kCodes[position.code].read(in);
  if (symbol == kFlagsSymbol) {
    pose.axis = static_cast<uint8_t>(in.bits(2));
    negative = in.bits(1) != 0;
    pose.asleep = in.bits(1) != 0;
    symbol = kCodes[position.code].read(in);
  }
  const uint32_t width = read_triple(in, position, symbol, pose);
  const Forecast rotation = model.forecast(sent_of_rotation(pose.axis), position.impact_of(width));
  read_triple(in, rotation, kCodes[rotation.code].read(in), pose);
  complete_rotation(pose, negative, precision);
  model.remember(pose);
}

}  // namespace arbiter::wire
