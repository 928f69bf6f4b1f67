// Floats in SIMD lanes, written like scalars. Highway includes this once for each instruction set.
//
// All operations are correctly rounded and none mixes lanes, so results do not depend on the width. CPUs
// disagree on the sign of min(0, -0), so whatever a kernel stores goes through flush_to_zero().

#if defined(ARBITER_SIMD_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_SIMD_LANES_HPP
#undef ARBITER_SIMD_LANES_HPP
#else
#define ARBITER_SIMD_LANES_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <cassert>
#include <cstdint>
#include <type_traits>
#include <utility>

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using LaneTag = hn::ScalableTag<float>;
inline constexpr uint32_t kLanes = hn::MaxLanes(LaneTag{});

struct Lanes {
  hn::Vec<LaneTag> raw;

  Lanes() = default;
  HWY_INLINE Lanes(hn::Vec<LaneTag> vector) : raw(vector) {}
  HWY_INLINE Lanes(float value) : raw(hn::Set(LaneTag{}, value)) {}
};

struct LaneMask {
  hn::Mask<LaneTag> raw;
};

HWY_INLINE Lanes operator-(Lanes a) { return hn::Neg(a.raw); }
HWY_INLINE Lanes operator+(Lanes a, Lanes b) { return hn::Add(a.raw, b.raw); }
HWY_INLINE Lanes operator-(Lanes a, Lanes b) { return hn::Sub(a.raw, b.raw); }
HWY_INLINE Lanes operator*(Lanes a, Lanes b) { return hn::Mul(a.raw, b.raw); }
HWY_INLINE Lanes operator/(Lanes a, Lanes b) { return hn::Div(a.raw, b.raw); }
HWY_INLINE void operator+=(Lanes& a, Lanes b) { a = a + b; }
HWY_INLINE void operator-=(Lanes& a, Lanes b) { a = a - b; }
HWY_INLINE Lanes min(Lanes a, Lanes b) { return hn::Min(a.raw, b.raw); }
HWY_INLINE Lanes max(Lanes a, Lanes b) { return hn::Max(a.raw, b.raw); }
HWY_INLINE Lanes clamp(Lanes x, Lanes low, Lanes high) { return min(max(x, low), high); }
HWY_INLINE Lanes abs(Lanes a) { return hn::Abs(a.raw); }
HWY_INLINE Lanes sqrt(Lanes a) { return hn::Sqrt(a.raw); }
HWY_INLINE Lanes round(Lanes a) { return hn::Round(a.raw); }

HWY_INLINE LaneMask operator<(Lanes a, Lanes b) { return {hn::Lt(a.raw, b.raw)}; }
HWY_INLINE LaneMask operator>(Lanes a, Lanes b) { return b < a; }
HWY_INLINE LaneMask operator<=(Lanes a, Lanes b) { return {hn::Le(a.raw, b.raw)}; }
HWY_INLINE LaneMask operator&(LaneMask a, LaneMask b) { return {hn::And(a.raw, b.raw)}; }
HWY_INLINE LaneMask operator|(LaneMask a, LaneMask b) { return {hn::Or(a.raw, b.raw)}; }
HWY_INLINE bool any(LaneMask mask) { return !hn::AllFalse(LaneTag{}, mask.raw); }
HWY_INLINE Lanes select(LaneMask mask, Lanes yes, Lanes no) {
  return hn::IfThenElse(mask.raw, yes.raw, no.raw);
}
HWY_INLINE Lanes only_if(LaneMask mask, Lanes yes) { return hn::IfThenElseZero(mask.raw, yes.raw); }

/// Bit i is lane i.
HWY_INLINE uint32_t bits(LaneMask mask) {
  uint64_t word = 0;
  hn::StoreMaskBits(LaneTag{}, mask.raw, reinterpret_cast<uint8_t*>(&word));
  return static_cast<uint32_t>(word);
}

HWY_INLINE Lanes load(const float* values) { return hn::LoadU(LaneTag{}, values); }
HWY_INLINE void store(Lanes lanes, float* values) { hn::StoreU(lanes.raw, LaneTag{}, values); }

/// 1 / x, or 0 where x is not above `least`.
HWY_INLINE Lanes reciprocal(Lanes x, Lanes least = 1e-30F) { return only_if(x > least, 1 / x); }

/// Turns -0, NaN and values that are decaying towards the slow denormal range into 0.
HWY_INLINE Lanes flush_to_zero(Lanes x) { return only_if(abs(x) > 1e-12F, x); }

/// Four floats that lie side by side in a record, one record to a lane.
struct Quad {
  Lanes x, y, z, w;
};

/// Eight such floats.
struct Octet {
  Quad low, high;
};

/// A record for each lane.
template <class Record>
using Records = std::array<Record*, kLanes>;

/// The same, as offsets in bytes into one array. These cost the least to follow.
template <class Record>
struct Indexed {
  Record* array;
  const uint32_t* offsets;

  HWY_INLINE Record* operator[](size_t lane) const {
    using Byte = std::conditional_t<std::is_const_v<Record>, const char, char>;
    return reinterpret_cast<Record*>(reinterpret_cast<Byte*>(array) + offsets[lane]);
  }
};

namespace detail {

/// Within each 128-bit block. Its own inverse.
HWY_INLINE Quad transpose(const Quad& q) {
  const LaneTag tag;
  const auto a = hn::InterleaveLower(tag, q.x.raw, q.z.raw), b = hn::InterleaveLower(tag, q.y.raw, q.w.raw);
  const auto c = hn::InterleaveUpper(tag, q.x.raw, q.z.raw), d = hn::InterleaveUpper(tag, q.y.raw, q.w.raw);
  return {hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b), hn::InterleaveLower(tag, c, d),
          hn::InterleaveUpper(tag, c, d)};
}

/// Takes `kFloats` from the record in lane `kFirst`, and as many from each that is `kFloats` lanes farther
/// on.
template <size_t kFloats, size_t kFirst, class Tag = LaneTag>
HWY_INLINE hn::Vec<Tag> load_blocks(const auto& records, auto field) {
  if constexpr (hn::MaxLanes(Tag{}) == kFloats) {
    return hn::LoadU(Tag{}, reinterpret_cast<const float*>(&(records[kFirst]->*field)));
  } else {
    using Half = hn::Half<Tag>;
    return hn::Combine(Tag{}, load_blocks<kFloats, kFirst + hn::MaxLanes(Half{}), Half>(records, field),
                       load_blocks<kFloats, kFirst, Half>(records, field));
  }
}

template <size_t kFloats, size_t kFirst, class Tag = LaneTag>
HWY_INLINE void store_blocks(hn::Vec<Tag> blocks, const auto& records, auto field) {
  if constexpr (hn::MaxLanes(Tag{}) == kFloats) {
    hn::StoreU(blocks, Tag{}, reinterpret_cast<float*>(&(records[kFirst]->*field)));
  } else {
    using Half = hn::Half<Tag>;
    store_blocks<kFloats, kFirst, Half>(hn::LowerHalf(Half{}, blocks), records, field);
    store_blocks<kFloats, kFirst + hn::MaxLanes(Half{}), Half>(hn::UpperHalf(Half{}, blocks), records, field);
  }
}

template <size_t kFloats, size_t kFirst>
HWY_INLINE Quad load_transposed(const auto& records, auto field) {
  return transpose(
      {load_blocks<kFloats, kFirst>(records, field), load_blocks<kFloats, kFirst + 1>(records, field),
       load_blocks<kFloats, kFirst + 2>(records, field), load_blocks<kFloats, kFirst + 3>(records, field)});
}

template <size_t kFloats, size_t kFirst>
HWY_INLINE void store_transposed(const Quad& quad, const auto& records, auto field) {
  const Quad blocks = transpose(quad);
  store_blocks<kFloats, kFirst>(blocks.x.raw, records, field);
  store_blocks<kFloats, kFirst + 1>(blocks.y.raw, records, field);
  store_blocks<kFloats, kFirst + 2>(blocks.z.raw, records, field);
  store_blocks<kFloats, kFirst + 3>(blocks.w.raw, records, field);
}

/// Exchanges the odd 128-bit blocks of one with the even blocks of the other. Its own inverse. Highway would
/// take two instructions for each.
template <size_t... kLane>
HWY_INLINE void exchange_blocks(Lanes& low, Lanes& high, std::index_sequence<kLane...>) {
  const auto a = low.raw.raw, b = high.raw.raw;
  low.raw.raw = __builtin_shufflevector(a, b, ((kLane & 4) != 0 ? kLanes + kLane - 4 : kLane)...);
  high.raw.raw = __builtin_shufflevector(a, b, ((kLane & 4) != 0 ? kLanes + kLane : kLane + 4)...);
}

HWY_INLINE Octet exchange_blocks(Octet o) {
  constexpr auto kAll = std::make_index_sequence<kLanes>{};
  exchange_blocks(o.low.x, o.high.x, kAll);
  exchange_blocks(o.low.y, o.high.y, kAll);
  exchange_blocks(o.low.z, o.high.z, kAll);
  exchange_blocks(o.low.w, o.high.w, kAll);
  return o;
}

}  // namespace detail

/// Reads the four floats that start at `field` of each record. Transposing beats hardware gathers.
HWY_INLINE Quad gather(const auto& records, auto field) {
  return detail::load_transposed<4, 0>(records, field);
}

HWY_INLINE void scatter(const auto& records, auto field, const Quad& quad) {
  detail::store_transposed<4, 0>(quad, records, field);
}

/// Reads two such fields, of which `high` comes right after `low`, with half as many loads.
HWY_INLINE Octet gather(const auto& records, auto low, auto high) {
  assert(reinterpret_cast<const char*>(&(records[0]->*low)) + 16 ==
         reinterpret_cast<const char*>(&(records[0]->*high)));
  if constexpr (kLanes == 4) {
    return {gather(records, low), gather(records, high)};
  } else {
    return detail::exchange_blocks(
        {detail::load_transposed<8, 0>(records, low), detail::load_transposed<8, 4>(records, low)});
  }
}

HWY_INLINE void scatter(const auto& records, auto low, auto high, const Octet& octet) {
  if constexpr (kLanes == 4) {
    scatter(records, low, octet.low);
    scatter(records, high, octet.high);
  } else {
    const Octet halves = detail::exchange_blocks(octet);
    detail::store_transposed<8, 0>(halves.low, records, low);
    detail::store_transposed<8, 4>(halves.high, records, low);
  }
}

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
