#include "queries/bind/select/lifting.h"

#include <algorithm>
#include <utility>

#include "queries/bind/joins/equalities.h"
#include "queries/bind/joins/nulls.h"
#include "queries/bind/joins/outer_columns.h"
#include "queries/bind/rewriting.h"

namespace weir {
namespace {

// Other aggregates of no rows are NULL.
bool Counts(const BoundAggregate& aggregate) {
  const std::string_view name = aggregate.call.function->doc.name;
  return name == "count" || name == "approx_count_distinct";
}

}  // namespace

void Lifter::TakeTerms(ExprPtr& where, JoinTree& tree) {
  TakeTerms(tree);
  if (!where) return;
  ExprList kept;
  for (const ExprPtr& term : TermsOf(where)) (ReadsOuter(*term) ? terms_ : kept).push_back(term);
  where = Connect(Expr::Kind::kAnd, std::move(kept));
}

void Lifter::TakeTerms(JoinTree& tree) {
  if (tree.leaf || tree.kind != JoinKind::kInner) return;
  const auto reads_outer = [](const ConditionTerm& term) { return ReadsOuter(*term.expr); };
  for (const ConditionTerm& term : weir::TakeTerms(tree.terms, reads_outer))
    terms_.push_back(term.expr);
  for (JoinTree& operand : tree.operands) TakeTerms(operand);
}

void Lifter::LiftTerms() {
  for (const ExprPtr& term : terms_) correlation_.terms.push_back(OverOutputs(term));
}

std::vector<uint32_t> Lifter::LiftEqualities() {
  std::vector<uint32_t> keys;
  for (const ExprPtr& term : terms_) {
    if (!term->reads_row) {
      correlation_.terms.push_back(term);
      continue;
    }
    std::optional<Equality> pair = AsEquality(*term, builder_, token_);
    if (pair && ReadsOuter(*pair->front())) std::swap(pair->front(), pair->back());
    if (!pair || ReadsOuter(*pair->front()) || pair->back()->reads_row) {
      throw UnsupportedCorrelation(builder_.tokens().place(token_));
    }
    const ExprPtr key = Output(pair->front());
    if (std::ranges::count(keys, key->index) == 0) keys.push_back(key->index);
    correlation_.terms.push_back(
        builder_.Call("=", Operand::Of(key, token_), Operand::Of(pair->back(), token_), token_));
  }
  return keys;
}

void Lifter::LiftValues(size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const ExprPtr value = outputs_[i];
    if (!ReadsOuter(*value)) {
      correlation_.values.push_back(MakeColumn(i, value->type));
      continue;
    }
    outputs_[i] = MakeBool(true);
    correlation_.values.push_back(OnlyIf(MakeColumn(i, TypeId::kBool), OverOutputs(value)));
  }
}

void Lifter::LiftTotals(size_t count, const ExprPtr& having,
                        std::span<const BoundAggregate> aggregates) {
  const std::vector<ExprPtr> values(outputs_.begin(), outputs_.begin() + count);
  for (ExprPtr& output : std::span(outputs_).first(count)) {
    if (output->kind != Expr::Kind::kColumn) output = MakeBool(true);
  }
  for (const ExprPtr& value : values) correlation_.values.push_back(OverOutputs(value, aggregates));
  correlation_.having = having ? OverOutputs(having, aggregates) : MakeBool(true);
}

ExprPtr Lifter::Output(const ExprPtr& value) {
  const std::optional<uint32_t> same = FindSame(outputs_, *value, builder_, token_);
  if (!same) outputs_.push_back(value);
  return MakeColumn(same.value_or(outputs_.size() - 1), value->type);
}

ExprPtr Lifter::OverOutputs(const ExprPtr& expr, std::span<const BoundAggregate> aggregates) {
  const auto replace = [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind != Expr::Kind::kColumn) return nullptr;
    const auto aggregate = std::ranges::find(aggregates, part->index, &BoundAggregate::column);
    if (aggregate == aggregates.end() || !Counts(*aggregate)) return Output(part);
    return MakeNode(Expr::Kind::kCoalesce, part->type,
                    {Output(part), MakeConstant(Value::Of(int64_t{0}), part->type)});
  };
  return Rewrite(expr, replace, builder_, token_);
}

}  // namespace weir
