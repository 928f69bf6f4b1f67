#pragma once
// Bodies in the `packed` encoding, which docs/reference/packed.md specifies. Both ends keep a Track for
// each body, and a record is the difference between a pose and what the track predicts, all in integers.

#include <functional>

#include "schema/bits.hpp"
#include "schema/track.hpp"

namespace arbiter::wire {

/// Each moves the track on to the pose.
void write_record(BitWriter& out, Track& track, const Pose& pose, uint32_t tick, const Precision& precision);
void read_record(BitReader& in, Track& track, uint32_t tick, const Precision& precision);

// A list of bodies is a count, then runs of consecutive ids, each with its records.

inline constexpr uint32_t kCountOrder = 6;

/// The orders of the gaps between a list's runs, and of the runs' lengths.
struct FixedOrders {
  static constexpr uint32_t skip_order() { return 0; }
  static constexpr uint32_t run_order() { return 1; }
  static void note(uint32_t /*skip*/, uint32_t /*more*/) {}
};

/// `bodies` are sorted by the id that `id_of` gives. write(run) writes the records of a span of them.
template <class Bodies, class IdOf, class Write, class Orders = FixedOrders>
void write_runs(BitWriter& out, const Bodies& bodies, IdOf id_of, Write write, Orders orders = {}) {
  const auto id = [&](size_t index) -> uint32_t { return std::invoke(id_of, bodies[index]); };
  out.number(static_cast<uint32_t>(bodies.size()), kCountOrder);
  uint32_t first_free = 1;
  for (size_t begin = 0, end = 0; begin < bodies.size(); begin = end) {
    end = begin + 1;
    while (end < bodies.size() && id(end) == id(end - 1) + 1) ++end;
    const uint32_t skip = id(begin) - first_free, more = static_cast<uint32_t>(end - begin - 1);
    out.scattered_number(skip, orders.skip_order());
    out.number(more, orders.run_order());
    orders.note(skip, more);
    write(std::span(bodies).subspan(begin, end - begin));
    first_free = id(end - 1) + 2;
  }
}

/// The same, with write(body) for one record at a time.
template <class Bodies, class IdOf, class Write>
void write_list(BitWriter& out, const Bodies& bodies, IdOf id_of, Write write) {
  write_runs(out, bodies, id_of, [&](auto run) { std::ranges::for_each(run, write); });
}

/// read(id) reads one body's record.
template <class Read, class Orders = FixedOrders>
void read_bodies(BitReader& in, Read read, Orders orders = {}) {
  uint32_t id = 1;
  for (uint32_t left = in.number(kCountOrder); left > 0; ++id) {
    const uint32_t skip = in.number(orders.skip_order()), more = in.number(orders.run_order());
    orders.note(skip, more);
    id += skip;
    if (more >= left)
      throw ProtocolError(Reason::malformed, "a run of packed bodies is longer than its list");
    left -= more + 1;
    for (uint32_t i = 0; i <= more; ++i) read(id++);
  }
}

}  // namespace arbiter::wire
