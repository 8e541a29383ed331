// Expiry, WindowRows, SessionRows and ChangeLog, against their definitions.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "core/types/time/shift.h"
#include "stems/specs.h"
#include "tests/stems/twins.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using enum TypeId;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::vector<Type> kTypes = {kInt32, kTimestamp};

struct Event {
  Cells cells() const { return {std::to_string(key), TimeText(time)}; }
  std::string In(int64_t start, int64_t end) const {
    return LineOf(intake, {std::to_string(key), TimeText(time), TimeText(start), TimeText(end)});
  }

  IntakeId intake = 0;
  int64_t key = 0;
  int64_t time = 0;
};

// Events for two intakes, at whole ticks, a little ahead of a watermark that moves unevenly.
class Feed {
 public:
  Feed(uint64_t seed, int64_t start, int64_t tick) : random_(seed), tick_(tick), time_{start} {}

  Lines Step(Twins& stem, bool ended = false) {
    std::vector<Row> rows;
    for (int64_t count = random_.OneIn(3) ? 0 : random_.Below(8); count > 0; --count) {
      events_.push_back({static_cast<IntakeId>(random_.Below(2)), random_.Below(3),
                         time_.watermark + (random_.Below(12) * tick_)});
      rows.push_back({events_.back().intake, events_.back().cells()});
    }
    time_.watermark += random_.Below(random_.OneIn(10) ? 30 : 4) * tick_;
    time_.ended = ended;
    return stem.Step(rows, time_);
  }
  const std::vector<Event>& events() const { return events_; }
  const StepTime& time() const { return time_; }

 private:
  RandomValues random_;
  int64_t tick_;
  StepTime time_;
  std::vector<Event> events_;
};

void CheckExpiry(uint64_t seed, const std::vector<Expiry>& members, Text start, int64_t tick) {
  const auto op = MakeOperator(members[0], {kTypes});
  for (const MemberId id : {0, 1}) op->AddMember(id, members[id], kBeginningOfTime);
  Twins stem(*op, kTypes);
  Feed feed(seed, ParseTimestamp(start)->micros, tick);
  Bag shown;
  for (int step = 0; step < 100; ++step) {
    Apply(feed.Step(stem, step == 99), shown);
    Bag expected;
    for (const Event& event : feed.events()) {
      const Expiry& spec = members[event.intake];
      const __int128 bound = ShiftMicros(feed.time().watermark, spec.age, -1);
      if (spec.inclusive ? event.time >= bound : event.time > bound) {
        expected.insert(LineOf(event.intake, event.cells()));
      }
    }
    ASSERT_EQ(shown, expected) << "seed " << seed << ", step " << step;
  }
  EXPECT_EQ(Replayed(stem, 2), shown);
}

TEST(ExpiryTest, ShowsTheRowsThatAreYoungEnough) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    CheckExpiry(seed, {{1, {.micros = 3}, false}, {1, {.micros = 20}, true}}, "2026-01-01", 1);
    CheckExpiry(seed, {{1, {.micros = -2}, true}, {1, {}, false}}, "2026-01-01", 1);
  }
}

TEST(ExpiryTest, SubtractsMonthsAsPostgresDoes) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    CheckExpiry(seed, {{1, {.months = 1}, seed % 2 == 0}, {1, {kMicrosPerHour, -29, 1}, true}},
                "2026-02-22", 4 * kMicrosPerHour);
  }
}

TEST(ExpiryTest, InfinityStaysAndNullNeverComes) {
  const Expiry spec{1, {.days = 1}};
  const auto op = MakeOperator(spec, {kTypes});
  op->AddMember(0, spec, kBeginningOfTime);
  Twins stem(*op, kTypes);
  EXPECT_THAT(
      stem.Step({{0, {"1", "infinity"}}, {0, {"2", "-infinity"}}, {0, {"3", std::nullopt}}}),
      ElementsAre("+ 0:1,infinity"));
  EXPECT_EQ(stem->due(), kEndOfTime);
  EXPECT_THAT(stem.Step({}, {kLastMicros, true}), IsEmpty());
  stem.Forget(0);
  EXPECT_EQ(stem->bytes(), 0);
}

TEST(WindowRowsTest, EmitsEachRowAsEachOfItsWindowsCloses) {
  constexpr int64_t kSlides[] = {5, 3};
  constexpr int64_t kSizes[] = {5, 10};
  constexpr int64_t kNewest = 6;
  const auto op = MakeOperator(WindowRows{1}, {kTypes});
  for (const MemberId id : {0, 1}) {
    op->AddMember(id, WindowRows{1, Window::Hop({kSlides[id]}, {kSizes[id]})}, kNewest);
  }
  Twins stem(*op, kTypes);
  Feed feed(1, 0, 1);
  Bag shown;
  for (int step = 0; step < 60; ++step) {
    Apply(feed.Step(stem, step == 59), shown);
    Bag expected;
    for (const Event& event : feed.events()) {
      for (int64_t start = 0; start <= event.time; start += kSlides[event.intake]) {
        const int64_t end = start + kSizes[event.intake];
        if (start > kNewest && event.time < end && end <= feed.time().frontier()) {
          expected.insert(event.In(start, end));
        }
      }
    }
    ASSERT_EQ(shown, expected) << "step " << step;
  }
  EXPECT_LT(stem->bytes(), 1000);
}

TEST(SessionRowsTest, EmitsTheRowsOfEachSessionAsItCloses) {
  constexpr int64_t kGaps[] = {3, 9};
  constexpr int64_t kNewest = 2;
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const auto op = MakeOperator(SessionRows{1}, {kTypes, 1});
    for (const MemberId id : {0, 1}) op->AddMember(id, SessionRows{1, kGaps[id]}, kNewest);
    Twins stem(*op, kTypes);
    Feed feed(seed, 0, 1);
    Bag shown;
    for (int step = 0; step < 60; ++step) {
      Apply(feed.Step(stem, step == 59), shown);
      std::map<std::pair<IntakeId, int64_t>, std::set<int64_t>> times;
      for (const Event& event : feed.events()) times[{event.intake, event.key}].insert(event.time);
      Bag expected;
      for (const Event& event : feed.events()) {
        const std::set<int64_t>& all = times[{event.intake, event.key}];
        const int64_t gap = kGaps[event.intake];
        int64_t start = event.time;
        int64_t end = event.time + gap;
        while (*all.upper_bound(start - gap) < start) start = *all.upper_bound(start - gap);
        while (*--all.lower_bound(end) + gap > end) end = *--all.lower_bound(end) + gap;
        if (start >= kNewest + gap && end <= feed.time().frontier())
          expected.insert(event.In(start, end));
      }
      ASSERT_EQ(shown, expected) << "seed " << seed << ", step " << step;
    }
    EXPECT_LT(stem->bytes(), 1000);
  }
}

TEST(ChangeLogTest, GivesNetChangesWithRetractionsFirst) {
  const std::vector<Type> types = {kText};
  const auto op = MakeOperator(ChangeLog{}, {types, 0, true});
  Twins stem(*op, types);
  const std::string at = ",1970-01-01 00:00:01+00";
  EXPECT_THAT(
      stem.Step({{0, {"a"}}, {0, {"b"}}, {0, {"a"}}, {1, {"b"}, -1}, {0, {"c"}}, {0, {"c"}, -1}},
                {.clock = kMicrosPerSecond}),
      ElementsAre("+ 1:b,-1" + at, "+ 0:a,1" + at, "+ 0:b,1" + at, "+ 0:a,1" + at));
}

}  // namespace
}  // namespace weir::testing
