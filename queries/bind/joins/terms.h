// The terms of a join's condition, each with the columns that it reads.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <vector>

#include "core/expressions/expr.h"

namespace weir {

class ColumnSet {
 public:
  static ColumnSet Range(uint32_t first, size_t count);
  static ColumnSet ReadBy(const Expr& expr);

  void Add(uint32_t column);
  void Add(const ColumnSet& other);
  void AddReadBy(const Expr& expr);
  void AddReadBy(std::span<const ExprPtr> exprs);

  bool empty() const { return words_.empty(); }
  bool Has(uint32_t column) const;
  bool Covers(const ColumnSet& other) const;
  bool Meets(const ColumnSet& other) const;
  // In ascending order.
  absl::InlinedVector<uint32_t, 16> List() const;

 private:
  absl::InlinedVector<uint64_t, 2> words_;  // The last is not zero.
};

ColumnSet operator|(ColumnSet a, const ColumnSet& b);

struct ConditionTerm {
  ExprPtr expr;
  ColumnSet columns;
};
using ConditionTerms = std::vector<ConditionTerm>;

// Adds each of the terms that must hold for `condition` to.
void AddTerms(const ExprPtr& condition, ConditionTerms& terms);
// Moves out of `terms` those that pass the test, or that read only these columns.
ConditionTerms TakeTerms(ConditionTerms& terms, absl::FunctionRef<bool(const ConditionTerm&)> test);
ConditionTerms TakeTerms(ConditionTerms& terms, const ColumnSet& columns);
ColumnSet ColumnsOf(const ConditionTerms& terms);
ExprPtr AllOf(const ConditionTerms& terms);

bool IsTrue(const Expr& condition);

}  // namespace weir
