#include "queries/shared/window_pool.h"

#include <algorithm>
#include <cmath>

#include "core/expressions/logic.h"
#include "core/types/numeric.h"
#include "eddy/filter/guards.h"

namespace weir {
namespace {

bool IsColumn(const ExprPtr& expr) { return expr->kind == Expr::Kind::kColumn; }

std::span<const ExprPtr> TermsOf(const ExprPtr& filter) {
  return filter->kind == Expr::Kind::kAnd ? std::span(filter->arguments) : std::span(&filter, 1);
}

std::optional<double> AsDouble(Datum value) {
  return value.Visit([]<typename T>(T typed) -> std::optional<double> {
    if constexpr (std::is_same_v<T, Numeric>) {
      return ToDouble(typed);
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      return static_cast<double>(typed);
    } else {
      return std::nullopt;
    }
  });
}

// A column of numbers on one side of a finite constant.
struct Bound {
  const ExprPtr& column;
  Datum constant;
  double about;
  bool above;
  bool inclusive;
};

std::optional<Bound> BoundOf(const Expr& term) {
  const std::optional<ConstantCall> call = ConstantCall::Of(term);
  if (!call || term.kind != Expr::Kind::kCall || !IsColumn(call->operand)) return std::nullopt;
  const std::string_view name = call->name;
  if (name != "<" && name != "<=" && name != ">" && name != ">=") return std::nullopt;
  const std::optional<double> about = AsDouble(call->constant);
  if (!about || !std::isfinite(*about) || call->constant.type() != call->operand->type.id)
    return std::nullopt;
  return Bound{call->operand, call->constant, *about, (name[0] == '>') != call->constant_first,
               name.size() == 2};
}

// Such a term cannot fail, and an index finds it whatever else the filter has.
bool IsEqualityOnColumn(const ExprPtr& term) {
  const std::optional<ConstantCall> call = ConstantCall::Of(*term);
  return call && call->name == "=" && IsColumn(call->operand);
}

}  // namespace

bool CanBePooled(const Operation& operation) {
  if (operation.branches.size() != 1 || !operation.branches.front().has_input()) return false;
  const auto& spec = std::get<WindowGroups>(operation.spec);
  const auto is_column = [&](uint32_t input) {
    return IsColumn(operation.branches.front().outputs[input]);
  };
  return std::ranges::all_of(spec.aggregates, [&](const AggregateCall& call) {
    return MergesCheaply(call) && std::ranges::all_of(call.arguments, is_column) &&
           (!call.filter || is_column(*call.filter));
  });
}

std::optional<LiftedRange> LiftedRange::Of(const Operation& operation) {
  const Branch& branch = operation.branches.front();
  // Rows outside the range will now reach the rest, which therefore must not be able to fail.
  if (!std::ranges::all_of(branch.outputs, IsColumn)) return std::nullopt;
  const std::span<const ExprPtr> terms = TermsOf(branch.filter);
  const auto other = std::ranges::find_if_not(terms, IsEqualityOnColumn);
  if (other == terms.end() || !std::all_of(other + 1, terms.end(), IsEqualityOnColumn))
    return std::nullopt;
  const std::optional<Bound> bound = BoundOf(**other);
  if (!bound) return std::nullopt;

  ExprList rest(terms.begin(), other);
  rest.insert(rest.end(), other + 1, terms.end());
  return LiftedRange{
      Connect(Expr::Kind::kAnd, std::move(rest)),
      bound->column,
      {.above = bound->above, .inclusive = bound->inclusive, .constant = Value(bound->constant)}};
}

std::optional<WindowMember::Guard> GuardOf(const Expr& having, uint32_t first_aggregate) {
  if (having.kind == Expr::Kind::kAnd) {
    for (const ExprPtr& term : having.arguments) {
      if (const auto guard = GuardOf(*term, first_aggregate)) return guard;
    }
  }
  const std::optional<Bound> bound = BoundOf(having);
  if (!bound || bound->column->index < first_aggregate) return std::nullopt;
  return WindowMember::Guard{bound->column->index - first_aggregate, bound->above, bound->about};
}

bool MergesCheaply(const AggregateCall& call) {
  return call.function->light && !call.function->order_matters && !call.distinct &&
         call.order.empty() && call.constants.empty();
}

bool FixesColumn(const ExprPtr& filter, absl::FunctionRef<bool(uint32_t)> wanted) {
  return std::ranges::any_of(TermsOf(filter), [&](const ExprPtr& term) {
    return IsEqualityOnColumn(term) && wanted(ConstantCall::Of(*term)->operand->index);
  });
}

}  // namespace weir
