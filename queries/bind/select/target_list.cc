#include "queries/bind/select/target_list.h"

#include <fmt/core.h>

#include <utility>

#include "core/limits.h"
#include "queries/bind/column_names.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/select/calls.h"
#include "queries/bind/streams.h"

namespace weir {
namespace {

using Syntax = syntax::Expr::Kind;

bool IsBareName(const syntax::Expr& item) {
  return item.kind == Syntax::kColumn && item.qualifier.empty();
}

}  // namespace

TargetList::TargetList(std::span<const syntax::Target> targets, ExpressionBinder binder,
                       Relation& relation)
    : binder_(binder), builder_(binder.builder()), relation_(relation) {
  values_.reserve(targets.size());
  relation_.names.reserve(targets.size());
  for (const syntax::Target& target : targets) {
    const TokenIndex token = target.value.token;
    if (target.value.kind != Syntax::kStar) {
      const Operand value = binder_.Bind(target.value);
      Add(value.expr ? value.expr : builder_.Cast(value, value.type), ColumnName(target), token);
      continue;
    }
    builder_.Spend(binder_.scope().size(), token);
    binder_.scope().Expand(
        target.value, builder_.tokens(),
        [&](const std::string& name, ExprPtr value) { Add(std::move(value), name, token); });
  }
}

void TargetList::Add(ExprPtr value, std::string_view name, TokenIndex token) {
  if (values_.size() == kMaxColumns) throw TooManyColumns().At(builder_.tokens().place(token));
  values_.push_back(std::move(value));
  relation_.tokens.push_back(token);
  if (!name.empty()) relation_.names.emplace_back(name);
}

uint32_t TargetList::BindSortKey(const syntax::Expr& item, std::string_view clause) {
  std::optional<uint32_t> column = FindByName(item, clause);
  if (!column) column = FindByNumber(item, clause);
  ExprPtr value = column ? Settle(*column) : builder_.Settle(binder_.Bind(item));
  // Columns that are the same sort as one.
  if (const auto same = FindSame(values_, *value, builder_, item.token)) return *same;
  Add(std::move(value), {}, item.token);
  return values_.size() - 1;
}

ExprPtr TargetList::BindGroupKey(const syntax::Expr& item) {
  constexpr std::string_view kClause = "GROUP BY";
  std::optional<uint32_t> column = FindByNumber(item, kClause);
  if (IsBareName(item)) {
    if (ExprPtr input = binder_.scope().Find(item, builder_.tokens())) return input;
    column = FindByName(item, kClause);
  }
  Calls* calls = binder_.clause().calls;
  if (!column) {
    ExprPtr key =
        builder_.Settle(binder_.In({.name = kClause, .calls = calls, .sets = true}).Bind(item));
    calls->MoveBeforeGroups(*key);
    return key;
  }

  if (!calls->MoveBeforeGroups(*values_[*column])) {
    throw Error(sqlstate::kGrouping, "aggregate and window functions are not allowed in GROUP BY")
        .At(builder_.tokens().place(token(*column)))
        .Hint("to group by its result, compute it in a subquery");
  }
  return Settle(*column);
}

const ExprPtr& TargetList::Settle(uint32_t column) {
  return values_[column] = builder_.Settle(Operand::Of(values_[column], token(column)));
}

std::optional<uint32_t> TargetList::FindByName(const syntax::Expr& item,
                                               std::string_view clause) const {
  if (!IsBareName(item)) return std::nullopt;
  std::optional<uint32_t> found;
  for (uint32_t i = 0; i < relation_.names.size(); ++i) {
    if (relation_.names[i] != item.name) continue;
    if (found && !SameExpr(*values_[*found], *values_[i])) {
      throw Error(sqlstate::kAmbiguousColumn,
                  fmt::format("{} \"{}\" is ambiguous", clause, item.name))
          .At(builder_.tokens().place(item.token))
          .Hint("give the columns different names with AS");
    }
    found = found.value_or(i);
  }
  return found;
}

std::optional<uint32_t> TargetList::FindByNumber(const syntax::Expr& item,
                                                 std::string_view clause) {
  if (item.kind != Syntax::kLiteral && item.kind != Syntax::kString && item.kind != Syntax::kBool &&
      item.kind != Syntax::kNull) {
    return std::nullopt;
  }
  const Place place = builder_.tokens().place(item.token);
  const Operand constant = binder_.Bind(item);
  if (constant.type.id != TypeId::kInt32) {
    throw Error(sqlstate::kSyntax, fmt::format("non-integer constant in {}", clause))
        .At(place)
        .Hint("name a column, without single quotes, or give its position");
  }
  const auto position = builder_.Settle(constant)->value.As<int32_t>();
  if (position < 1 || std::cmp_greater(position, relation_.names.size())) {
    throw Error(sqlstate::kInvalidColumnReference,
                fmt::format("{} position {} is not in select list", clause, position))
        .At(place)
        .Hint(fmt::format("positions are from 1 to {}", relation_.names.size()));
  }
  return position - 1;
}

}  // namespace weir
