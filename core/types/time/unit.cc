#include "core/types/time/unit.h"

#include <initializer_list>

#include "core/types/datetime.h"
#include "core/types/time/name_table.h"

namespace weir {
namespace {

// PostgreSQL looks no further into a name than this.
constexpr size_t kSignificantLetters = 10;

NameTable<TimeUnit> ListUnits() {
  NameTable<TimeUnit> table;
  const auto add = [&](TimeUnit unit, std::initializer_list<Text> names) {
    for (const Text name : names) table.Add(name.substr(0, kSignificantLetters), unit);
  };
  using enum TimeUnit;
  add(kMicrosecond, {"microseconds", "us", "usec", "usecs", "usecond", "useconds"});
  add(kMillisecond, {"milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"});
  add(kSecond, {"second", "seconds", "s", "sec", "secs"});
  add(kMinute, {"minute", "minutes", "m", "min", "mins"});
  add(kHour, {"hour", "hours", "h", "hr", "hrs"});
  add(kDay, {"day", "days", "d"});
  add(kWeek, {"week", "weeks", "w"});
  add(kMonth, {"month", "months", "mon", "mons"});
  add(kQuarter, {"quarter", "qtr"});
  add(kYear, {"year", "years", "y", "yr", "yrs"});
  add(kDecade, {"decade", "decades", "dec", "decs"});
  add(kCentury, {"century", "centuries", "c", "cent"});
  add(kMillennium, {"millennium", "millennia", "mil", "mils"});
  add(kWeekday, {"dow"});
  add(kIsoWeekday, {"isodow"});
  add(kDayOfYear, {"doy"});
  add(kIsoYear, {"isoyear"});
  add(kJulian, {"julian", "j", "jd"});
  add(kEpoch, {"epoch"});
  add(kZoneOffset, {"timezone", "timezone_hour", "timezone_minute"});
  return table;
}

}  // namespace

std::optional<TimeUnit> FindUnit(Text name) {
  static const NameTable<TimeUnit> units = ListUnits();
  const TimeUnit* unit = units.Find(name.substr(0, kSignificantLetters));
  return unit == nullptr ? std::nullopt : std::optional(*unit);
}

int64_t MicrosIn(TimeUnit unit) {
  static constexpr int64_t kMicros[] = {1,
                                        1000,
                                        kMicrosPerSecond,
                                        kMicrosPerMinute,
                                        kMicrosPerHour,
                                        kMicrosPerDay,
                                        7 * kMicrosPerDay};
  return kMicros[static_cast<size_t>(unit)];
}

int64_t MonthsIn(TimeUnit unit) {
  static constexpr int64_t kMonths[] = {1, 3, 12, 120, 1200, 12'000};
  return kMonths[static_cast<size_t>(unit) - static_cast<size_t>(TimeUnit::kMonth)];
}

}  // namespace weir
