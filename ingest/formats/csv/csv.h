// Delimited text: RFC 4180, and what spreadsheets and people make of it.
#pragma once

#include "ingest/format.h"

namespace weir {

// The first finds its delimiter, and the second has tabs.
extern const FormatKind kCsvFormat;
extern const FormatKind kTsvFormat;

}  // namespace weir
