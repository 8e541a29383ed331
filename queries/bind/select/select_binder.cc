#include "queries/bind/select/select_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "core/limits.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/select/set_operations.h"
#include "queries/bind/select/simple_select.h"
#include "queries/bind/select/source.h"
#include "queries/bind/stateful/clocks.h"
#include "queries/bind/stateful/groups.h"
#include "queries/bind/stateful/operations.h"
#include "queries/bind/stateful/over.h"
#include "queries/bind/stateful/pruning.h"
#include "queries/bind/streams.h"
#include "queries/parse/nesting.h"

namespace weir {
namespace {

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

Relation SelectBinder::BindSettled(const syntax::Select& select, const Scope* outer,
                                   Correlation* correlation) {
  Relation relation = BindRelation(select, outer, correlation);
  for (size_t column = 0; column < relation.names.size(); ++column) {
    if (relation.branches.front().outputs[column]->type.id == TypeId::kUnknown) {
      CastColumn(relation, column, TypeId::kText);
    }
  }
  CheckExtent(ExtentOf(relation.branches), PlaceOf(select.token));
  return relation;
}

Relation SelectBinder::BindRelation(const syntax::Select& select, const Scope* outer,
                                    Correlation* correlation) {
  if (!select.with.empty()) with_items_.emplace_back();
  for (const syntax::Table& item : select.with) BindWithItem(item, outer);
  const auto* simple = std::get_if<syntax::SimpleSelect>(&select.body);
  const auto* values = std::get_if<syntax::Values>(&select.body);
  Relation relation = simple != nullptr ? BindSimpleSelect(*simple, *this, outer, correlation)
                      : values != nullptr
                          ? BindBody(*values, outer)
                          : BindBody(std::get<syntax::SetOperations>(select.body), outer);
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
Relation SelectBinder::BindBody(const syntax::SetOperations& all, const Scope* outer) {
  Relation left = BindRelation(all.operands.front(), outer);
  left.DropOrder();
  for (size_t i = 0; i < all.operators.size(); ++i) {
    const syntax::SetOperator& op = all.operators[i];
    Relation right = BindRelation(all.operands[i + 1], outer);
    right.DropOrder();
    MatchColumns(left, right, op);
    left.ignores_case |= right.ignores_case;
    if (op.kind != syntax::SetOperator::Kind::kUnion) {
      left.branches =
          CompareSets(op, std::move(left.branches), std::move(right.branches), builder_);
      continue;
    }
    std::ranges::move(right.branches, std::back_inserter(left.branches));
    if (left.branches.size() > kMaxBranches)
      throw TooManyBranches().At(PlaceOf(all.operands[i + 1].token));
    // The next operator drops the copies itself, unless it has ALL.
    if (!op.all && (i + 1 == all.operators.size() || all.operators[i + 1].all)) {
      left.branches =
          DistinctRows(Rows(std::move(left.branches), builder_, op.token)).TakeBranches();
    }
  }
  return left;
}

void SelectBinder::MatchColumns(Relation& left, Relation& right, const syntax::SetOperator& op) {
  constexpr std::string_view kNames[] = {"UNION", "INTERSECT", "EXCEPT"};
  const std::string_view name = kNames[static_cast<size_t>(op.kind)];
  if (right.names.size() != left.names.size()) {
    throw Error(sqlstate::kSyntax,
                fmt::format("each {} query must have the same number of columns", name))
        .At(PlaceOf(right.tokens.front()))
        .Hint(fmt::format("this one has {}, and the first has {}", right.names.size(),
                          left.names.size()));
  }
  for (size_t column = 0; column < left.names.size(); ++column) {
    const std::array pair = {OutputOf(left, left.branches.front(), column),
                             OutputOf(right, right.branches.front(), column)};
    if (pair[0].type == pair[1].type && pair[0].type.id != TypeId::kUnknown) continue;
    const Type type = builder_.CommonType(pair, name);
    if (pair[0].type != type) CastColumn(left, column, type);
    if (pair[1].type != type) CastColumn(right, column, type);
  }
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

}  // namespace weir
