#include "schema/packed_bodies.hpp"

#include <cstdlib>

namespace arbiter::wire {
namespace {

/// In place of a record's first number, this says that its flags follow.
constexpr uint32_t kFlagsFollow = 63;

Pose predict(const Track& track, uint32_t gap, const Precision& precision) {
  Pose pose = track.pose;
  if (gap != 0 && gap == track.gap_ticks) {
    for (int i = 0; i < 3; ++i)
      pose.position[i] = wrapped_sum(pose.position[i], wrapped_sum(track.travel[i], track.steady[i]));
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
    for (int i = 0; i < 3; ++i) pose.position[i] = wrapped_sum(pose.position[i], stretch(track.travel[i]));
    for (int i = 0; i < 4; ++i) pose.rotation[i] += stretch(track.turn[i]);
  }
  pose.axis = largest_component(pose.rotation);
  return pose;
}

/// Three for the position, then three for the rotation, each in zigzag form.
using Residuals = std::array<uint32_t, 6>;

/// The order that would have suited these three.
uint8_t order_for(const uint32_t* three) {
  const uint64_t sum = uint64_t{three[0]} + three[1] + three[2];
  return static_cast<uint8_t>(std::min<uint64_t>(std::bit_width(sum / 8 + 1) - 1, kMaxOrder));
}

void remember(Track& track, const Pose& pose, uint32_t tick, uint32_t gap, const Residuals& residuals) {
  if (gap != 0) {
    for (int i = 0; i < 3; ++i) {
      const int32_t travel = wrapped_difference(pose.position[i], track.pose.position[i]);
      const int32_t acceleration = gap == track.gap_ticks ? wrapped_difference(travel, track.travel[i]) : 0;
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

void write_record(BitWriter& out, Track& track, const Pose& pose, uint32_t tick, const Precision& precision) {
  const uint32_t gap = recall(track, tick);
  const Pose guess = predict(track, gap, precision);
  Residuals residuals;
  for (int i = 0; i < 3; ++i) {
    const int component = sent_component(i, pose.axis);
    residuals[i] = zigzag(wrapped_difference(pose.position[i], guess.position[i]));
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
    pose.position[i] = wrapped_sum(pose.position[i], static_cast<int32_t>(unzigzag(residuals[i])));
    component = wrapped_sum(component, static_cast<int32_t>(unzigzag(residuals[3 + i])));
  }
  complete_rotation(pose, negative, precision);
  remember(track, pose, tick, gap, residuals);
}

}  // namespace arbiter::wire
