#pragma once
// Bodies in the `compact` encoding, which docs/reference/packed.md specifies. It has the poses and the lists
// of `packed`, with a longer predictor and with Huffman codes that are chosen by context. A record still
// depends on its track alone and is a whole number of bits, so a server can copy it to many clients.

#include "schema/packed_bodies.hpp"

namespace arbiter::wire {

/// Each moves the track on to the pose.
void write_compact_record(BitWriter& out, Track& track, const Pose& pose, uint32_t tick,
                          const Precision& precision);
void read_compact_record(BitReader& in, Track& track, uint32_t tick, const Precision& precision);

/// For write_runs() and read_bodies(). Each order follows the mean of its last eight or so numbers, which
/// suits a narrow view's scattered ids as well as a whole world's long runs.
class AdaptiveOrders {
 public:
  uint32_t skip_order() const { return order_for(skips_); }
  uint32_t run_order() const { return order_for(runs_); }
  void note(uint32_t skip, uint32_t more) {
    skips_ = blended(skips_, skip);
    runs_ = blended(runs_, more);
  }

 private:
  static uint32_t order_for(uint32_t sum) { return std::bit_width(sum >> 4); }
  static uint32_t blended(uint32_t sum, uint32_t value) {
    return sum - (sum >> 3) + std::min(value, 0xFFFFU);
  }

  uint32_t skips_ = 8, runs_ = 8;
};

}  // namespace arbiter::wire
