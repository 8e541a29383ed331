#include <gmock/gmock.h>

#include <random>
#include <set>

#include "core/arena.h"
#include "eddy/index/cells.h"
#include "eddy/index/literal_finder.h"

namespace weir {
namespace {

TEST(CellsTest, ListEveryRangeThatHoldsAKeyAndFewOthers) {
  std::mt19937 random(1);
  for (size_t round = 0; round < 60; ++round) {
    std::vector<OwnedRange> ranges;
    for (uint32_t owner = 0; owner < round * 3; ++owner) {
      const Key low = random() % 5 == 0 ? 0 : random() % 200;
      ranges.push_back(
          {{low, random() % 5 == 0 ? kMaxKey : low + (random() % (round + 1))}, owner});
    }
    const size_t slack = round % 3;
    Key next = 0;
    size_t total = 0;
    CutIntoCells(ranges, slack, [&](KeyRange cell, std::span<const OwnedRange> listed) {
      ASSERT_EQ(cell.low, std::exchange(next, cell.high + 1));
      total += listed.size();
      for (Key key = cell.low; key <= std::min<Key>(cell.high, 300); ++key) {
        const auto holds = [key](const OwnedRange& owned) { return owned.range.Contains(key); };
        const size_t holding = std::ranges::count_if(ranges, holds);
        ASSERT_EQ(std::ranges::count_if(listed, holds), holding);
        ASSERT_LE(listed.size(), (2 * holding) + slack);
      }
    });
    EXPECT_EQ(next, 0) << "the last cell ends at the greatest key";
    EXPECT_LE(total, 5 * ranges.size());
  }
}

TEST(LiteralFinderTest, FindsExactlyTheLiteralsThatATextContains) {
  std::mt19937 random(1);
  const auto word = [&](size_t size) {
    std::string text(size, ' ');
    for (char& letter : text) letter = static_cast<char>('a' + (random() % 2));
    return text;
  };
  std::set<std::string> distinct = {std::string(LiteralFinder::kMaxLiteralBytes, 'a')};
  while (distinct.size() < 400) distinct.insert(word(1 + (random() % 14)));
  const std::vector<std::string> literals(distinct.begin(), distinct.end());
  const std::vector<std::string_view> views(literals.begin(), literals.end());
  const LiteralFinder index(views);

  Arena arena;

  for (size_t size = 0; size < 200; ++size) {
    // What follows a text in memory must not count as part of it.
    const std::string_view text =
        arena.Copy(size % 10 == 4 ? std::string(size + 8, 'a') : word(size + 8)).substr(0, size);
    std::vector<LiteralFinder::Hit> hits;
    index.Search(text, hits);
    const auto found = LiteralFinder::DistinctKeys(hits);
    for (const std::string& literal : literals) {
      EXPECT_EQ(found.count(LiteralFinder::KeyOf(literal)),
                text.find(literal) == std::string_view::npos ? 0 : 1)
          << literal << " in " << text;
    }
  }
}

}  // namespace
}  // namespace weir
