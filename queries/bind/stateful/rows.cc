#include "queries/bind/stateful/rows.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/expressions/cast.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/clocks.h"
#include "queries/bind/stateful/top_rows.h"

namespace weir {
namespace {

const ExprPtr& Always() {
  static const ExprPtr kAlways = MakeBool(true);
  return kAlways;
}

bool IsLeaf(const Expr& expr) { return expr.arguments.empty(); }

}  // namespace

Rows::Rows(const StreamDefinition* stream, Builder& builder, TokenIndex token)
    : bare_(true), builder_(&builder), token_(token) {
  branches_.push_back({.stream = stream, .filter = Always()});
}

Rows::Rows(std::vector<Branch> branches, Builder& builder, TokenIndex token)
    : branches_(std::make_move_iterator(branches.begin()), std::make_move_iterator(branches.end())),
      builder_(&builder),
      token_(token) {}

Rows::Rows(Branches branches, const Rows& like)
    : branches_(std::move(branches)), builder_(like.builder_), token_(like.token_) {}

void Rows::Filter(const ExprPtr& condition) {
  for (Branch& branch : branches_) {
    ExprPtr own = In(branch, condition);
    builder_->Spend(1 + branch.filter->arguments.size(), token_);
    branch.filter = branch.filter == Always()
                        ? std::move(own)
                        : Connect(Expr::Kind::kAnd, {branch.filter, std::move(own)});
    if (branch.operation) KeepOnlyTopRanks(branch, *builder_, token_);
  }
}

std::vector<Branch> Rows::Project(std::vector<ExprPtr> exprs) const {
  std::vector<Branch> projected;
  projected.reserve(branches_.size());
  for (const Branch& branch : branches_) {
    std::vector<ExprPtr> outputs;
    if (&branch == &branches_.back()) {
      outputs.swap(exprs);
    } else {
      outputs = exprs;
    }
    if (!bare_) {
      for (ExprPtr& output : outputs) output = output ? In(branch, output) : nullptr;
    }
    projected.push_back({branch.stream, branch.filter, std::move(outputs), branch.operation});
  }
  return projected;
}

std::vector<Branch> Rows::TakeBranches() {
  return {std::make_move_iterator(branches_.begin()), std::make_move_iterator(branches_.end())};
}

void Rows::Shift(uint32_t first) {
  if (bare_) {
    std::vector<ExprPtr> columns(first + width());
    for (uint32_t i = first; i < columns.size(); ++i) columns[i] = Column(i - first);
    branches_.front().outputs = std::move(columns);
    bare_ = false;
    return;
  }
  builder_->SpendOnSearch(first * branches_.size(), token_);
  for (Branch& branch : branches_) branch.outputs.insert(branch.outputs.begin(), first, nullptr);
}

Rows Rows::Reading(std::shared_ptr<const Operation> operation, std::vector<ExprPtr> outputs) const {
  Branches branches;
  branches.push_back(Read(std::move(operation), std::move(outputs)));
  return {std::move(branches), *this};
}

bool Rows::Has(uint32_t column) const {
  return column < width() && (bare_ || branches_.front().outputs[column]);
}

std::vector<ExprPtr> Rows::Columns(std::span<const uint32_t> columns) const {
  std::vector<ExprPtr> values;
  values.reserve(columns.size());
  for (const uint32_t column : columns) values.push_back(Column(column));
  return values;
}

size_t Rows::width() const {
  const Branch& first = branches_.front();
  return bare_ && first.stream != nullptr ? first.stream->schema.size() : first.outputs.size();
}

ExprPtr Rows::Column(uint32_t column) const {
  const Branch& first = branches_.front();
  if (bare_) return MakeColumn(column, first.stream->schema[column].type);
  return first.outputs[column] ? MakeColumn(column, first.outputs[column]->type) : nullptr;
}

Orderings Rows::OrderBy(std::span<const SortKey> keys) const {
  Orderings order;
  for (const SortKey& key : keys) {
    order.push_back({Column(key.column), key.descending, key.nulls_first});
  }
  return order;
}

ExprPtr Rows::ConstantAt(uint32_t column) const {
  if (bare_) return nullptr;
  const ExprPtr& first = branches_.front().outputs[column];
  const bool same = first && first->kind == Expr::Kind::kConstant &&
                    std::ranges::all_of(branches_, [&](const Branch& branch) {
                      return SameExpr(*branch.outputs[column], *first);
                    });
  return same ? first : nullptr;
}

bool Rows::CanFail(const Expr& expr) const {
  if (bare_ || expr.kind != Expr::Kind::kColumn) return !IsLeaf(expr);
  return std::ranges::any_of(
      branches_, [&](const Branch& branch) { return !IsLeaf(*branch.outputs[expr.index]); });
}

bool Rows::changes() const { return Changes(branches_); }

ClockPtr Rows::ClockOf(const ExprPtr& expr) const {
  const Expr& time = WithoutTimeCasts(*expr);
  return time.kind == Expr::Kind::kColumn ? ClockAt(time.index) : nullptr;
}

ClockPtr Rows::ClockAt(uint32_t column) const {
  if (!bare_) return ClockOfOutput(branches_, column);
  const std::vector<ClockPtr>& clocks = branches_.front().stream->traits.clocks;
  return clocks.empty() ? nullptr : clocks[column];
}

ExprPtr Rows::In(const Branch& branch, const ExprPtr& expr) const {
  return bare_ ? expr : Substitute(expr, Expr::Kind::kColumn, branch.outputs, *builder_, token_);
}

Branch Read(std::shared_ptr<const Operation> operation, std::vector<ExprPtr> outputs) {
  return {.filter = Always(), .outputs = std::move(outputs), .operation = std::move(operation)};
}

ExprPtr DateToTimestamp(const ExprPtr& value) {
  if (value->type.id != TypeId::kDate) return value;
  return MakeCast(value, TypeId::kTimestamp, CastContext::kImplicit);
}

}  // namespace weir
