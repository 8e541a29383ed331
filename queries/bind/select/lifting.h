// Takes out of a correlated SELECT what reads the outer row. See correlation.h.
#pragma once

#include <vector>

#include "queries/bind/select/calls.h"
#include "queries/bind/select/correlation.h"

namespace weir {

class Lifter {
 public:
  // `outputs` is the select list, to which it adds what the correlation reads.
  Lifter(Correlation& correlation, std::vector<ExprPtr>& outputs, Builder& builder,
         TokenIndex token)
      : correlation_(correlation), outputs_(outputs), builder_(builder), token_(token) {}

  // Takes the terms that read the outer row from WHERE, and from inner joins that nothing is above.
  void TakeTerms(ExprPtr& where, JoinTree& tree);
  bool has_terms() const { return !terms_.empty(); }

  // For a SELECT that treats each row alone.
  void LiftTerms();
  // For any other, which must then run apart for each value of the keys that this returns, as
  // places in the outputs. Throws unless the terms are equalities.
  std::vector<uint32_t> LiftEqualities();

  // The first `count` outputs, in their final terms, are the select list.
  void LiftValues(size_t count);
  // The same, for aggregates with no GROUP BY. `having` may be null.
  void LiftTotals(size_t count, const ExprPtr& having, std::span<const BoundAggregate> aggregates);

 private:
  void TakeTerms(JoinTree& tree);
  // A column for an output with this value.
  ExprPtr Output(const ExprPtr& value);
  // `expr`, reading outputs in place of columns.
  ExprPtr OverOutputs(const ExprPtr& expr, std::span<const BoundAggregate> aggregates = {});

  Correlation& correlation_;
  std::vector<ExprPtr>& outputs_;
  Builder& builder_;
  TokenIndex token_;
  ExprList terms_;
};

}  // namespace weir
