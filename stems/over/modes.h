// The SteM of each mode of Over. They differ in how rows come to be in order, and view the plan.
#pragma once

#include <memory>

#include "stems/operator.h"
#include "stems/over/over_plan.h"

namespace weir {

std::unique_ptr<Stem> MakeInTimeStem(const OverPlan& plan);
std::unique_ptr<Stem> MakeOnCloseStem(const OverPlan& plan);
std::unique_ptr<Stem> MakeChangingStem(const OverPlan& plan);

}  // namespace weir
