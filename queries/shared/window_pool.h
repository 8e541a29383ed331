// Rewrites windowed aggregates so that as many queries as possible share cells.
//
// Where the aggregates are light and read bare columns, queries with the same keys are pooled: the
// operator gets every column and aggregate that any of them needs, and one range is taken out of
// each filter, for the operator to answer. Any others share only with queries of the same shape.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "queries/plan.h"
#include "queries/shared/stream.h"
#include "stems/windows/window_operator.h"

namespace weir {

// Takes an operation whose spec is WindowGroups.
bool CanBePooled(const Operation& operation);

// The filter of an operation that can be pooled, in two parts.
struct LiftedRange {
  static std::optional<LiftedRange> Of(const Operation& operation);

  ExprPtr rest;
  ExprPtr column;
  WindowMember::Range range;  // But for its column.
};

// A bound that every row passing `having` obeys, where aggregates begin at column
// `first_aggregate`.
std::optional<WindowMember::Guard> GuardOf(const Expr& having, uint32_t first_aggregate);

// The input columns and the aggregates of one WindowOperator.
class WindowPool {
 public:
  WindowPool(WindowOperator& op, size_t columns) : op_(op), first_columns_(columns) {}

  WindowOperator& op() { return op_; }

  // Each returns the thing's number, and adds it if it is new. `column` is one of the stream's.
  uint32_t AddColumn(const ExprPtr& column);
  uint32_t AddAggregate(const AggregateCall& call, const Column& result, Stream& output);

  // Makes the outputs that feed the operator give the columns that were added.
  void Widen(Template& outputs) const;

 private:
  WindowOperator& op_;
  size_t first_columns_;
  std::vector<ExprPtr> added_columns_;
  InternTable<std::monostate> aggregates_;
  std::string key_;
};

}  // namespace weir
