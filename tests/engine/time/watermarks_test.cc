#include "engine/time/watermarks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/engine/time/timed_stream.h"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using enum PartitionEvent::Kind;
using enum LateRow::Reason;
using Lates = std::vector<std::pair<uint32_t, LateRow::Reason>>;
using Times = std::vector<std::optional<int64_t>>;

// The watermarks of a stream "s". Times are in seconds.
class Timeline {
 public:
  explicit Timeline(OptionValues options) : stream(TimedStream("s", std::move(options))) {
    SetUpTime(stream);
    marks->AddStream(stream);
  }

  void Tell(PartitionEvent::Kind kind, const std::vector<std::string>& partitions,
            int64_t time = 0) {
    Arrival arrival;
    for (const std::string& name : partitions)
      arrival.events.push_back({{"s", name}, kind, Seconds(time)});
    Advance(arrival, {});
  }

  Lates Insert(const std::string& partition, const Times& times) {
    Arena arena;
    Vector column = Vector::Allocate(TypeId::kTimestampTz, times.size(), arena);
    for (uint32_t row = 0; row < times.size(); ++row) {
      column.Set(row, TimestampTz{Seconds(times[row].value_or(0))});
      if (!times[row]) column.SetState(row, RowState::kNull);
    }
    RowTimes rows;
    rows.Append(stream, {column.size(), {column}});
    Lates lates;
    for (const LateRow& late : Advance({.partition = {"s", partition}}, rows).late)
      lates.emplace_back(late.row, late.reason);
    return lates;
  }

  Watermarks::Passage Advance(Arrival arrival, const RowTimes& rows) {
    const int64_t before = marks->watermark(stream);
    arrival.clock = Seconds(clock);
    Watermarks::Passage passage = marks->Advance(arrival, rows);
    EXPECT_GE(marks->watermark(stream), before);
    const bool moved = stream.options.Find("event_time") && marks->watermark(stream) > before;
    EXPECT_EQ(passage.moved, std::vector<const StreamDefinition*>(moved ? 1 : 0, &stream));
    return passage;
  }

  void Restart() {
    std::string saved;
    ByteWriter out(saved);
    marks->Save(out);
    marks = std::make_unique<Watermarks>();
    marks->AddStream(stream);
    ByteReader in(saved);
    marks->Load(in);
    EXPECT_TRUE(in.empty());
  }

  std::optional<int64_t> watermark() const {
    const int64_t micros = marks->watermark(stream);
    return micros == kBeginningOfTime ? std::nullopt : std::optional(micros / kMicrosPerSecond);
  }

  StreamDefinition stream;
  std::unique_ptr<Watermarks> marks = std::make_unique<Watermarks>();
  int64_t clock = 10'000;
};

TEST(Watermarks, ARowIsLateIfOlderThanItsPartitionsWatermarkJustBeforeIt) {
  Timeline line(OptionValues{{"lateness", "5 s"}});
  line.Tell(kOpened, {"a", "b"});
  EXPECT_EQ(line.Insert("a", {10, 5, 4, 120, 20, 115}),
            (Lates{{2, kBehindWatermark}, {4, kBehindWatermark}}));
  EXPECT_EQ(line.watermark(), std::nullopt);
  EXPECT_THAT(line.Insert("b", {1, 30}), IsEmpty());
  EXPECT_EQ(line.watermark(), 25);
  EXPECT_EQ(line.marks->newest(line.stream), Seconds(120));
}

TEST(Watermarks, RowsInTheFutureOrWithNoTimeMoveNothing) {
  Timeline line(OptionValues{{"lateness", "0"}});
  EXPECT_EQ(line.Insert("a", {9'000, 10'301, std::nullopt, 9'001}),
            (Lates{{1, kInTheFuture}, {2, kNoTime}}));
  line.Restart();
  EXPECT_THAT(line.Insert("a", {9'002}), IsEmpty());
  EXPECT_EQ(line.watermark(), 9'002);
  EXPECT_EQ(line.marks->newest(line.stream), Seconds(9'002));
}

TEST(Watermarks, TheClockCapsAWatermarkUntilItHasCaughtUp) {
  Timeline line(OptionValues{{"lateness", "1 s"}, {"max_future", "none"}});
  EXPECT_THAT(line.Insert("a", {20'000, 9'999}), IsEmpty());
  EXPECT_EQ(line.watermark(), 9'999);
  line.Restart();
  for (const int64_t clock : {15'000, 20'000, 25'000}) {
    line.clock = clock;
    line.Advance({}, {});
    EXPECT_EQ(line.watermark(), std::min<int64_t>(clock, 20'000) - 1);
  }
}

TEST(Watermarks, TheHighestCountsOnceAllAreIdleOrEnded) {
  Timeline line(OptionValues{{"lateness", "0"}});
  line.Tell(kOpened, {"a", "b", "c"});
  line.Insert("a", {50});
  line.Insert("b", {20});
  line.Tell(kEnded, {"a"});
  line.Tell(kIdle, {"c"});
  EXPECT_EQ(line.watermark(), 20);
  line.Tell(kIdle, {"b"});
  EXPECT_EQ(line.watermark(), 50);

  line.Tell(kOpened, {"d"});
  EXPECT_EQ(line.Insert("d", {49, 90}), (Lates{{0, kBehindWatermark}}));
  EXPECT_EQ(line.Insert("b", {89, 95}), (Lates{{0, kBehindWatermark}}));
  line.Insert("d", {200});
  EXPECT_EQ(line.watermark(), 95);
}

TEST(Watermarks, WithNoLatenessItMovesOnlyAtTheLastArrival) {
  for (const char* lateness : {"", "none"}) {
    Timeline line(OptionValues{{"lateness", lateness}});
    EXPECT_FALSE(HasWatermark(line.stream));
    line.Tell(kOpened, {"a"});
    EXPECT_EQ(line.Insert("a", {500, 1, 99'999}), (Lates{{2, kInTheFuture}}));
    line.Tell(kEnded, {"a"});
    EXPECT_EQ(line.watermark(), std::nullopt);
    line.Advance({.last = true}, {});
    EXPECT_EQ(line.watermark(), 500);
  }
}

TEST(Watermarks, TheLastArrivalWaitsForNoPartition) {
  Timeline line(OptionValues{{"lateness", "2 s"}});
  line.Tell(kOpened, {"a", "b"});
  line.Insert("a", {50});
  line.Advance({.last = true}, {});
  EXPECT_EQ(line.watermark(), 48);
}

TEST(Watermarks, NamesThePartitionThatItWaitsFor) {
  Timeline line(OptionValues{{"lateness", "0"}});
  line.Tell(kOpened, {"a", "b"});
  line.clock += 7;
  line.Insert("a", {50});
  const auto holds = [](const char* name, int64_t stalled_for, bool trails) {
    return ElementsAre(::testing::FieldsAre(Partition{"s", name}, Seconds(stalled_for), trails));
  };
  EXPECT_THAT(line.marks->holders(), holds("b", 7, true));
  line.Tell(kIdle, {"b"});
  EXPECT_THAT(line.marks->holders(), holds("a", 0, false));
  line.Tell(kIdle, {"a"});
  EXPECT_THAT(line.marks->holders(), IsEmpty());
}

TEST(Watermarks, AStreamWithNoEventTimeFollowsTheClock) {
  Timeline line(OptionValues{{"event_time", ""}});
  EXPECT_TRUE(HasWatermark(line.stream));
  EXPECT_EQ(line.stream.schema.back().name, "_time");
  line.Tell(kOpened, {"a"});
  EXPECT_EQ(line.marks->newest(line.stream), kBeginningOfTime);
  EXPECT_THAT(line.Insert("a", {5, 1, std::nullopt}), IsEmpty());
  line.clock += 5;
  line.Advance({}, {});
  EXPECT_EQ(line.watermark(), 10'005);
  EXPECT_EQ(line.marks->newest(line.stream), Seconds(10'000));
}

TEST(Watermarks, NeitherOrderNorChunksNorRestartsChangeWhichRowsAreLate) {
  std::mt19937 random(1);
  std::map<std::string, Times> rows;
  std::map<std::string, std::vector<size_t>> expected;
  for (const char* name : {"a", "b", "c"}) {
    int64_t newest = -100;
    for (int64_t i = 0; i < 200; ++i) {
      const int64_t time = i + static_cast<int64_t>(random() % 12);
      if (time < newest - 5) expected[name].push_back(i);
      newest = std::max(newest, time);
      rows[name].emplace_back(time);
    }
  }
  for (int round = 0; round < 20; ++round) {
    Timeline line(OptionValues{{"lateness", "5 s"}});
    line.Tell(kOpened, {"a", "b", "c"});
    if (round % 2 == 0) line.Tell(kStartsAt, {"b"}, *rows["b"].front());
    std::map<std::string, size_t> read = {{"a", 0}, {"b", 0}, {"c", 0}};
    std::map<std::string, std::vector<size_t>> found;
    while (!read.empty()) {
      const auto next = std::next(read.begin(), random() % read.size());
      auto& [name, done] = *next;
      const auto part = std::span(rows[name]).subspan(done);
      const size_t count = std::min<size_t>(1 + (random() % 40), part.size());
      for (const auto& [row, reason] : line.Insert(name, {part.begin(), part.begin() + count}))
        found[name].push_back(done + row);
      if (random() % 4 == 0) line.Restart();
      done += count;
      if (done < rows[name].size()) continue;
      line.Tell(kEnded, {name});
      read.erase(next);
    }
    EXPECT_EQ(found, expected);
  }
}

TEST(RowTimes, TakesADateAsItsMidnightAndInfinityAsNoTime) {
  StreamDefinition stream = TimedStream("s", {}, TypeId::kDate);
  SetUpTime(stream);
  Arena arena;
  Vector column = Vector::Allocate(TypeId::kDate, 3, arena);
  column.Set(0, Date{-2});
  column.Set(1, Date{kInfiniteDays});
  column.Set(2, Date{kMinusInfiniteDays});
  RowTimes rows;
  rows.Append(stream, {3, {column}});
  rows.Append(stream, {2, {column.Broadcast(2)}});
  constexpr int64_t kMidnight = -2 * kMicrosPerDay;
  EXPECT_THAT(std::vector(rows.times().begin(), rows.times().end()),
              ElementsAre(kMidnight, RowTimes::kNoTime, RowTimes::kNoTime, kMidnight, kMidnight));
}

}  // namespace
}  // namespace weir::testing
