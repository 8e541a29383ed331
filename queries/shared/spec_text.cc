#include "queries/shared/spec_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/types/interval.h"
#include "queries/shared/identity.h"

namespace weir {
namespace {

std::string ToText(Interval length) {
  std::string text;
  AppendText(length, text);
  return text;
}

std::string DescribeBounds(std::span<const TimeBound> bounds) {
  std::string text;
  for (const TimeBound& bound : bounds) {
    text += fmt::format("{}input {} from {} to {} after input {}", text.empty() ? "" : ", ",
                        bound.to.port + 1, ToText({.micros = bound.low}),
                        ToText({.micros = bound.high}), bound.from.port + 1);
  }
  return text;
}

std::string Describe(const OuterJoin& join) {
  constexpr std::string_view kKinds[] = {"inner", "left", "full", "semi", "anti", "mark"};
  std::string text(kKinds[static_cast<size_t>(join.kind)]);
  return join.bound ? text + ", " + DescribeBounds({&*join.bound, 1}) : text;
}

}  // namespace

std::string SharedPartOf(const Operation& operation) {
  std::string bytes;
  Identity identity(bytes);
  identity.Add(operation.spec.index(), operation.input.types);
  std::visit(
      [&](const auto& one) {
        if constexpr (requires { one.time; }) identity.Add(one.time);
        if constexpr (requires { one.aggregates; }) identity.Add(one.aggregates);
        if constexpr (requires { one.ranking; }) identity.Add(one.ranking, one.numbered, one.order);
        if constexpr (requires { one.arrays; })
          identity.Add(one.arrays, one.keeps_empty, one.only_first, one.condition);
        if constexpr (requires { one.calls; }) identity.Add(one.mode, one.calls, one.order);
      },
      operation.spec);
  return bytes;
}

std::string_view KindOf(const OperatorSpec& spec) {
  constexpr std::string_view kNames[] = {
      "Running groups", "Window groups", "Session groups", "Window rows", "Session rows",
      "Recent rows",    "Top rows",      "Over",           "Changes",     "Inner join",
      "Outer join",     "Table lookup",  "Unnest"};
  static_assert(std::size(kNames) == std::variant_size_v<OperatorSpec>);
  return kNames[spec.index()];
}

std::string DescribeOwnPart(const OperatorSpec& spec) {
  return std::visit(
      [](const auto& one) -> std::string {
        if constexpr (requires { one.window; }) {
          return one.window.ToString();
        } else if constexpr (requires { one.gap_micros; }) {
          return "with a gap of " + ToText({.micros = one.gap_micros});
        } else if constexpr (requires { one.age; }) {
          return fmt::format("{} {} old", one.inclusive ? "at most" : "under", ToText(one.age));
        } else if constexpr (requires { one.bounds; }) {
          return DescribeBounds(one.bounds);
        } else if constexpr (requires { one.bound; }) {
          return Describe(one);
        } else if constexpr (requires { one.limit; }) {
          return one.offset == 0 ? fmt::format("the first {}", one.limit)
                                 : fmt::format("{} after the first {}", one.limit, one.offset);
        } else {
          return "";
        }
      },
      spec);
}

bool ComputesValues(const OperatorSpec& spec) {
  return std::visit(
      [](const auto& one) { return requires { one.aggregates; } || requires { one.calls; }; },
      spec);
}

bool GrowsForever(const OperatorSpec& spec, const OperatorInput& input) {
  if (const auto* groups = std::get_if<RunningGroups>(&spec)) {
    return input.keys > 0 || !std::ranges::all_of(groups->aggregates, [](const auto& call) {
             return call.function->light && !call.distinct;
           });
  }
  if (const auto* join = std::get_if<InnerJoin>(&spec)) return join->bounds.empty();
  if (const auto* join = std::get_if<OuterJoin>(&spec)) return !join->bound;
  if (const auto* top = std::get_if<TopRows>(&spec)) return !top->time && input.keys > 0;
  const auto* over = std::get_if<Over>(&spec);
  return over != nullptr && over->mode == Over::Mode::kInTime && input.keys > 0 &&
         std::ranges::any_of(over->calls, [](const OverCall& call) {
           return call.kind != OverCall::Kind::kAggregate || call.by_rows ||
                  call.start.kind == OverCall::Bound::Kind::kUnboundedPreceding;
         });
}

}  // namespace weir
