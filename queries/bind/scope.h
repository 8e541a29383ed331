// The columns that an expression may name.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "queries/parse/syntax.h"
#include "queries/plan.h"

namespace weir {

// A view of one item of FROM: a stream, or one branch of a subquery, whose columns stand for the
// expressions that compute them.
struct Scope {
  size_t size() const { return schema != nullptr ? schema->size() : values.size(); }
  const std::string& Name(size_t column) const {
    return column < names.size() ? names[column] : (*schema)[column].name;
  }
  ExprPtr Value(size_t column) const {
    return schema != nullptr ? MakeColumn(column, (*schema)[column].type) : values[column];
  }

  // The value of a kColumn, here or in an outer scope. Throws if there is not exactly one.
  ExprPtr Resolve(const syntax::Expr& column, const Tokens& tokens) const;
  // The scope, this or an outer one, that a kStar or a qualified kColumn names. Throws if none.
  const Scope& Qualified(const syntax::Expr& reference, const Tokens& tokens) const;
  // The value of a kParameter. Throws if there is none.
  ExprPtr Parameter(const syntax::Expr& parameter, const Tokens& tokens) const;
  const Scope& Outermost() const;

  std::string_view alias;              // Empty if there is no FROM.
  std::string_view stream;             // Its name, if the item is one.
  const Schema* schema = nullptr;      // Of the stream.
  std::span<const ExprPtr> values;     // Of the branch.
  std::span<const std::string> names;  // Of all the values, or of a stream's first columns.
  bool ignores_case = false;
  const Scope* outer = nullptr;
  std::span<const syntax::Target> targets;  // The select list, for hints.
  // If the scope is the parameters of a function that is being defined, that function.
  const SqlFunction* function = nullptr;
};

}  // namespace weir
