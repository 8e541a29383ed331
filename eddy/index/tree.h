// The index of a grouped filter: a tree that a row descends by its keys, to lists of queries.
//
// A node has one branch for each term that its queries are filed under, and a row takes them all. A
// branch is a hash table, a run of cells that divide the keys, or a set of literals, and each of
// its buckets is another node. So a price alert lies under its symbol and then a cell of prices,
// and a geofence under a cell of latitudes and then one of longitudes.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "eddy/filter/batch_keys.h"
#include "eddy/index/candidates.h"
#include "eddy/index/key_table.h"
#include "eddy/index/literal_finder.h"
#include "eddy/index/sample.h"
#include "eddy/index/sieve.h"

namespace weir {

// Immutable once TreeBuilder has made it, and shared by all workers.
class Tree {
 public:
  // A row on its way into a branch.
  struct Descent {
    uint32_t row;
    uint32_t branch;
  };
  // A search among cells: the row's cell is one of the `count` from `first`.
  struct Search {
    Key key;
    uint32_t first;
    uint32_t count;
    uint32_t row;
  };
  // A key to find in a hash table.
  struct Lookup {
    Key key;
    uint32_t table;
    uint32_t row;
  };
  // One worker's memory, kept from batch to batch.
  struct Scratch {
    std::vector<Descent> level;
    std::vector<Descent> next_level;
    std::vector<Search> searches;
    std::vector<Lookup> lookups;
    std::vector<LiteralFinder::Hit> hits;
    std::vector<Lookup> hit_origins;  // The table and row of each hit.
    std::vector<Signature> signatures;
  };

  // Adds every query whose cover holds or fails on a row, and perhaps others. The batch descends a
  // level at a time, so that the cache misses of its rows overlap.
  void Probe(BatchKeys& keys, Scratch& scratch, Candidates& candidates) const;

  // The ways down to one query. It visits the whole tree.
  using Path = std::vector<std::pair<Access, TermId>>;
  std::set<Path> PathsTo(QuerySlot slot) const;

 private:
  friend class TreeBuilder;

  // Either a list of queries or a run of branches.
  struct Node {
    bool empty() const { return count == 0; }

    uint32_t first = 0;
    uint32_t count : 31 = 0;
    bool has_branches : 1 = false;
  };

  struct Branch {
    // The queries of a node that are filed under no term form a branch with no access.
    std::optional<Access> access;
    TermId term = 0;
    uint32_t table = 0;   // For a hash, and for literals.
    uint32_t finder = 0;  // For literals.
    uint32_t first_cell = 0;
    uint32_t cell_count = 0;
    // For a row on which the term fails, and for every row if there is no term.
    Node everything;
  };

  void Enter(const Node& node, uint32_t row, Scratch& scratch, Candidates& candidates) const;
  void Descend(Descent descent, BatchKeys& keys, Scratch& scratch, Candidates& candidates) const;
  void FindLiterals(const Branch& branch, Text text, uint32_t row, Scratch& scratch) const;
  void FinishLookups(Scratch& scratch, Candidates& candidates) const;
  void FinishSearches(Scratch& scratch, Candidates& candidates) const;
  void FindPaths(const Node& node, QuerySlot slot, Path& path, std::set<Path>& paths) const;

  Node root_;
  std::vector<Branch> branches_;
  std::vector<Posting> postings_;
  std::vector<KeyTable<Node>> tables_;
  std::vector<Key> cell_starts_;
  std::vector<Node> cell_nodes_;
  std::vector<LiteralFinder> finders_;
  Sieve sieve_;
};

}  // namespace weir
