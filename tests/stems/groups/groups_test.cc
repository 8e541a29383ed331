// RunningGroups and SessionGroups, against plain maps.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "stems/specs.h"
#include "tests/stems/aggregates/text_rows.h"
#include "tests/stems/twins.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using enum TypeId;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAreArray;

TEST(RunningGroupsTest, WithNoKeyThereIsAlwaysOneRow) {
  const std::vector<Type> types = {kInt32};
  const auto op = MakeOperator(RunningGroups{{CallOf("max", types, {0})}}, {types, 0, true});
  Twins stem(*op, types);
  stem.Start(4);
  EXPECT_THAT(stem.Step({}), ElementsAre("+ 4:NULL"));
  EXPECT_THAT(stem.Step({{4, {"7"}}}), ElementsAre("- 4:NULL", "+ 4:7"));
  EXPECT_THAT(stem.Step({{4, {"5"}}}), IsEmpty());
  stem.Start(2);
  EXPECT_THAT(stem.Step({{2, {"1"}}, {4, {"7"}, -1}, {4, {"5"}, -1}}),
              UnorderedElementsAreArray({"+ 2:1", "- 4:7", "+ 4:NULL"}));
}

TEST(RunningGroupsTest, EmitsExactlyTheRowsThatChanged) {
  const std::vector<Type> types = {kText, kInt32};
  const auto op = MakeOperator(RunningGroups{{CallOf("min", types, {1})}}, {types, 1, true});
  Twins stem(*op, types);
  const size_t empty_bytes = stem->bytes();
  RandomValues random(1);
  std::vector<Row> live;
  std::set<std::string> shown;
  for (int step = 0; step < 30; ++step) {
    std::vector<Row> rows;
    for (int64_t left = step == 10 ? 4000 : random.Below(400); left > 0; --left) {
      if (live.empty() || (step > 10 ? random.OneIn(8) : !random.OneIn(4))) {
        rows.push_back({static_cast<IntakeId>(random.Below(2)),
                        {std::to_string(random.Below(900)), std::to_string(random.Below(10))}});
        live.push_back(rows.back());
      } else {
        std::swap(live[random.Below(std::ssize(live))], live.back());
        rows.push_back({live.back().intake, live.back().cells, -1});
        live.pop_back();
      }
    }
    std::set<std::string> added;
    for (const std::string& line : stem.Step(rows)) {
      const std::string row = line.substr(2);
      ASSERT_TRUE(line[0] == '+' ? shown.insert(row).second : shown.erase(row) == 1) << line;
      ASSERT_TRUE(added.insert(row).second) << line << " did not change";
    }
    std::map<std::string, std::string> least;
    for (const Row& row : live) {
      const std::string key = fmt::format("{}:{},", row.intake, *row.cells[0]);
      std::string& value = least.try_emplace(key, "9").first->second;
      value = std::min(value, *row.cells[1]);
    }
    std::set<std::string> wanted;
    for (const auto& [key, value] : least) wanted.insert(key + value);
    ASSERT_EQ(shown, wanted);

    Lines replayed;
    for (const MemberId member : {0, 1}) stem->Replay(member, AppendTo(replayed));
    ASSERT_EQ(replayed.size(), shown.size());
    for (const std::string& line : replayed) ASSERT_TRUE(shown.contains(line.substr(2))) << line;
  }
  stem.Forget(0);
  stem.Forget(1);
  EXPECT_EQ(stem->bytes(), empty_bytes);
}

constexpr int64_t kSecond = 1'000'000;
const std::vector<Type> kKeyAndTime = {kInt32, kTimestamp};

std::string At(int64_t second) {
  return fmt::format("1970-01-01 {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
}

SessionGroups CountPerSession(int64_t gap_seconds) {
  return {1, gap_seconds * kSecond, {CallOf("count", kKeyAndTime, {})}};
}

TEST(SessionGroupsTest, EmitsEachSessionOnceWhenTheWatermarkReachesItsEnd) {
  constexpr int64_t kGaps[] = {3, 20};
  const auto op = MakeOperator(CountPerSession(1), {kKeyAndTime, 1});
  for (const MemberId member : {0, 1}) {
    op->AddMember(member, CountPerSession(kGaps[member]), kBeginningOfTime);
  }
  Twins stem(*op, kKeyAndTime);
  RandomValues random(2);
  std::map<std::pair<IntakeId, int64_t>, std::multiset<int64_t>> open;
  for (int64_t now = 0; now <= 1500; now += 25) {
    const bool ended = now == 1500;
    std::vector<Row> rows = {{0, {"0", std::nullopt}}, {0, {"0", "infinity"}}};
    for (int64_t left = random.Below(now == 200 ? 4000 : 90); left > 0; --left) {
      const auto intake = static_cast<IntakeId>(random.Below(2));
      const int64_t key = random.Below(now == 200 ? 500 : 4);
      const int64_t second = now + random.Below(100);
      rows.push_back({intake, {std::to_string(key), At(second)}});
      open[{intake, key}].insert(second);
    }
    Lines wanted;
    for (auto& [key, times] : open) {
      while (!times.empty()) {
        auto next = times.begin();
        int64_t end = 0;
        do end = *next++ + kGaps[key.first];
        while (next != times.end() && *next < end);
        if (end > now + 25 && !ended) break;
        wanted.push_back(fmt::format("+ {}:{},{},{},{}", key.first, key.second, At(*times.begin()),
                                     At(end), std::distance(times.begin(), next)));
        times.erase(times.begin(), next);
      }
    }
    Lines emitted = stem.Step(rows, {.watermark = (now + 25) * kSecond, .ended = ended});
    std::ranges::sort(emitted);
    std::ranges::sort(wanted);
    ASSERT_EQ(emitted, wanted);
  }
  EXPECT_LT(stem->bytes(), 1000);
}

TEST(SessionGroupsTest, ANewMemberEmitsNoSessionThatMayLackRowsAndADroppedOneNone) {
  const auto op = MakeOperator(CountPerSession(10), {kKeyAndTime, 1});
  op->AddMember(0, CountPerSession(10), 100 * kSecond);
  op->AddMember(1, CountPerSession(10), kBeginningOfTime);
  Twins stem(*op, kKeyAndTime);
  stem.Step({{0, {"1", At(109)}}, {0, {"2", At(110)}}, {1, {"1", At(109)}}});
  stem.Forget(1);
  EXPECT_THAT(stem.Step({}, {.ended = true}),
              ElementsAre(fmt::format("+ 0:2,{},{},1", At(110), At(120))));
}

}  // namespace
}  // namespace weir::testing
