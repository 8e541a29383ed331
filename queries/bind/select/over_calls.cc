// Binds calls with OVER, their windows and their frames.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/select/calls.h"
#include "queries/bind/type_rules.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using enum OverCall::Kind;

struct WindowFunction {
  std::string_view name;
  OverCall::Kind kind;
  std::optional<TypeId> result;  // Absent if it is the type of the first argument.
  size_t fewest_arguments = 0;
  size_t most_arguments = 0;
  std::string_view parameters;
};

constexpr WindowFunction kWindowFunctions[] = {
    {"row_number", kRowNumber, TypeId::kInt64},
    {"rank", kRank, TypeId::kInt64},
    {"dense_rank", kDenseRank, TypeId::kInt64},
    {"percent_rank", kPercentRank, TypeId::kFloat64},
    {"cume_dist", kCumeDist, TypeId::kFloat64},
    {"ntile", kNtile, TypeId::kInt32, 1, 1, "parts"},
    {"lag", kLag, {}, 1, 3, "value [, offset [, default]]"},
    {"lead", kLag, {}, 1, 3, "value [, offset [, default]]"},
    {"first_value", kFirstValue, {}, 1, 1, "value"},
    {"last_value", kLastValue, {}, 1, 1, "value"},
    {"nth_value", kNthValue, {}, 2, 2, "value, n"},
};

const WindowFunction* FindWindowFunction(std::string_view name) {
  const auto* found = std::ranges::find(kWindowFunctions, name, &WindowFunction::name);
  return found == std::end(kWindowFunctions) ? nullptr : found;
}

// Returns false if the offset is NULL, which makes the result NULL.
bool BindOffset(const syntax::Expr& call, const Operand& operand, Builder& builder,
                OverCall& spec) {
  const Value offset =
      builder.Constant(operand, TypeId::kInt32, fmt::format("this argument of {}", call.name));
  if (offset.is_null()) return false;
  spec.offset = offset.As<int32_t>();
  if (spec.kind != kLag && spec.offset <= 0) {
    throw Error(sqlstate::kInvalidParameter,
                fmt::format("argument of {} must be greater than zero", call.name))
        .At(builder.tokens().place(operand.token));
  }
  return true;
}

// Returns false if the result is always NULL.
bool BindWindowFunction(const WindowFunction& function, const syntax::Expr& call,
                        ExpressionBinder& binder, BoundOver& over) {
  Builder& builder = binder.builder();
  const Operands operands = binder.BindAll(call.arguments);
  if (operands.size() < function.fewest_arguments || operands.size() > function.most_arguments) {
    throw Error(sqlstate::kUndefinedFunction,
                fmt::format("{} does not take these arguments", call.name))
        .Hint(fmt::format("write {}({})", call.name, function.parameters));
  }
  over.spec.kind = function.kind;
  Type& type = over.value.call.type;
  if (function.result) {
    type = *function.result;
    return operands.empty() || BindOffset(call, operands[0], builder, over.spec);
  }

  Operands values = {operands[0]};
  if (operands.size() > 2) values.push_back(operands[2]);
  if (function.kind == kLag) over.spec.offset = 1;
  type = builder.CommonType(values, call.name);
  for (const Operand& value : values) over.value.arguments.push_back(builder.Cast(value, type));
  if (operands.size() > 1 && !BindOffset(call, operands[1], builder, over.spec)) return false;
  if (call.name == "lead") over.spec.offset = -over.spec.offset;
  return true;
}

BoundAggregate BindAggregateOver(const syntax::Expr& call, ExpressionBinder& binder) {
  const syntax::CallClauses& clauses = ClausesOf(call);
  if (clauses.distinct || !clauses.order.empty()) {
    throw Unsupported(clauses.distinct       ? "DISTINCT with OVER"
                      : clauses.within_group ? "WITHIN GROUP with OVER"
                                             : "ORDER BY among the arguments of a call with OVER",
                      binder.PlaceOf(call), "use it with GROUP BY, over tumble or hop");
  }
  return BindAggregateCall(call, binder);
}

// The type of the distances of a RANGE frame.
Type DistanceType(const Orderings& order, Place place) {
  if (order.size() != 1) {
    throw Error(sqlstate::kWindowing,
                "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
        .At(place)
        .Hint("sort by one key, or count ROWS");
  }
  const Type key = order.front().value->type;
  const Category category = CategoryOf(key);
  if (category == Category::kMoment || category == Category::kSpan) return TypeId::kInterval;
  if (IsInteger(key)) return TypeId::kInt64;
  if (key.id == TypeId::kNumeric) return TypeId::kNumeric;
  if (category == Category::kNumber) return TypeId::kFloat64;
  throw Unsupported(fmt::format("RANGE with a distance on type {}", ToString(key)), place,
                    "sort by a time or a number, or count ROWS");
}

OverCall::Bound BindBound(const syntax::Frame::Bound& bound, bool by_rows, const Orderings& order,
                          const ExpressionBinder& outer) {
  if (!bound.distance) return {bound.kind};
  ExpressionBinder binder = outer.In({.name = "a frame"});
  Builder& builder = binder.builder();
  const Place place = binder.PlaceOf(*bound.distance);
  const Type type = by_rows ? TypeId::kInt64 : DistanceType(order, place);
  Value distance = builder.Constant(binder.Bind(*bound.distance), type, "the distance of a frame",
                                    by_rows ? CastContext::kAssignment : CastContext::kImplicit);
  if (distance.is_null()) {
    throw Error(sqlstate::kNullValue, "frame offset must not be null").At(place);
  }
  const TokenIndex token = bound.distance->token;
  const Operand value = Operand::Of(MakeConstant(distance, type), token);
  const Operand zero{.token = token, .literal = "0"};
  const bool is_nan =
      (type.id == TypeId::kNumeric || type.id == TypeId::kFloat64) &&
      builder.Call("=", value, {.token = token, .literal = "NaN"}, token)->value.As<bool>();
  if (is_nan || builder.Call("<", value, zero, token)->value.As<bool>()) {
    throw Error(sqlstate::kInvalidFrameSize, "frame offset must not be negative or NaN")
        .At(place)
        .Hint("PRECEDING and FOLLOWING give the direction");
  }
  return {bound.kind, std::move(distance)};
}

void BindFrame(const syntax::Frame& frame, const ExpressionBinder& binder, BoundOver& over) {
  OverCall::Bound start = BindBound(frame.start, frame.by_rows, over.window.order, binder);
  OverCall::Bound end = BindBound(frame.end, frame.by_rows, over.window.order, binder);
  if (!ReadsFrame(over.spec)) return;
  over.spec.by_rows = frame.by_rows;
  over.spec.start = std::move(start);
  over.spec.end = std::move(end);
}

bool SameOver(const BoundOver& a, const BoundOver& b) {
  const auto same_bound = [](const OverCall::Bound& x, const OverCall::Bound& y) {
    return x.kind == y.kind && SameValue(x.distance, y.distance);
  };
  return a.spec.kind == b.spec.kind && a.spec.offset == b.spec.offset &&
         a.spec.by_rows == b.spec.by_rows && same_bound(a.spec.start, b.spec.start) &&
         same_bound(a.spec.end, b.spec.end) && SameCall(a.value, b.value) &&
         SameWindow(a.window, b.window);
}

}  // namespace

bool IsWindowFunction(std::string_view name) { return FindWindowFunction(name) != nullptr; }

ExprPtr Calls::BindOver(const syntax::Expr& call, ExpressionBinder& binder) {
  BindNamedWindows(binder);
  ExpressionBinder within =
      binder.In({.name = "the call of a window function", .calls = this, .aggregates = true});
  const syntax::WindowDefinition& definition = *call.clauses->over;
  NamedWindow named =
      definition.name.empty()
          ? BindWindow(definition, within)
          : FindWindow(definition.name, binder.builder().tokens().place(definition.token));
  binder.builder().Spend(named.window.partition.size() + named.window.order.size(), call.token);

  BoundOver over{.token = call.token, .window = std::move(named.window)};
  if (const WindowFunction* function = FindWindowFunction(call.name)) {
    if (!BindWindowFunction(*function, call, within, over)) return MakeNull(over.value.call.type);
  } else {
    over.value = BindAggregateOver(call, within);
  }
  if (named.frame != nullptr) BindFrame(*named.frame, within, over);

  binder.builder().SpendOnSearch(overs_.size(), call.token);
  auto same =
      std::ranges::find_if(overs_, [&](const BoundOver& other) { return SameOver(over, other); });
  if (same == overs_.end()) {
    CheckRoomForCall(overs_.size(), binder.PlaceOf(call));
    over.value.column = NewColumn();
    same = overs_.insert(overs_.end(), std::move(over));
  }
  return MakeColumn(same->value.column, same->value.call.type);
}

void Calls::BindNamedWindows(const ExpressionBinder& binder) {
  for (const syntax::WindowDefinition& definition : std::exchange(definitions_, {})) {
    ExpressionBinder within = binder.In({.name = "WINDOW", .calls = this, .aggregates = true});
    if (windows_.emplace(definition.name, BindWindow(definition, within)).second) continue;
    throw Error(sqlstate::kWindowing,
                fmt::format("window \"{}\" is already defined", definition.name))
        .At(binder.builder().tokens().place(definition.token));
  }
}

Calls::NamedWindow Calls::BindWindow(const syntax::WindowDefinition& definition,
                                     ExpressionBinder& binder) const {
  Builder& builder = binder.builder();
  const Place place = builder.tokens().place(definition.token);
  NamedWindow named;
  if (!definition.extends.empty()) {
    named = FindWindow(definition.extends, place);
    builder.Spend(named.window.partition.size() + named.window.order.size(), definition.token);
    const std::string_view clash = !definition.partition.empty() ? "PARTITION BY clause"
                                   : !definition.order.empty() && !named.window.order.empty()
                                       ? "ORDER BY clause"
                                   : named.frame != nullptr ? "frame"
                                                            : "";
    if (!clash.empty()) {
      throw Error(sqlstate::kWindowing,
                  fmt::format("cannot override the {} of window \"{}\"", clash, definition.extends))
          .At(place)
          .Hint("to use a window as it is, write its name without brackets");
    }
  }
  for (const Operand& key : binder.BindAll(definition.partition)) {
    named.window.partition.push_back(builder.Settle(key));
  }
  if (!definition.order.empty()) named.window.order = BindOrder(definition.order, binder);
  if (definition.frame) named.frame = &*definition.frame;
  return named;
}

const Calls::NamedWindow& Calls::FindWindow(const std::string& name, Place place) const {
  if (const auto found = windows_.find(name); found != windows_.end()) return found->second;
  throw Error(sqlstate::kUndefinedObject, fmt::format("window \"{}\" does not exist", name))
      .At(place)
      .Hint(fmt::format("define it with WINDOW {} AS (...)", name));
}

}  // namespace weir
