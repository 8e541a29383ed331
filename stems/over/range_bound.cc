#include "stems/over/range_bound.h"

#include <cmath>
#include <concepts>

#include "core/types/interval.h"
#include "core/types/number.h"
#include "core/types/numeric.h"
#include "core/types/time/shift.h"

namespace weir {
namespace {

int Sign(__int128 difference) {
  return static_cast<int>(difference > 0) - static_cast<int>(difference < 0);
}

// Far beyond any sum of a finite time and an interval.
constexpr __int128 kInfinity = __int128{1} << 100;

__int128 MicrosOf(Date date) {
  return IsFinite(date) ? __int128{date.days} * kMicrosPerDay : Sign(date.days) * kInfinity;
}
__int128 MicrosOf(AnyTimestamp auto time) {
  return IsFinite(time) ? time.micros : Sign(time.micros) * kInfinity;
}

}  // namespace

RangeBound::RangeBound(const OverCall::Bound& bound, const SortKey& key)
    : distance_(bound.distance),
      key_(key),
      sign_((bound.kind == OverCall::Bound::Kind::kFollowing) != key.descending ? 1 : -1) {}

int RangeBound::Compare(Datum value, Datum current) const {
  if (value.is_null() || current.is_null()) return weir::Compare(value, current, key_);
  const int sign =
      value.Visit([&]<typename T>(T typed) { return CompareAscending(typed, current.As<T>()); });
  return key_.descending ? -sign : sign;
}

// As in PostgreSQL, NaN is only within reach of NaN, and an infinite distance back from infinity
// reaches every number.
template <typename T>
int RangeBound::CompareAscending(T value, T current) const {
  if constexpr (std::integral<T>) {
    return Sign(__int128{value} - current - (__int128{sign_} * distance_.As<int64_t>()));
  } else if constexpr (std::floating_point<T>) {
    if (std::isnan(value) || std::isnan(current)) return weir::Compare(value, current);
    const double bound = current + (sign_ * distance_.As<double>());
    return std::isnan(bound) ? 0 : weir::Compare(double{value}, bound);
  } else if constexpr (std::is_same_v<T, Numeric>) {
    if (IsNan(value) || IsNan(current)) return weir::Compare(value, current);
    const auto distance = distance_.As<Numeric>();
    const RowResult<Numeric> bound = Add(current, sign_ > 0 ? distance : Negate(distance));
    if (!bound) return IsFinite(value) ? -sign_ : Signum(value);
    return IsNan(*bound) ? 0 : weir::Compare(value, *bound);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return Sign(TotalMicros(value) - TotalMicros(current) -
                (sign_ * TotalMicros(distance_.As<Interval>())));
  } else if constexpr (std::is_same_v<T, Date> || AnyTimestamp<T>) {
    const __int128 base = MicrosOf(current);
    const bool in_range = base >= kFirstMicros && base <= kLastMicros;
    return Sign(MicrosOf(value) - (in_range ? OfTime(static_cast<int64_t>(base)) : base));
  } else {
    return 0;  // No other type takes a distance.
  }
}

__int128 RangeBound::OfTime(int64_t time) const {
  return ShiftMicros(time, distance_.As<Interval>(), sign_);
}

__int128 RangeBound::LongestReachBack() const {
  const auto distance = distance_.As<Interval>();
  const __int128 months_back = __int128{-sign_} * distance.months;
  return (months_back * (months_back > 0 ? 31 : 28) * kMicrosPerDay) -
         (sign_ * TotalMicros({distance.micros, distance.days}));
}

}  // namespace weir
