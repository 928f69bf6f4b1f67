#include "schema/track.hpp"

#include <cmath>
#include <cstdlib>

namespace arbiter::wire {
namespace {

bool forgotten(const Track& track, uint32_t tick) {
  return track.pose.asleep || tick - track.tick > kMemoryTicks;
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
  pose.axis = largest_component(pose.rotation);
  complete_rotation(pose, pose.rotation[pose.axis] < 0, precision);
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

uint8_t largest_component(const Int4& rotation) {
  uint8_t axis = 0;
  for (uint8_t i = 1; i < 4; ++i) axis = std::abs(rotation[i]) > std::abs(rotation[axis]) ? i : axis;
  return axis;
}

void complete_rotation(Pose& pose, bool negative, const Precision& precision) {
  pose.rotation[pose.axis] = 0;
  double square = static_cast<double>(precision.rotation_steps()) * precision.rotation_steps();
  for (const double component : pose.rotation) square -= component * component;
  if (square < 0) throw ProtocolError(Reason::malformed, "a packed rotation is longer than 1");
  const auto size = static_cast<int32_t>(std::floor(std::sqrt(square) + 0.5));
  pose.rotation[pose.axis] = negative ? -size : size;
}

uint32_t recall(Track& track, uint32_t tick) {
  if (tick != track.tick && !forgotten(track, tick)) return tick - track.tick;
  track = {.pose = track.pose};
  return 0;
}

bool same_future(const Track& a, const Track& b, uint32_t tick) {
  return a.pose == b.pose && (a == b || (forgotten(a, tick) && forgotten(b, tick)));
}

}  // namespace arbiter::wire
