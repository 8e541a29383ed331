// Joins of a stream to a table as it stands.
#pragma once

#include "queries/bind/joins/join_tree.h"

namespace weir {

// `left` is a kStream and `table` a kTable. The join is not a kFull.
void LookUp(Side& left, const Side& table, const JoinRequest& request);

}  // namespace weir
