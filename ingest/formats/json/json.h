// JSON: objects one after another, on a line each or not, or the elements of an array.
#pragma once

#include "ingest/format.h"

namespace weir {

extern const FormatKind kJsonFormat;

}  // namespace weir
