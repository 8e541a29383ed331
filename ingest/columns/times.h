// Dates and timestamps as feeds write them: in words, by a pattern, or as a count since 1970.
#pragma once

#include <string_view>

#include "core/row_result.h"
#include "ingest/columns/spelling.h"

namespace weir {

// T is Date, Timestamp or TimestampTz. A number whose unit is not clear gives kUnknownUnit.
template <typename T>
RowResult<T> ReadTime(std::string_view text, const Spelling& spelling);

}  // namespace weir
