#include "schema/packed_bodies.hpp"

#include <cmath>
#include <cstdlib>

namespace arbiter::wire {
namespace {

/// In place of a record's first number, this says that its flags follow.
constexpr uint32_t kFlagsFollow = 63;
/// Motion is carried on for at most this many times as long as it was seen.
constexpr uint32_t kMaxStretch = 4;

// Positions wrap, so that any stream decodes to something.
int32_t plus(int32_t a, int32_t b) { return static_cast<int32_t>(int64_t{a} + b); }
int32_t minus(int32_t a, int32_t b) { return static_cast<int32_t>(int64_t{a} - b); }

/// The one nearer to zero, or zero if their signs differ.
int32_t minmod(int32_t a, int32_t b) { return std::max(std::min(a, b), std::min(std::max(a, b), 0)); }

template <class Four>
uint8_t largest(const Four& q) {
  uint8_t axis = 0;
  for (uint8_t i = 1; i < 4; ++i) axis = std::abs(q[i]) > std::abs(q[axis]) ? i : axis;
  return axis;
}

/// Sets the largest component from the other three.
void complete(Pose& pose, bool negative, const Precision& precision) {
  pose.rotation[pose.axis] = 0;
  double square = static_cast<double>(precision.rotation_steps()) * precision.rotation_steps();
  for (const double component : pose.rotation) square -= component * component;
  if (square < 0) throw ProtocolError(Reason::malformed, "a packed rotation is longer than 1");
  const auto size = static_cast<int32_t>(std::floor(std::sqrt(square) + 0.5));
  pose.rotation[pose.axis] = negative ? -size : size;
}

bool forgotten(const Track& track, uint32_t tick) {
  return track.pose.asleep || tick - track.tick > kMemoryTicks;
}

/// The ticks since the last record, or 0 if the track has nothing but its pose to go by.
uint32_t recall(Track& track, uint32_t tick) {
  if (tick != track.tick && !forgotten(track, tick)) return tick - track.tick;
  track = {.pose = track.pose};
  return 0;
}

Pose predict(const Track& track, uint32_t gap, const Precision& precision) {
  Pose pose = track.pose;
  if (gap != 0 && gap == track.gap_ticks) {
    for (int i = 0; i < 3; ++i)
      pose.position[i] = plus(pose.position[i], plus(track.travel[i], track.steady[i]));
    // A steady spin follows a great circle, which bends from the straight line by |turn|² towards the centre.
    const int64_t one = int64_t{precision.rotation_steps()} * precision.rotation_steps();
    int64_t bend = 0;
    for (const int64_t turn : track.turn) bend += turn * turn;
    for (int i = 0; i < 4; ++i) {
      const int64_t inward = (bend * std::abs(pose.rotation[i]) + one / 2) / one;
      pose.rotation[i] += track.turn[i] - static_cast<int32_t>(pose.rotation[i] < 0 ? -inward : inward);
    }
  } else if (gap != 0 && gap <= kMaxStretch * track.gap_ticks) {
    const auto stretch = [&](int64_t change) { return static_cast<int32_t>(change * gap / track.gap_ticks); };
    for (int i = 0; i < 3; ++i) pose.position[i] = plus(pose.position[i], stretch(track.travel[i]));
    for (int i = 0; i < 4; ++i) pose.rotation[i] += stretch(track.turn[i]);
  }
  pose.axis = largest(pose.rotation);
  return pose;
}

/// Three for the position, then three for the rotation, each in zigzag form.
using Residuals = std::array<uint32_t, 6>;

/// The i-th of the three components that are sent.
int sent_component(int i, int axis) { return i + (i >= axis ? 1 : 0); }

/// The order that would have suited these three.
uint8_t order_for(const uint32_t* three) {
  const uint64_t sum = uint64_t{three[0]} + three[1] + three[2];
  return static_cast<uint8_t>(std::min<uint64_t>(std::bit_width(sum / 8 + 1) - 1, kMaxOrder));
}

void remember(Track& track, const Pose& pose, uint32_t tick, uint32_t gap, const Residuals& residuals) {
  if (gap != 0) {
    for (int i = 0; i < 3; ++i) {
      const int32_t travel = minus(pose.position[i], track.pose.position[i]);
      const int32_t acceleration = gap == track.gap_ticks ? minus(travel, track.travel[i]) : 0;
      track.steady[i] = minmod(acceleration, track.acceleration[i]);
      track.acceleration[i] = acceleration;
      track.travel[i] = travel;
    }
    for (int i = 0; i < 4; ++i) track.turn[i] = pose.rotation[i] - track.pose.rotation[i];
    track.position_order = order_for(&residuals[0]);
    track.rotation_order = order_for(&residuals[3]);
  }
  track.gap_ticks = static_cast<uint8_t>(gap);
  track.pose = pose;
  track.tick = tick;
}

}  // namespace

bool is_valid(const Precision& precision) {
  return precision.steps_per_metre() >= 1 && precision.steps_per_metre() <= kMaxStepsPerMetre &&
         precision.rotation_steps() >= kMinRotationSteps && precision.rotation_steps() <= kMaxRotationSteps;
}

int32_t quantise(float metres, const Precision& precision) {
  constexpr double kEdge = INT32_MAX;
  const double steps = std::floor(static_cast<double>(metres) * precision.steps_per_metre() + 0.5);
  return static_cast<int32_t>(std::clamp(steps, -kEdge, kEdge));
}

Pose quantise(const fb::BodyState& state, const Precision& precision) {
  const fb::Vec3& p = state.pose().position();
  const fb::Quat& r = state.pose().rotation();
  const std::array<float, 4> q{r.x(), r.y(), r.z(), r.w()};
  Pose pose{.position = {quantise(p.x(), precision), quantise(p.y(), precision), quantise(p.z(), precision)},
            .asleep = state.asleep()};
  const auto steps = static_cast<float>(precision.rotation_steps());
  for (int i = 0; i < 4; ++i) pose.rotation[i] = static_cast<int32_t>(std::floor(q[i] * steps + 0.5F));
  pose.axis = largest(pose.rotation);
  complete(pose, pose.rotation[pose.axis] < 0, precision);
  return pose;
}

fb::Transform dequantise(const Pose& pose, const Precision& precision) {
  const auto metres = [&](int i) {
    return static_cast<float>(static_cast<double>(pose.position[i]) / precision.steps_per_metre());
  };
  float square = 0;
  for (const int32_t component : pose.rotation) square += static_cast<float>(component * component);
  const float norm = std::sqrt(square);
  const auto unit = [&](int i) { return static_cast<float>(pose.rotation[i]) / norm; };
  return {{metres(0), metres(1), metres(2)}, {unit(0), unit(1), unit(2), unit(3)}};
}

bool same_future(const Track& a, const Track& b, uint32_t tick) {
  return a.pose == b.pose && (a == b || (forgotten(a, tick) && forgotten(b, tick)));
}

void write_record(BitWriter& out, Track& track, const Pose& pose, uint32_t tick, const Precision& precision) {
  const uint32_t gap = recall(track, tick);
  const Pose guess = predict(track, gap, precision);
  Residuals residuals;
  for (int i = 0; i < 3; ++i) {
    const int component = sent_component(i, pose.axis);
    residuals[i] = zigzag(minus(pose.position[i], guess.position[i]));
    residuals[3 + i] = zigzag(pose.rotation[component] - guess.rotation[component]);
  }

  const bool negative = pose.rotation[pose.axis] < 0;
  if (pose.asleep || pose.axis != guess.axis || negative != (guess.rotation[guess.axis] < 0) ||
      residuals[0] == kFlagsFollow) {
    out.number(kFlagsFollow, track.position_order);
    out.bits(pose.axis | (negative ? 4U : 0U) | (pose.asleep ? 8U : 0U), 4);
  }
  for (int i = 0; i < 3; ++i) out.number(residuals[i], track.position_order);
  for (int i = 3; i < 6; ++i) out.number(residuals[i], track.rotation_order);
  remember(track, pose, tick, gap, residuals);
}

void read_record(BitReader& in, Track& track, uint32_t tick, const Precision& precision) {
  const uint32_t gap = recall(track, tick);
  Pose pose = predict(track, gap, precision);
  bool negative = pose.rotation[pose.axis] < 0;
  pose.asleep = false;

  Residuals residuals;
  residuals[0] = in.number(track.position_order);
  if (residuals[0] == kFlagsFollow) {
    pose.axis = static_cast<uint8_t>(in.bits(2));
    negative = in.bits(1) != 0;
    pose.asleep = in.bits(1) != 0;
    residuals[0] = in.number(track.position_order);
  }
  for (int i = 1; i < 3; ++i) residuals[i] = in.number(track.position_order);
  for (int i = 3; i < 6; ++i) residuals[i] = in.number(track.rotation_order);

  for (int i = 0; i < 3; ++i) {
    int32_t& component = pose.rotation[sent_component(i, pose.axis)];
    pose.position[i] = plus(pose.position[i], static_cast<int32_t>(unzigzag(residuals[i])));
    component = plus(component, static_cast<int32_t>(unzigzag(residuals[3 + i])));
  }
  complete(pose, negative, precision);
  remember(track, pose, tick, gap, residuals);
}

}  // namespace arbiter::wire
