#include "queries/script.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "core/limits.h"
#include "tests/queries/planning.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::vector<std::string> Split(const std::string& text) {
  std::istringstream input(text);
  Script script("test.sql", input);
  std::vector<std::string> statements;
  while (const auto statement = script.Next()) statements.emplace_back(*statement);
  return statements;
}

std::string FirstError(const std::string& text) {
  std::istringstream input(text);
  Script script("rules.sql", input);
  Planning planning;
  try {
    while (const auto statement = script.Next()) planning.Plan(*statement);
  } catch (const Error& error) {
    return script.Render(error);
  }
  return {};
}

TEST(Script, SkipsWhatIsNotAStatement) {
  EXPECT_THAT(Split(""), IsEmpty());
  EXPECT_THAT(Split(" ;; -- a;\n/* b; /* c; */ d; */"), IsEmpty());
  EXPECT_THAT(Split("\xEF\xBB\xBF-- a\r\nSELECT 1;\r\n;nonsense (;SELECT 2"),
              ElementsAre("SELECT 1", "nonsense (", "SELECT 2"));
}

TEST(Script, FindsTheEndWhereverAReadStops) {
  const std::string statement =
      "SELECT ';', 'a'';', E'\\';'\n'\\';', \";\", $$;$$, $a$ $$; $a$, U&';', a$b$, '\\' -- "
      ";\n/*;*/";
  for (size_t cut = 0; cut <= statement.size() + 1; ++cut) {
    EXPECT_THAT(Split(std::string((64 << 10) - cut, ' ') + statement + ";x"),
                ElementsAre(statement, "x"));
  }
}

TEST(Script, LimitsStatementsButNotScripts) {
  const std::string longest = "'" + std::string(kMaxStatementBytes - 2, 'x') + "'";
  EXPECT_EQ(Split("a;" + longest + ";b").size(), 3);
  EXPECT_THAT(FirstError("SELECT 1;\nSELECT " + longest),
              StartsWith("error 54000 at rules.sql:2:1: statement is longer than 16 MiB"));
  EXPECT_THAT(Split(Repeat("--" + std::string(1 << 20, '-') + "\n", 17) + "a"), ElementsAre("a"));
}

TEST(Script, ReportsInputThatCannotBeRead) {
  std::istringstream input("SELECT 1");
  input.setstate(std::ios::badbit);
  EXPECT_THROW(Script("test.sql", input).Next(), Error);
}

TEST(Script, NoErrorShowsAKafkaPassword) {
  for (const char* options : {
           R"(a = = 1, "kafka.sasl.password" = 'hunter2')",
           R"("kafka.sasl.password" = 'hunter2', a = = 1)",
           R"("kafka.sasl.password" 'hunter2')",
           R"('kafka.sasl.password' = 'hunter2' b)",
           R"(kafka.ssl.key.PASSWORD = 'it's hunter2')",
           R"(kafka.ssl.key.password = 'hunter2)",
           R"(topic = 'open, "kafka.sasl.password" = 'hunter2')",
           R"(topic 'open, "kafka.sasl.password" = hunter2)",
       }) {
    const std::string error =
        FirstError(std::string("CREATE SOURCE k FOR words WITH (") + options + ")");
    EXPECT_THAT(error, testing::StartsWith("error 42601 at rules.sql:1:")) << options;
    EXPECT_THAT(error, testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(Script, RendersAnErrorAtItsPlace) {
  EXPECT_EQ(
      FirstError(Repeat("SELECT #;\r\n", 20'000) + "SELECT 'é',\r\n\t'é', valeu FROM words;\r\n"),
      "error 42703 at rules.sql:20002:7: stream \"words\" has no column \"valeu\"\n"
      "   'é', valeu FROM words\n"
      "        ^^^^^\n"
      "hint: did you mean \"value\"?");
  EXPECT_EQ(FirstError("SELECT 1; SELECT 1 +;"),
            "error 42601 at rules.sql:1:21: syntax error at end of input\n"
            "  SELECT 1 +\n"
            "            ^");
}

TEST(Script, ShowsOnlyPrintableTextNearThePlace) {
  const std::string error =
      FirstError("SELECT " + Repeat("1, ", 500) + "'\x1b\xff'" + Repeat(", 1", 500));
  EXPECT_THAT(error, HasSubstr("1, '?"
                               "?', 1"));
  EXPECT_LT(error.size(), 400);
}

}  // namespace
}  // namespace weir
