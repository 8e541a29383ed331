// The JSON values that take real parsing, which simdjson does. All text must be padded.
#pragma once

#include <string_view>

#include "core/arena.h"
#include "ingest/cell.h"

namespace weir {

// Why some JSON is refused. Empty if it is not.
using JsonProblem = std::string_view;

inline constexpr JsonProblem kJsonNotUtf8 = "the record is not valid UTF-8 text";
inline constexpr JsonProblem kJsonMisplaced =
    "invalid JSON: a key, a value, a colon or a comma is missing or out of place";
inline constexpr JsonProblem kJsonBadScalar =
    "invalid JSON: an unquoted value is not a number, true, false or null";
inline constexpr JsonProblem kJsonControl =
    "invalid JSON: a string has a control character that is not escaped";

// Validates all of a member's value: an object or an array, whose brackets balance.
JsonProblem CheckNestedJson(std::string_view value);

// `contents` is what stands between a string's quotes. The cell views `arena`.
JsonProblem UnescapeJson(std::string_view contents, Arena& arena, Cell& cell);

}  // namespace weir
