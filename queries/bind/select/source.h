// Binds one item of FROM: a stream, a query, a table, a WITH item, a subquery, or a function.
#pragma once

#include <optional>
#include <string_view>

#include "queries/bind/scope.h"
#include "queries/bind/stateful/rows.h"
#include "queries/bind/stateful/windows.h"
#include "queries/parse/syntax.h"

namespace weir {

class SelectBinder;

struct FromItem {
  // A view of this source, which must then stay where it is.
  Scope MakeScope() const;

  Rows rows;
  // Its bounds are the last two columns. They are not yet in `rows`, since GROUP BY can do better
  // than to put each row in each of its windows.
  std::optional<Windowing> windows;
  Orderings order;  // That a subquery asked for.
  std::string_view alias;
  // The first columns are those of `stream`, if there is one, and the rest are `columns`.
  const StreamDefinition* stream = nullptr;
  Schema columns;
  bool ignores_case = false;
  bool is_value = false;  // As in Scope.
};

FromItem BindFrom(const syntax::Table& table, SelectBinder& selects, const Scope* outer);

// Throws if the table gives names to more columns than there are.
void CheckAliases(const syntax::Table& table, size_t columns, const Tokens& tokens);

}  // namespace weir
