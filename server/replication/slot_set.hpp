#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <vector>

namespace arbiter::replication {

/// A small, dense and reused number for a body, which indexes every array of bodies in this folder.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

/// A bit for each slot, so that a thousand clients' sets stay in the cache, and two meet a word at a time.
class SlotSet {
 public:
  using Word = uint64_t;

  /// Makes room for the slots below `count`.
  void reserve(size_t count) { words_.resize(std::max(words_.size(), (count + kWordBits - 1) / kWordBits)); }
  void clear() { std::ranges::fill(words_, 0); }

  bool contains(Slot slot) const { return (word(slot / kWordBits) >> slot % kWordBits & 1) != 0; }
  void insert(Slot slot) { word_of(slot) |= Word{1} << slot % kWordBits; }
  void erase(Slot slot) { word_of(slot) &= ~(Word{1} << slot % kWordBits); }

  /// Visits its slots in order. The visitor may erase the one that it is given.
  void for_each(const auto& visit) const {
    for (size_t index = 0; index < words_.size(); ++index) visit_word(index, words_[index], visit);
  }
  /// Likewise for those that are in `also`, and not in `except`.
  void for_each_in(const SlotSet& also, const SlotSet& except, const auto& visit) const {
    for (size_t index = 0; index < words_.size(); ++index)
      visit_word(index, words_[index] & also.word(index) & ~except.word(index), visit);
  }

 private:
  static constexpr size_t kWordBits = 64;

  static void visit_word(size_t index, Word bits, const auto& visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<Slot>(index * kWordBits + std::countr_zero(bits)));
  }
  Word word(size_t index) const { return index < words_.size() ? words_[index] : 0; }
  Word& word_of(Slot slot) {
    assert(slot / kWordBits < words_.size());
    return words_[slot / kWordBits];
  }

  std::vector<Word> words_;
};

}  // namespace arbiter::replication
