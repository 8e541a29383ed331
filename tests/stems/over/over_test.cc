// Over in its three modes, against testing every pair of rows for being in one another's frames.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "stems/specs.h"
#include "tests/stems/twins.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using enum TypeId;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Kind = OverCall::Kind;
using Bound = OverCall::Bound;
using Mode = Over::Mode;

const std::vector<Type> kTypes = {kInt32, kTimestamp, kInt32};

struct Event {
  auto operator<=>(const Event&) const = default;
  Cells cells() const { return {std::to_string(key), TimeText(time), std::to_string(value)}; }

  int64_t key = 0;
  int64_t time = 0;
  int64_t value = 0;
};

Bound BoundOf(Bound::Kind kind, int64_t distance, bool by_rows) {
  return {kind, by_rows ? Value::Of(distance) : Value::Of(Interval{.micros = distance})};
}

OverCall RandomCall(RandomValues& random) {
  OverCall call{.by_rows = random.OneIn(2)};
  const int64_t start = random.Below(4);
  const int64_t end = std::max(start, 1 + random.Below(random.OneIn(3) ? 4 : 3));
  call.start = BoundOf(static_cast<Bound::Kind>(start), random.Below(9), call.by_rows);
  call.end = BoundOf(static_cast<Bound::Kind>(end), random.Below(4), call.by_rows);
  if (random.OneIn(2)) {
    call.call = CallOf(random.Pick(std::vector{"sum", "min", "array_agg"}), kTypes, {2});
    if (call.call.function->order_matters) call.call.type = Type::ArrayOf(kInt32);
    return call;
  }
  call.kind = static_cast<Kind>(1 + random.Below(7));
  call.call = {.type = call.kind < Kind::kLag ? kInt64 : kInt32, .arguments = {2, 0}};
  call.offset = call.kind == Kind::kLag ? random.Below(7) - 3 : 1 + random.Below(3);
  return call;
}

// How far a row is after a bound of the frame of row `current`.
int64_t Beyond(const OverCall& call, const Bound& bound, const std::vector<Event>& rows,
               int64_t current, int64_t row) {
  const int64_t apart = call.by_rows ? row - current : rows[row].time - rows[current].time;
  const int64_t distance =
      call.by_rows ? bound.distance.As<int64_t>() : bound.distance.As<Interval>().micros;
  const int64_t beyond[] = {1, apart + distance, apart, apart - distance, -1};
  return beyond[static_cast<int>(bound.kind)];
}

std::optional<std::string> ResultOf(const OverCall& call, const std::vector<Event>& rows,
                                    int64_t at) {
  std::vector<int64_t> frame;
  std::multiset<int64_t> earlier;
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    if (rows[row].time < rows[at].time) earlier.insert(rows[row].time);
    if (Beyond(call, call.start, rows, at, row) >= 0 &&
        Beyond(call, call.end, rows, at, row) <= 0) {
      frame.push_back(rows[row].value);
    }
  }
  const auto nth = [&](int64_t index) {
    return index >= 0 && index < std::ssize(frame) ? std::optional(std::to_string(frame[index]))
                                                   : std::nullopt;
  };
  switch (call.kind) {
    case Kind::kRowNumber:
      return std::to_string(at + 1);
    case Kind::kRank:
      return std::to_string(earlier.size() + 1);
    case Kind::kDenseRank:
      return std::to_string(std::set(earlier.begin(), earlier.end()).size() + 1);
    case Kind::kLag: {
      const int64_t row = at - call.offset;
      return std::to_string(row >= 0 && row < std::ssize(rows) ? rows[row].value : rows[at].key);
    }
    case Kind::kFirstValue:
      return nth(0);
    case Kind::kLastValue:
      return nth(std::ssize(frame) - 1);
    case Kind::kNthValue:
      return nth(call.offset - 1);
    default:
      if (frame.empty()) return std::nullopt;
      if (call.call.function->order_matters) return fmt::format("{{{}}}", fmt::join(frame, ","));
      return std::to_string(call.call.type == kInt32 ? std::ranges::min(frame)
                                                     : std::reduce(frame.begin(), frame.end()));
  }
}

Bag Expected(const Over& spec, std::vector<Event> events) {
  if (spec.mode == Mode::kChanging) std::ranges::sort(events);
  std::ranges::stable_sort(events, {}, &Event::time);
  std::map<int64_t, std::vector<Event>> partitions;
  for (const Event& event : events) partitions[event.key].push_back(event);
  Bag expected;
  for (const auto& [key, rows] : partitions) {
    for (int64_t at = 0; at < std::ssize(rows); ++at) {
      Cells cells = rows[at].cells();
      for (const OverCall& call : spec.calls) cells.push_back(ResultOf(call, rows, at));
      expected.insert(LineOf(0, cells));
    }
  }
  return expected;
}

void Check(Mode mode, uint64_t seed) {
  SCOPED_TRACE(seed);
  RandomValues random(seed);
  Over spec{.mode = mode, .order = {{.column = 1}}};
  if (mode == Mode::kInTime) spec.time = 1;
  for (int64_t calls = random.Below(4); calls > 0; --calls)
    spec.calls.push_back(RandomCall(random));
  const bool changing = mode == Mode::kChanging;
  const auto op = MakeOperator(spec, {kTypes, 1, changing});
  Twins stem(*op, kTypes);
  std::vector<Event> events;
  StepTime time{0};
  Bag shown;
  for (int step = 0; step < 20; ++step) {
    std::vector<Row> rows;
    for (int64_t count = random.Below(8); count > 0; --count) {
      if (changing && !events.empty() && random.OneIn(step < 12 ? 4 : 1)) {
        std::swap(events[random.Below(std::ssize(events))], events.back());
        rows.push_back({0, events.back().cells(), -1});
        events.pop_back();
      } else {
        events.push_back(
            {random.Below(3), time.watermark + random.Below(5), random.Below(changing ? 3 : 50)});
        rows.push_back({0, events.back().cells()});
      }
    }
    time.watermark += changing ? 0 : random.Below(random.OneIn(6) ? 20 : 3);
    time.ended = step == 19;
    Apply(stem.Step(rows, time), shown);
    if (changing || time.ended) {
      ASSERT_EQ(shown, Expected(spec, events)) << "step " << step;
    }
    if (changing) {
      ASSERT_EQ(Replayed(stem, 1), shown);
    }
  }
}

TEST(OverTest, InTime) {
  for (uint64_t seed = 0; seed < 300; ++seed) Check(Mode::kInTime, seed);
}

TEST(OverTest, OnClose) {
  for (uint64_t seed = 0; seed < 50; ++seed) Check(Mode::kOnClose, seed);
}

TEST(OverTest, Changing) {
  for (uint64_t seed = 0; seed < 50; ++seed) Check(Mode::kChanging, seed);
}

std::unique_ptr<PlainOperator> SumInTime(Bound start, Bound end) {
  const OverCall sum{
      .call = CallOf("sum", kTypes, {2}), .start = std::move(start), .end = std::move(end)};
  return MakeOperator(Over{Mode::kInTime, 1, {{.column = 1}}, {sum}}, {kTypes, 1});
}

TEST(OverTest, ARowIsEmittedOnceTheWatermarkIsPastItsFrame) {
  const auto op = SumInTime({}, BoundOf(Bound::Kind::kFollowing, 5, false));
  Twins stem(*op, kTypes);
  EXPECT_THAT(stem.Step({{0, Event{0, 0, 1}.cells()}}, {5}), IsEmpty());
  EXPECT_THAT(stem.Step({{0, Event{0, 5, 2}.cells()}}, {5}), IsEmpty());
  EXPECT_THAT(stem.Step({}, {6}), ElementsAre("+ 0:0," + TimeText(0) + ",1,3"));
  EXPECT_EQ(stem->due(), 11);
}

TEST(OverTest, RunningTotalsKeepNoRows) {
  const auto op = SumInTime({Bound::Kind::kUnboundedPreceding}, {});
  Twins stem(*op, kTypes);
  for (int64_t time = 0; time < 3000; time += 10) {
    std::vector<Row> rows;
    for (int i = 0; i < 10; ++i) rows.push_back({0, Event{0, time + i, 1}.cells()});
    ASSERT_EQ(stem.Step(rows, {time + 10}).size(), 10);
  }
  EXPECT_LT(stem->bytes(), 8000);
}

TEST(OverTest, KeysAreFreedOnceTheirFramesHavePassed) {
  const auto op = SumInTime(BoundOf(Bound::Kind::kPreceding, 10, false), {});
  Twins stem(*op, kTypes);
  std::vector<Row> rows;
  for (int key = 0; key < 1000; ++key) rows.push_back({0, Event{key, 0, 1}.cells()});
  stem.Step(rows, {10});
  EXPECT_GT(stem->bytes(), 100'000);
  stem.Step({}, {11});
  EXPECT_LT(stem->bytes(), 1000);
}

}  // namespace
}  // namespace weir::testing
