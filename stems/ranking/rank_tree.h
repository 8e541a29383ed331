// The rows of one key in order, which can say how a range of their ranks has changed.
//
// It is a B-tree in which every row has a weight, and a row's rank is one more than the weight
// before it. Each branch knows its weight now and as it was last shown, so the search for
// differences enters only branches that have changed, or whose rows have crossed an end of the
// range. For row_number, a row weighs as many as it has copies. For the other rankings rows weigh
// nothing, and each set of peers is followed by a marker that carries its weight.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "stems/held/row_order.h"
#include "stems/ranking/held_row.h"
#include "stems/specs.h"

namespace weir {

class RankTree {
 public:
  // Rows are shown if their rank is over `begin` and at most `end`.
  struct Rules {
    const RowOrder* order = nullptr;
    Ranking ranking = Ranking::kRowNumber;
    bool numbered = false;  // Whether a row whose rank changes counts as changed.
    bool retracts = false;  // If not, rows past `end` can never be shown again, and are dropped.
    int64_t begin = 0;
    int64_t end = 0;
  };
  // Takes one copy of a row, its rank and its diff.
  using Visit = absl::FunctionRef<void(std::string_view, int64_t, int)>;

  static constexpr RowOrder::Prefix kNoCutoff = std::numeric_limits<RowOrder::Prefix>::max();

  void Add(const Rules& rules, std::string_view row, int64_t copies);
  // Add would ignore a row with a greater prefix.
  RowOrder::Prefix Cutoff(const Rules& rules) const;

  // Of the memory that Add reads first.
  void Prefetch() const { Prefetch(root_); }

  // The net changes to the rows shown since the last Commit, in order of rank.
  void ForEachChange(const Rules& rules, Visit visit) const;
  void Commit(const Rules& rules);
  // The rows to be shown, as additions, in order of rank.
  void ForEachRow(const Rules& rules, Visit visit) const;

  // The rest is for a tree that is committed.
  bool empty() const { return root_.size() == 0; }
  size_t bytes() const { return sizeof(RankTree) + bytes_; }
  void Save(ByteWriter& out) const;
  void Load(const Rules& rules, ByteReader& in);

 private:
  struct Place {
    RowOrder::Digest digest;
    std::string_view row;
    bool marker = false;
  };
  // A marker has a copy of one of its peers, and counts them all.
  struct Entry {
    Place place() const { return {digest, row.view(), marker}; }

    RowOrder::Digest digest;
    HeldRow row;
    int64_t copies = 0;
    int64_t shown_copies = 0;
    bool marker = false;
  };
  // Now, and at the last Commit.
  struct Weight {
    int64_t now = 0;
    int64_t shown = 0;
  };
  struct Node;
  struct Branch {
    const Place& place() const { return last; }

    Place last;
    std::unique_ptr<Node> node;
    Weight weight;
    bool changed = false;
  };
  // A leaf has no branches, and any other node has no entries.
  struct Node {
    size_t size() const { return entries.size() + branches.size(); }
    Place last() const { return branches.empty() ? entries.back().place() : branches.back().last; }
    size_t bytes() const;

    std::vector<Entry> entries;
    std::vector<Branch> branches;
  };

  static void Prefetch(const Node& node);
  static int Compare(const Rules& rules, const Place& a, const Place& b);
  static Weight WeightOf(const Rules& rules, const Entry& entry);
  static void Summarize(const Rules& rules, Branch& branch);
  static void Walk(const Rules& rules, const Node& node, Weight before, bool afresh, Visit visit);
  static void SaveNode(const Node& node, ByteWriter& out);

  void AddToRoot(const Rules& rules, const Place& place, int64_t copies);
  // Returns the weight that it added.
  int64_t AddTo(const Rules& rules, Node& node, const Place& place, int64_t copies);
  void Split(const Rules& rules, Node& parent, size_t index);
  void CommitNode(const Rules& rules, Node& node, int64_t before);
  void Join(const Rules& rules, Branch& left, Branch& right);

  Node root_;
  int64_t weight_ = 0;
  size_t bytes_ = 0;
};

}  // namespace weir
