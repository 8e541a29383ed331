// TopRows, against sorting all rows afresh.
#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "stems/specs.h"
#include "tests/stems/twins.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using enum TypeId;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

const std::vector<Type> kTypes = {kInt32, kInt32, kInt32};
constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

struct Item {
  Cells cells() const {
    return {std::to_string(key), score ? std::optional(std::to_string(*score)) : std::nullopt,
            std::to_string(extra)};
  }

  IntakeId intake = 0;
  int64_t key = 0;
  std::optional<int64_t> score;
  int64_t extra = 0;
};

Bag Expected(std::vector<Item> items, const std::vector<TopRows>& members) {
  const TopRows& spec = members.front();
  const auto place = [](const Item& item, const SortKey& key) {
    return std::pair(item.score.has_value() == key.nulls_first,
                     item.score.value_or(0) * (key.descending ? -1 : 1));
  };
  const auto peers = [&](const Item& item) {
    return std::tuple(item.intake, item.key,
                      spec.order.empty() ? std::pair<bool, int64_t>() : place(item, spec.order[0]));
  };
  std::ranges::sort(items, {}, [&](const Item& item) {
    return std::tuple(peers(item), place(item, {}), item.extra);
  });
  Bag rows;
  int64_t number = 0;
  int64_t rank = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    const Item& item = items[i];
    if (i > 0 && (items[i - 1].intake != item.intake || items[i - 1].key != item.key))
      number = rank = 0;
    if (++number == 1 || spec.ranking == Ranking::kRowNumber ||
        peers(items[i - 1]) != peers(item)) {
      rank = spec.ranking == Ranking::kDenseRank ? rank + 1 : number;
    }
    const TopRows& member = members[item.intake];
    if (rank <= member.offset || rank - member.offset > member.limit) continue;
    Cells cells = item.cells();
    if (spec.numbered) cells.emplace_back(std::to_string(rank));
    rows.insert(LineOf(item.intake, cells));
  }
  return rows;
}

std::vector<TopRows> RandomMembers(RandomValues& random) {
  TopRows spec{.ranking = static_cast<Ranking>(random.Below(3)), .numbered = random.OneIn(2)};
  if (!random.OneIn(6)) spec.order = {{1, random.OneIn(2), random.OneIn(2)}};
  std::vector<TopRows> members(2, spec);
  for (TopRows& member : members) {
    member.offset = random.Pick(std::vector<int64_t>{0, 0, 0, 1, 3, 70});
    member.limit = random.Pick(std::vector<int64_t>{0, 1, 1, 2, 10, 100, kNoLimit});
  }
  return members;
}

TEST(TopRowsTest, EmitsTheNetChangesOfTheFirstRows) {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    RandomValues random(seed);
    const std::vector<TopRows> members = RandomMembers(random);
    const bool retracts = random.OneIn(2);
    const auto op = MakeOperator(members[0], {kTypes, 1, retracts});
    for (const MemberId id : {0, 1}) op->AddMember(id, members[id], kBeginningOfTime);
    Twins stem(*op, kTypes);
    const bool deep = seed % 12 == 0;  // Three levels of nodes.
    const int64_t keys = deep ? 1 : random.Pick(std::vector{1, 5});
    const int64_t scores = deep ? 5000 : random.Pick(std::vector{3, 40, 1000});
    std::vector<Item> items;
    Bag shown;
    for (int step = 0; step < 16; ++step) {
      std::vector<Row> rows;
      for (int64_t count = random.Below(random.OneIn(3) ? 4
                                        : deep          ? 1500
                                                        : 90);
           count > 0; --count) {
        if (retracts && !items.empty() && random.Below(10) < (step < 9 ? 2 : 9)) {
          std::swap(items[random.Below(std::ssize(items))], items.back());
          rows.push_back({items.back().intake, items.back().cells(), -1});
          items.pop_back();
          continue;
        }
        Item item{static_cast<IntakeId>(random.Below(2)), random.Below(keys), {}, random.Below(3)};
        if (!random.OneIn(20)) item.score = random.Below(scores) - 2;
        items.push_back(item);
        rows.push_back({item.intake, item.cells()});
      }
      Apply(stem.Step(rows), shown);
      ASSERT_EQ(shown, Expected(items, members)) << "step " << step;
    }
    EXPECT_EQ(Replayed(stem, 2), shown);
    stem.Forget(0);
    stem.Forget(1);
    EXPECT_LT(stem->bytes(), 1000);
  }
}

TEST(TopRowsTest, HoldsOnlyTheFirstRowsIfNoneIsTakenBack) {
  const TopRows spec{.order = {{.column = 1, .descending = true}}, .offset = 2, .limit = 3};
  const auto op = MakeOperator(spec, {kTypes, 1, false});
  op->AddMember(0, spec, kBeginningOfTime);
  Twins stem(*op, kTypes);
  for (int step = 0; step < 50; ++step) {
    std::vector<Row> rows;
    for (int i = 0; i < 100; ++i) rows.push_back({0, Item{.score = (step * 100) + i}.cells()});
    stem.Step(rows);
    ASSERT_LT(stem->bytes(), 4000);
  }
  EXPECT_THAT(Replayed(stem, 1), ElementsAre("0:0,4995,0", "0:0,4996,0", "0:0,4997,0"));
}

TEST(TopRowsTest, KeepsEqualValuesThatAreSpeltDifferentlyApart) {
  const std::vector<Type> types = {kNumeric};
  const TopRows spec{.order = {{}}, .ranking = Ranking::kRank, .limit = 1};
  const auto op = MakeOperator(spec, {types, 0, true});
  op->AddMember(0, spec, kBeginningOfTime);
  Twins stem(*op, types);
  EXPECT_THAT(stem.Step({{0, {"1.0"}}, {0, {"1.00"}}, {0, {"2"}}}),
              ElementsAre("+ 0:1.0", "+ 0:1.00"));
  EXPECT_THAT(stem.Step({{0, {"1.0"}, -1}}), ElementsAre("- 0:1.0"));
  EXPECT_THAT(stem.Step({{0, {"1.00"}, -1}}), ElementsAre("- 0:1.00", "+ 0:2"));
}

TEST(TopRowsTest, WithATimeEmitsOnceTheWatermarkIsPastIt) {
  const std::vector<Type> types = {kTimestamp, kInt32};
  const TopRows spec{.order = {{.column = 1}}, .numbered = true, .time = 0, .limit = 2};
  const auto op = MakeOperator(spec, {types, 1, false});
  op->AddMember(0, spec, kBeginningOfTime);
  Twins stem(*op, types);
  const std::string epoch = TimeText(0);
  EXPECT_THAT(stem.Step({{0, {epoch, "7"}}, {0, {epoch, "5"}}, {0, {std::nullopt, "1"}}}, {0}),
              IsEmpty());
  EXPECT_THAT(stem.Step({{0, {epoch, "6"}}}, {0}), IsEmpty());
  EXPECT_THAT(stem.Step({}, {1}), ElementsAre("+ 0:" + epoch + ",5,1", "+ 0:" + epoch + ",6,2"));
  EXPECT_THAT(stem.Step({}, {1, true}), ElementsAre("+ 0:NULL,1,1"));
}

}  // namespace
}  // namespace weir::testing
