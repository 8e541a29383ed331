#include "queries/parse/shape_cache.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/queries/planning.h"

namespace weir {
namespace {

std::shared_ptr<const syntax::Select> Parse(ShapeCache& cache, const std::string& sql) {
  std::vector<Token> storage;
  return cache.Parse(Tokens::Scan(sql, storage));
}

std::shared_ptr<const syntax::Select> Keep(ShapeCache& cache, const std::string& sql) {
  Parse(cache, sql);
  return Parse(cache, sql);
}

// The plan with its types, or else the error with its place.
std::string Outcome(Planning& planning, const std::string& sql) {
  try {
    std::string text = planning.Branches(sql);
    const SelectPlan plan = planning.Plan(sql);
    for (const ExprPtr& output : plan.branches[0].outputs) {
      text += " " + ToString(output->type);
    }
    return text;
  } catch (const Error& error) {
    return fmt::format("error at {}: {}", error.place().value().offset, error.what());
  }
}

TEST(ShapeCache, LiteralsSpacesAndCommentsAreNotPartOfAShape) {
  ShapeCache cache;
  const auto tree = Keep(cache, "SELECT 1, 'a', 1.5 FROM s");
  EXPECT_EQ(Parse(cache, "SELECT 22,'it''s' , /* c */ 3e9\nFROM s"), tree);
  EXPECT_NE(Parse(cache, "SELECT 1, 'a', 1.5 FROM u"), tree);
}

TEST(ShapeCache, OnlyShapesThatRecurPushOutOldOnes) {
  ShapeCache cache;
  const std::weak_ptr first = Keep(cache, "SELECT 1");
  for (int i = 0; i < 30; ++i) Parse(cache, fmt::format("SELECT {}b{}", Repeat("1, ", 5000), i));
  EXPECT_FALSE(first.expired());
  for (int i = 0; i < 30; ++i) Keep(cache, fmt::format("SELECT {}c{}", Repeat("1, ", 5000), i));
  EXPECT_TRUE(first.expired());
}

TEST(ShapeCache, AHitPlansAsAFreshParseDoes) {
  // # stands for a number, ? for a string, and _ for white space.
  const std::vector<std::string> patterns = {
      "SELECT #,_-#, - -#, -(#) FROM s WHERE i >_# AND t =_?",
      "SELECT 1 FROM s WHERE l IN (#, -#, ?) OR f BETWEEN_? AND #",
      "SELECT #::float(#), #::numeric(#, -#), ?::varchar(#)",
      "SELECT ?_?, interval ? minute,_a[#:], substring(? for #) FROM s",
      "SELECT extract(? from tz),_timestamp(#) '2026-01-01 00:00:00.123456' FROM s",
      "SELECT U&'!0041#0042' UESCAPE ?,_nothing FROM u",
      "SELECT U&'!0041' UESCAPE ?",
      "SELECT * FROM (SELECT # UNION ALL_SELECT ?) WHERE ? LIKE ? ESCAPE ?",
  };
  const std::map<char, std::vector<std::string>> choices = {
      {'#',
       {"0", "1", "3", "30", "007", "2147483647", "2147483648", "9223372036854775808", "1.50"}},
      {'?', {"''", "'5'", "'12'", "'!'", "'year'", "'day'", "'é''s'", "E'\\x35'", "$$7$$"}},
      {'_', {" ", "\n", " /* é */ ", " -- '\r\n"}},
  };
  std::mt19937 random(1);
  Planning warm;
  size_t accepted = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string sql;
    for (const char c : patterns[random() % patterns.size()]) {
      const auto choice = choices.find(c);
      sql += choice == choices.end() ? std::string(1, c)
                                     : choice->second[random() % choice->second.size()];
    }
    Planning cold;
    const std::string expected = Outcome(cold, sql);
    ASSERT_EQ(Outcome(warm, sql), expected) << sql;
    accepted += expected.starts_with("error") ? 0 : 1;
  }
  EXPECT_GT(accepted, 400);
}

}  // namespace
}  // namespace weir
