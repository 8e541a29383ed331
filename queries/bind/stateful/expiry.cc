#include "queries/bind/stateful/expiry.h"

#include <optional>
#include <utility>

#include "core/types/interval.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/clocks.h"
#include "queries/bind/stateful/intake.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

// A time plus a constant, as in `ts + interval '1 minute'`.
struct Shifted {
  ExprPtr time;
  Interval shift;
};

// time > now() - age, or >= if `inclusive`.
struct LowerBound {
  ExprPtr time;
  Interval age;
  bool inclusive = false;
};

std::optional<Interval> AsInterval(const Expr& expr) {
  if (expr.kind != Expr::Kind::kConstant || expr.type.id != TypeId::kInterval ||
      expr.value.is_null()) {
    return std::nullopt;
  }
  return expr.value.As<Interval>();
}

Interval Subtract(Interval a, Interval b) {
  const RowResult<Interval> difference = IntervalOf(
      __int128{a.months} - b.months, __int128{a.days} - b.days, __int128{a.micros} - b.micros);
  if (!difference) throw Error(sqlstate::kOutOfRange, "interval out of range");
  return *difference;
}

Shifted SplitShift(const ExprPtr& expr) {
  const Expr& sum = WithoutTimeCasts(*expr);
  const bool plus = sum.IsCallOf("+");
  if ((plus || sum.IsCallOf("-")) && sum.arguments.size() == 2) {
    if (const std::optional<Interval> shift = AsInterval(*sum.arguments[1])) {
      return {sum.arguments[0], plus ? *shift : Subtract({}, *shift)};
    }
    if (const std::optional<Interval> shift = AsInterval(*sum.arguments[0]); shift && plus) {
      return {sum.arguments[1], *shift};
    }
  }
  return {expr, {}};
}

std::optional<LowerBound> AsLowerBound(const Expr& term, uint32_t now) {
  const bool greater = term.IsCallOf(">") || term.IsCallOf(">=");
  if (!greater && !term.IsCallOf("<") && !term.IsCallOf("<=")) return std::nullopt;
  const bool inclusive = term.function->doc.name.ends_with('=');
  const ExprPtr& high = term.arguments[greater ? 0 : 1];
  const ExprPtr& low = term.arguments[greater ? 1 : 0];
  const auto is_now = [&](const ExprPtr& expr) {
    const Expr& plain = WithoutTimeCasts(*expr);
    return plain.kind == Expr::Kind::kColumn && plain.index == now;
  };

  // age > now() - time. Intervals compare with 30 days to a month.
  if (const std::optional<Interval> age = AsInterval(*high)) {
    if (!low->IsCallOf("-") || low->arguments.size() != 2 || !is_now(low->arguments[0])) return {};
    const __int128 days = (__int128{age->months} * kDaysPerIntervalMonth) + age->days;
    const RowResult<Interval> length = IntervalOf(0, days, age->micros);
    if (!length) return std::nullopt;
    return LowerBound{low->arguments[1], *length, inclusive};
  }
  // Months differ in length, so they cannot be moved to the other side.
  const Shifted time = SplitShift(high);
  const Shifted limit = SplitShift(low);
  if (!is_now(limit.time) || time.shift.months != 0) return std::nullopt;
  return LowerBound{time.time, Subtract(time.shift, limit.shift), inclusive};
}

Rows Expire(const Rows& rows, const Expr& term, const Now& now) {
  const Place place = rows.builder().tokens().place(now.token);
  const std::optional<LowerBound> bound = AsLowerBound(term, now.column);
  if (!bound || ReadsColumn(*bound->time, [&](uint32_t column) { return column == now.column; })) {
    throw MisplacedNow().At(place);
  }
  if (rows.changes()) {
    throw Unsupported("now() over rows that change", place,
                      "test the time once, in the SELECT that reads the stream");
  }
  if (!rows.ClockOf(bound->time)) {
    throw Unsupported("comparing now() with a time that has no watermark", place,
                      "now() is the watermark: compare it with the stream's event_time column, "
                      "with _time, or with a bound of a window");
  }
  InputColumns intake(rows, now.token);
  const uint32_t time = intake.Add(DateToTimestamp(bound->time));
  return intake.PassThrough(Expiry{time, bound->age, bound->inclusive});
}

}  // namespace

Rows FilterOnNow(Rows rows, const ExprPtr& condition, const Now& now) {
  ExprList timeless;
  ExprList timed;
  for (const ExprPtr& term : TermsOf(condition)) {
    const bool reads_now =
        ReadsColumn(*term, [&](uint32_t column) { return column == now.column; });
    (reads_now ? timed : timeless).push_back(term);
  }
  if (timed.size() > 1) throw MisplacedNow().At(rows.builder().tokens().place(now.token));
  rows.Filter(Connect(Expr::Kind::kAnd, std::move(timeless)));
  return timed.empty() ? rows : Expire(rows, *timed.front(), now);
}

Error MisplacedNow() {
  return Error(sqlstate::kNotSupported, "now() is not supported here")
      .Hint(
          "now() is the watermark, and may only bound event time from below, once, as in "
          "WHERE ts > now() - interval '5 minutes' AND ...");
}

}  // namespace weir
