// What the corpus cannot say: many steps, changes while they run, and very wide statements.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "tests/engine/session.h"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;

// Padded, so that they fill many chunks.
std::string NumberedRows(int first, int last) {
  std::string rows;
  for (int n = first; n < last; ++n)
    rows += fmt::format("{{\"n\":{},\"padding\":\"{:80}\"}}\n", n, "");
  return rows;
}

std::vector<std::string> Multiples(int factor, int first, int last) {
  std::vector<std::string> numbers;
  for (int n = first; n < last; ++n) {
    if (n % factor == 0) numbers.push_back(std::to_string(n));
  }
  return numbers;
}

TEST(EngineTest, KeepsEachQuerysResultsInInputOrderOnManyThreads) {
  Session session({.threads = 4});
  session.Execute(
      "CREATE STREAM s (n integer);"
      "CREATE QUERY thirds AS SELECT n FROM s WHERE n % 3 = 0;"
      "CREATE QUERY both_halves AS SELECT n FROM s WHERE n % 2 = 1 UNION ALL SELECT n + 0 FROM s "
      "WHERE n % 2 = 0");
  session.Insert("s", NumberedRows(0, 60'000), "format = 'json'");
  EXPECT_EQ(session.TakeResults("thirds"), Multiples(3, 0, 60'000));
  EXPECT_EQ(session.TakeResults("both_halves"), Multiples(1, 0, 60'000));
}

TEST(EngineTest, KeepsTheOrderWhenStepsMustCommitEarly) {
  Session session({.threads = 3});
  session.Execute(
      "CREATE STREAM s (n integer); CREATE QUERY wide AS SELECT n, repeat('x', 3000) FROM s");
  session.Insert("s", NumberedRows(0, 8000), "format = 'json'");
  std::vector<std::string> results = session.TakeResults("wide");
  for (std::string& result : results) result.resize(result.find(','));
  EXPECT_EQ(results, Multiples(1, 0, 8000));
}

TEST(EngineTest, QueriesComeAndGoWhileRowsFlow) {
  constexpr int kRounds = 40;
  constexpr int kRows = 3000;
  Session session({.threads = 2, .merge_limit = 2});
  const std::string path = session.WriteFile("");
  session.Execute(
      fmt::format("CREATE STREAM s (n integer); CREATE QUERY steady AS SELECT n FROM s;"
                  "CREATE SOURCE feed FOR s WITH (connector = 'file', path = '{}', format = "
                  "'json', follow = true)",
                  path));
  const auto await_rows = [&](uint64_t rows) {
    while (session.engine().status().report.events < rows) std::this_thread::yield();
  };
  {
    const std::jthread runner([&] { session.Run(); });
    for (int round = 0; round < kRounds; ++round) {
      // The rows of this round flow while the twins are created, and those of the next after it.
      std::ofstream(path, std::ios::app) << NumberedRows(round * kRows, (round + 1) * kRows);
      session.Execute(
          fmt::format("CREATE QUERY a{0} AS SELECT n FROM s WHERE n % 5 = 0; CREATE QUERY b{0} AS "
                      "SELECT n FROM s WHERE n % 5 = 0",
                      round));
      if (round >= 3) session.Execute(fmt::format("DROP QUERY a{0}, b{0}", round - 3));
      await_rows(uint64_t{kRows} * (round + 1));
    }
    session.engine().Stop();
  }

  EXPECT_EQ(session.TakeResults("steady"), Multiples(1, 0, kRounds * kRows));
  for (int round = 0; round + 3 < kRounds; ++round) {
    const std::vector<std::string> results = session.TakeResults(fmt::format("a{}", round));
    ASSERT_FALSE(results.empty());
    const int first = std::stoi(results.front());
    const int last = std::stoi(results.back());
    EXPECT_THAT(first,
                ::testing::AllOf(::testing::Ge(round * kRows), ::testing::Le((round + 1) * kRows)));
    EXPECT_THAT(last + 5, ::testing::AllOf(::testing::Ge((round + 3) * kRows),
                                           ::testing::Le((round + 4) * kRows)));
    EXPECT_EQ(results, Multiples(5, first, last + 1));
    EXPECT_EQ(results, session.TakeResults(fmt::format("b{}", round)))
        << "one script takes effect at one step";
  }
}

TEST(EngineTest, WideOrMatchesOnceAtEveryWidthAloneOrAmongOthers) {
  for (const int others : {0, 10'000}) {
    Session session;
    std::string script = "CREATE STREAM logs (id integer, msg text);";
    for (int i = 0; i < others; ++i)
      script += fmt::format(
          "CREATE QUERY other{0} AS SELECT id FROM logs WHERE msg LIKE '%word{0}%';", i);
    const std::vector widths = {0, 16, 17, 64, 999};
    for (const int width : widths) {
      std::string misses;
      for (int i = 0; i < width; ++i) misses += fmt::format("msg LIKE '%absent{}%' OR ", i);
      script += fmt::format("CREATE QUERY one{} AS SELECT id FROM logs WHERE {}msg LIKE '%disk%';",
                            width, misses);
      script += fmt::format(
          "CREATE QUERY two{} AS SELECT id FROM logs WHERE msg LIKE '%full%' OR {}msg LIKE "
          "'%disk%';",
          width, misses);
    }
    session.Execute(script);
    session.Insert("logs",
                   R"({"id":1,"msg":"error:\ndisk full"})"
                   "\n"
                   R"({"id":2,"msg":"fine"})",
                   "format = 'json'");
    for (const int width : widths) {
      EXPECT_THAT(session.TakeResults(fmt::format("one{}", width)), ElementsAre("1"));
      EXPECT_THAT(session.TakeResults(fmt::format("two{}", width)), ElementsAre("1"));
    }
    EXPECT_TRUE(session.results().empty());
  }
}

}  // namespace
}  // namespace weir::testing
