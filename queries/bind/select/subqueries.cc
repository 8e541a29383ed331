// Binds subqueries in expressions. Each becomes a join, whose columns stand in its place.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "queries/bind/joins/nulls.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/select/calls.h"
#include "queries/bind/select/correlation.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using enum Expr::Kind;
using Use = Correlation::Use;

// Asks the SELECT around a subquery for joins to it.
class Joiner {
 public:
  Joiner(const Subquery& subquery, const Clause& clause, TokenIndex token, Builder& builder)
      : calls_(CallsOf(clause, builder.tokens().place(token))),
        placed_(subquery.Place(calls_.NewColumns(subquery.width()))),
        before_groups_(!clause.aggregates),
        token_(token) {}

  const std::vector<ExprPtr>& values() const { return placed_.values; }

  // Joins its one row. Returns `value` where there is that row, and NULL elsewhere.
  ExprPtr OfOnlyRow(const ExprPtr& value) {
    Add(JoinKind::kLeft, placed_.terms, 0);
    return placed_.having ? OnlyIf(placed_.having, value) : value;
  }

  // Whether `test` holds for any of its rows, or NULL if not that but it is NULL for some. That
  // can be only where one of the `doubts` holds.
  ExprPtr Any(const ExprPtr& test, std::span<const ExprPtr> doubts) {
    if (placed_.having) {
      Add(JoinKind::kLeft, placed_.terms, 0);
      return Connect(kAnd, {Holds(placed_.having), test});
    }
    ExprPtr certain = Mark(test);
    ExprList marks;
    for (const ExprPtr& doubt : doubts) marks.push_back(Mark(doubt));
    if (marks.empty()) return certain;
    return Connect(kOr, {certain, Connect(kAnd, {Connect(kOr, marks), MakeNull(TypeId::kBool)})});
  }

  // Whether a value of the subquery is declared NOT NULL.
  bool IsNeverNull(const Expr& value) const {
    return value.kind == kColumn && placed_.side.columns.Has(value.index) &&
           std::ranges::all_of(placed_.side.rows.branches(), [&](const Branch& branch) {
             const Expr& output = *branch.outputs[value.index];
             return branch.stream != nullptr && output.kind == kColumn &&
                    branch.stream->schema[output.index].not_null;
           });
  }

 private:
  static Calls& CallsOf(const Clause& clause, Place place) {
    if (clause.calls != nullptr) return *clause.calls;
    throw Unsupported(fmt::format("this subquery in {}", clause.name), place,
                      "it may stand in the WHERE, the HAVING or the list of a SELECT");
  }

  ExprPtr Mark(const ExprPtr& test) {
    ConditionTerms terms = placed_.terms;
    AddTerms(test, terms);
    const uint32_t mark = calls_.NewColumn();
    Add(JoinKind::kMark, std::move(terms), mark);
    return MakeColumn(mark, TypeId::kBool);
  }

  void Add(JoinKind kind, ConditionTerms terms, uint32_t mark) {
    calls_.AddJoin(
        {kind, placed_.side, std::move(terms), placed_.lateral, mark, token_, before_groups_});
  }

  Calls& calls_;
  Subquery::Placed placed_;
  bool before_groups_;
  TokenIndex token_;
};

// Those for which a comparison that is NULL only for a NULL operand may be.
ExprPtr AnyIsNull(const Operands& fields, const Joiner* inner) {
  ExprList tests;
  for (const Operand& field : fields) {
    if (!field.expr || (inner != nullptr && inner->IsNeverNull(*field.expr))) continue;
    tests.push_back(MakeIsNull(field.expr));
  }
  return Connect(kOr, std::move(tests));
}

bool IsComparison(std::string_view op) {
  return op == "=" || op == "<>" || op == "<" || op == "<=" || op == ">" || op == ">=";
}

}  // namespace

ExprPtr ExpressionBinder::BindScalarSubquery(const syntax::Expr& expr) {
  const Subquery subquery(*expr.select, scope_, Use::kRows, subqueries_, expr.token);
  if (subquery.relation().names.size() != 1) {
    throw Error(sqlstate::kSyntax, "subquery must return only one column");
  }
  if (ExprPtr value = subquery.AsExpression()) return value;
  if (!subquery.IsSingle()) {
    throw Unsupported("a subquery that may give several rows, as a value,", PlaceOf(expr),
                      "make it one row with an aggregate such as max(), or with ORDER BY and "
                      "LIMIT 1; or use IN, EXISTS or a join");
  }
  Joiner joiner(subquery, clause_, expr.token, builder_);
  return joiner.OfOnlyRow(joiner.values().front());
}

ExprPtr ExpressionBinder::BindExists(const syntax::Expr& test) {
  const Subquery subquery(*test.select, scope_, Use::kExistence, subqueries_, test.token);
  return Joiner(subquery, clause_, test.token, builder_).Any(MakeBool(true), {});
}

// The rows for which the comparison is NULL are sought apart from those for which it holds, and
// apart for each side, so that each join has a key or an input that is nearly empty.
ExprPtr ExpressionBinder::BindQuantifiedSubquery(const syntax::Expr& test) {
  const Operands left = In({.name = "the operand of a subquery",
                            .calls = clause_.calls,
                            .aggregates = clause_.aggregates})
                            .BindFields(test.arguments.front());
  const Subquery subquery(*test.select, scope_, Use::kMembers, subqueries_, test.token);
  if (const size_t columns = subquery.relation().names.size(); columns != left.size()) {
    throw Error(sqlstate::kSyntax,
                fmt::format("subquery has too {} columns", columns > left.size() ? "many" : "few"))
        .Hint(fmt::format("it has {}, and is compared with {}", columns, left.size()));
  }
  Joiner joiner(subquery, clause_, test.token, builder_);
  Operands right;
  for (const ExprPtr& value : joiner.values()) right.push_back(Operand::Of(value, test.token));

  // x op ALL (...) is NOT (x (not op) ANY (...)).
  const bool all = test.kind == syntax::Expr::Kind::kAllRows;
  const bool not_in = all && test.name == "<>";
  const ExprPtr comparison = CompareRows(not_in ? "=" : test.name, left, right, test.token);
  ExprList doubts;
  if (!IsComparison(test.name)) doubts.push_back(MakeIsNull(comparison));
  for (const ExprPtr& nulls : {AnyIsNull(right, &joiner), AnyIsNull(left, nullptr)}) {
    if (!IsComparison(test.name) || (nulls->kind == kConstant && !IsTrue(*nulls))) continue;
    doubts.push_back(left.size() == 1 ? nulls : Connect(kAnd, {nulls, MakeIsNull(comparison)}));
  }
  const ExprPtr any = joiner.Any(all && !not_in ? MakeNot(comparison) : comparison, doubts);
  return all ? MakeNot(any) : any;
}

}  // namespace weir
