#include "queries/bind/select/select_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "core/limits.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/select/simple_select.h"
#include "queries/bind/select/source.h"
#include "queries/bind/stateful/clocks.h"
#include "queries/bind/stateful/operations.h"
#include "queries/bind/stateful/over.h"
#include "queries/bind/stateful/pruning.h"
#include "queries/bind/streams.h"
#include "queries/parse/nesting.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

// The same value, with no modifier in its type. A cast would rightly leave it as it is.
ExprPtr DropModifier(const ExprPtr& expr) {
  const Type plain = expr->type.WithoutModifier();
  return expr->type == plain ? expr : MakeNode(Expr::Kind::kCoalesce, plain, {expr});
}

Operand OutputOf(const Relation& relation, const Branch& branch, size_t column) {
  return Operand::Of(branch.outputs[column], relation.tokens[column]);
}

// Windows that close in one step are given in the order of their time.
std::vector<SortKey> OrderOfTime(const SelectPlan& plan) {
  const std::vector<ClockPtr>& clocks = plan.traits.clocks;
  if (clocks.empty() || std::ranges::all_of(plan.branches, &Branch::stream)) return {};
  const auto first = std::ranges::find_if(clocks, [](const ClockPtr& clock) { return !!clock; });
  return {{.column = static_cast<uint32_t>(first - clocks.begin())}};
}

}  // namespace

SelectPlan SelectBinder::Bind(const syntax::Select& select) {
  builder_.set_rereads(select.rereads);
  Relation relation = BindSettled(select, nullptr);
  const std::vector<SortKey> order = relation.order;
  const bool changes = Changes(relation.branches);
  if (!order.empty() && !changes) {
    relation.branches =
        Sort(Rows(std::move(relation.branches), builder_, select.token), order).TakeBranches();
  }
  if (!changes) relation.DropOrder();

  SelectPlan plan{.column_names = std::move(relation.names),
                  .branches = std::move(relation.branches)};
  plan.traits = {changes, ClocksOf(plan.branches)};
  if (plan.traits.clocks.size() > plan.column_names.size())
    plan.traits.clocks.resize(plan.column_names.size());
  if (order.empty()) {
    plan.order = OrderOfTime(plan);
  } else if (changes ||
             std::ranges::max(order, {}, &SortKey::column).column < plan.column_names.size()) {
    plan.order = order;
  }
  Prune(plan.branches, builder_, select.token);
  return plan;
}

ExprPtr SelectBinder::BindScalar(const syntax::Expr& subquery, const Scope& outer) {
  Scope enclosing = outer;
  enclosing.subquery = subquery.token;
  const Relation relation = BindSettled(*subquery.select, &enclosing);
  const Branch& branch = relation.branches.front();
  if (relation.branches.size() > 1) throw SubqueryOfManyRows(enclosing, builder_.tokens());
  if (relation.names.size() != 1) {
    throw Error(sqlstate::kSyntax, "subquery must return only one column");
  }
  const ExprPtr& value = branch.outputs.front();
  if (branch.filter->kind == Expr::Kind::kConstant && !branch.filter->value.is_null() &&
      branch.filter->value.As<bool>()) {
    return value;
  }
  return MakeNode(Expr::Kind::kCase, value->type, {branch.filter, value, MakeNull(value->type)});
}

Relation SelectBinder::BindSettled(const syntax::Select& select, const Scope* outer) {
  Relation relation = BindRelation(select, outer);
  for (size_t column = 0; column < relation.names.size(); ++column) {
    if (relation.branches.front().outputs[column]->type.id == TypeId::kUnknown) {
      CastColumn(relation, column, TypeId::kText);
    }
  }
  CheckExtent(ExtentOf(relation.branches), PlaceOf(select.token));
  return relation;
}

Relation SelectBinder::BindRelation(const syntax::Select& select, const Scope* outer) {
  if (!select.with.empty()) with_items_.emplace_back();
  for (const syntax::Table& item : select.with) BindWithItem(item, outer);
  Relation relation =
      std::visit([&](const auto& body) { return BindBody(body, outer); }, select.body);
  if (!select.with.empty()) with_items_.pop_back();
  return relation;
}

void SelectBinder::BindWithItem(const syntax::Table& item, const Scope* outer) {
  auto relation = std::make_unique<Relation>(BindSettled(*item.subquery, outer));
  CheckAliases(item, relation->names.size(), builder_.tokens());
  std::ranges::copy(item.column_aliases, relation->names.begin());
  if (!with_items_.back().emplace(item.alias, std::move(relation)).second) {
    throw Error(sqlstate::kDuplicateAlias,
                fmt::format("WITH names \"{}\" more than once", item.alias))
        .At(PlaceOf(item.token));
  }
}

Relation SelectBinder::BindBody(const syntax::SimpleSelect& select, const Scope* outer) {
  FromItem source = select.from ? BindFrom(*select.from, *this, outer)
                                : FromItem{.rows = Rows(nullptr, builder_, select.token)};
  return BindSimpleSelect(select, source, *this, outer);
}

Relation SelectBinder::BindBody(const syntax::Values& values, const Scope* outer) {
  if (values.rows.size() > kMaxBranches) {
    throw TooManyBranches().At(PlaceOf(values.rows[kMaxBranches].front().token));
  }
  const Scope scope{.outer = outer};
  ExpressionBinder binder(builder_, *this, scope, {.name = "VALUES"});
  std::vector<Operands> columns(values.rows.front().size());
  if (columns.size() > kMaxColumns) {
    throw TooManyColumns().At(PlaceOf(values.rows.front()[kMaxColumns].token));
  }
  for (const std::vector<syntax::Expr>& row : values.rows) {
    if (row.size() != columns.size()) {
      throw Error(sqlstate::kSyntax, "VALUES lists must all be the same length")
          .At(PlaceOf(row.front().token));
    }
    for (size_t i = 0; i < row.size(); ++i) columns[i].push_back(binder.Bind(row[i]));
  }

  Relation relation;
  relation.branches.resize(values.rows.size(), {.filter = MakeBool(true)});
  for (const Operands& column : columns) {
    const Type type = builder_.CommonType(column, "VALUES");
    for (size_t row = 0; row < column.size(); ++row) {
      relation.branches[row].outputs.push_back(DropModifier(builder_.Cast(column[row], type)));
    }
    relation.tokens.push_back(column.front().token);
    relation.names.push_back(fmt::format("column{}", relation.tokens.size()));
  }
  return relation;
}

// PostgreSQL settles types one UNION at a time, from the left. A column's type only ever widens, so
// the branches so far are cast a few times at most.
Relation SelectBinder::BindBody(const syntax::UnionAll& all, const Scope* outer) {
  Relation left = BindRelation(all.operands.front(), outer);
  left.DropOrder();
  for (const syntax::Select& operand : std::span(all.operands).subspan(1)) {
    Relation right = BindRelation(operand, outer);
    right.DropOrder();
    if (right.names.size() != left.names.size()) {
      throw Error(sqlstate::kSyntax, "each UNION query must have the same number of columns")
          .At(PlaceOf(right.tokens.front()))
          .Hint(fmt::format("this one has {}, and the first has {}", right.names.size(),
                            left.names.size()));
    }
    for (size_t column = 0; column < left.names.size(); ++column) {
      const std::array pair = {OutputOf(left, left.branches.front(), column),
                               OutputOf(right, right.branches.front(), column)};
      if (pair[0].type == pair[1].type && pair[0].type.id != TypeId::kUnknown) continue;
      const Type type = builder_.CommonType(pair, "UNION");
      if (pair[0].type != type) CastColumn(left, column, type);
      if (pair[1].type != type) CastColumn(right, column, type);
    }
    left.ignores_case |= right.ignores_case;
    std::ranges::move(right.branches, std::back_inserter(left.branches));
    if (left.branches.size() > kMaxBranches) throw TooManyBranches().At(PlaceOf(operand.token));
  }
  return left;
}

void SelectBinder::CastColumn(Relation& relation, size_t column, Type type) {
  for (Branch& branch : relation.branches) {
    branch.outputs[column] = DropModifier(builder_.Cast(OutputOf(relation, branch, column), type));
  }
}

const Relation* SelectBinder::FindWithItem(const std::string& name) const {
  for (size_t level = with_items_.size(); level-- > 0;) {
    const auto found = with_items_[level].find(name);
    if (found != with_items_[level].end()) return found->second.get();
  }
  return nullptr;
}

Error SubqueryOfManyRows(const Scope& outer, const Tokens& tokens) {
  return Unsupported("a subquery of many rows in an expression", tokens.place(outer.subquery),
                     "a subquery that reads a stream, groups or sorts may stand in FROM or WITH");
}

}  // namespace weir
