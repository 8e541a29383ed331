// UUIDs as text, and their order.
#pragma once

#include <string>

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

// 32 hexadecimal digits, perhaps in braces, with or without a hyphen after any group of four.
RowResult<Uuid> ParseUuid(Text text);
void AppendText(Uuid value, std::string& out);
int Compare(Uuid a, Uuid b);

}  // namespace weir
