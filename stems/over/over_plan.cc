#include "stems/over/over_plan.h"

#include <algorithm>

namespace weir {
namespace {

using Kind = OverCall::Kind;

bool HoldsEveryRow(const AggregateCall& call) {
  return call.distinct || !call.order.empty() ||
         (call.function->order_matters && !call.function->light);
}

size_t ColumnsRead(const AggregateCall& call) {
  uint32_t columns = call.filter ? *call.filter + 1 : 0;
  for (const uint32_t argument : call.arguments) columns = std::max(columns, argument + 1);
  for (const SortKey& key : call.order) columns = std::max(columns, key.column + 1);
  return columns;
}

}  // namespace

OverPlan::OverPlan(const Over& spec, const OperatorInput& input)
    : spec(spec),
      input(input),
      output(input.types),
      order(input.types, input.keys, spec.order, spec.mode == Over::Mode::kChanging),
      frame_of(spec.calls.size()) {
  for (size_t index = 0; index < spec.calls.size(); ++index) {
    const OverCall& call = spec.calls[index];
    output.push_back(call.call.type);
    switch (call.kind) {
      case Kind::kAggregate:
      case Kind::kFirstValue:
      case Kind::kLastValue:
      case Kind::kNthValue:
        AddFramed(index);
        break;
      case Kind::kLag:
        rows_before = std::max(rows_before, call.offset);
        rows_after = std::max(rows_after, -call.offset);
        if (call.offset > 0) lifetime.reset();
        break;
      case Kind::kPercentRank:
      case Kind::kCumeDist:
      case Kind::kNtile:
        needs_whole_partition = true;
        [[fallthrough]];
      case Kind::kRowNumber:
      case Kind::kRank:
      case Kind::kDenseRank:
        lifetime.reset();
        break;
    }
  }
}

void OverPlan::AddFramed(size_t index) {
  const OverCall& call = spec.calls[index];
  const bool unbounded = call.start.kind == OverCall::Bound::Kind::kUnboundedPreceding;
  const bool recomputed = call.kind == Kind::kAggregate && !unbounded && HoldsEveryRow(call.call);
  frame_of[index] =
      std::ranges::find_if(frames,
                           [&](const Framed& framed) {
                             return framed.recomputed == recomputed && framed.frame.SameAs(call);
                           }) -
      frames.begin();
  if (frame_of[index] == frames.size()) {
    frames.push_back(
        {.frame = OverFrame(call, spec.order, order.layout()), .recomputed = recomputed});
  }
  Framed& framed = frames[frame_of[index]];
  if (call.kind == Kind::kAggregate) {
    framed.aggregates.push_back(index);
    aggregates = true;
    aggregated_columns = std::max(aggregated_columns, ColumnsRead(call.call));
  } else if (call.kind == Kind::kLastValue) {
    last_values = true;
  } else if (unbounded) {
    pins = true;
  }
  if (spec.mode != Over::Mode::kInTime || !lifetime) return;
  const std::optional<__int128> needed = framed.frame.Lifetime();
  lifetime = needed ? std::max(lifetime, needed) : std::nullopt;
}

}  // namespace weir
