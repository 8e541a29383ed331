// Turns the elements of arrays into rows.
#pragma once

#include <memory>

#include "stems/expander.h"
#include "stems/joins/join_specs.h"

namespace weir {

std::unique_ptr<Expander> MakeExpander(const Unnest& spec);

}  // namespace weir
