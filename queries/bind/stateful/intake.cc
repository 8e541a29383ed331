#include "queries/bind/stateful/intake.h"

#include <algorithm>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/clocks.h"
#include "queries/bind/stateful/operations.h"

namespace weir {
namespace {

constexpr size_t kUsualInputs = 4;

bool SameOrBothNull(const ExprPtr& a, const ExprPtr& b) {
  return a && b ? SameExpr(*a, *b) : a == b;
}

}  // namespace

bool SameOrder(const Orderings& a, const Orderings& b) {
  return std::ranges::equal(a, b, [](const Ordering& x, const Ordering& y) {
    return x.descending == y.descending && x.nulls_first == y.nulls_first &&
           SameExpr(*x.value, *y.value);
  });
}

bool SameCall(const BoundAggregate& a, const BoundAggregate& b) {
  return a.call.function == b.call.function && a.call.distinct == b.call.distinct &&
         std::ranges::equal(a.arguments, b.arguments, SameOrBothNull) &&
         std::ranges::equal(a.call.constants, b.call.constants, SameValue) &&
         SameOrBothNull(a.filter, b.filter) && SameOrder(a.order, b.order);
}

uint32_t InputColumns::AddKey(const ExprPtr& expr) {
  const uint32_t column = Add(expr);
  keys_ = inputs_.size();
  return column;
}

void InputColumns::AppendKey(const ExprPtr& expr) {
  inputs_.reserve(kUsualInputs);
  inputs_.push_back(expr);
  ++keys_;
}

OperatorInput InputColumns::Describe() const {
  OperatorInput input{.keys = keys_, .retracts = rows_.changes()};
  input.types.reserve(inputs_.size());
  for (const ExprPtr& column : inputs_) input.types.push_back(column->type);
  return input;
}

uint32_t InputColumns::Add(const ExprPtr& expr) {
  if (const auto same = FindSame(inputs_, *expr, rows_.builder(), token_)) return *same;
  if (inputs_.empty()) inputs_.reserve(kUsualInputs);
  inputs_.push_back(expr);
  return inputs_.size() - 1;
}

std::vector<SortKey> InputColumns::Add(const Orderings& order) {
  std::vector<SortKey> keys;
  for (const Ordering& key : order) {
    keys.push_back({Add(key.value), key.descending, key.nulls_first});
  }
  return keys;
}

AggregateCall InputColumns::Add(const BoundAggregate& aggregate) {
  // A row that FILTER excludes must not fail for what the aggregate would have read of it.
  const auto add = [&](const ExprPtr& value) {
    if (!aggregate.filter || !rows_.CanFail(*value)) return Add(value);
    return Add(
        MakeNode(Expr::Kind::kCase, value->type, {aggregate.filter, value, MakeNull(value->type)}));
  };
  AggregateCall call = aggregate.call;
  for (const ExprPtr& argument : aggregate.arguments) call.arguments.push_back(add(argument));
  for (const Ordering& key : aggregate.order) {
    call.order.push_back({add(key.value), key.descending, key.nulls_first});
  }
  if (aggregate.filter) call.filter = Add(aggregate.filter);
  return call;
}

std::optional<uint32_t> InputColumns::FindBoundKey() const {
  return FindBound(rows_, std::span(inputs_).first(keys_));
}

std::shared_ptr<const Operation> InputColumns::Finish(OperatorSpec spec) {
  return MakeOperation(TakeBranches(), keys_, std::move(spec), rows_.builder(), token_);
}

Rows InputColumns::PassThrough(OperatorSpec spec, std::span<const uint32_t> added) {
  std::vector<ExprPtr> outputs(rows_.width());
  for (uint32_t i = 0; i < outputs.size(); ++i) {
    if (ExprPtr constant = rows_.ConstantAt(i)) {
      outputs[i] = std::move(constant);
    } else if (const ExprPtr column = rows_.Column(i)) {
      outputs[i] = MakeColumn(Add(column), column->type);
    }
  }
  uint32_t next = inputs_.size();
  std::shared_ptr<const Operation> operation = Finish(std::move(spec));
  for (const uint32_t column : added) {
    if (column >= outputs.size()) outputs.resize(column + 1);
    outputs[column] = MakeColumn(next, operation->output[next].type);
    ++next;
  }
  return rows_.Reading(std::move(operation), std::move(outputs));
}

std::optional<uint32_t> FindBound(const Rows& rows, std::span<const ExprPtr> keys) {
  std::optional<uint32_t> start;
  for (uint32_t i = 0; i < keys.size(); ++i) {
    const ClockPtr clock = rows.ClockOf(keys[i]);
    if (!IsOfBound(clock)) continue;
    const Clock& first = clock->kind == Clock::Kind::kLeast ? *clock->inputs.front() : *clock;
    if (first.kind != Clock::Kind::kWindowStart) return i;
    start = start.value_or(i);
  }
  return start;
}

}  // namespace weir
