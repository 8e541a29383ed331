#include "core/functions/families.h"

namespace weir {
namespace {

bool Not(bool value) { return !value; }
bool IsNull(Nullable<Anything> value) { return !value; }

}  // namespace

void AddComparisonFunctions(Registry& registry) {
  registry.BeginSection("Logic and comparison");
  registry.Add<Not>({.name = "not",
                     .summary = "Negation. NULL stays NULL.",
                     .example = "NOT true",
                     .result = "f",
                     .internal = true});
  registry.Add<IsNull>({.name = "is null",
                        .summary = "Whether a value is NULL.",
                        .example = "NULL IS NULL",
                        .result = "t",
                        .internal = true});
}

}  // namespace weir
