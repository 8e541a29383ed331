#include "stems/ranking/rank_tree.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace weir {
namespace {

constexpr size_t kWidestNode = 32;

// Ranks over `begin`, up to and including `end`.
struct Ranks {
  int64_t size() const { return std::max<int64_t>(end - begin, 0); }

  int64_t begin = 0;
  int64_t end = 0;
};

void VisitExcept(Ranks ranks, Ranks except, std::string_view row, int diff, RankTree::Visit visit) {
  if (except.size() == 0) except = {ranks.end, ranks.end};
  for (int64_t at = ranks.begin; at < std::min(ranks.end, except.begin); ++at)
    visit(row, at + 1, diff);
  for (int64_t at = std::max(ranks.begin, except.end); at < ranks.end; ++at)
    visit(row, at + 1, diff);
}

// The copies of one row, and the weight before them.
struct Standing {
  int64_t before = 0;
  int64_t copies = 0;
};

void VisitDifference(const RankTree::Rules& rules, std::string_view row, Standing was, Standing now,
                     RankTree::Visit visit) {
  if (rules.ranking == Ranking::kRowNumber) {
    const auto shown = [&](Standing standing) {
      return Ranks{std::max(standing.before, rules.begin),
                   std::min(standing.before + standing.copies, rules.end)};
    };
    if (rules.numbered) {
      VisitExcept(shown(was), shown(now), row, -1, visit);
      VisitExcept(shown(now), shown(was), row, 1, visit);
      return;
    }
    was.copies = shown(was).size();
    now.copies = shown(now).size();
  } else {
    for (Standing* standing : {&was, &now}) {
      if (standing->before < rules.begin || standing->before >= rules.end) standing->copies = 0;
    }
  }
  const bool renumbered = rules.numbered && was.before != now.before;
  const int64_t unchanged = renumbered ? 0 : std::min(was.copies, now.copies);
  for (int64_t i = unchanged; i < was.copies; ++i) visit(row, was.before + 1, -1);
  for (int64_t i = unchanged; i < now.copies; ++i) visit(row, now.before + 1, 1);
}

template <typename T>
void MoveTail(std::vector<T>& from, size_t first, std::vector<T>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin() + first),
            std::make_move_iterator(from.end()));
  from.resize(first);
}

// Grows by less than doubling, since most nodes stay at about the size of a limit.
template <typename T>
void InsertAt(std::vector<T>& items, size_t index, T item) {
  if (items.size() == items.capacity()) items.reserve(items.size() + 2 + (items.size() / 2));
  items.insert(items.begin() + index, std::move(item));
}

}  // namespace

size_t RankTree::Node::bytes() const {
  return (entries.capacity() * sizeof(Entry)) + (branches.capacity() * sizeof(Branch)) +
         (branches.size() * sizeof(Node));
}

inline int RankTree::Compare(const Rules& rules, const Place& a, const Place& b) {
  if (const int sign = RowOrder::Compare(a.digest, b.digest); sign != 0) return sign;
  if (a.marker == b.marker && a.row == b.row) return 0;
  if (const int sign = rules.order->Compare(a.row, b.row); sign != 0) return sign;
  if (a.marker || b.marker) return static_cast<int>(a.marker) - static_cast<int>(b.marker);
  return rules.order->BreakTie(a.row, b.row);
}

inline RankTree::Weight RankTree::WeightOf(const Rules& rules, const Entry& entry) {
  if (rules.ranking != Ranking::kRowNumber && !entry.marker) return {};
  if (rules.ranking != Ranking::kDenseRank) return {entry.copies, entry.shown_copies};
  return {entry.copies > 0 ? 1 : 0, entry.shown_copies > 0 ? 1 : 0};
}

void RankTree::Summarize(const Rules& rules, Branch& branch) {
  branch.weight = {};
  const auto add = [&](Weight weight) {
    branch.weight.now += weight.now;
    branch.weight.shown += weight.shown;
  };
  for (const Entry& entry : branch.node->entries) add(WeightOf(rules, entry));
  for (const Branch& child : branch.node->branches) add(child.weight);
  if (branch.node->size() > 0) branch.last = branch.node->last();
}

RowOrder::Prefix RankTree::Cutoff(const Rules& rules) const {
  return rules.retracts || empty() || weight_ < rules.end ? kNoCutoff : root_.last().digest.first;
}

void RankTree::Prefetch(const Node& node) {
  for (const Entry& entry : node.entries) __builtin_prefetch(&entry);
}

void RankTree::Add(const Rules& rules, std::string_view row, int64_t copies) {
  const Place place{rules.order->DigestOf(row), row};
  if (!rules.retracts && !empty() && weight_ >= rules.end &&
      Compare(rules, place, root_.last()) > 0) {
    return;
  }
  AddToRoot(rules, place, copies);
  if (rules.ranking != Ranking::kRowNumber) AddToRoot(rules, {place.digest, row, true}, copies);
}

void RankTree::AddToRoot(const Rules& rules, const Place& place, int64_t copies) {
  weight_ += AddTo(rules, root_, place, copies);
  if (root_.size() <= kWidestNode) return;
  auto old_root = std::make_unique<Node>(std::exchange(root_, {}));
  root_.branches.push_back({.node = std::move(old_root), .changed = true});
  bytes_ += root_.bytes();
  Split(rules, root_, 0);
}

int64_t RankTree::AddTo(const Rules& rules, Node& node, const Place& place, int64_t copies) {
  const auto precedes = [&](const auto& item) { return Compare(rules, item.place(), place) < 0; };
  if (!node.branches.empty()) {
    const auto branch =
        std::partition_point(node.branches.begin(), node.branches.end() - 1, precedes);
    const int64_t added = AddTo(rules, *branch->node, place, copies);
    branch->weight.now += added;
    branch->last = branch->node->last();
    branch->changed = true;
    if (branch->node->size() > kWidestNode) Split(rules, node, branch - node.branches.begin());
    return added;
  }
  Prefetch(node);
  const size_t index = std::ranges::partition_point(node.entries, precedes) - node.entries.begin();
  if (index == node.entries.size() || Compare(rules, node.entries[index].place(), place) != 0) {
    bytes_ -= node.bytes();
    InsertAt(node.entries, index,
             {.digest = place.digest, .row = HeldRow(place.row), .marker = place.marker});
    bytes_ += node.bytes() + place.row.size();
  }
  Entry& entry = node.entries[index];
  const int64_t was = WeightOf(rules, entry).now;
  entry.copies += copies;
  return WeightOf(rules, entry).now - was;
}

void RankTree::Split(const Rules& rules, Node& parent, size_t index) {
  Node& left = *parent.branches[index].node;
  Branch right{.node = std::make_unique<Node>(), .changed = true};
  bytes_ -= parent.bytes() + left.bytes();
  MoveTail(left.entries, left.entries.size() / 2, right.node->entries);
  MoveTail(left.branches, left.branches.size() / 2, right.node->branches);
  left.entries.shrink_to_fit();
  bytes_ += left.bytes() + right.node->bytes();
  Summarize(rules, parent.branches[index]);
  Summarize(rules, right);
  InsertAt(parent.branches, index + 1, std::move(right));
  bytes_ += parent.bytes();
}

void RankTree::ForEachChange(const Rules& rules, Visit visit) const {
  Walk(rules, root_, {}, false, visit);
}

void RankTree::ForEachRow(const Rules& rules, Visit visit) const {
  Walk(rules, root_, {}, true, visit);
}

// With `afresh`, as if nothing had been shown.
void RankTree::Walk(const Rules& rules, const Node& node, Weight before, bool afresh, Visit visit) {
  const auto pass = [&](Weight weight) {
    before.now += weight.now;
    before.shown += weight.shown;
  };
  for (const Entry& entry : node.entries) {
    const int64_t shown = afresh ? 0 : entry.shown_copies;
    if (!entry.marker && (shown != entry.copies || before.shown != before.now)) {
      VisitDifference(rules, entry.row.view(), {before.shown, shown}, {before.now, entry.copies},
                      visit);
    }
    pass(WeightOf(rules, entry));
  }
  const auto outside = [&](int64_t from, int64_t weight) {
    return from >= rules.end || from + weight < rules.begin;
  };
  const auto inside = [&](int64_t from, int64_t weight) {
    return from >= rules.begin && from + weight < rules.end;
  };
  for (const Branch& branch : node.branches) {
    const auto [now, shown] = branch.weight;
    const bool hidden = outside(before.now, now) && (afresh || outside(before.shown, shown));
    const bool alike = before.now == before.shown ||
                       (!rules.numbered && inside(before.now, now) && inside(before.shown, shown));
    if (!hidden && (afresh || branch.changed || !alike)) {
      Walk(rules, *branch.node, before, afresh, visit);
    }
    pass(branch.weight);
  }
}

void RankTree::Commit(const Rules& rules) {
  CommitNode(rules, root_, 0);
  while (root_.branches.size() == 1) {
    bytes_ -= root_.bytes();
    const std::unique_ptr<Node> child = std::move(root_.branches.front().node);
    root_ = std::move(*child);
  }
  weight_ = 0;
  for (const Entry& entry : root_.entries) weight_ += WeightOf(rules, entry).now;
  for (const Branch& branch : root_.branches) weight_ += branch.weight.now;
}

// Drops the rows that have gone or can never be shown, and joins nodes that have become small.
void RankTree::CommitNode(const Rules& rules, Node& node, int64_t before) {
  const auto past_end = [&](int64_t weight) { return !rules.retracts && weight >= rules.end; };
  for (Entry& entry : node.entries) {
    if (past_end(before)) entry.copies = 0;
    before += WeightOf(rules, entry).now;
    entry.shown_copies = entry.copies;
    if (entry.copies == 0) bytes_ -= entry.row.bytes();
  }
  std::erase_if(node.entries, [](const Entry& entry) { return entry.copies == 0; });
  if (node.branches.empty()) return;

  Branch* previous = nullptr;
  for (Branch& branch : node.branches) {
    const int64_t after = before + branch.weight.now;
    if (std::exchange(branch.changed, false) || past_end(after)) {
      CommitNode(rules, *branch.node, before);
      Summarize(rules, branch);
      if (previous != nullptr && previous->node->size() + branch.node->size() <= kWidestNode / 2) {
        Join(rules, *previous, branch);
      }
      if (branch.node->size() == 0) {
        bytes_ -= sizeof(Node) + branch.node->bytes();
        branch.node = nullptr;
      }
    }
    if (branch.node != nullptr) previous = &branch;
    before = after;
  }
  std::erase_if(node.branches, [](const Branch& branch) { return branch.node == nullptr; });
}

void RankTree::Join(const Rules& rules, Branch& left, Branch& right) {
  bytes_ -= left.node->bytes() + right.node->bytes();
  MoveTail(right.node->entries, 0, left.node->entries);
  MoveTail(right.node->branches, 0, left.node->branches);
  bytes_ += left.node->bytes() + right.node->bytes();
  Summarize(rules, left);
}

void RankTree::SaveNode(const Node& node, ByteWriter& out) {
  for (const Entry& entry : node.entries) {
    if (entry.marker) continue;
    out.Write(entry.copies);
    out.WriteBytes(entry.row.view());
  }
  for (const Branch& branch : node.branches) SaveNode(*branch.node, out);
}

void RankTree::Save(ByteWriter& out) const {
  SaveNode(root_, out);
  out.Write(int64_t{0});
}

void RankTree::Load(const Rules& rules, ByteReader& in) {
  while (const auto copies = in.Read<int64_t>()) {
    Add(rules, in.ReadBytes(), copies);
  }
  Commit(rules);
}

}  // namespace weir
