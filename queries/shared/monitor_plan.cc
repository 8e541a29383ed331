#include "queries/shared/monitor_plan.h"

#include <algorithm>
#include <limits>

#include "core/columns/packed_row.h"
#include "core/types/interval.h"
#include "core/types/numeric.h"
#include "queries/shared/identity.h"

namespace weir {
namespace {

bool IsColumn(const ExprPtr& expr) { return expr->kind == Expr::Kind::kColumn; }

// The only branch, if it gives bare columns, which no row can make fail.
const Branch* PlainBranchOf(const Operation& operation) {
  if (operation.branches.size() != 1) return nullptr;
  const Branch& branch = operation.branches.front();
  return std::ranges::all_of(branch.outputs, IsColumn) ? &branch : nullptr;
}

bool IsTrue(const Expr& filter) {
  return filter.kind == Expr::Kind::kConstant && !filter.value.is_null() && filter.value.As<bool>();
}

bool ReadsFrom(uint32_t first_column, const ExprPtr& expr) {
  if (IsColumn(expr)) return expr->index >= first_column;
  return std::ranges::any_of(
      expr->arguments, [&](const ExprPtr& argument) { return ReadsFrom(first_column, argument); });
}

bool IsFixedLength(Interval age) {
  const __int128 micros = TotalMicros(age);
  return age.months == 0 && micros >= 0 && micros <= std::numeric_limits<int64_t>::max();
}

// Whether no other constant of which this holds is the same as a double.
bool HasOwnRung(const Value& constant) {
  if (constant.datum().type() != TypeId::kNumeric) return true;
  const auto number = constant.As<Numeric>();
  const __int128 limit = kPowersOfTen[std::numeric_limits<double>::digits10];
  return number.scale <= kNumericDigits && number.digits() < limit && number.digits() > -limit;
}

bool CanServe(const AggregateCall& call, const MonitorPlan& plan) {
  bool fixed_width = true;
  ForEachColumn(call, [&](uint32_t column) {
    fixed_width &= !IsVariableLength(plan.columns[column]->type.id);
  });
  return fixed_width && (plan.expiry != nullptr || MergesCheaply(call));
}

// A group costs more here than in the plain operators, which is repaid only where many filters
// each pick a few rows. So the filter must fix some column and, if rows never expire, the key.
bool CanGroupBy(const ExprPtr& key, const ExprPtr& filter, bool rows_expire) {
  const auto will_do = [&](uint32_t column) { return rows_expire || column == key->index; };
  return KeyIsExact(key->type.id) && FixesColumn(filter, will_do);
}

}  // namespace

std::optional<MonitorPlan> MonitorPlan::Of(const Operation& operation) {
  const auto* groups = std::get_if<RunningGroups>(&operation.spec);
  const Branch* outer = groups == nullptr ? nullptr : PlainBranchOf(operation);
  if (outer == nullptr) return std::nullopt;

  MonitorPlan plan = {.operation = {.spec = *groups, .changes = true, .place = operation.place},
                      .columns = {outer->outputs.begin(), outer->outputs.end()}};
  const Branch* source = outer;
  if (outer->operation) {
    plan.expiry = std::get_if<Expiry>(&outer->operation->spec);
    source = PlainBranchOf(*outer->operation);
    if (plan.expiry == nullptr || source == nullptr || !IsTrue(*outer->filter) ||
        !IsFixedLength(plan.expiry->age)) {
      return std::nullopt;
    }
    plan.operation.clock = outer->operation->clock;
    for (ExprPtr& column : plan.columns) column = source->outputs[column->index];
  }
  if (source->stream == nullptr || source->stream->traits.changes) return std::nullopt;

  Branch& branch = plan.operation.branches.emplace_back(Branch{source->stream, source->filter});
  branch.outputs.assign(plan.columns.begin(), plan.columns.begin() + operation.input.keys);
  const auto can_group_by = [&](const ExprPtr& key) {
    return CanGroupBy(key, branch.filter, plan.expiry != nullptr);
  };
  if (!std::ranges::all_of(branch.outputs, can_group_by) ||
      !std::ranges::all_of(groups->aggregates, [&](auto& call) { return CanServe(call, plan); })) {
    return std::nullopt;
  }
  if (plan.expiry != nullptr) branch.outputs.push_back(source->outputs[plan.expiry->time]);
  plan.operation.input.keys = operation.input.keys;
  for (const ExprPtr& output : branch.outputs) plan.operation.input.types.push_back(output->type);

  plan.lifted = LiftedRange::Of(plan.operation);
  if (plan.lifted && !HasOwnRung(plan.lifted->range.constant)) plan.lifted.reset();
  if (plan.lifted) branch.filter = plan.lifted->rest;
  return plan;
}

std::string MonitorPlan::Needs() const {
  std::string needs;
  Identity identity(needs);
  if (lifted) identity.Add(lifted->range.constant);
  absl::InlinedVector<uint32_t, 4> read;
  for (const AggregateCall& call : std::get<RunningGroups>(operation.spec).aggregates) {
    ForEachColumn(call, [&](uint32_t column) { read.push_back(columns[column]->index); });
    if (expiry == nullptr) identity.Add(call);
  }
  if (expiry != nullptr) {
    // Any aggregate can be made from the rows.
    identity.Add(static_cast<int64_t>(TotalMicros(expiry->age)), expiry->inclusive);
    for (const ExprPtr& column : operation.branches.front().outputs) read.push_back(column->index);
    std::ranges::sort(read);
    read.erase(std::ranges::unique(read).begin(), read.end());
  }
  identity.Add(read);
  return needs;
}

MonitorMember::Demand DemandOf(const Expr& having, std::span<const ExprPtr> outputs,
                               uint32_t first_aggregate) {
  const auto reads_aggregate = [&](const ExprPtr& output) {
    return ReadsFrom(first_aggregate, output);
  };
  return {GuardOf(having, first_aggregate),
          having.kind != Expr::Kind::kAnd && std::ranges::none_of(outputs, reads_aggregate)};
}

}  // namespace weir
