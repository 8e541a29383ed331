// tumble, hop and session.
#pragma once

#include <optional>
#include <string>

#include "queries/bind/expression_binder.h"
#include "queries/bind/stateful/rows.h"

namespace weir {

struct Windowing {
  uint32_t end() const { return start + 1; }
  Type bound_type() const { return time->type.WithoutModifier(); }
  bool IsBound(const Expr& expr) const {
    return expr.kind == Expr::Kind::kColumn && (expr.index == start || expr.index == end());
  }
  bool ReadsBound(const Expr& expr) const;
  // Whether testing rows for `condition` before they are put in windows gives the same result.
  bool Commutes(const Expr& condition) const;

  TokenIndex token = 0;
  uint32_t start = 0;            // The column of window_start.
  ExprPtr time;                  // A timestamp, with or without zone.
  std::optional<Window> window;  // Absent for sessions.
  std::string zone;
  int64_t gap_micros = 0;
  ExprList keys;  // Of sessions.
};

// `table` calls one of the three, on an input with this many columns.
Windowing BindWindowing(const syntax::Table& table, uint32_t columns, ExpressionBinder& binder);

// Each row once for each window that holds it, with the bounds.
Rows AddWindows(const Rows& rows, const Windowing& windows);

}  // namespace weir
