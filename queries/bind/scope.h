// The columns that an expression may name.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string>
#include <string_view>

#include "queries/parse/syntax.h"
#include "queries/plan.h"

namespace weir {

// A column as a join shows it.
struct JoinedColumn {
  ExprPtr Value() const { return value ? value : MakeColumn(number, column->type); }
  bool IsNamed(const std::string& name) const;

  const Column* column = nullptr;
  uint32_t number = 0;
  ExprPtr value;  // In place of a number, as where USING makes one column of two.
  bool ignores_case = false;
};

// A view of one item of FROM, of several that are joined, or of the parameters of a function.
struct Scope {
  size_t size() const { return stream_size() + columns.size() + joined.size(); }
  size_t stream_size() const { return stream != nullptr ? stream->schema.size() : 0; }
  const Column& column(size_t index) const {
    if (!joined.empty()) return *joined[index].column;
    return index < stream_size() ? stream->schema[index] : columns[index - stream_size()];
  }
  const std::string& Name(size_t index) const { return column(index).name; }
  ExprPtr Value(size_t index) const {
    if (!joined.empty()) return joined[index].Value();
    return values.empty() ? MakeColumn(first + index, column(index).type) : values[index];
  }

  // How many columns its FROM numbers, and what to call the one with this number.
  uint32_t width() const { return tables.empty() ? size() : joined_width; }
  std::string NameOfNumber(uint32_t number) const;
  // 1 for the outermost.
  uint32_t depth() const { return outer == nullptr ? 1 : outer->depth() + 1; }

  // The value of a kColumn with no qualifier in this scope itself, or null. Throws if there are
  // several.
  ExprPtr Find(const syntax::Expr& column, const Tokens& tokens) const;
  // The value of a kColumn, here or in an outer scope. Throws if there is not exactly one.
  ExprPtr Resolve(const syntax::Expr& column, const Tokens& tokens) const;
  // Visits the name and the value of each column that a kStar stands for.
  void Expand(const syntax::Expr& star, const Tokens& tokens,
              absl::FunctionRef<void(const std::string&, ExprPtr)> visit) const;
  // The value of a kParameter. Throws if there is none.
  ExprPtr Parameter(const syntax::Expr& parameter, const Tokens& tokens) const;
  const Scope& Outermost() const;

  std::string_view alias;  // Empty if there is no FROM, or several items.
  // The first columns are those of `stream`, if there is one, and the rest are `columns`.
  const StreamDefinition* stream = nullptr;
  std::span<const Column> columns;
  std::span<const ExprPtr> values;  // That the columns stand for, unless it is empty.
  uint32_t first = 0;               // The number of the first column.
  // Of a join, in place of all those: its columns, and the items that qualifiers may name.
  std::span<const JoinedColumn> joined;
  std::span<const Scope> tables;
  uint32_t joined_width = 0;
  bool is_value = false;  // It is a function of one column, which its alias also names.
  bool ignores_case = false;
  const Scope* outer = nullptr;
  std::span<const syntax::Target> targets;  // The select list, for hints.
  // If the scope is the parameters of a function that is being defined, that function.
  const SqlFunction* function = nullptr;
};

}  // namespace weir
