#include "queries/bind/select/correlation.h"

#include <algorithm>
#include <utility>

#include "queries/bind/joins/nulls.h"
#include "queries/bind/joins/outer_columns.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/type_rules.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

// If `term` holds for just one value of a column, adds that column.
void AddFixedColumn(const Expr& term, ColumnSet& fixed) {
  if (!term.IsCallOf("=")) return;
  for (const size_t end : {0, 1}) {
    const Expr* value = term.arguments[end].get();
    if (value->IsCallOf("::") && IsInteger(value->type) && IsInteger(value->arguments[0]->type)) {
      value = value->arguments[0].get();
    }
    if (value->kind == Expr::Kind::kColumn && !term.arguments[1 - end]->reads_row) {
      fixed.Add(value->index);
    }
  }
}

// Whether no two rows of what the branch reads agree in these columns.
bool IsKey(const ColumnSet& columns, const Branch& branch) {
  if (!branch.has_input()) return true;
  if (!branch.operation) {
    const std::vector<uint32_t>& key = branch.stream->key;
    return !key.empty() &&
           std::ranges::all_of(key, [&](uint32_t column) { return columns.Has(column); });
  }
  const Operation& operation = *branch.operation;
  const uint32_t keys = operation.input.keys;
  if (!columns.Covers(ColumnSet::Range(0, keys))) return false;
  if (const auto* top = std::get_if<TopRows>(&operation.spec)) {
    return top->ranking == Ranking::kRowNumber && top->limit <= 1;
  }
  if (std::holds_alternative<WindowGroups>(operation.spec)) {
    return columns.Has(keys) || columns.Has(keys + 1);
  }
  return std::holds_alternative<RunningGroups>(operation.spec);
}

}  // namespace

Subquery::Subquery(const syntax::Select& select, const Scope& scope, Correlation::Use use,
                   SelectBinder& selects, TokenIndex token)
    : builder_(selects.builder()),
      token_(token),
      depth_(scope.depth()),
      correlation_{.use = use},
      relation_(selects.BindSettled(select, &scope, &correlation_)) {
  Check();
}

Subquery::Subquery(Relation relation, const Scope& scope, Builder& builder, TokenIndex token)
    : builder_(builder), token_(token), depth_(scope.depth()), relation_(std::move(relation)) {
  Check();
}

void Subquery::Check() {
  lateral_ = OuterColumnsOf(relation_.branches, depth_, builder_, token_);
  if (!lateral_.empty() && !IsInline(relation_.branches)) {
    throw UnsupportedCorrelation(builder_.tokens().place(token_));
  }
  for (size_t i = correlation_.values.size(); i < relation_.names.size(); ++i) {
    correlation_.values.push_back(MakeColumn(i, relation_.branches.front().outputs[i]->type));
  }
}

bool Subquery::IsSingle() const {
  if (relation_.branches.size() > 1) return false;
  const Branch& branch = relation_.branches.front();
  ColumnSet outputs;
  for (const ExprPtr& term : correlation_.terms) AddFixedColumn(*term, outputs);
  ColumnSet fixed;
  for (const uint32_t output : outputs.List()) {
    const Expr& value = *branch.outputs[output];
    if (value.kind == Expr::Kind::kColumn) fixed.Add(value.index);
  }
  for (const ExprPtr& term : TermsOf(branch.filter)) AddFixedColumn(*term, fixed);
  return correlation_.having || IsKey(fixed, branch);
}

ExprPtr Subquery::AsExpression() const {
  const Branch& branch = relation_.branches.front();
  if (relation_.branches.size() > 1 || branch.has_input()) return nullptr;
  return MoveOut(OnlyIf(branch.filter, branch.outputs.front()), 0, depth_, builder_, token_);
}

Subquery::Placed Subquery::Place(uint32_t first) const {
  const auto move_out = [&](const ExprPtr& expr) {
    return MoveOut(expr, first, depth_, builder_, token_);
  };
  Placed placed{.side = Side::Of(Rows(relation_.branches, builder_, token_), first),
                .lateral = lateral_};
  placed.side.lateral.AddReadBy(lateral_);
  for (const ExprPtr& term : correlation_.terms) AddTerms(move_out(term), placed.terms);
  for (const ExprPtr& value : correlation_.values) placed.values.push_back(move_out(value));
  if (correlation_.having) placed.having = move_out(correlation_.having);
  return placed;
}

Error UnsupportedCorrelation(Place place) {
  return Unsupported(
      "a subquery that reads the outer row in this way", place,
      "it may read the SELECT just around it, in its own WHERE and select list; one that groups, "
      "or has DISTINCT, OVER or LIMIT, must read a stream and compare with = alone. Otherwise, "
      "write a join");
}

}  // namespace weir
