// The columns that an expression may name.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "queries/parse/syntax.h"
#include "queries/plan.h"

namespace weir {

// A view of one item of FROM, or of the parameters of a function.
struct Scope {
  size_t size() const { return stream_size() + columns.size(); }
  size_t stream_size() const { return stream != nullptr ? stream->schema.size() : 0; }
  const Column& column(size_t index) const {
    return index < stream_size() ? stream->schema[index] : columns[index - stream_size()];
  }
  const std::string& Name(size_t index) const { return column(index).name; }
  ExprPtr Value(size_t index) const {
    return values.empty() ? MakeColumn(index, column(index).type) : values[index];
  }

  // The value of a kColumn in this scope itself, or null. Throws if there are several.
  ExprPtr Find(const syntax::Expr& column, const Tokens& tokens) const;
  // The value of a kColumn, here or in an outer scope. Throws if there is not exactly one.
  ExprPtr Resolve(const syntax::Expr& column, const Tokens& tokens) const;
  // The scope, this or an outer one, that a kStar or a qualified kColumn names. Throws if none.
  const Scope& Qualified(const syntax::Expr& reference, const Tokens& tokens) const;
  // The value of a kParameter. Throws if there is none.
  ExprPtr Parameter(const syntax::Expr& parameter, const Tokens& tokens) const;
  const Scope& Outermost() const;

  std::string_view alias;  // Empty if there is no FROM.
  // The first columns are those of `stream`, if there is one, and the rest are `columns`.
  const StreamDefinition* stream = nullptr;
  std::span<const Column> columns;
  std::span<const ExprPtr> values;  // That the columns stand for, unless it is empty.
  bool ignores_case = false;
  const Scope* outer = nullptr;
  TokenIndex subquery = 0;  // Of an outer scope: where the subquery within it is written.
  std::span<const syntax::Target> targets;  // The select list, for hints.
  // If the scope is the parameters of a function that is being defined, that function.
  const SqlFunction* function = nullptr;
};

}  // namespace weir
