// The select list, and the clauses that may refer to its columns by name or by number.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "queries/bind/expression_binder.h"
#include "queries/bind/select/relation.h"

namespace weir {

class TargetList {
 public:
  // Gives the relation the names and tokens of the columns.
  TargetList(std::span<const syntax::Target> targets, ExpressionBinder binder, Relation& relation);

  // The column that an item of ORDER BY or DISTINCT ON stands for. It is added, with no name, if
  // the list lacks it.
  uint32_t BindSortKey(const syntax::Expr& item, std::string_view clause);
  // Here the name of an input column wins over that of an output.
  ExprPtr BindGroupKey(const syntax::Expr& item);
  // Makes a column text if its type is unknown.
  const ExprPtr& Settle(uint32_t column);

  std::vector<ExprPtr>& values() { return values_; }
  TokenIndex token(uint32_t column) const { return relation_.tokens[column]; }

 private:
  void Add(ExprPtr value, std::string_view name, TokenIndex token);
  std::optional<uint32_t> FindByName(const syntax::Expr& item, std::string_view clause) const;
  std::optional<uint32_t> FindByNumber(const syntax::Expr& item, std::string_view clause);

  ExpressionBinder binder_;
  Builder& builder_;
  Relation& relation_;
  std::vector<ExprPtr> values_;
};

}  // namespace weir
