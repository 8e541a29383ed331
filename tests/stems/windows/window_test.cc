#include "stems/windows/window.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/error.h"
#include "core/types/interval.h"
#include "stems/operator.h"

namespace weir {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Interval Length(Text text) { return *ParseInterval(text); }
int64_t At(Text text) { return (*ParseTimestampTz(text)).micros; }

// The minutes that each of some windows lasts, from the one that holds `time`.
std::vector<int64_t> Minutes(const Window& window, Text time, int count) {
  std::vector<int64_t> minutes;
  for (int64_t start = window.StartAtOrBefore(At(time)); count-- > 0; start = window.EndOf(start)) {
    minutes.push_back((window.EndOf(start) - start) / kMicrosPerMinute);
  }
  return minutes;
}

TEST(WindowTest, AlignsTo1970OnBothSides) {
  const Window minute = Window::Tumble(Length("1 minute"));
  EXPECT_EQ(minute.StartAtOrBefore(-1), At("1969-12-31 23:59"));
  EXPECT_EQ(minute.StartAtOrBefore(0), 0);
  const Window quarter = Window::Tumble(Length("3 months"));
  EXPECT_EQ(quarter.StartAtOrBefore(At("1969-12-31")), At("1969-10-01"));
  EXPECT_EQ(quarter.FirstOpenEnd(At("2024-02-29")), At("2024-04-01"));
  EXPECT_EQ(Window::Tumble(Length("1 year"), "Asia/Tokyo").FirstOpenEnd(At("2025-12-31 15:00")),
            At("2026-12-31 15:00"));
}

TEST(WindowTest, HopsMayOverlapOrLeaveGaps) {
  const Window overlapping = Window::Hop({.micros = 4}, {.micros = 10});
  EXPECT_EQ(overlapping.FirstOpenStart(9), 0);
  EXPECT_EQ(overlapping.FirstOpenStart(10), 4);
  EXPECT_EQ(overlapping.FirstOpenEnd(-3), -2);
  EXPECT_EQ(overlapping.PaneOf(9).end, 10);
  EXPECT_EQ(overlapping.PaneOf(11).start, 10);
  const Window gapped = Window::Hop({.micros = 10}, {.micros = 4});
  EXPECT_EQ(gapped.FirstOpenStart(3), 0);
  EXPECT_EQ(gapped.FirstOpenStart(4), 10);
  EXPECT_EQ(Window::Hop(Length("1 month"), Length("1 year")).FirstOpenStart(At("2026-03-15")),
            At("2025-04-01"));
}

TEST(WindowTest, FollowsTheClocksOfAZone) {
  const auto in = [](Text zone, Text size) { return Window::Tumble(Length(size), zone); };
  EXPECT_THAT(Minutes(in("Europe/Berlin", "1 day"), "2026-03-28 23:30", 2),
              ElementsAre(1380, 1440));
  EXPECT_THAT(Minutes(in("Europe/Berlin", "1 hour"), "2026-10-25 00:30", 2), ElementsAre(60, 60));
  EXPECT_THAT(Minutes(in("Europe/Berlin", "2 hours"), "2026-10-25 00:30", 2),
              ElementsAre(180, 120));
  // Midnight comes twice, and then not at all.
  EXPECT_THAT(Minutes(in("America/Havana", "1 day"), "2025-11-02 04:30", 2),
              ElementsAre(1500, 1440));
  EXPECT_THAT(Minutes(in("America/Havana", "1 day"), "2026-03-07 12:00", 2),
              ElementsAre(1440, 1380));
}

TEST(WindowTest, WindowsInAZoneNeitherOverlapNorLeaveGaps) {
  const std::vector<std::pair<Text, Text>> changes = {
      {"Europe/Berlin", "2026-03-29"},       {"Europe/Berlin", "2026-10-25"},
      {"Australia/Lord_Howe", "2026-04-05"}, {"America/Sao_Paulo", "2018-02-18"},
      {"Pacific/Apia", "2011-12-30"},        {"America/Juneau", "1867-10-19"},
      {"America/St_Johns", "2006-10-29"}};
  for (const auto& [zone, day] : changes) {
    for (const Text size : {"25 minutes", "1 hour", "90 minutes", "1 day", "2 days", "1 month"}) {
      const Window window = Window::Tumble(Length(size), zone);
      int64_t start = window.StartAtOrBefore(At(day) - (3 * kMicrosPerDay));
      while (start < At(day) + (3 * kMicrosPerDay)) {
        const int64_t end = window.EndOf(start);
        ASSERT_GT(end, start);
        for (const int64_t time : {start, (start + end) / 2, end - 1}) {
          ASSERT_EQ(window.StartAtOrBefore(time), start) << zone << ", " << size;
        }
        start = end;
      }
    }
  }
}

TEST(WindowTest, HoldsTheFirstAndTheLastTimestamp) {
  for (const Window& window :
       {Window::Instant(), Window::Tumble(Length("10000 years"), "Asia/Tokyo"),
        Window::Tumble(Length("1 day"), "UTC-167"),
        Window::Tumble(Length("1 hour"), "Europe/Paris"),
        Window::Hop(Length("1000 days"), Length("3000001 days"))}) {
    for (const int64_t time : {kFirstMicros, kLastMicros}) {
      EXPECT_LE(window.FirstOpenStart(time), time);
      EXPECT_GT(window.FirstOpenEnd(time), time);
      EXPECT_TRUE(window.PaneOf(time).Holds(time));
    }
    EXPECT_EQ(window.FirstOpenEnd(kLastMicros), kEndOfTime);
    EXPECT_EQ(window.FirstOpenEnd(kEndOfTime), kEndOfTime);
    EXPECT_EQ(window.FirstOpenEnd(kBeginningOfTime), kBeginningOfTime);
  }
}

TEST(WindowTest, SpellsEqualWindowsAlike) {
  EXPECT_EQ(Window::Hop(Length("10 s"), Length("60 s")).ToString(), "every 00:00:10 for 00:01:00");
  EXPECT_EQ(Window::Tumble(Length("24 hours")).ToString(),
            Window::Hop(Length("1 day"), Length("1 day")).ToString());
}

TEST(WindowTest, RefusesWhatIsNotValid) {
  const auto refused = [](Text message) { return ThrowsMessage<Error>(HasSubstr(message)); };
  EXPECT_THAT([] { Window::Tumble({}); }, refused("more than zero"));
  EXPECT_THAT([] { Window::Tumble(Length("1 month 1 day")); }, refused("whole months"));
  EXPECT_THAT([] { Window::Tumble(Length("10001 years")); }, refused("at most"));
  EXPECT_THAT([] { Window::Tumble(Length("1 day"), "Mars/Olympus"); }, refused("not known"));
  EXPECT_THAT([] { Window::Hop(Length("1 day"), Length("1 month")); }, refused("both"));
  EXPECT_THAT([] { Window::Hop(Length("1 ms"), Length("1 day")); }, refused("86400000 windows"));
}

}  // namespace
}  // namespace weir
