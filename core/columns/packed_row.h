// A row as one string of bytes, which is how state holds rows and keys.
//
// Each value is its RowState, then, if it has a value, its length where that varies, and its bytes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "core/columns/batch.h"

namespace weir {

// Keeps each value exactly: 1.0 and 1.00 differ.
void PackValue(Datum value, std::string& out);
void PackRow(std::span<const Vector> columns, uint32_t row, std::string& out);
// Gives the same bytes for two rows exactly when GROUP BY puts them together.
void PackKey(std::span<const Vector> columns, uint32_t row, std::string& out);
// Whether PackKey gives what PackRow does for a column of this type.
bool KeyIsExact(TypeId type);

// Views the bytes. An error is read as NULL.
Datum UnpackValue(TypeId type, ByteReader& packed);
// Sets `row` of each column, whose variable-length values then view the bytes.
void UnpackRow(ByteReader& packed, std::span<Vector> columns, uint32_t row);

}  // namespace weir
