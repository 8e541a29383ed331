// Makes users' bytes safe to show on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace weir {

// Writes control characters and bytes that are not UTF-8 as escapes such as \n and \xFF.
void AppendPrintable(std::string_view bytes, std::string& out);

// The terminal columns that printable text takes.
size_t DisplayWidth(std::string_view text);

}  // namespace weir
