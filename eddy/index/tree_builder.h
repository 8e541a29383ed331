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
  // Once `stop` is requested it hurries, and the tree is right but slow.
  static Tree Build(std::vector<Entry> entries, const Sample& sample, RowIndexes all_rows,
                    std::stop_token stop);

 private:
  // Where a node stands.
  struct Position {
    Position Below(std::span<const Sample::KeyedRow> keyed, double share) const;

    std::vector<uint32_t> rows;  // Of the sample, that reach it.
    double reach = 1;            // The share of all rows expected to.
    size_t depth = 0;
  };

  TreeBuilder(const Sample& sample, std::stop_token stop)
      : sample_(sample), stop_(std::move(stop)) {}

  Tree::Node BuildNode(std::vector<Entry>& entries, const Position& position);
  Tree::Node BuildList(std::span<const Entry> entries);
  Tree::Branch BuildBranch(const Filing& filing, PassCounter& counter, const Position& position);
  void BuildHash(const Filing& filing, PassCounter& counter, const Position& position,
                 Tree::Branch& branch);
  void BuildCells(const Filing& filing, PassCounter& counter, const Position& position,
                  Tree::Branch& branch);
  void BuildLiterals(const Filing& filing, const Position& position, Tree::Branch& branch);

  const Sample& sample_;
  std::stop_token stop_;
  FilingPlanner planner_;
  Tree tree_;
};

}  // namespace weir
