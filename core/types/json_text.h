// Text as a JSON string.
#pragma once

#include <string>

#include "core/types/scalars.h"

namespace weir {

// With its quotes. Escapes only what JSON requires, spelled as PostgreSQL does.
void AppendJsonString(Text text, std::string& out);

}  // namespace weir
