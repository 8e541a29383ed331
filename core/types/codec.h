// What every type can do: be read from text, be written as text or JSON, and be compared.
// Each type's own header has the same operations on its C++ type, for use in inner loops.
#pragma once

#include <string>

#include "core/arena.h"
#include "core/row_result.h"
#include "core/types/datum.h"
#include "core/types/type.h"

namespace weir {

// PostgreSQL's input function for `type`, modifiers included. The result views `text` or `arena`.
RowResult<Datum> ParseDatum(Text text, Type type, Arena& arena);

// PostgreSQL's output function, in UTC. `value` is not NULL.
void AppendText(Datum value, std::string& out);

// As `--output jsonl` prints it. Timestamps are RFC 3339 in UTC and numbers keep every digit;
// NaN and the infinities, which JSON lacks, are strings.
void AppendJson(Datum value, std::string& out);

// Negative, zero or positive. Both have one type and neither is NULL.
int Compare(Datum a, Datum b);

// Bytes that are the same for two values of one type exactly when the values are equal: 1.0 and
// 1.00 give the same, as do '1 day' and '24 hours'. `value` is not NULL.
void AppendIdentity(Datum value, std::string& out);

}  // namespace weir
