// Recognises the running aggregates that a MonitorOperator can serve.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "queries/plan.h"
#include "queries/shared/window_pool.h"
#include "stems/monitors/monitor_operator.h"

namespace weir {

// RunningGroups of bare columns of a stream or query that takes no row back, read directly or
// through an Expiry.
struct MonitorPlan {
  static std::optional<MonitorPlan> Of(const Operation& operation);

  // What its members' MonitorMember::needs are.
  std::string Needs() const;

  // The two as one, with the Expiry's clock and input. Its aggregates name columns of `columns`.
  Operation operation;
  ExprList columns;  // The stream's.
  const Expiry* expiry = nullptr;
  std::optional<LiftedRange> lifted;
};

// What a reader with this filter and these outputs wants. The guard's aggregate counts from the
// reader's first.
MonitorMember::Demand DemandOf(const Expr& having, std::span<const ExprPtr> outputs,
                               uint32_t first_aggregate);

// Calls `visit` with a reference to each number of a column in the call.
template <typename Call, typename Visit>
void ForEachColumn(Call& call, Visit visit) {
  for (auto& argument : call.arguments) visit(argument);
  for (auto& key : call.order) visit(key.column);
  if (call.filter) visit(*call.filter);
}

}  // namespace weir
