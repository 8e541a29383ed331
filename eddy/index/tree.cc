#include "eddy/index/tree.h"

#include <algorithm>

namespace weir {

void Tree::Probe(BatchKeys& keys, Scratch& scratch, Candidates& candidates) const {
  sieve_.Sign(keys, scratch.signatures);
  scratch.next_level.clear();
  const uint32_t rows = keys.batch().size;
  if (root_.has_branches) {
    // A branch at a time, which the processor predicts better than a row at a time.
    scratch.next_level.resize(size_t{rows} * root_.count);
    for (uint32_t i = 0; i < root_.count; ++i) {
      for (uint32_t row = 0; row < rows; ++row)
        scratch.next_level[(i * rows) + row] = {row, root_.first + i};
    }
  } else {
    for (uint32_t row = 0; row < rows; ++row) Enter(root_, row, scratch, candidates);
  }
  while (!scratch.next_level.empty()) {
    scratch.level.swap(scratch.next_level);
    scratch.next_level.clear();
    scratch.searches.clear();
    scratch.lookups.clear();
    scratch.hits.clear();
    scratch.hit_origins.clear();
    for (const Descent descent : scratch.level) Descend(descent, keys, scratch, candidates);
    FinishLookups(scratch, candidates);
    FinishSearches(scratch, candidates);
  }
}

[[gnu::always_inline]] inline void Tree::Enter(const Node& node, uint32_t row, Scratch& scratch,
                                               Candidates& candidates) const {
  if (node.has_branches) {
    __builtin_prefetch(&branches_[node.first]);
    for (uint32_t i = 0; i < node.count; ++i) scratch.next_level.push_back({row, node.first + i});
  } else if (node.count > 0) {
    candidates.runs.push_back({row, node.count, &postings_[node.first], scratch.signatures[row]});
  }
}

[[gnu::always_inline]] inline void Tree::Descend(Descent descent, BatchKeys& keys, Scratch& scratch,
                                                 Candidates& candidates) const {
  const uint32_t row = descent.row;
  const Branch& branch = branches_[descent.branch];
  if (!branch.access) return Enter(branch.everything, row, scratch, candidates);
  const KeyColumn& column = keys.Get(branch.term);
  if (column.states[row] != RowState::kValue) {
    if (IsError(column.states[row])) Enter(branch.everything, row, scratch, candidates);
    return;
  }
  switch (*branch.access) {
    case Access::kHash:
      scratch.lookups.push_back({column.keys[row], branch.table, row});
      break;
    case Access::kCells:
      scratch.searches.push_back({column.keys[row], branch.first_cell, branch.cell_count, row});
      break;
    case Access::kLiterals:
      FindLiterals(branch, column.texts[row], row, scratch);
      break;
  }
}

void Tree::FindLiterals(const Branch& branch, Text text, uint32_t row, Scratch& scratch) const {
  // A literal that a long text repeats must not bring in its queries each time.
  constexpr size_t kFewHits = 16;
  const size_t first = scratch.hits.size();
  finders_[branch.finder].Search(text, scratch.hits);
  if (scratch.hits.size() - first > kFewHits) {
    for (const Key key : LiteralFinder::DistinctKeys(std::span(scratch.hits).subspan(first)))
      scratch.lookups.push_back({key, branch.table, row});
    scratch.hits.resize(first);
  }
  while (scratch.hit_origins.size() < scratch.hits.size())
    scratch.hit_origins.push_back({0, branch.table, row});
}

void Tree::FinishLookups(Scratch& scratch, Candidates& candidates) const {
  for (size_t i = 0; i < scratch.hits.size(); ++i) {
    const Lookup origin = scratch.hit_origins[i];
    scratch.hits[i].ForEachKey(
        [&](Key key) { scratch.lookups.push_back({key, origin.table, origin.row}); });
  }

  constexpr size_t kAhead = 24;
  const std::span<const Lookup> lookups = scratch.lookups;
  for (size_t i = 0; i < lookups.size(); ++i) {
    if (i + kAhead < lookups.size())
      tables_[lookups[i + kAhead].table].Prefetch(lookups[i + kAhead].key);
    Enter(tables_[lookups[i].table].Find(lookups[i].key), lookups[i].row, scratch, candidates);
  }
}

// Binary searches without branches, a step of each by turns.
void Tree::FinishSearches(Scratch& scratch, Candidates& candidates) const {
  const Key* starts = cell_starts_.data();
  for (uint32_t widest = ~0U; widest > 1;) {
    widest = 0;
    for (Search& search : scratch.searches) {
      const uint32_t half = search.count / 2;
      search.first += half & -static_cast<uint32_t>(starts[search.first + half] <= search.key);
      search.count -= half;
      widest |= search.count;
    }
  }
  for (const Search& search : scratch.searches) __builtin_prefetch(&cell_nodes_[search.first]);
  for (const Search& search : scratch.searches)
    Enter(cell_nodes_[search.first], search.row, scratch, candidates);
}

std::set<Tree::Path> Tree::PathsTo(QuerySlot slot) const {
  std::set<Path> paths;
  Path path;
  FindPaths(root_, slot, path, paths);
  return paths;
}

void Tree::FindPaths(const Node& node, QuerySlot slot, Path& path, std::set<Path>& paths) const {
  if (!node.has_branches) {
    for (const Posting& posting : std::span(postings_).subspan(node.first, node.count)) {
      if (posting.slot == slot) paths.insert(path);
    }
    return;
  }
  for (const Branch& branch : std::span(branches_).subspan(node.first, node.count)) {
    if (!branch.access) {
      FindPaths(branch.everything, slot, path, paths);
      continue;
    }
    path.emplace_back(*branch.access, branch.term);
    if (branch.access == Access::kCells) {
      for (const Node& child : std::span(cell_nodes_).subspan(branch.first_cell, branch.cell_count))
        FindPaths(child, slot, path, paths);
    } else {
      for (const auto& [key, child] : tables_[branch.table].buckets())
        FindPaths(child, slot, path, paths);
    }
    path.pop_back();
  }
}

}  // namespace weir
