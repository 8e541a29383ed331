#include "queries/bind/select/simple_select.h"

#include <algorithm>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/select/calls.h"
#include "queries/bind/select/grouping_sets.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/select/target_list.h"
#include "queries/bind/stateful/expiry.h"
#include "queries/bind/stateful/groups.h"
#include "queries/bind/stateful/over.h"
#include "queries/bind/stateful/top_rows.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

// Every clause is bound over one row: the source's columns, then one for each call that Calls
// collects. Each step then says how the branches compute the columns of that row.
class SimpleSelectBinder {
 public:
  SimpleSelectBinder(const syntax::SimpleSelect& select, FromItem& source, SelectBinder& selects,
                     const Scope& scope)
      : select_(select),
        builder_(selects.builder()),
        source_(source),
        rows_(source.rows),
        calls_(scope.size(), select.windows),
        binder_(builder_, selects, scope,
                {.name = "SELECT", .calls = &calls_, .aggregates = true, .over = true}),
        targets_(select.targets, binder_, relation_) {
    relation_.ignores_case = source.ignores_case;
  }

  Relation Bind() {
    BindClauses();
    if (const Scope* outer = binder_.scope().outer) return OfOneRow(*outer);
    Filter();
    if (grouped()) Group();
    if (!calls_.overs().empty()) rows_ = AddOverCalls(rows_, calls_.overs(), source_.order);
    InheritOrder();
    if (select_.distinct || !distinct_on_.empty() || !limit_.KeepsAll()) {
      Choose();
    } else {
      relation_.branches = rows_.Project(std::move(targets_.values()));
    }
    return std::move(relation_);
  }

 private:
  bool grouped() const { return select_.group_by || select_.having || calls_.NeedGroups(); }
  Place PlaceOf(TokenIndex token) const { return builder_.tokens().place(token); }

  void BindClauses() {
    if (relation_.names.empty()) {
      throw Unsupported("a SELECT with no columns", PlaceOf(select_.token),
                        "list the columns after SELECT, or write *");
    }
    if (select_.where) {
      where_ = BindCondition(*select_.where, {.name = "WHERE", .calls = &calls_, .now = true});
    }
    if (select_.having) {
      having_ =
          BindCondition(*select_.having, {.name = "HAVING", .calls = &calls_, .aggregates = true});
    }
    calls_.BindNamedWindows(binder_);
    if (select_.distinct) {
      for (uint32_t i = 0; i < relation_.names.size(); ++i) targets_.Settle(i);
    }
    for (const syntax::SortItem& item : select_.order) BindSortItem(item);
    BindDistinctOn();
    if (grouped()) grouping_ = BindGroupBy(select_, targets_, builder_);
    limit_ = BindLimit(select_, binder_);
  }

  ExprPtr BindCondition(const syntax::Expr& condition, const Clause& clause) {
    return builder_.Condition(binder_.In(clause).Bind(condition), clause.name);
  }

  void BindSortItem(const syntax::SortItem& item) {
    const uint32_t column = targets_.BindSortKey(item.value, "ORDER BY");
    if (select_.distinct && column >= relation_.names.size()) {
      throw Error(sqlstate::kInvalidColumnReference,
                  "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
          .At(PlaceOf(item.value.token))
          .Hint("select it too, or use DISTINCT ON");
    }
    std::vector<SortKey>& order = relation_.order;
    if (std::ranges::find(order, column, &SortKey::column) != order.end()) return;
    order.push_back({column, item.descending, item.nulls_first});
  }

  void BindDistinctOn() {
    for (const syntax::Expr& item : select_.distinct_on) {
      const uint32_t column = targets_.BindSortKey(item, "DISTINCT ON");
      if (std::ranges::count(distinct_on_, column) == 0) distinct_on_.push_back(column);
    }
    for (size_t i = 0; i < std::min(distinct_on_.size(), relation_.order.size()); ++i) {
      if (std::ranges::count(distinct_on_, relation_.order[i].column) > 0) continue;
      throw Error(sqlstate::kInvalidColumnReference,
                  "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
          .At(PlaceOf(select_.distinct_on.front().token))
          .Hint("begin ORDER BY with the expressions of DISTINCT ON");
    }
  }

  // Within an expression, the scope has already put values in place of the source's columns.
  Relation OfOneRow(const Scope& outer) {
    if (grouped() || !calls_.overs().empty() || !limit_.KeepsAll()) {
      throw SubqueryOfManyRows(outer, builder_.tokens());
    }
    if (calls_.now()) throw MisplacedNow().At(PlaceOf(calls_.now()->token));
    relation_.branches = rows_.Project({});
    Branch& branch = relation_.branches.front();
    if (where_) branch.filter = Connect(Expr::Kind::kAnd, {branch.filter, where_});
    branch.outputs = std::move(targets_.values());
    return std::move(relation_);
  }

  // Tests what it can before rows are put in windows, and forms those unless GROUP BY will.
  void Filter() {
    const Windowing* windows = source_.windows ? &*source_.windows : nullptr;
    ExprList after;
    if (where_ && windows != nullptr && !windows->Commutes(*where_)) {
      ExprList before;
      for (const ExprPtr& term : TermsOf(where_)) {
        (windows->Commutes(*term) ? before : after).push_back(term);
      }
      where_ = Connect(Expr::Kind::kAnd, std::move(before));
    }
    if (where_) ApplyWhere(where_);
    if (windows == nullptr) return;
    windows_pending_ = grouped() && after.empty() && !rows_.changes();
    if (!windows_pending_) rows_ = AddWindows(rows_, *windows);
    if (!after.empty()) ApplyWhere(Connect(Expr::Kind::kAnd, std::move(after)));
  }

  void ApplyWhere(const ExprPtr& condition) {
    if (calls_.now()) {
      rows_ = FilterOnNow(std::move(rows_), condition, *calls_.now());
    } else {
      rows_.Filter(condition);
    }
  }

  void Group() {
    if (source_.windows) AddImpliedBound(*source_.windows, grouping_);
    Regrouper regrouper(grouping_, calls_, binder_.scope(), builder_);
    std::vector<ExprPtr>& values = targets_.values();
    for (uint32_t i = 0; i < values.size(); ++i)
      regrouper.RegroupTarget(values[i], targets_.token(i));
    if (having_) regrouper.Regroup(having_, select_.having->token);
    for (BoundOver& over : calls_.overs()) {
      over.ForEachExpr([&](ExprPtr& expr) { regrouper.Regroup(expr, over.token); });
    }
    grouping_.aggregates = calls_.TakeAggregates(source_.order);
    source_.order.clear();
    rows_ = GroupRows(rows_, grouping_, windows_pending_ ? &*source_.windows : nullptr);
    if (having_) rows_.Filter(having_);
  }

  // With no ORDER BY of its own, it keeps that of the subquery that it reads.
  void InheritOrder() {
    if (!relation_.order.empty() || select_.distinct) return;
    std::vector<ExprPtr>& values = targets_.values();
    for (const auto& [value, descending, nulls_first] : source_.order) {
      const std::optional<uint32_t> same = FindSame(values, *value, builder_, select_.token);
      relation_.order.push_back({same.value_or(values.size()), descending, nulls_first});
      if (!same) values.push_back(value);
    }
  }

  // Applies DISTINCT and LIMIT, which read the select list.
  void Choose() {
    Rows rows(rows_.Project(std::move(targets_.values())), builder_, select_.token);
    if (select_.distinct) rows = DistinctRows(rows);
    if (!distinct_on_.empty()) rows = FirstOfEach(rows, distinct_on_, relation_.order);
    if (!limit_.KeepsAll()) rows = LimitRows(rows, relation_.order, limit_);
    relation_.branches = rows.TakeBranches();
  }

  const syntax::SimpleSelect& select_;
  Builder& builder_;
  FromItem& source_;
  Rows& rows_;
  Relation relation_;
  Calls calls_;
  ExpressionBinder binder_;
  TargetList targets_;
  ExprPtr where_;
  ExprPtr having_;
  Grouping grouping_;
  std::vector<uint32_t> distinct_on_;
  Limit limit_;
  bool windows_pending_ = false;
};

}  // namespace

Relation BindSimpleSelect(const syntax::SimpleSelect& select, FromItem& source,
                          SelectBinder& selects, const Scope* outer) {
  Scope scope = source.MakeScope();
  scope.outer = outer;
  scope.targets = select.targets;
  // Columns of this scope would be mistaken for those of the outer one, which have the same
  // numbers.
  const std::span<const Branch> branches = source.rows.branches();
  if (outer != nullptr) scope.values = branches.front().outputs;
  return SimpleSelectBinder(select, source, selects, scope).Bind();
}

}  // namespace weir
