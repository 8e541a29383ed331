// The families of built-in functions. Each is defined in the source file of its name.
#pragma once

#include "core/functions/registry.h"

namespace weir {

void AddComparisonFunctions(Registry& registry);
void AddArithmeticFunctions(Registry& registry);
void AddNumberCasts(Registry& registry);
void AddFloatMathFunctions(Registry& registry);
void AddNumericMathFunctions(Registry& registry);
void AddStringFunctions(Registry& registry);
void AddFormattingFunctions(Registry& registry);
void AddNumberTextFunctions(Registry& registry);
void AddPatternFunctions(Registry& registry);
void AddRegexFunctions(Registry& registry);
void AddInetFunctions(Registry& registry);
void AddTimeArithmetic(Registry& registry);
void AddTimeFields(Registry& registry);
void AddTimeConversions(Registry& registry);
void AddJsonReading(Registry& registry);
void AddJsonBuilding(Registry& registry);
void AddArrayFunctions(Registry& registry);
void AddSetFunctions(Registry& registry);

}  // namespace weir
