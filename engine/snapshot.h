// Saves the state of a dataflow, and loads it into another that has the same catalog.
//
// A snapshot is a series of frames: a Head, the Rows of tables, then each Stem (see snapshot.fbs).
// A frame is the length of a FlatBuffer and its XXH3 hash, as two 64-bit words, and then that
// buffer, padded to 8 bytes.
#pragma once

#include <string>
#include <string_view>

#include "engine/dataflow.h"

namespace weir {

std::string SaveSnapshot(const Dataflow& flow);
// The dataflow has had no rows. Throws if the snapshot is damaged, of another version, or from
// another catalog.
void LoadSnapshot(std::string_view snapshot, Dataflow& flow);

}  // namespace weir
