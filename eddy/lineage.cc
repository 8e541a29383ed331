#include "eddy/lineage.h"

#include <algorithm>
#include <utility>

namespace weir {

void Lineage::Reset(size_t blocks) {
  words_.clear();
  if (latest_word_.size() >= blocks) return;
  latest_word_.resize(blocks);
  bits_of_block_.resize(blocks);
  present_.resize((blocks / 64) + 1);
}

void Lineage::Compact() {
  size_t kept = 0;
  for (const LineageWord word : words_) {
    words_[kept] = word;
    kept += word.bits != 0 ? 1 : 0;
  }
  words_.resize(kept);

  for (auto begin = words_.begin(); begin != words_.end();) {
    const auto end = std::find_if(begin, words_.end(),
                                  [&](const LineageWord& word) { return word.row != begin->row; });
    if (end - begin > 1) Order({begin, end});
    begin = end;
  }
}

void Lineage::Order(std::span<LineageWord> row) {
  // Reading the blocks back from a bitmap beats comparing them, unless the bitmap is mostly zeros.
  if (row.size() * 16 < present_.size()) {
    std::ranges::sort(row, {}, &LineageWord::block);
    return;
  }
  for (const LineageWord& word : row) {
    present_[word.block / 64] |= uint64_t{1} << (word.block % 64);
    bits_of_block_[word.block] = word.bits;
  }
  auto word = row.begin();
  for (uint32_t i = 0; word != row.end(); ++i) {
    for (uint64_t blocks = std::exchange(present_[i], 0); blocks != 0;
         blocks &= blocks - 1, ++word) {
      word->block = (i * 64) + std::countr_zero(blocks);
      word->bits = bits_of_block_[word->block];
    }
  }
}

}  // namespace weir
