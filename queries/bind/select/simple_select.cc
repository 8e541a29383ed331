#include "queries/bind/select/simple_select.h"

#include <algorithm>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/select/calls.h"
#include "queries/bind/select/from_clause.h"
#include "queries/bind/select/grouping_sets.h"
#include "queries/bind/select/lifting.h"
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
  SimpleSelectBinder(const syntax::SimpleSelect& select, FromClause& from, SelectBinder& selects,
                     const Scope& scope)
      : select_(select),
        builder_(selects.builder()),
        from_(from),
        calls_(scope.width(), select.windows),
        binder_(
            builder_, selects, scope,
            {.name = "SELECT", .calls = &calls_, .aggregates = true, .over = true, .sets = true}),
        targets_(select.targets, binder_, relation_),
        distinct_(select.distinct) {
    relation_.ignores_case = from.ignores_case;
  }

  Relation Bind(Correlation* correlation) {
    const bool tests_existence =
        correlation != nullptr && correlation->use == Correlation::Use::kExistence;
    if (relation_.names.empty() && !tests_existence) {
      throw Unsupported("a SELECT with no columns", PlaceOf(select_.token),
                        "list the columns after SELECT, or write *");
    }
    BindClauses();
    if (correlation != nullptr) Lift(*correlation);
    Side side = Filter();
    if (grouped()) Group(side);
    FilterGroups(side);
    if (!calls_.overs().empty()) side.rows = AddOverCalls(side.rows, calls_.overs(), from_.order);
    ExpandSets(side, calls_.TakeSets(false));
    InheritOrder();
    if (Chooses()) {
      Choose(side.rows);
    } else {
      if (lifter_ && !gives_totals_) lifter_->LiftValues(relation_.names.size());
      relation_.branches = side.rows.Project(std::move(targets_.values()));
    }
    return std::move(relation_);
  }

 private:
  bool grouped() const { return select_.group_by || select_.having || calls_.NeedGroups(); }
  bool Chooses() const { return distinct_ || !distinct_on_.empty() || !limit_.KeepsAll(); }
  Place PlaceOf(TokenIndex token) const { return builder_.tokens().place(token); }

  void BindClauses() {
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
    if (grouped()) {
      grouping_ = BindGroupBy(select_, targets_, builder_);
      for (const Windowing& windows : from_.windows) AddImpliedBound(windows, grouping_);
    }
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

  // Drops the clauses that make no difference to this use of a subquery.
  void Simplify(Correlation::Use use) {
    if (use == Correlation::Use::kExistence && limit_.offset == 0 && limit_.count != 0) {
      limit_ = {};
      distinct_on_.clear();
    }
    if (use != Correlation::Use::kRows && limit_.KeepsAll()) distinct_ = false;
  }

  // Leaves it to a join to test what reads the outer row.
  void Lift(Correlation& correlation) {
    Simplify(correlation.use);
    if (from_.tree.IsInline()) return;
    for (uint32_t i = 0; i < relation_.names.size(); ++i) targets_.Settle(i);
    Lifter& lifter = lifter_.emplace(correlation, targets_.values(), builder_, select_.token);
    lifter.TakeTerms(where_, from_.tree);
    if (!lifter.has_terms()) return;
    if (grouped() || !calls_.overs().empty() || Chooses()) {
      keys_ = lifter.LiftEqualities();
    } else {
      lifter.LiftTerms();
    }
    ColumnSet read;
    read.AddReadBy(targets_.values());
    if (calls_.now() && read.Has(calls_.now()->column))
      throw MisplacedNow().At(PlaceOf(calls_.now()->token));
    for (const uint32_t key : keys_) {
      for (BoundOver& over : calls_.overs())
        over.window.partition.push_back(targets_.values()[key]);
      if (!distinct_on_.empty() && std::ranges::count(distinct_on_, key) == 0)
        distinct_on_.push_back(key);
    }
    if (grouped()) GroupByOuterKeys();
  }

  void GroupByOuterKeys() {
    gives_totals_ = std::ranges::any_of(grouping_.sets, &KeySet::empty);
    if (gives_totals_) {
      if (grouping_.sets.size() > 1 || calls_.ReadsGroups() || limit_.offset > 0 ||
          limit_.count == 0) {
        throw UnsupportedCorrelation(PlaceOf(select_.token));
      }
      limit_ = {};
      distinct_ = false;
      distinct_on_.clear();
    }
    for (const uint32_t key : keys_) AddToEverySet(targets_.values()[key], grouping_, builder_);
  }

  // Applies FROM and WHERE. Forms the windows too, unless GROUP BY will.
  Side Filter() {
    Side side = Join(std::move(from_.tree), calls_.TakeJoins(true), where_);
    ExpandSets(side, calls_.TakeSets(true));
    side.Expire();
    if (!grouped() || side.rows.changes()) side.Settle();
    return side;
  }

  Side Join(JoinTree tree, std::vector<SubqueryJoin> joins, const ExprPtr& condition) {
    const auto wanted = [&] {
      ColumnSet read = calls_.ColumnsRead();
      read.AddReadBy(targets_.values());
      read.AddReadBy(grouping_.keys);
      if (having_) read.AddReadBy(*having_);
      for (const Ordering& key : from_.order) read.AddReadBy(*key.value);
      return read;
    };
    return JoinAndFilter(std::move(tree), std::move(joins), condition, wanted,
                         {builder_, binder_.scope().depth(), calls_.now()});
  }

  void Group(Side& side) {
    Regrouper regrouper(grouping_, calls_, binder_.scope(), builder_);
    std::vector<ExprPtr>& values = targets_.values();
    for (uint32_t i = 0; i < values.size(); ++i) {
      regrouper.RegroupTarget(values[i],
                              i < relation_.tokens.size() ? targets_.token(i) : select_.token);
    }
    if (having_) regrouper.Regroup(having_, select_.having->token);
    calls_.ForEachExpr([&](ExprPtr& expr, TokenIndex token) { regrouper.Regroup(expr, token); });
    grouping_.aggregates = calls_.TakeAggregates(from_.order);
    from_.order.clear();
    side.rows = GroupRows(side.rows, grouping_, side.windows ? &*side.windows : nullptr);
    side.windows.reset();
    if (gives_totals_) {
      lifter_->LiftTotals(relation_.names.size(), std::exchange(having_, nullptr),
                          grouping_.aggregates);
    }
  }

  // Applies HAVING, and joins the subqueries that it and the select list have.
  void FilterGroups(Side& side) {
    const ExprPtr having = std::exchange(having_, nullptr);
    std::vector<SubqueryJoin> joins = calls_.TakeJoins(false);
    if (joins.empty()) {
      if (having) side.rows.Filter(having);
      return;
    }
    side.columns = {};
    for (uint32_t i = 0; i < side.rows.width(); ++i) {
      if (side.rows.Has(i)) side.columns.Add(i);
    }
    side = Join(JoinTree::Leaf(std::move(side)), std::move(joins), having);
  }

  // With no ORDER BY of its own, it keeps that of the subquery that it reads.
  void InheritOrder() {
    if (!relation_.order.empty() || distinct_) return;
    std::vector<ExprPtr>& values = targets_.values();
    for (const auto& [value, descending, nulls_first] : from_.order) {
      const std::optional<uint32_t> same = FindSame(values, *value, builder_, select_.token);
      relation_.order.push_back({same.value_or(values.size()), descending, nulls_first});
      if (!same) values.push_back(value);
    }
  }

  // Applies DISTINCT and LIMIT, which read the select list.
  void Choose(const Rows& all) {
    Rows rows(all.Project(std::move(targets_.values())), builder_, select_.token);
    if (distinct_) rows = DistinctRows(rows);
    if (!distinct_on_.empty()) rows = FirstOfEach(rows, distinct_on_, relation_.order);
    if (!limit_.KeepsAll()) rows = LimitRows(rows, keys_, relation_.order, limit_);
    relation_.branches = rows.TakeBranches();
  }

  const syntax::SimpleSelect& select_;
  Builder& builder_;
  FromClause& from_;
  Relation relation_;
  Calls calls_;
  ExpressionBinder binder_;
  TargetList targets_;
  ExprPtr where_;
  ExprPtr having_;
  Grouping grouping_;
  std::vector<uint32_t> distinct_on_;
  Limit limit_;
  bool distinct_;

  // Of a correlated subquery:
  std::optional<Lifter> lifter_;
  std::vector<uint32_t> keys_;  // Outputs that equal values of the outer row.
  bool gives_totals_ = false;   // It has aggregates and no GROUP BY.
};

}  // namespace

Relation BindSimpleSelect(const syntax::SimpleSelect& select, SelectBinder& selects,
                          const Scope* outer, Correlation* correlation) {
  FromClause from(select, selects, outer);
  Scope scope = from.MakeScope();
  scope.targets = select.targets;
  return SimpleSelectBinder(select, from, selects, scope).Bind(correlation);
}

}  // namespace weir
