#pragma once
// Quantised poses, and what both ends of a stream remember of them. docs/reference/packed.md specifies both.

#include <algorithm>
#include <array>

#include "schema/framing.hpp"

namespace arbiter::wire {

/// The range of Precision. It keeps the world's edge within 31 bits, and every product within 48.
inline constexpr uint32_t kMaxStepsPerMetre = 8192;
inline constexpr uint32_t kMinRotationSteps = 64;
inline constexpr uint32_t kMaxRotationSteps = 16384;
bool is_valid(const Precision& precision);

/// A track forgets how its body was moving after this long without a record.
inline constexpr uint32_t kMemoryTicks = 128;
/// Motion is carried on for at most this many times as long as it was seen.
inline constexpr uint32_t kMaxStretch = 4;

using Int3 = std::array<int32_t, 3>;
using Int4 = std::array<int32_t, 4>;

struct Pose {
  Int3 position{};
  Int4 rotation{};
  uint8_t axis = 3;  // The largest component of the rotation, which follows from the other three.
  bool asleep = false;

  friend bool operator==(const Pose&, const Pose&) = default;
};

int32_t quantise(float metres, const Precision& precision);
Pose quantise(const fb::BodyState& state, const Precision& precision);
fb::Transform dequantise(const Pose& pose, const Precision& precision);

/// The i-th of the three components of a rotation that are sent.
constexpr int sent_component(int i, int axis) { return i + (i >= axis ? 1 : 0); }
/// The first of equals.
uint8_t largest_component(const Int4& rotation);
/// Sets the largest component from the other three. Throws ProtocolError if they leave it no room.
void complete_rotation(Pose& pose, bool negative, const Precision& precision);

// Positions wrap, so that any stream decodes to something.
constexpr int32_t wrapped_sum(int64_t a, int64_t b) { return static_cast<int32_t>(a + b); }
constexpr int32_t wrapped_difference(int64_t a, int64_t b) { return static_cast<int32_t>(a - b); }

/// The one nearer to zero, or zero if their signs differ.
constexpr int32_t minmod(int32_t a, int32_t b) {
  return std::max(std::min(a, b), std::min(std::max(a, b), 0));
}

/// What both ends remember of a body. It depends on its last few records alone: five in `packed`, and eight
/// in `compact`. So two clients that get the same few have the same track, whatever went before. That is what
/// lets a server share records.
struct Track {
  Pose pose{.asleep = true};  // A new body is predicted like one that slept at the origin.
  uint32_t tick = 0;
  uint8_t gap_ticks = 0;  // From the record before; 0 if the rest is forgotten.
  Int3 travel{};          // Over that gap.
  Int4 turn{};            // Likewise.

  // Only in `packed`.
  uint8_t position_order = 0;
  uint8_t rotation_order = 0;
  Int3 acceleration{};  // The last change of `travel`.
  Int3 steady{};        // As much of it as the change before agrees with.

  /// Only in `compact`: the last accelerations, newest first, in sixteenths of a step. Each row has the
  /// position's three, the rotation's four, and a zero that fills the vector.
  std::array<std::array<int16_t, 8>, 6> history{};

  friend bool operator==(const Track&, const Track&) = default;
};

/// Begins a record. Returns the ticks since the last, or 0 if the track has nothing but its pose to go by.
uint32_t recall(Track& track, uint32_t tick);
/// Whether two tracks will predict alike at every tick after this one.
bool same_future(const Track& a, const Track& b, uint32_t tick);

}  // namespace arbiter::wire
