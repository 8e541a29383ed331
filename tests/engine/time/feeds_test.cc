#include "engine/feeds.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "engine/stream_rows.h"
#include "tests/engine/time/fake_source.h"
#include "tests/engine/time/timed_stream.h"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using enum FakeSource::Kind;

// Plays the engine. Times are in seconds.
class FeedsTest : public ::testing::Test, private RecordSink {
 protected:
  Stream& AddStream(const std::string& name, OptionValues options = {}, bool paced = true) {
    options.try_emplace("lateness", "0");
    Stream& stream = streams.emplace_back(TimedStream(name, options), StreamSettings());
    SetUpTime(stream.definition);
    marks.AddStream(stream.definition);
    feeds.SetPaced(stream, paced);
    return stream;
  }

  FakeSource& Attach(Stream& stream, FakeSource::Kind kind, size_t partitions,
                     const std::string& name = "p") {
    auto source = std::make_unique<FakeSource>(kind, name, partitions);
    FakeSource& attached = *source;
    feeds.Add(name, stream, std::move(source));
    return attached;
  }

  // Until nothing more comes. The watermarks are `lag` steps behind meanwhile.
  void Drain(size_t lag = 0) {
    std::deque<Arrival> waiting;
    while (true) {
      std::optional<Arrival> arrival = feeds.Poll();
      if (arrival) waiting.push_back(std::move(*arrival));
      if (waiting.empty()) return;
      if (arrival && waiting.size() <= lag) continue;
      Advance(waiting.front());
      waiting.pop_front();
    }
  }

  void Pass(int64_t seconds) {
    clock += seconds;
    Drain();
  }

  std::optional<int64_t> Watermark(const Stream& stream) const {
    const int64_t micros = marks.watermark(stream.definition);
    return micros == kBeginningOfTime ? std::nullopt : std::optional(micros / kMicrosPerSecond);
  }

  static void Fill(FakeSource::Log& log, int64_t from, int64_t to, int64_t step = 1) {
    for (int64_t time = from; time < to; time += step) log.chunks.push_back({time});
  }

  int64_t clock = 100'000;
  Settings settings = {.clock = [this] { return Seconds(clock); }};
  std::deque<Stream> streams;
  Watermarks marks;
  Feeds feeds{settings, marks};

  std::vector<int64_t> read;
  std::vector<int64_t> late;
  // The most by which a row was ahead of its stream's watermark, once there was one.
  int64_t greatest_lead = 0;

 private:
  void Advance(const Arrival& arrival) {
    times_.Clear();
    if (arrival.chunk) {
      stream_ = &*std::ranges::find(streams, arrival.partition.stream,
                                    [](const Stream& stream) { return stream.definition.name; });
      DecodeRows(*arrival.chunk, stream_->definition, arrival.clock, kBatchRows, *this);
    }
    for (const LateRow& row : marks.Advance(arrival, times_).late)
      late.push_back(row.time / kMicrosPerSecond);
    if (arrival.chunk && Watermark(*stream_))
      greatest_lead = std::max(greatest_lead, read.back() - *Watermark(*stream_));
  }

  void OnBatch(Batch& batch, std::span<const RecordId> /*records*/) override {
    times_.Append(stream_->definition, batch);
    read.push_back(batch.columns.front().Get<TimestampTz>(0).micros / kMicrosPerSecond);
  }
  void OnReject(RecordId /*record*/, std::string_view reason) override { FAIL() << reason; }

  const Stream* stream_ = nullptr;
  RowTimes times_;
};

TEST_F(FeedsTest, AnEmptyPartitionHoldsTheWatermarkUntilTheIdleTimeoutButDelaysNoRow) {
  Stream& stream = AddStream("s");
  FakeSource& topic = Attach(stream, kTopic, 2);
  EXPECT_TRUE(feeds.IsLive(stream));
  topic.logs[0].chunks = {{10}, {40}, {65}};
  Drain();
  EXPECT_THAT(read, ElementsAre(10, 40, 65));
  Pass(29);
  EXPECT_EQ(Watermark(stream), std::nullopt);
  EXPECT_EQ(marks.holders().at(0).partition.name, "p1");
  Pass(1);
  EXPECT_EQ(Watermark(stream), 65);
  Pass(1000);
  EXPECT_EQ(Watermark(stream), 65);
}

TEST_F(FeedsTest, AnUnreachablePartitionIsNotIdleAndHoldsAgainIfItWas) {
  Stream& stream = AddStream("s");
  FakeSource& topic = Attach(stream, kTopic, 2);
  topic.logs[1].is_reachable = false;
  topic.logs[0].chunks = {{10}};
  Drain();
  Pass(1000);
  topic.logs[1].is_reachable = true;
  Pass(1);
  Pass(29);
  EXPECT_EQ(Watermark(stream), std::nullopt);
  Pass(1);
  EXPECT_EQ(Watermark(stream), 10);

  topic.logs[1].is_reachable = false;
  topic.logs[0].chunks = {{500}};
  Drain();
  EXPECT_THAT(read, ElementsAre(10, 500));
  EXPECT_EQ(Watermark(stream), 10);
}

TEST_F(FeedsTest, FollowsTheClockOnlyAsFarAsAllAreKnownToBeEmpty) {
  Stream& stream = AddStream("s", {{"follow_clock", "true"}, {"lateness", "2 s"}});
  FakeSource& topic = Attach(stream, kTopic, 2);
  topic.logs[0].chunks = {{clock}};
  Drain();
  Pass(30);
  EXPECT_EQ(Watermark(stream), clock - 2);
  topic.news_age = std::chrono::seconds(4);
  Pass(10);
  const int64_t reached = clock - 6;
  EXPECT_EQ(Watermark(stream), reached);

  topic.logs[1] = {.chunks = {{clock}}, .is_delayed = true};
  Pass(1000);
  EXPECT_EQ(Watermark(stream), reached);
  topic.logs[1].is_delayed = false;
  topic.logs[0].is_reachable = false;
  Pass(1);
  Pass(1000);
  EXPECT_EQ(Watermark(stream), reached);
  EXPECT_THAT(late, IsEmpty());
}

TEST_F(FeedsTest, PartitionsThatWakeTogetherDoNotMakeEachOtherLate) {
  FakeSource& topic = Attach(AddStream("s"), kTopic, 2);
  Drain();
  Pass(30);
  topic.logs[0].chunks = {{10, 90}};
  topic.logs[1].chunks = {{20, 80}};
  Drain();
  EXPECT_EQ(read.size(), 4);
  EXPECT_THAT(late, IsEmpty());
}

TEST_F(FeedsTest, APartitionThatIsAheadWaitsForOneWhoseFetchesAreDelayed) {
  FakeSource& topic = Attach(AddStream("s"), kTopic, 2);
  for (FakeSource::Log& log : topic.logs) Fill(log, 0, 3600, 10);
  topic.logs[1].is_delayed = true;
  Drain(3);
  Pass(1000);
  EXPECT_LE(read.size(), 4);
  topic.logs[1].is_delayed = false;
  Drain(3);
  EXPECT_EQ(read.size(), 720);
  EXPECT_THAT(late, IsEmpty());
  EXPECT_LE(greatest_lead, 50);
}

TEST_F(FeedsTest, NoPartitionWaitsWhereNothingWaitsOnTime) {
  FakeSource& topic = Attach(AddStream("s", {}, false), kTopic, 2);
  for (FakeSource::Log& log : topic.logs) Fill(log, 0, 3600, 10);
  topic.logs[0].is_delayed = true;
  Drain();
  EXPECT_EQ(read.size(), 360);
}

TEST_F(FeedsTest, OneLiveStreamDoesNotWaitForAnother) {
  Attach(AddStream("s"), kTopic, 1).logs[0] = {.chunks = {{1}}, .is_delayed = true};
  Fill(Attach(AddStream("t"), kTopic, 1).logs[0], 0, 3600, 10);
  Drain();
  EXPECT_EQ(read.size(), 360);
}

TEST_F(FeedsTest, FilesAreOpenedOnlyWhenTheirTimeHasCome) {
  Stream& stream = AddStream("s");
  FakeSource& files = Attach(stream, kFiles, 300);
  EXPECT_FALSE(feeds.IsLive(stream));
  for (int64_t i = 0; i < 299; ++i) Fill(files.logs[(i * 7) % 300], i * 10, (i + 1) * 10, 2);
  Drain(3);
  EXPECT_TRUE(feeds.ended());
  EXPECT_EQ(read.size(), 299 * 5);
  EXPECT_TRUE(std::ranges::is_sorted(read));
  EXPECT_EQ(files.most_open, 1);
  EXPECT_EQ(greatest_lead, 0);
  EXPECT_THAT(marks.partitions(), IsEmpty());
}

TEST_F(FeedsTest, OnlySoManyOverlappingFilesAreOpenAtOnce) {
  FakeSource& files = Attach(AddStream("s"), kFiles, Pacer::kMostOpenFiles + 10);
  for (FakeSource::Log& log : files.logs) Fill(log, 0, 3);
  Drain();
  EXPECT_EQ(read.size(), 3 * files.logs.size());
  EXPECT_EQ(files.most_open, Pacer::kMostOpenFiles);
  EXPECT_THAT(late, IsEmpty());
}

TEST_F(FeedsTest, FiniteStreamsAreMergedByEventTime) {
  Fill(Attach(AddStream("s"), kFiles, 1).logs[0], 0, 100);
  Fill(Attach(AddStream("t"), kFiles, 1).logs[0], 50, 1000, 10);
  Drain();
  ASSERT_EQ(read.size(), 195);
  for (size_t i = 1; i < read.size(); ++i) EXPECT_GE(read[i], read[i - 1] - 10);
}

TEST_F(FeedsTest, TwoSourcesOfOneFileAreTwoPartitions) {
  Stream& stream = AddStream("s", {}, false);
  for (int i = 0; i < 2; ++i) Attach(stream, kFiles, 1).logs[0].chunks = {{1}, {50}};
  Drain();
  EXPECT_THAT(read, ElementsAre(1, 50, 1, 50));
  EXPECT_THAT(late, IsEmpty());
}

TEST_F(FeedsTest, ADroppedSourceAndALostPartitionStopHolding) {
  Stream& stream = AddStream("s");
  marks.Advance({.events = {{{"s", "from before a restart"}}}}, {});
  Attach(stream, kTopic, 1, "kept").logs[0].chunks = {{10}};
  Attach(stream, kTopic, 1, "dropped");
  Drain();
  EXPECT_EQ(Watermark(stream), std::nullopt);
  feeds.Drop("dropped");
  Drain();
  EXPECT_EQ(Watermark(stream), 10);
  feeds.Drop("kept");
  EXPECT_FALSE(feeds.ended());
  Drain();
  EXPECT_TRUE(feeds.ended());
}

TEST_F(FeedsTest, TicksOnlyOnRequestAndNeverBackwards) {
  Attach(AddStream("s", {{"event_time", ""}}), kTopic, 1);
  Drain();
  ++clock;
  EXPECT_FALSE(feeds.Poll());
  feeds.SetTicking(true);
  EXPECT_EQ(feeds.Poll().value().clock, Seconds(clock));
  clock -= 60;
  EXPECT_FALSE(feeds.Poll());
  EXPECT_EQ(feeds.Tick().clock, Seconds(clock + 60));
}

}  // namespace
}  // namespace weir::testing
