// WHERE time > now() - interval: rows that are taken back as the watermark passes them.
#pragma once

#include "queries/bind/stateful/rows.h"

namespace weir {

struct Now {
  uint32_t column = 0;  // That stands for it.
  TokenIndex token = 0;
};

// As Rows::Filter, for a condition that may read now(). Throws unless it does so only in one term
// that bounds a clocked column from below.
Rows FilterOnNow(Rows rows, const ExprPtr& condition, const Now& now);

Error MisplacedNow();

}  // namespace weir
