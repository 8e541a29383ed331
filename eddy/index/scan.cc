#include "eddy/index/scan.h"

#include <algorithm>

namespace weir {
namespace {

// Sets `bit` for the rows on which the atom holds or fails.
void Mark(const FilterNode& atom, const KeyColumn& keys, uint64_t bit, std::span<uint64_t> bits) {
  const auto mark = [&](auto accepts) {
    for (uint32_t row = 0; row < bits.size(); ++row) {
      const RowState state = keys.states[row];
      bits[row] |= (state == RowState::kValue ? accepts(row) : IsError(state)) ? bit : 0;
    }
  };
  if (atom.kind == FilterNode::Kind::kRanges && atom.ranges().size() == 1) {
    mark([range = atom.ranges()[0], values = keys.keys](uint32_t row) {
      return range.Contains(values[row]);
    });
  } else {
    mark([&](uint32_t row) { return atom.Accepts(keys, row); });
  }
}

}  // namespace

void Scan::Probe(BatchKeys& keys, Candidates& candidates) const {
  if (entries_.empty()) return;
  std::vector<uint64_t> bits(keys.batch().size);
  Arena arena;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const uint32_t block = BlockOf(entry->slot);
    for (; entry != entries_.end() && BlockOf(entry->slot) == block; ++entry) {
      const TermId term = entry->atom->term;
      arena.Reset();
      Mark(*entry->atom,
           keys.terms()[term].is_shared ? keys.Get(term)
                                        : keys.terms().Compute(term, keys.batch(), arena),
           BitOf(entry->slot), bits);
    }
    for (uint32_t row = 0; row < bits.size(); ++row) {
      if (bits[row] != 0) candidates.words.push_back({row, block, std::exchange(bits[row], 0)});
    }
  }
}

std::vector<TermId> Scan::TermsOf(QuerySlot slot) const {
  std::vector<TermId> terms;
  for (const Entry& entry : std::ranges::equal_range(entries_, slot, {}, &Entry::slot))
    terms.push_back(entry.atom->term);
  return terms;
}

}  // namespace weir
