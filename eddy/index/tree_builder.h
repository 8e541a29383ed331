// Builds the tree of an index from the top down, following the rows of a sample into each node.
#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "eddy/index/filing.h"
#include "eddy/index/tree.h"

namespace weir {

class TreeBuilder {
 public:
  // One of the alternatives of a query's cover.
  struct Item {
    QuerySlot slot;
    Sieve::Atoms atoms;
  };

  // Once `stop` is requested it hurries, and the tree is right but slow.
  static Tree Build(std::span<const Item> items, const Sample& sample, RowIndexes all_rows,
                    std::stop_token stop);

 private:
  // Where a node stands.
  struct Position {
    Position Below(std::span<const Sample::KeyedRow> keyed, double share) const;

    std::vector<uint32_t> rows;  // Of the sample, that reach it.
    double reach = 1;            // The share of all rows expected to.
    size_t depth = 0;
  };

  // A row of the sample at a list.
  struct Visit {
    uint32_t row;
    Tree::Node list;
  };

  TreeBuilder(std::span<const Item> items, const Sample& sample, std::stop_token stop)
      : items_(items), sample_(sample), stop_(std::move(stop)) {}

  Tree::Node BuildNode(std::vector<Entry>& entries, const Position& position);
  Tree::Node BuildList(std::span<const Entry> entries, RowIndexes rows);
  void BuildPostings();
  Sieve ChooseSieve() const;
  Tree::Branch BuildBranch(const Filing& filing, PassCounter& counter, const Position& position);
  void BuildHash(const Filing& filing, PassCounter& counter, const Position& position,
                 Tree::Branch& branch);
  void BuildCells(const Filing& filing, PassCounter& counter, const Position& position,
                  Tree::Branch& branch);
  void BuildLiterals(const Filing& filing, const Position& position, Tree::Branch& branch);

  std::span<const Item> items_;
  const Sample& sample_;
  std::stop_token stop_;
  FilingPlanner planner_;
  Tree tree_;
  std::vector<uint32_t> listed_;  // The item of each posting.
  std::vector<Visit> visits_;
};

}  // namespace weir
