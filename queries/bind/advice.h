// What to write in place of a call that people bring from other dialects, or make by mistake.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/types/type.h"

namespace weir {

// For a function that Weir lacks. Empty if there is nothing particular to say.
std::string AdviseOnFunction(std::string_view name);
// For an operator that Weir lacks, at least on these types.
std::string AdviseOnOperator(std::string_view name, std::span<const Type> operands);

}  // namespace weir
