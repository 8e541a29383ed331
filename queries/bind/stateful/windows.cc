#include "queries/bind/stateful/windows.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "core/functions/adapter.h"
#include "core/limits.h"
#include "core/types/interval.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/intake.h"
#include "queries/bind/type_rules.h"
#include "queries/parse/nesting.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

Value BindSetting(const syntax::Expr& argument, TypeId type, std::string_view what,
                  ExpressionBinder& binder) {
  const Operand operand = binder.Bind(argument);
  if (!CastsImplicitly(operand.type, type)) {
    throw Error(sqlstate::kTypeMismatch, fmt::format("{} must be type {}, not type {}", what,
                                                     ToString(type), ToString(operand.type)))
        .At(binder.PlaceOf(argument))
        .Hint(type == TypeId::kInterval ? "write a length such as interval '5 minutes'"
                                        : "write a name such as 'Europe/Berlin'");
  }
  Value value = binder.builder().Constant(operand, type, what);
  if (!value.is_null()) return value;
  throw Error(sqlstate::kNullValue, fmt::format("{} must not be null", what))
      .At(binder.PlaceOf(argument));
}

ExprPtr BindTime(const syntax::Expr& argument, bool zoned, ExpressionBinder& binder) {
  const Operand time = binder.Bind(argument);
  if (CategoryOf(time.type) != Category::kMoment) {
    throw Error(sqlstate::kTypeMismatch,
                fmt::format("the time of a window must be a timestamp or a date, not type {}",
                            ToString(time.type)))
        .At(binder.PlaceOf(argument))
        .Hint("convert it, as in to_timestamp(seconds) or text::timestamptz");
  }
  return zoned ? binder.builder().Cast(time, TypeId::kTimestampTz) : DateToTimestamp(time.expr);
}

void BindLengths(const syntax::Table& table, ExpressionBinder& binder, Windowing& windows) {
  const std::span<const syntax::Expr> arguments = table.arguments;
  const auto length = [&](size_t argument, std::string_view what) {
    return BindSetting(arguments[argument], TypeId::kInterval, what, binder).As<Interval>();
  };
  if (table.function == syntax::Table::Function::kHop) {
    const Interval slide = length(1, "the slide of a window");
    windows.window = Window::Hop(slide, length(2, "the size of a window"));
  } else if (table.function == syntax::Table::Function::kTumble) {
    if (arguments.size() > 2) {
      windows.zone = BindSetting(arguments[2], TypeId::kText, "the zone", binder).As<Text>();
    }
    windows.window = Window::Tumble(length(1, "the size of a window"), windows.zone);
  } else {
    const Interval gap = length(1, "the gap of a session");
    if (gap.months != 0 || TotalMicros(gap) <= 0 || TotalMicros(gap) > kLastMicros / 2) {
      throw Error(sqlstate::kInvalidParameter,
                  "the gap of a session must be more than zero, within the range of timestamps, "
                  "and have no months")
          .At(binder.PlaceOf(arguments[1]))
          .Hint("write a length such as interval '30 minutes'");
    }
    windows.gap_micros = static_cast<int64_t>(TotalMicros(gap));
  }
}

template <bool kEnd>
RowResult<TimestampTz> TumbleBound(TimestampTz time, Interval size, Text zone) {
  if (!IsFinite(time)) return std::nullopt;
  const Window window = Window::Tumble(size, zone);
  const int64_t start = window.StartAtOrBefore(time.micros);
  return TimestampTz{kEnd ? window.EndOf(start) : start};
}

// A bound of the window from one start to the next.
template <bool kEnd>
Operand CallTumbleBound(const Windowing& windows, Builder& builder) {
  static const Function kFunction{.doc = {.name = kEnd ? "tumble_end" : "tumble_start"},
                                  .kernel = Adapt<TumbleBound<kEnd>>().kernel};
  const ExprPtr bound =
      MakeCall(kFunction, TypeId::kTimestampTz,
               {builder.Cast(Operand::Of(windows.time, windows.token), TypeId::kTimestampTz),
                MakeConstant(Value::Of(windows.window->slide()), TypeId::kInterval),
                MakeConstant(Value::Of(Text(windows.zone)), TypeId::kText)});
  return Operand::Of(
      builder.Cast(Operand::Of(bound, windows.token), windows.bound_type(), CastContext::kExplicit),
      windows.token);
}

// Rows that change have no clock to close windows by. Their bounds are computed instead, in one
// branch for each window that may hold a row.
Rows ComputeBounds(const Rows& rows, const Windowing& windows) {
  Builder& builder = rows.builder();
  const TokenIndex token = windows.token;
  const __int128 slide = TotalMicros(windows.window->slide());
  const __int128 size = TotalMicros(windows.window->size());
  const auto count = static_cast<int32_t>((size + slide - 1) / slide);
  if (count * rows.branches().size() > kMaxBranches) {
    throw TooManyBranches()
        .At(builder.tokens().place(token))
        .Hint("where rows change, each window of a hop that holds a row is a branch");
  }
  const auto call = [&](std::string_view op, const Operand& a, const Operand& b) {
    return Operand::Of(builder.Call(op, a, b, token), token);
  };
  const auto constant = [&]<typename T>(T value) {
    return Operand::Of(MakeConstant(Value::Of(value), kTypeIdOf<T>), token);
  };

  std::vector<ExprPtr> columns(std::max<size_t>(rows.width(), windows.end() + 1));
  for (uint32_t i = 0; i < rows.width(); ++i) columns[i] = rows.Column(i);
  const Operand latest = CallTumbleBound<false>(windows, builder);
  Operand earlier = constant(Interval());
  Rows::Branches branches;
  for (int32_t i = 0; i < count; ++i) {
    const Operand start = i == 0 ? latest : call("-", latest, earlier);
    const Operand end = size == slide ? CallTumbleBound<true>(windows, builder)
                                      : call("+", start, constant(windows.window->size()));
    columns[windows.start] = start.expr;
    columns[windows.end()] = end.expr;
    Rows held = rows;
    held.Filter(call(">", end, Operand::Of(windows.time, token)).expr);
    builder.Spend(columns.size(), token);
    std::ranges::move(held.Project(columns), std::back_inserter(branches));
    earlier = call("+", earlier, constant(windows.window->slide()));
  }
  return {std::move(branches), rows};
}

}  // namespace

bool Windowing::ReadsBound(const Expr& expr) const {
  return ReadsColumn(expr, [&](uint32_t column) { return column == start || column == end(); });
}

bool Windowing::Commutes(const Expr& condition) const {
  if (window) return !ReadsBound(condition);
  return !ReadsColumn(condition, [&](uint32_t column) {
    return std::ranges::none_of(keys, [&](const ExprPtr& key) {
      return key->kind == Expr::Kind::kColumn && key->index == column;
    });
  });
}

Windowing BindWindowing(const syntax::Table& table, uint32_t columns, ExpressionBinder& binder) {
  Builder& builder = binder.builder();
  Windowing windows{.token = table.token, .start = columns};
  try {
    BindLengths(table, binder, windows);
  } catch (const Error& error) {
    throw error.At(builder.tokens().place(table.token));
  }
  windows.time = BindTime(table.arguments[0], !windows.zone.empty(), binder);
  if (windows.window) return windows;
  for (const Operand& operand : binder.BindAll(std::span(table.arguments).subspan(2))) {
    ExprPtr key = builder.Settle(operand);
    if (!FindSame(windows.keys, *key, builder, operand.token))
      windows.keys.push_back(std::move(key));
  }
  return windows;
}

Rows AddWindows(const Rows& rows, const Windowing& windows) {
  if (rows.changes()) {
    if (windows.window) return ComputeBounds(rows, windows);
    throw Unsupported("session over rows that change", rows.builder().tokens().place(windows.token),
                      "form the sessions first, or read changes(...)");
  }
  InputColumns intake(rows, windows.token);
  for (const ExprPtr& key : windows.keys) intake.AddKey(key);
  const uint32_t time = intake.Add(windows.time);
  const std::array bounds = {windows.start, windows.end()};
  if (windows.window) return intake.PassThrough(WindowRows{time, *windows.window}, bounds);
  return intake.PassThrough(SessionRows{time, windows.gap_micros}, bounds);
}

}  // namespace weir
