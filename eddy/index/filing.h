// Decides, for one node of the tree, which atom of each alternative to file it under.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <vector>

#include "eddy/index/sample.h"
#include "eddy/lineage.h"

namespace weir {

// An alternative of a cover, on its way down the tree.
struct Entry {
  const FilterNode* const* atoms;
  uint32_t item;   // Which one it is.
  uint8_t unused;  // A bit for each atom that it has not been filed under above.
  uint8_t copies;  // About how many places the levels above have put it in.
};

// The entries that go into one branch, each with the atom that it goes by.
struct Filing {
  struct Member {
    Entry entry;  // As it is below the branch.
    const FilterNode* atom;
    float pass_rate;
  };

  Access access;
  TermId term;
  std::vector<Member> members;
};

class FilingPlanner {
 public:
  // `counter` judges by the rows that reach the node, which are a share `reach` of all. Entries
  // that are not worth filing under any atom are added to `unfiled`.
  std::vector<Filing> Plan(std::span<const Entry> entries, PassCounter& counter, size_t depth,
                           double reach, std::vector<Entry>& unfiled);

 private:
  struct Totals {
    double passed = 0;
    double tried = 0;
  };
  class Node;

  // By depth, term and access. Few sampled rows reach a deep node, so it borrows from the nodes
  // that were planned before it: a price alert is rare for a rare symbol as it is for a common one.
  absl::flat_hash_map<std::tuple<size_t, TermId, Access>, Totals> totals_;
};

}  // namespace weir
