// Takes apart and tests the conditions that choose rows of a table.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>

#include "core/expressions/evaluate.h"

namespace weir {

// The column that `expr` is, or that it casts in a way that keeps distinct values distinct.
std::optional<uint32_t> ColumnBehind(const Expr& expr);

// For each input, kValue if all terms hold, an error if they would were those that fail true, and
// otherwise kNull. That is how a grouped filter judges.
std::span<RowState> TestTerms(std::span<const ExprPtr> terms, const Frame& frame, Arena& arena);
// The rows on which all terms hold.
std::vector<uint32_t> ChooseRows(std::span<const ExprPtr> terms, const Batch& batch, Arena& arena,
                                 absl::FunctionRef<void(RowState)> on_error);

}  // namespace weir
