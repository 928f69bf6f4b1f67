#pragma once

#include <array>
#include <string_view>

#include "schema/bits.hpp"

namespace arbiter::wire {

/// A canonical Huffman code, as in DEFLATE (RFC 1951, 3.2.2).
class PrefixCode {
 public:
  static constexpr uint32_t kMaxSymbols = 96, kMaxLength = 15;

  constexpr PrefixCode() = default;
  /// Each hexadecimal digit is the length of a symbol's word, or 0 if it has none.
  constexpr explicit PrefixCode(std::string_view lengths) {
    uint32_t word = 0, ranked = 0;
    for (uint32_t length = 1; length <= kMaxLength; ++length, word <<= 1) {
      for (uint32_t symbol = 0; symbol < lengths.size(); ++symbol) {
        if (lengths[symbol] != "0123456789abcdef"[length]) continue;
        words_[symbol] = {reversed(word++, length), static_cast<uint8_t>(length)};
        symbols_[ranked++] = static_cast<uint8_t>(symbol);
        ++counts_[length];
      }
    }
    is_complete_ = word == 2U << kMaxLength;
  }

  /// Whether any bits begin with a word, which read() relies on.
  constexpr bool is_complete() const { return is_complete_; }

  void write(BitWriter& out, uint32_t symbol) const {
    assert(words_[symbol].length > 0);
    out.bits(words_[symbol].bits, words_[symbol].length);
  }

  uint32_t read(BitReader& in) const {
    uint64_t bits = in.peek();
    // `rank` is that of the bits so far among the words of their length, and the beginnings of longer ones.
    for (uint32_t length = 1, shorter = 0, rank = 0;; ++length, bits >>= 1) {
      rank = 2 * rank + (bits & 1);
      if (rank < counts_[length]) {
        in.skip(length);
        return symbols_[shorter + rank];
      }
      rank -= counts_[length];
      shorter += counts_[length];
    }
  }

 private:
  struct Word {
    uint16_t bits = 0;  // In the order of the stream.
    uint8_t length = 0;
  };

  static constexpr uint16_t reversed(uint32_t word, uint32_t length) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < length; ++i) bits = bits << 1 | (word >> i & 1);
    return static_cast<uint16_t>(bits);
  }

  std::array<Word, kMaxSymbols> words_{};
  std::array<uint8_t, kMaxSymbols> symbols_{};  // In the order of their words.
  std::array<uint8_t, kMaxLength + 1> counts_{};
  bool is_complete_ = false;
};

}  // namespace arbiter::wire
