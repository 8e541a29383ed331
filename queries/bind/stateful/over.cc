#include "queries/bind/stateful/over.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/top_rows.h"
#include "queries/bind/type_rules.h"

namespace weir {
namespace {

// The calls of one operator.
struct Pass {
  TokenIndex token = 0;
  const BoundWindow* window = nullptr;
  std::vector<const BoundOver*> calls;

  bool Any(bool (*test)(const OverCall&)) const {
    return std::ranges::any_of(calls, test, &BoundOver::spec);
  }
};

// With no ORDER BY all rows are peers, so a RANGE frame holds them all, and ranks are equal.
void InheritOrder(const Orderings& order, BoundOver& over) {
  using enum OverCall::Kind;
  OverCall& spec = over.spec;
  if (order.empty() || !over.window.order.empty()) return;
  if (ReadsFrame(spec) && !spec.by_rows) {
    if (spec.kind == kAggregate && !over.value.call.function->order_matters) return;
    spec.start = {OverCall::Bound::Kind::kUnboundedPreceding};
    spec.end = {OverCall::Bound::Kind::kUnboundedFollowing};
  } else if (!ReadsFrame(spec) && spec.kind != kRowNumber && spec.kind != kLag &&
             spec.kind != kNtile) {
    return;
  }
  over.window.order = order;
}

bool RunsInTime(const Pass& pass) {
  if (pass.window->order.empty() || pass.Any(NeedsWholePartition)) return false;
  const Ordering& first = pass.window->order.front();
  return CategoryOf(first.value->type) == Category::kMoment && !first.descending &&
         !first.nulls_first;
}

// Passes that keep the clocks come first, since the others may need them. Among equals, ranks come
// last, where a later WHERE can turn them into top rows.
std::tuple<int, bool, TokenIndex> Turn(const Rows& rows, const Pass& pass) {
  const int delay = FindBound(rows, pass.window->partition) ? 0
                    : !RunsInTime(pass)                     ? 3
                    : pass.Any(LooksAhead)                  ? 2
                                                            : 1;
  return {delay, pass.Any([](const OverCall& call) { return RankingOf(call).has_value(); }),
          pass.token};
}

// Readers that bound a row number differently get operators of their own, and those must agree on
// which of two peers is first.
void BreakTies(const Rows& rows, Orderings& order) {
  for (uint32_t i = 0; i < rows.width(); ++i) {
    ExprPtr column = rows.Column(i);
    if (column && !rows.ConstantAt(i)) order.push_back({std::move(column)});
  }
}

Rows Apply(const Rows& rows, const Pass& pass) {
  InputColumns intake(rows, pass.token);
  for (const ExprPtr& key : pass.window->partition) intake.AddKey(key);
  Orderings order = pass.window->order;
  if (!order.empty()) order.front().value = DateToTimestamp(order.front().value);
  if (rows.builder().rereads() && pass.calls.size() == 1 &&
      pass.calls.front()->spec.kind == OverCall::Kind::kRowNumber) {
    BreakTies(rows, order);
  }

  Over over{
      .mode = Over::Mode::kOnClose, .time = intake.FindBoundKey(), .order = intake.Add(order)};
  if (rows.changes()) {
    over.mode = Over::Mode::kChanging;
  } else if (!over.time && RunsInTime(pass) &&
             (!pass.calls.empty() || rows.ClockOf(order[0].value))) {
    over.mode = Over::Mode::kInTime;
    over.time = over.order.front().column;
  }
  std::vector<uint32_t> columns;
  for (const BoundOver* call : pass.calls) {
    over.calls.emplace_back(call->spec).call = intake.Add(call->value);
    columns.push_back(call->value.column);
  }
  return intake.PassThrough(std::move(over), columns);
}

}  // namespace

bool SameWindow(const BoundWindow& a, const BoundWindow& b) {
  return SameOrder(a.order, b.order) &&
         std::ranges::equal(a.partition, b.partition,
                            [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

void BoundOver::ForEachExpr(absl::FunctionRef<void(ExprPtr&)> visit) {
  for (ExprPtr& key : window.partition) visit(key);
  for (Ordering& key : window.order) visit(key.value);
  for (ExprPtr& argument : value.arguments) visit(argument);
  if (value.filter) visit(value.filter);
}

Rows AddOverCalls(Rows rows, std::span<BoundOver> calls, const Orderings& order) {
  std::vector<Pass> passes;
  for (BoundOver& call : calls) {
    InheritOrder(order, call);
    rows.builder().SpendOnSearch(passes.size(), call.token);
    auto pass = std::ranges::find_if(
        passes, [&](const Pass& other) { return SameWindow(*other.window, call.window); });
    if (pass == passes.end()) pass = passes.insert(pass, {call.token, &call.window});
    pass->calls.push_back(&call);
  }
  std::ranges::sort(passes, {}, [&](const Pass& pass) { return Turn(rows, pass); });
  for (const Pass& pass : passes) rows = Apply(rows, pass);
  return rows;
}

Rows Sort(const Rows& rows, std::span<const SortKey> order) {
  const BoundWindow window{.order = rows.OrderBy(order)};
  return Apply(rows, {rows.token(), &window});
}

}  // namespace weir
