// Collects the calls of one SELECT that no single row can answer: aggregates, window functions,
// grouping(), now(), subqueries and functions that return rows. Each is bound to columns of its
// own, after those of the source.
// aggregate_calls.cc and over_calls.cc have the methods that bind the first two.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "queries/bind/expression_binder.h"
#include "queries/bind/select/select_joins.h"
#include "queries/bind/select/set_functions.h"
#include "queries/bind/stateful/expiry.h"
#include "queries/bind/stateful/groups.h"
#include "queries/bind/stateful/over.h"

namespace weir {

// Whether it is the name of an aggregate or a window function, or is now.
bool IsCallAcrossRows(std::string_view name);

class Calls {
 public:
  Calls(uint32_t source_columns, std::span<const syntax::WindowDefinition> named_windows)
      : source_columns_(source_columns),
        next_column_(source_columns),
        definitions_(named_windows) {}

  // Of a kGrouping, or of a kFunction that is such a call or has clauses. Throws unless the
  // binder's clause allows it.
  static ExprPtr Bind(const syntax::Expr& call, ExpressionBinder& binder);
  // Binds the WINDOW clause, unless that is done.
  void BindNamedWindows(const ExpressionBinder& binder);
  uint32_t NewColumn() { return next_column_++; }
  // Returns the first.
  uint32_t NewColumns(uint32_t count) { return std::exchange(next_column_, next_column_ + count); }

  static ExprPtr BindSet(const syntax::Expr& call, ExpressionBinder& binder);
  void AddJoin(SubqueryJoin join);
  // Has the subqueries and sets that `key` reads run before rows are grouped. Returns false if it
  // reads an aggregate or a window function.
  bool MoveBeforeGroups(const Expr& key);
  // Those that run before rows are grouped, or else the others.
  std::vector<SubqueryJoin> TakeJoins(bool before_groups);
  std::vector<BoundSet> TakeSets(bool before_groups);
  // Visits the expressions of what is not yet taken, but for those of aggregates.
  void ForEachExpr(absl::FunctionRef<void(ExprPtr&, TokenIndex)> visit);
  // The columns that those and the aggregates read.
  ColumnSet ColumnsRead();
  // Whether anything reads the groups besides HAVING and the select list.
  bool ReadsGroups() const;

  // Remembers where a column is written, in case it turns out not to be grouped.
  void NoteColumn(const Expr& column, TokenIndex token) { written_.emplace_back(&column, token); }
  std::optional<TokenIndex> TokenOf(const Expr& column) const;

  bool NeedGroups() const { return !aggregates_.empty() || !groupings_.empty(); }
  // Those that depend on the order of the rows, and give none, take `order`.
  std::vector<BoundAggregate> TakeAggregates(const Orderings& order);

  struct GroupingCall {
    uint32_t column = 0;
    Operands arguments;
  };
  std::span<const GroupingCall> groupings() const { return groupings_; }
  std::vector<BoundOver>& overs() { return overs_; }
  const std::optional<Now>& now() const { return now_; }

 private:
  struct NamedWindow {
    const syntax::Frame* frame = nullptr;
    BoundWindow window;
  };

  ExprPtr BindAggregate(const syntax::Expr& call, ExpressionBinder& binder);
  ExprPtr BindGrouping(const syntax::Expr& call, ExpressionBinder& binder);
  ExprPtr BindOver(const syntax::Expr& call, ExpressionBinder& binder);
  NamedWindow BindWindow(const syntax::WindowDefinition& definition,
                         ExpressionBinder& binder) const;
  const NamedWindow& FindWindow(const std::string& name, Place place) const;

  uint32_t source_columns_;
  uint32_t next_column_;
  std::span<const syntax::WindowDefinition> definitions_;  // That are not yet bound.
  absl::flat_hash_map<std::string, NamedWindow> windows_;
  std::vector<BoundAggregate> aggregates_;
  std::vector<GroupingCall> groupings_;
  std::vector<BoundOver> overs_;
  std::vector<SubqueryJoin> joins_;
  std::vector<BoundSet> sets_;
  std::optional<Now> now_;
  absl::InlinedVector<std::pair<const Expr*, TokenIndex>, 8> written_;
};

// For the files that bind calls.
const syntax::CallClauses& ClausesOf(const syntax::Expr& call);
bool IsWindowFunction(std::string_view name);
Orderings BindOrder(std::span<const syntax::SortItem> items, ExpressionBinder& binder);
// All of an aggregate's call but its column and its OVER.
BoundAggregate BindAggregateCall(const syntax::Expr& call, ExpressionBinder& binder);
// Throws if a SELECT that has this many calls of one kind may have no more.
void CheckRoomForCall(size_t calls, Place place);

}  // namespace weir
