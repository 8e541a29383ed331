// Dates and times in any of the spellings that docs/types.md lists.
#pragma once

#include "core/types/time/written_time.h"

namespace weir {

RowResult<WrittenTime> ReadFreeForm(Text text, DateOrder order);

}  // namespace weir
