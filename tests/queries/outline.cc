#include "tests/queries/outline.h"

#include <fmt/format.h>

#include <limits>
#include <vector>

#include "core/types/codec.h"
#include "core/types/regex.h"

namespace weir {
namespace {

std::string TextOf(Datum value) {
  if (value.is_null()) return "NULL";
  if (value.type() == TypeId::kRegex) return std::string(value.As<const Regex*>()->pattern());
  std::string text;
  AppendText(value, text);
  return text;
}

std::string HeadOf(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::kAnd:
      return "and";
    case Expr::Kind::kOr:
      return "or";
    case Expr::Kind::kCase:
      return "case";
    case Expr::Kind::kCoalesce:
      return "coalesce";
    case Expr::Kind::kAny:
      return fmt::format("{}any", expr.function->doc.name);
    case Expr::Kind::kAll:
      return fmt::format("{}all", expr.function->doc.name);
    default:
      return expr.IsCallOf("::") ? ToString(expr.type) : std::string(expr.function->doc.name);
  }
}

std::string Words(std::span<const SortKey> order) {
  std::string text;
  for (const SortKey& key : order)
    text += fmt::format(" by{}{}", key.column, key.descending ? "-" : "");
  return text;
}

std::string Words(const std::optional<uint32_t>& time) {
  return time ? fmt::format(" at{}", *time) : "";
}

std::string Words(const AggregateCall& call) {
  std::string text =
      fmt::format("{}{}", call.distinct ? "distinct " : "", fmt::join(call.arguments, ","));
  for (const Value& constant : call.constants) text += " " + TextOf(constant.datum());
  if (call.filter) text += fmt::format(" if{}", *call.filter);
  return fmt::format(" {}({}{})", call.function->doc.name, text, Words(call.order));
}

std::string Words(const std::vector<AggregateCall>& calls) {
  std::string text;
  for (const AggregateCall& call : calls) text += Words(call);
  return text;
}

// The operator's name, and its settings with a space before each.
using Parts = std::pair<std::string_view, std::string>;

Parts PartsOf(const RunningGroups& spec) { return {"Groups", Words(spec.aggregates)}; }
Parts PartsOf(const WindowGroups& spec) {
  const bool instant = spec.window.ToString() == Window::Instant().ToString();
  return {instant ? "InstantGroups" : "WindowGroups", Words(spec.time) + Words(spec.aggregates)};
}
Parts PartsOf(const SessionGroups& spec) {
  return {"SessionGroups", Words(spec.time) + Words(spec.aggregates)};
}
Parts PartsOf(const WindowRows& spec) { return {"WindowRows", Words(spec.time)}; }
Parts PartsOf(const SessionRows& spec) { return {"SessionRows", Words(spec.time)}; }
Parts PartsOf(const Expiry& spec) {
  return {"Expiry", fmt::format("{} {} {}", Words(spec.time), spec.inclusive ? "<=" : "<",
                                TextOf(Datum::Of(spec.age)))};
}
Parts PartsOf(const TopRows& spec) {
  constexpr std::string_view kNames[] = {"Top", "TopRank", "TopDense"};
  const int64_t last = spec.offset + spec.limit;
  return {kNames[static_cast<size_t>(spec.ranking)],
          fmt::format("{}{} {}..{}{}", Words(spec.time), Words(spec.order), spec.offset + 1,
                      last == std::numeric_limits<int64_t>::max() ? "" : std::to_string(last),
                      spec.numbered ? " numbered" : "")};
}
Parts PartsOf(const Over& spec) {
  constexpr std::string_view kNames[] = {"InTime", "OnClose", "Changing"};
  return {kNames[static_cast<size_t>(spec.mode)],
          fmt::format("{}{} calls{}", Words(spec.time), Words(spec.order), spec.calls.size())};
}
Parts PartsOf(const ChangeLog& /*spec*/) { return {"ChangeLog", ""}; }

std::string NameOf(JoinKind kind) {
  constexpr std::string_view kNames[] = {"inner", "left", "full", "semi", "anti", "mark"};
  return fmt::format(" {}", kNames[static_cast<size_t>(kind)]);
}
// In seconds.
std::string Words(const TimeBound& bound) {
  return fmt::format(" {}<={}.{}-{}.{}<={}", bound.low / 1e6, bound.to.port, bound.to.column,
                     bound.from.port, bound.from.column, bound.high / 1e6);
}
std::string Words(const ExprPtr& condition) {
  const std::string text = condition ? Outline(*condition, {}) : "t";
  return text == "t" ? "" : " on " + text;
}

Parts PartsOf(const InnerJoin& spec) {
  std::string text;
  for (const std::vector<JoinColumn>& equal : spec.equalities) {
    for (const JoinColumn& column : equal) {
      text +=
          fmt::format("{}{}.{}", &column == equal.data() ? " " : "=", column.port, column.column);
    }
  }
  for (const TimeBound& bound : spec.bounds) text += Words(bound);
  return {"Join", text};
}
Parts PartsOf(const OuterJoin& spec) {
  return {"Outer",
          NameOf(spec.kind) + (spec.bound ? Words(*spec.bound) : "") + Words(spec.condition)};
}
Parts PartsOf(const TableLookup& spec) {
  return {"Lookup", fmt::format("{} {}{{{}}}{}", NameOf(spec.kind), spec.table,
                                fmt::join(spec.columns, ","), Words(spec.condition))};
}
Parts PartsOf(const Unnest& spec) {
  return {"Unnest",
          fmt::format(" {}{}{}{}", fmt::join(spec.arrays, ","), spec.keeps_empty ? " empty" : "",
                      spec.only_first ? " first" : "", Words(spec.condition))};
}

std::string Outline(const Operation& operation) {
  const auto [name, settings] =
      std::visit([](const auto& spec) { return PartsOf(spec); }, operation.spec);
  return fmt::format("{}(keys{}{})[{}]", name, operation.input.keys, settings,
                     weir::Outline(operation.branches));
}

}  // namespace

std::string Outline(const Expr& expr, const Schema& schema) {
  if (expr.kind == Expr::Kind::kColumn) {
    return schema.empty() ? fmt::format("#{}", expr.index) : schema.at(expr.index).name;
  }
  if (expr.kind == Expr::Kind::kConstant) return TextOf(expr.value.datum());
  std::string text = "(" + HeadOf(expr);
  for (const ExprPtr& argument : expr.arguments) text += " " + Outline(*argument, schema);
  return text + ")";
}

std::string Outline(std::span<const Branch> branches) {
  std::vector<std::string> parts;
  for (const Branch& branch : branches) {
    Schema schema;
    std::string text = ":";
    if (branch.operation) {
      schema = branch.operation->output;
      text = Outline(*branch.operation) + ":";
    } else if (branch.stream != nullptr) {
      schema = branch.stream->schema;
      text = branch.stream->name + ":";
    }
    for (const ExprPtr& output : branch.outputs) text += " " + Outline(*output, schema);
    if (branch.port > 0) text = fmt::format("{}>{}", branch.port, text);
    const std::string filter = Outline(*branch.filter, schema);
    parts.push_back(filter == "t" ? text : fmt::format("{} | {}", text, filter));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string Outline(const ClockPtr& clock) {
  constexpr std::string_view kNames[] = {"",     "arrival", "start", "end",
                                         "past", "behind",  "least", "finish"};
  if (!clock) return "-";
  if (clock->stream != nullptr) return clock->stream->name;
  std::vector<std::string> inputs;
  for (const ClockPtr& input : clock->inputs) inputs.push_back(Outline(input));
  const std::string_view name = kNames[static_cast<size_t>(clock->kind)];
  return inputs.empty() ? std::string(name) : fmt::format("{}({})", name, fmt::join(inputs, ","));
}

}  // namespace weir
