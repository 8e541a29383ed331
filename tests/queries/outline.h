// Writes parts of plans as short text, for tests to compare.
#pragma once

#include <span>
#include <string>

#include "queries/plan.h"

namespace weir {

std::string Outline(const Expr& expr, const Schema& schema);
std::string Outline(std::span<const Branch> branches);
// As in "end(e)", for the end of windows on the stream e. No clock is "-".
std::string Outline(const ClockPtr& clock);

}  // namespace weir
