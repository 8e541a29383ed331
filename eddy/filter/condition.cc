#include "eddy/filter/condition.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "eddy/index/literal_finder.h"

namespace weir {

Condition ConditionBuilder::Ranges(const ExprPtr& expr, Keying keying, KeyRanges ranges) {
  const TermId term = terms_.Acquire(expr, keying);
  return {.kind = Condition::Kind::kRanges,
          .is_plain = terms_[term].is_column,
          .term = term,
          .ranges = std::move(ranges)};
}

Condition ConditionBuilder::Literal(const ExprPtr& expr, std::string literal) {
  const TermId term = terms_.Acquire(expr, Keying::kContents);
  // Any part of a required literal is required too. Paths and addresses differ most at their ends.
  literal.erase(0, literal.size() - std::min(literal.size(), LiteralFinder::kMaxLiteralBytes));
  return {.kind = Condition::Kind::kLiteral,
          .is_plain = terms_[term].is_column,
          .term = term,
          .literal = std::move(literal)};
}

Key ConditionBuilder::IdentityKey(Datum constant) {
  const Key key = terms_.dictionary().Acquire(constant);
  if (Dictionary::NeedsRelease(key)) held_keys_.push_back(key);
  return key;
}

Condition ConditionBuilder::Connect(Condition::Kind kind, std::vector<Condition> parts) {
  const auto decides = [kind](const Condition& part) {
    return part.is_constant() && part.kind != kind;
  };
  if (const auto decisive = std::ranges::find_if(parts, decides); decisive != parts.end()) {
    for (const Condition& part : parts) Discard(part);
    return {.kind = decisive->kind};
  }

  Condition result = {.kind = kind};
  result.children.reserve(parts.size());
  for (Condition& part : parts) {
    if (part.kind == kind) {
      std::ranges::move(part.children, std::back_inserter(result.children));
    } else {
      result.children.push_back(std::move(part));
    }
  }
  MergeRanges(result);
  if (result.children.size() == 1) return std::move(result.children.front());
  if (!result.children.empty()) {
    result.is_plain = result.children.back().is_plain;
    result.term = result.children.back().term;
  }
  return result;
}

// Sorting puts the cheap children first, and the ranges of one term side by side.
void ConditionBuilder::MergeRanges(Condition& parent) {
  const auto order = [](const Condition& child) {
    // A literal on an expression guards a costlier test of that expression, and so goes before it.
    const int cost = child.kind == Condition::Kind::kRanges ? (child.is_plain ? 0 : 2)
                                                            : (child.is_atom() ? 1 : 3);
    return std::tuple(!child.is_plain, cost, child.term);
  };
  std::vector<Condition>& children = parent.children;
  if (!std::ranges::is_sorted(children, {}, order)) std::ranges::sort(children, {}, order);

  // An intersection is the complement of the union of the complements.
  const auto orient = [&](const KeyRanges& ranges) {
    return parent.kind == Condition::Kind::kAnd ? Complement(ranges) : ranges;
  };
  auto kept = children.begin();
  for (auto first = children.begin(); first != children.end(); ++kept) {
    const auto last = std::find_if(first + 1, children.end(), [&](const Condition& child) {
      return child.kind != Condition::Kind::kRanges || order(child) != order(*first);
    });
    if (last - first > 1) {
      KeyRanges all;
      for (auto child = first; child != last; ++child) {
        const KeyRanges ranges = orient(child->ranges);
        all.insert(all.end(), ranges.begin(), ranges.end());
        if (child != first) terms_.Release(child->term);
      }
      Normalize(all);
      first->ranges = orient(all);
    }
    if (kept != first) *kept = std::move(*first);
    first = last;
  }
  children.erase(kept, children.end());
}

void ConditionBuilder::Discard(const Condition& condition) {
  if (condition.is_atom()) terms_.Release(condition.term);
  for (const Condition& child : condition.children) Discard(child);
}

}  // namespace weir
