#include "queries/shared/constant_rows.h"

#include "core/expressions/evaluate.h"

namespace weir {
namespace {

// The result outlives `expr`.
Datum ValueOf(const Expr& expr, Arena& arena) {
  const Vector value = Evaluate(expr, {.size = 1}, arena);
  if (IsError(value.state(0))) {
    const RowErrorText error = Describe(value.state(0));
    throw Error(error.code, std::string(error.message)).At(Place());
  }
  return value.GetDatum(0).CopyTo(arena);
}

}  // namespace

Batch ConstantRows(std::span<const Branch> branches, Arena& arena, uint32_t port) {
  Batch rows;
  for (const Branch& branch : branches) {
    if (branch.has_input() || branch.port != port) continue;
    for (size_t i = rows.columns.size(); i < branch.outputs.size(); ++i)
      rows.columns.push_back(Vector::Allocate(branch.outputs[i]->type, branches.size(), arena));
    const Datum wanted = ValueOf(*branch.filter, arena);
    if (wanted.is_null() || !wanted.As<bool>()) continue;
    for (size_t i = 0; i < branch.outputs.size(); ++i)
      rows.columns[i].Set(rows.size, ValueOf(*branch.outputs[i], arena));
    ++rows.size;
  }
  for (Vector& column : rows.columns) column = column.Slice(0, rows.size);
  return rows;
}

}  // namespace weir
