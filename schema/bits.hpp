#pragma once
// Streams of bits, least significant first, and the one variable-length code that `packed` uses: a Rice code
// for small numbers, which turns into an Exp-Golomb code so that a large one stays short.

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

#include "schema/framing.hpp"

namespace arbiter::wire {

static_assert(std::endian::native == std::endian::little);

/// A prefix of fewer zeros than this is Rice's; a longer one is Exp-Golomb's.
inline constexpr uint32_t kRiceSteps = 5;
inline constexpr uint32_t kMaxOrder = 16;

constexpr uint32_t zigzag(uint32_t value) { return (value << 1) ^ (0 - (value >> 31)); }
constexpr uint32_t unzigzag(uint32_t value) { return (value >> 1) ^ (0 - (value & 1)); }

class BitWriter {
 public:
  static constexpr uint32_t kMaxBits = 56;

  /// `value` must fit in `count` bits.
  void bits(uint64_t value, uint32_t count) {
    assert(count <= kMaxBits && value >> count == 0);
    const size_t byte = size_ / 8;
    if (byte + 2 * sizeof last_ > bytes_.size()) bytes_.resize(2 * byte + 64);
    const uint64_t word = last_ | value << (size_ % 8);
    last_ = word >> ((size_ % 8 + count) & ~size_t{7});
    size_ += count;
    std::memcpy(&bytes_[byte], &word, sizeof word);
  }

  void number(uint32_t value, uint32_t order) {
    const uint32_t steps = value >> order;
    if (steps < kRiceSteps) {
      const uint64_t low = value - (steps << order);
      return bits((low << 1 | 1) << steps, steps + 1 + order);
    }
    const uint32_t rest = value - (1 << order);  // 4 << order or more, so its width tells the prefix.
    const uint32_t width = std::bit_width(rest) - 1;
    const uint32_t zeros = kRiceSteps + width - (order + 2);
    bits(uint64_t{1} << zeros, zeros + 1);
    bits(rest - (1U << width), width);
  }

  /// The same bits as number(), with no branch between the two codes, for values that take either at random.
  void scattered_number(uint32_t value, uint32_t order) {
    if (value >> 20 != 0) return number(value, order);
    const uint32_t steps = value >> order;
    const uint32_t rice = 0 - static_cast<uint32_t>(steps < kRiceSteps);  // A mask.
    const auto pick = [&](uint32_t if_rice, uint32_t if_not) { return (if_rice & rice) | (if_not & ~rice); };
    const uint32_t rest = pick(1, value - (1U << order));
    const uint32_t width = pick(order, std::bit_width(rest) - 1);
    const uint32_t zeros = pick(steps, kRiceSteps + width - (order + 2));
    const uint64_t low = pick(value, rest) & ((1U << width) - 1);
    bits((low << 1 | 1) << zeros, zeros + 1 + width);
  }

  /// Appends a stretch of another stream.
  void copy(const BitWriter& from, size_t first, size_t count) {
    while (count > 0) {
      const auto taken = static_cast<uint32_t>(std::min<size_t>(count, kMaxBits));
      uint64_t word = 0;
      std::memcpy(&word, &from.bytes_[first / 8], sizeof word);
      bits(word >> (first % 8) & ((uint64_t{1} << taken) - 1), taken);
      first += taken;
      count -= taken;
    }
  }

  void clear() { size_ = last_ = 0; }
  size_t size_bits() const { return size_; }
  /// Zeros fill the last byte.
  std::span<const uint8_t> bytes() const { return {bytes_.data(), (size_bits() + 7) / 8}; }

 private:
  Bytes bytes_;  // With room to load a word at any byte that is in use.
  uint64_t size_ = 0;
  uint64_t last_ = 0;  // The bits of the unfinished byte.
};

/// Throws ProtocolError rather than read past the end.
class BitReader {
 public:
  explicit BitReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  /// At most 32.
  uint32_t bits(uint32_t count) {
    const uint64_t value = peek() & ((uint64_t{1} << count) - 1);
    skip(count);
    return static_cast<uint32_t>(value);
  }

  uint32_t number(uint32_t order) {
    const uint32_t zeros = std::countr_zero(peek());
    skip(zeros + 1);
    if (zeros < kRiceSteps) return (zeros << order) + bits(order);
    const uint32_t width = zeros - kRiceSteps + order + 2;
    if (width > 31) throw ProtocolError(Reason::malformed, "a packed number is over 32 bits");
    return (1U << order) + (1U << width) + bits(width);
  }

  /// At least the next 57 bits, with zeros past the end.
  uint64_t peek() const {
    const size_t byte = at_ / 8;
    uint64_t word = 0;
    if (byte + sizeof word <= bytes_.size()) {
      std::memcpy(&word, &bytes_[byte], sizeof word);
    } else {
      for (size_t i = byte; i < bytes_.size(); ++i) word |= uint64_t{bytes_[i]} << 8 * (i - byte);
    }
    return word >> (at_ % 8);
  }

  void skip(uint32_t count) {
    at_ += count;
    if (at_ > 8 * bytes_.size()) throw ProtocolError(Reason::malformed, "packed data ends too soon");
  }

 private:
  std::span<const uint8_t> bytes_;
  size_t at_ = 0;
};

}  // namespace arbiter::wire
