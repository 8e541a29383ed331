// A filter on its way from an expression to its final layout.
#pragma once

#include <string>
#include <vector>

#include "core/expressions/expr.h"
#include "eddy/filter/filter.h"

namespace weir {

struct Condition {
  using Kind = FilterNode::Kind;

  // An AND of nothing is true, and an OR of nothing is false.
  bool is_constant() const { return !is_atom() && children.empty(); }
  bool is_atom() const { return kind >= Kind::kRanges; }

  Kind kind = Kind::kAnd;
  bool is_plain = true;
  TermId term = 0;
  KeyRanges ranges;
  std::string literal;
  std::vector<Condition> children;
};

// Builds conditions in their simplest form: no constant below the root, no AND directly in an AND
// or OR in an OR, one set of ranges for each term among siblings, and the cheap siblings first.
// Each atom in a result holds one use of its term.
class ConditionBuilder {
 public:
  explicit ConditionBuilder(Terms& terms) : terms_(terms) {}

  Condition Ranges(const ExprPtr& expr, Keying keying, KeyRanges ranges);
  Condition Literal(const ExprPtr& expr, std::string literal);
  Condition Connect(Condition::Kind kind, std::vector<Condition> parts);

  Key IdentityKey(Datum constant);
  // The identity keys given so far that the finished filter must release.
  const std::vector<Key>& held_keys() const { return held_keys_; }

 private:
  void MergeRanges(Condition& parent);
  void Discard(const Condition& condition);

  Terms& terms_;
  std::vector<Key> held_keys_;
};

// The condition under which `predicate` is true or, if `negated`, false.
Condition Translate(const ExprPtr& predicate, bool negated, ConditionBuilder& builder);

}  // namespace weir
