// Gathers the input columns of an operation, each different expression once.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "queries/bind/stateful/rows.h"

namespace weir {

// A call of an aggregate, with expressions where AggregateCall has columns.
struct BoundAggregate {
  uint32_t column = 0;  // That stands for its result.
  AggregateCall call;
  ExprList arguments;
  ExprPtr filter;  // May be null.
  Orderings order;
};

bool SameOrder(const Orderings& a, const Orderings& b);
bool SameCall(const BoundAggregate& a, const BoundAggregate& b);

class InputColumns {
 public:
  // `token` is what asks for the operation.
  InputColumns(const Rows& rows, TokenIndex token) : rows_(rows), token_(token) {}

  // The keys come before any other column.
  uint32_t AddKey(const ExprPtr& expr);
  // For a join, whose inputs have as many keys each, even if some are the same.
  void AppendKey(const ExprPtr& expr);
  uint32_t Add(const ExprPtr& expr);
  std::vector<SortKey> Add(const Orderings& order);
  AggregateCall Add(const BoundAggregate& aggregate);

  size_t size() const { return inputs_.size(); }
  OperatorInput Describe() const;
  // The key to close on, if any is a bound of windows.
  std::optional<uint32_t> FindBoundKey() const;

  // Call one of these, last.
  std::vector<Branch> TakeBranches() { return rows_.Project(std::move(inputs_)); }
  std::shared_ptr<const Operation> Finish(OperatorSpec spec);
  // For an operator whose output begins with its input: the same rows once through it, with its
  // further outputs as the columns `added`. Pruning later drops those that nothing reads.
  Rows PassThrough(OperatorSpec spec, std::span<const uint32_t> added = {});

 private:
  const Rows& rows_;
  TokenIndex token_;
  std::vector<ExprPtr> inputs_;
  uint32_t keys_ = 0;
};

// The place among `keys` of one that is a bound of windows. An end is preferred to a start.
std::optional<uint32_t> FindBound(const Rows& rows, std::span<const ExprPtr> keys);

}  // namespace weir
