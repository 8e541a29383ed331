#include "eddy/filter/filter.h"

#include <algorithm>
#include <iterator>

#include "eddy/filter/condition.h"

namespace weir {
namespace {

using Kind = FilterNode::Kind;

constexpr size_t NodesFor(size_t bytes) {
  return (bytes + sizeof(FilterNode) - 1) / sizeof(FilterNode);
}

size_t SizeOf(const Condition& condition) {
  size_t size = 1 + condition.ranges.size() + NodesFor(condition.literal.size());
  for (const Condition& child : condition.children) size += SizeOf(child);
  return size;
}

// Returns the end of what it wrote.
FilterNode* LayOut(const Condition& condition, FilterNode* node, const FilterNode* parent,
                   bool is_root) {
  FilterNode* next = node + 1;
  std::ranges::copy(condition.ranges, reinterpret_cast<KeyRange*>(next));
  condition.literal.copy(reinterpret_cast<char*>(next), condition.literal.size());
  next += condition.ranges.size() + NodesFor(condition.literal.size());
  for (const Condition& child : condition.children)
    next = LayOut(child, next, is_root ? nullptr : node, false);
  *node = {.term = condition.term,
           .size = static_cast<uint32_t>(next - node),
           .parent_distance = static_cast<uint32_t>(parent == nullptr ? 0 : node - parent),
           .literal_bytes = static_cast<uint16_t>(condition.literal.size()),
           .kind = condition.kind,
           .is_plain = condition.is_plain};
  return next;
}

Condition AsRoot(Condition condition) {
  if (condition.kind != Kind::kAnd && !condition.is_constant()) {
    Condition root = {.is_plain = condition.is_plain};
    root.children.push_back(std::move(condition));
    return root;
  }
  std::vector<Condition>& clauses = condition.children;
  const auto routed = std::ranges::find(clauses, false, &Condition::is_plain);
  if (std::cmp_greater(clauses.end() - routed, FilterNode::kMaxRoutedClauses)) {
    const auto excess = routed + (FilterNode::kMaxRoutedClauses - 1);
    Condition rest = {.is_plain = false, .term = condition.term};
    rest.children.assign(std::make_move_iterator(excess), std::make_move_iterator(clauses.end()));
    clauses.erase(excess, clauses.end());
    clauses.push_back(std::move(rest));
  }
  return condition;
}

}  // namespace

// The identity keys that a filter holds follow its tree. The root has no term, and counts them
// there.
Filter CompileFilter(const ExprPtr& condition, Terms& terms) {
  ConditionBuilder builder(terms);
  Condition root = AsRoot(Translate(condition, /*negated=*/false, builder));
  const std::vector<Key>& held = builder.held_keys();
  root.term = held.size();

  auto nodes = std::make_unique_for_overwrite<FilterNode[]>(SizeOf(root) +
                                                            NodesFor(held.size() * sizeof(Key)));
  std::ranges::copy(held,
                    reinterpret_cast<Key*>(LayOut(root, nodes.get(), nullptr, /*is_root=*/true)));
  return nodes;
}

void ReleaseFilter(Filter filter, Terms& terms) {
  const FilterNode& root = filter[0];
  root.ForEachAtom([&](const FilterNode& atom) { terms.Release(atom.term); });
  for (const Key key : std::span(reinterpret_cast<const Key*>(root.end()), root.term))
    terms.dictionary().Release(key);
}

}  // namespace weir
