// Splits what an operator is asked to do into what all of its members share and what each has for
// itself.
#pragma once

#include <string>
#include <string_view>

#include "queries/plan.h"

namespace weir {

// An Identity of the first, with the types of the input.
std::string SharedPartOf(const Operation& operation);

// These are for EXPLAIN: "Top rows" and "the first 10". The second also tells members apart.
std::string_view KindOf(const OperatorSpec& spec);
std::string DescribeOwnPart(const OperatorSpec& spec);

// Whether its output can hold errors, such as the overflow of a sum.
bool ComputesValues(const OperatorSpec& spec);
// Whether it keeps something of every key or row that it is given, however time passes.
bool GrowsForever(const OperatorSpec& spec, const OperatorInput& input);

}  // namespace weir
