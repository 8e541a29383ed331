// Makes a join of a subquery that reads the columns of the SELECT around it. The terms of its WHERE
// that do so become the join's condition, so that its own rows are computed only once.
#pragma once

#include <vector>

#include "queries/bind/joins/side.h"
#include "queries/bind/scope.h"
#include "queries/bind/select/relation.h"

namespace weir {

class SelectBinder;

// How a subquery's rows become those for one outer row. The expressions read outer columns and the
// outputs of the subquery's relation.
struct Correlation {
  enum class Use : uint8_t {
    kRows,
    kMembers,    // Copies of a row make no difference.
    kExistence,  // Nor do values.
  };

  Use use = Use::kRows;
  ExprList terms;
  // The select list. Unless there is a `having`, each is NULL where all outputs are.
  std::vector<ExprPtr> values;
  // Only for aggregates with no GROUP BY. They give a row exactly where this holds, even if `terms`
  // match nothing and the outputs are thus NULL.
  ExprPtr having;
};

class Subquery {
 public:
  // `scope` is that of the SELECT around it. Throws if it reads that where no join can.
  Subquery(const syntax::Select& select, const Scope& scope, Correlation::Use use,
           SelectBinder& selects, TokenIndex token);
  // One with no terms, whose rows may read outer columns anywhere if they are inline.
  Subquery(Relation relation, const Scope& scope, Builder& builder, TokenIndex token);

  const Relation& relation() const { return relation_; }
  size_t width() const { return relation_.branches.front().outputs.size(); }
  // Whether its form shows that it gives at most one row for each outer row.
  bool IsSingle() const;
  // Its first value as an expression of the outer SELECT, if it is one row that reads nothing else.
  ExprPtr AsExpression() const;

  // In terms of the outer SELECT, where the outputs are numbered from `first`.
  struct Placed {
    Side side;
    ConditionTerms terms;
    std::vector<ExprPtr> values;
    ExprPtr having;
    ExprList lateral;  // The outer columns that the side reads itself.
  };
  Placed Place(uint32_t first) const;

 private:
  void Check();

  Builder& builder_;
  TokenIndex token_;
  uint32_t depth_;
  Correlation correlation_;
  Relation relation_;
  ExprList lateral_;
};

Error UnsupportedCorrelation(Place place);

}  // namespace weir
