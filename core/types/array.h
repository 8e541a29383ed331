// One-dimensional arrays, whose bytes are: the element type, the count, the offset at which each
// element ends (its top bit marks NULL), and the elements.
#pragma once

#include <cstdint>
#include <span>

#include "core/arena.h"
#include "core/types/datum.h"

namespace weir {

Array MakeArray(TypeId element_type, std::span<const Datum> elements, Arena& arena);

TypeId ElementType(Array array);
uint32_t Cardinality(Array array);
// Counts from 0.
Datum ElementAt(Array array, uint32_t index);

}  // namespace weir
