// Text for a terminal: users' bytes made safe to show, their width, and counts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir {

// Writes control characters and bytes that are not UTF-8 as escapes such as \n and \xFF.
void AppendPrintable(std::string_view bytes, std::string& out);

// The terminal columns that printable text takes.
size_t DisplayWidth(std::string_view text);
// The longest start of printable text that takes at most `width` columns.
std::string_view CutToWidth(std::string_view text, size_t width);

// "1,234,567"
std::string WithCommas(uint64_t number);

}  // namespace weir
