#include "core/functions/families.h"

namespace weir {

const Registry& Registry::Builtin() {
  static const Registry builtin = [] {
    Registry registry;
    AddComparisonFunctions(registry);
    AddArithmeticFunctions(registry);
    AddNumberCasts(registry);
    AddFloatMathFunctions(registry);
    AddNumericMathFunctions(registry);
    AddStringFunctions(registry);
    AddFormattingFunctions(registry);
    AddNumberTextFunctions(registry);
    AddPatternFunctions(registry);
    AddRegexFunctions(registry);
    AddInetFunctions(registry);
    AddTimeArithmetic(registry);
    AddTimeFields(registry);
    AddTimeConversions(registry);
    AddJsonReading(registry);
    AddJsonBuilding(registry);
    AddArrayFunctions(registry);
    AddSetFunctions(registry);
    return registry;
  }();
  return builtin;
}

}  // namespace weir
