#include "core/types/datetime.h"

#include <gtest/gtest.h>

#include <chrono>
#include <random>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/types/interval.h"
#include "core/types/time/calendar.h"
#include "core/types/time/format.h"
#include "core/types/time/zone.h"

namespace weir {
namespace {

using Cases = std::initializer_list<std::pair<Text, Text>>;

template <typename T>
std::string Show(RowResult<T> value) {
  std::string text(value ? "" : Describe(value.state()).message);
  if (value) AppendText(*value, text);
  return text;
}

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (int64_t days = -900'000; days < 900'000; days += 13) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = CivilDateOf(days);
    ASSERT_EQ(date.year, static_cast<int>(expected.year()));
    ASSERT_EQ(date.month, static_cast<unsigned>(expected.month()));
    ASSERT_EQ(date.day, static_cast<unsigned>(expected.day()));
    ASSERT_EQ(DaysOf(date), days);
  }
}

TEST(Timestamps, SpellingsOfOneInstant) {
  for (const Text text :
       {"2026-03-01T10:00:00Z", "2026-03-01 10:00:00", "2026-03-01T11:00:00+01:00",
        "2026-03-01T10:00:00.000000000Z", "2026-03-01 10:00:00 UTC", "2026-03-01t10:00z",
        "2026/3/1 15:30 +05:30", "20260301T100000Z", "1 Mar 2026 11:00 CET", "Mar 1, 2026 5:00 EST",
        "March 1 2026 7:00 PM Asia/Tokyo", "01-MAR-26 10:00:00", "Sun, 01 Mar 2026 02:00:00 -0800",
        "01/Mar/2026:11:00:00 +0100", "Sun Mar  1 10:00:00 GMT 2026", " 2026-03-01 09:59:60 ",
        "2026-03-01 09:59:59.9999999", "2026-02-28 24:00-10", "2026-03-01 11:00 europe/BERLIN"}) {
    EXPECT_EQ(Show(ParseTimestampTz(text)), "2026-03-01 10:00:00+00") << text;
  }
}

TEST(Timestamps, EndsOfTheRange) {
  for (const Text text : {"infinity", "-infinity", "4714-11-24 00:00:00 BC", "0001-01-01 00:00:00",
                          "1969-12-31 23:59:59.999999", "294246-12-31 23:59:59.999999"}) {
    EXPECT_EQ(Show(ParseTimestamp(text)), text);
  }
  EXPECT_EQ(Show(ParseTimestamp("Epoch")), "1970-01-01 00:00:00");
  EXPECT_EQ(Show(ParseDate("5874897-12-31")), "5874897-12-31");
  for (const Text text :
       {"0000-00-00 00:00:00", "0000-01-01", "2023-02-29T00:00:00Z", "294247-01-01",
        "4714-11-23 BC", "2024-01-01 24:00:01", "2024-01-01T00:00:00+16:00", "2024-01-01 13:00 PM",
        "99999999999999999999-01-01"}) {
    EXPECT_EQ(ParseTimestampTz(text).state(), RowState::kDatetimeOverflow) << text;
  }
}

TEST(Timestamps, RefusesWhatIsNoFixedTime) {
  for (const Text text : {"", "now", "today", "10:00", "2024", "2024-01", "1700000000", "1.2.3",
                          "2024-01-01T", "2024-01-01 10:00 11:00", "2024-01-01 10:00Z +01"}) {
    EXPECT_EQ(ParseTimestampTz(text).state(), RowState::kInvalidDatetime) << text;
  }
}

TEST(Timestamps, OnlyTimestampTzHeedsTheZone) {
  EXPECT_EQ(Show(ParseTimestamp("2024-01-31T23:00:00-05:00")), "2024-01-31 23:00:00");
  EXPECT_EQ(Show(ParseDate("2024-01-31T23:00:00-05:00")), "2024-01-31");
}

// A leading space keeps a text from the fast path.
TEST(Timestamps, FastAndGeneralReadersAgree) {
  std::mt19937 random(1);
  for (const Text original :
       {"2024-02-29T23:59:59.123456+05:30", "1999-12-31 00:00:00Z", "2024-01-31"}) {
    for (int i = 0; i < 5000; ++i) {
      constexpr Text kReplacements = "0123456789-+:./TZ \xC3";
      std::string text(original);
      text[random() % text.size()] = kReplacements[random() % kReplacements.size()];
      ASSERT_EQ(Show(ParseTimestampTz(text)), Show(ParseTimestampTz(" " + text))) << text;
    }
  }
}

TEST(Timestamps, OutputReadsBack) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 5000; ++i) {
    const TimestampTz time{std::uniform_int_distribution(kFirstMicros, -kFirstMicros * 2)(random)};
    std::string json;
    AppendJson(time, json);
    ASSERT_EQ(ParseTimestampTz(json.substr(1, json.size() - 2))->micros, time.micros) << json;
  }
  std::string json;
  AppendJson(*ParseTimestamp("2026-03-02 09:30:00.120"), json);
  EXPECT_EQ(json, R"("2026-03-02T09:30:00.12Z")");
}

TEST(Timestamps, PrecisionRoundsAwayFromTheYear2000) {
  Type type = TypeId::kTimestamp;
  type.modifier = 0;
  EXPECT_EQ(Show(ApplyModifier(*ParseTimestamp("2024-01-01 00:00:00.5"), type)),
            "2024-01-01 00:00:01");
  EXPECT_EQ(Show(ApplyModifier(*ParseTimestamp("1994-01-01 00:00:00.5"), type)),
            "1994-01-01 00:00:00");
}

TEST(DateOrder, IsNeverGuessed) {
  EXPECT_EQ(ParseDate("01/02/2024").state(), RowState::kAmbiguousDateOrder);
  EXPECT_EQ(ParseTimestampTz("31.01.2024 10:00").state(), RowState::kAmbiguousDateOrder);
  EXPECT_EQ(Show(ParseDate("01/02/2024", DateOrder::kDayFirst)), "2024-02-01");
  EXPECT_EQ(Show(ParseDate("01/02/24", DateOrder::kMonthFirst)), "2024-01-02");
  EXPECT_EQ(Show(ParseDate("2024-01-02", DateOrder::kDayFirst)), "2024-01-02");

  const auto allowed = [](Text text) {
    return std::pair(AllowedOrders(text).day_first, AllowedOrders(text).month_first);
  };
  EXPECT_EQ(allowed("01/02/2024"), std::pair(true, true));
  EXPECT_EQ(allowed("31.01.2024 10:00"), std::pair(true, false));
  EXPECT_EQ(allowed("1-31-2024"), std::pair(false, true));
  EXPECT_EQ(allowed("31/31/2024"), std::pair(false, false));
}

TEST(Zones, SkippedAndRepeatedTimes) {
  EXPECT_EQ(Show(ParseTimestampTz("2026-03-29 02:30 Europe/Berlin")), "2026-03-29 01:30:00+00");
  EXPECT_EQ(Show(ParseTimestampTz("2026-10-25 02:30 Europe/Berlin")), "2026-10-25 01:30:00+00");
}

TEST(Zones, NamesAreNotPaths) {
  for (const Text name : {"", "Europe", "/usr/share/zoneinfo/UTC", "../zoneinfo/UTC", "localtime",
                          "Europe/../UTC", "file:UTC", "zone.tab", "right/UTC", "IST"}) {
    EXPECT_EQ(Zone::Parse(name).state(), RowState::kUnknownZone) << name;
  }
}

TEST(TimeFormat, ReadsBothKindsOfPattern) {
  for (const auto& [pattern, text] :
       Cases{{"%d/%m/%Y %H:%M:%S", "1/3/2017 21:05:00"},
             {"%b %e %y %I:%M%p", "march  1 17 9:05pm"},
             {"%Y%m%d%H%M%S", "20170301210500"},
             {"%FT%T.%f%z", "2017-03-01T22:05:00.000000000+0100"},
             {"%a %Y-%j %R %Z", "Wed 2017-060 16:05 America/New_York"},
             {"%G-W%V-%u %R", "2017-W09-3 21:05"},
             {"%s", "1488402300"},
             {"DD-MON-YY HH24:MI:SS", "01-MAR-17 21:05:00"},
             {"FMMonth DDth, YYYY HH:MI AM", "March 1st, 2017 09:05 PM"},
             {R"(YYYY-MM-DD"T"HH24:MI TZH:TZM)", "2017-03-01T17:35 -03:30"}}) {
    EXPECT_EQ(Show(TimeFormat(pattern).ParseTimestampTz(text)), "2017-03-01 21:05:00+00")
        << pattern;
  }
}

TEST(TimeFormat, TextMustFitFromEndToEnd) {
  const TimeFormat format("DD/MM/YYYY");
  for (const Text text : {"", "01/02", "01/02/24", "01-02-2024", "01/02/2024 10:00", "00/02/2024",
                          "30/02/2024", "01/02/20245"}) {
    EXPECT_TRUE(IsError(format.ParseDate(text).state())) << text;
  }
}

TEST(TimeFormat, RefusesPatternsThatWouldMisread) {
  for (const Text pattern :
       {"", "iso", "%Y-%Q", "%Y %", "%H:%M", "%Y-%M-%d", "%F %I:%M", "yyyy-MM-dd HH:mm:ss",
        "YYYY-MM-DD HH:MI", "YYYY-MM-DDTHH24", "YYYY WW"}) {
    EXPECT_THROW(TimeFormat{pattern}, Error) << pattern;
  }
}

TEST(Intervals, Spellings) {
  for (const auto& [text, expected] : Cases{{"10 s", "00:00:10"},
                                            {"90", "00:01:30"},
                                            {"1h30m", "01:30:00"},
                                            {"1.5 hours", "01:30:00"},
                                            {"1 day 02:00", "1 day 02:00:00"},
                                            {"3 4:05:06.5", "3 days 04:05:06.5"},
                                            {"@ 1 year, 2 mons ago", "-1 years -2 mons"},
                                            {"-1 day +2 hr", "-1 days +02:00:00"},
                                            {"1.55 years", "1 year 7 mons"},
                                            {"1.5 weeks", "10 days 12:00:00"},
                                            {"1-6", "1 year 6 mons"},
                                            {"2:03.5", "00:02:03.5"},
                                            {"P1DT2H", "1 day 02:00:00"},
                                            {"P1MT-1.5M", "1 mon -00:01:30"},
                                            {"0 ms", "00:00:00"}}) {
    EXPECT_EQ(Show(ParseInterval(text)), expected) << text;
  }
  for (const Text text :
       {"", "ago", "day", "1 fortnight", "1 s 2 s", "1 2 min", "1 h 02:00", "P", "P1H"}) {
    EXPECT_EQ(ParseInterval(text).state(), RowState::kInvalidDatetime) << text;
  }
  for (const Text text : {"2147483648 days", "99999999999999999999 us", "1:60", "3000000000 h"}) {
    EXPECT_EQ(ParseInterval(text).state(), RowState::kDatetimeOverflow) << text;
  }
}

TEST(Intervals, EqualLengthsShareAnIdentity) {
  std::string month;
  std::string hours;
  AppendIdentity(*ParseInterval("1 mon"), month);
  AppendIdentity(*ParseInterval("720 hours"), hours);
  EXPECT_EQ(month, hours);
  EXPECT_LT(Compare(*ParseInterval("1 year"), *ParseInterval("361 days")), 0);
}

}  // namespace
}  // namespace weir
