// Which queries still want which rows of a batch.
//
// A bitmap for each row would cost a million bits. Only the words that are not zero are kept, which
// is as good as a bitmap when many queries match and as good as a list when few do.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace weir {

// A query's place in one stream's eddy. Slots are dense, and are reused once nothing refers to
// them.
using QuerySlot = uint32_t;

inline constexpr uint32_t kSlotsPerBlock = 64;

constexpr uint32_t BlockOf(QuerySlot slot) { return slot / kSlotsPerBlock; }
constexpr uint64_t BitOf(QuerySlot slot) { return uint64_t{1} << (slot % kSlotsPerBlock); }

struct LineageWord {
  template <typename Visit>
  void ForEachSlot(Visit visit) const {
    for (uint64_t rest = bits; rest != 0; rest &= rest - 1) {
      visit(static_cast<QuerySlot>((block * kSlotsPerBlock) + std::countr_zero(rest)));
    }
  }

  uint32_t row = 0;
  uint32_t block = 0;
  uint64_t bits = 0;
};

inline size_t CountBits(std::span<const LineageWord> words) {
  size_t count = 0;
  for (const LineageWord& word : words) count += std::popcount(word.bits);
  return count;
}

class Lineage {
 public:
  // Empties it, for slots in the first `blocks` blocks.
  void Reset(size_t blocks);

  // Rows must come in ascending order. Setting a bit twice is the same as setting it once.
  void Set(uint32_t row, uint32_t block, uint64_t bits) {
    uint32_t& word = latest_word_[block];
    if (word >= words_.size() || words_[word].block != block || words_[word].row != row) {
      word = words_.size();
      words_.push_back({row, block, 0});
    }
    words_[word].bits |= bits;
  }
  void Clear(uint32_t word, QuerySlot slot) { words_[word].bits &= ~BitOf(slot); }

  // Drops the words that have no bits left, and orders the rest by row and then slot.
  void Compact();

  std::span<const LineageWord> words() const { return words_; }

 private:
  void Order(std::span<LineageWord> row);

  std::vector<LineageWord> words_;
  // For each block, where its last word was put. Never cleared: Set checks what it finds there.
  std::vector<uint32_t> latest_word_;
  // For ordering a row's words: a bit for each of its blocks, zero between uses, and their words.
  std::vector<uint64_t> present_;
  std::vector<uint64_t> bits_of_block_;
};

}  // namespace weir
