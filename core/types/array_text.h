// The operations of codec.h on arrays.
#pragma once

#include <string>

#include "core/arena.h"
#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

// Reads '{1,"two",NULL}' as `type`, which is the type of the array and not of its elements.
RowResult<Array> ParseArray(Text text, Type type, Arena& arena);

void AppendText(Array array, std::string& out);
void AppendJson(Array array, std::string& out);
void AppendIdentity(Array array, std::string& out);

// Element by element. NULL equals NULL, and is greater than any value.
int Compare(Array a, Array b);

}  // namespace weir
