#include "eddy/lineage.h"

#include <algorithm>

namespace weir {

void Lineage::Reset(size_t blocks) {
  words_.clear();
  if (latest_word_.size() < blocks) latest_word_.resize(blocks);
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
    if (end - begin > 1) std::ranges::sort(begin, end, {}, &LineageWord::block);
    begin = end;
  }
}

}  // namespace weir
