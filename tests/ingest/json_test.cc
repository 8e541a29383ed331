#include <fmt/format.h>

#include <random>

#include "core/limits.h"
#include "core/types/jsonb.h"
#include "tests/ingest/reading.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Schema kN = {{"n", TypeId::kInt64}};
const Settings kJson = {{"format", "json"}};

TEST(Json, BrokenRecordsLeaveTheirNeighbours) {
  const Outcome outcome = Read("{\"n\":1}\n{\"n\":2x\n\xFF\xFE\n{\"n\":\"open\n{\"n\":4}\n", kN);
  EXPECT_THAT(outcome.rows, ElementsAre("1", "4"));
  ASSERT_THAT(outcome.rejects, ElementsAre(IsReject(2, "invalid JSON"), IsReject(3, "UTF-8"),
                                           IsReject(4, "not closed")));
  EXPECT_EQ(outcome.rejects[0].bytes, "{\"n\":2x");
  EXPECT_EQ(outcome.rejects[1].bytes, "\xFF\xFE");
  EXPECT_EQ(outcome.rejects[2].bytes, "{\"n\":\"open");
}

TEST(Json, RejectsWhatIsMalformedEvenInSkippedFields) {
  for (const char* value :
       {"01",      "1.",          ".5",         "-",          "+1",          "1e",
        "1 2",     "tru",         "nulll",      "NaN",        "'a'",         "\"a\":1",
        "[1,]",    "[1 2]",       "{\"a\"}",    "{\"a\":1,}", "{a:1}",       "[}",
        "\"\\x\"", "\"\\ud800\"", "\"\t\"",     "\"\xC3\"",   "[[\"\\q\"]]", "{\"\\q\":1}",
        "",        "1}",          "1},\"y\":2", "[",          "{\"a\":"}) {
    const Outcome outcome = Read(
        fmt::format("{{\"n\":1,\"x\":0}}\n{{\"n\":2,\"x\":{}}}\n{{\"n\":3,\"x\":0}}\n", value), kN);
    EXPECT_THAT(outcome.rows, ElementsAre("1", "3")) << value;
    EXPECT_THAT(outcome.rejects, ElementsAre(IsReject(2, ""))) << value;
  }
}

TEST(Json, ABadFirstLineIsJustAReject) {
  for (const char* line : {"// note", "[1,2]", "[1", "{\"n\":", "\xFF\xFE", "42"}) {
    const Outcome outcome = Read(fmt::format("{}\n{{\"n\":1}}\n{{\"n\":2}}\n", line), kN);
    EXPECT_THAT(outcome.rows, ElementsAre("1", "2")) << line;
    EXPECT_THAT(outcome.rejects, ElementsAre(IsReject(1, ""))) << line;
  }
}

TEST(Json, LayoutsGiveTheSameRowsHoweverTheyArrive) {
  for (const char* text : {
           "{\"n\":1}\n{\"n\":2}",
           "\xEF\xBB\xBF{\"n\":1}\r\n\r\n  \r\n{\"n\":2}\r\n",
           "{\"n\":1}\r{\"n\":2}\r",
           R"({"n":1}{"n":2})",
           "{\"n\":1},\n{\"n\":2},\n",
           "{\n  \"n\": 1,\n  \"x\": [\n{\"n\": 9},\n{\"n\": 8}]\n}\n{\n  \"n\": 2\n}\n",
           R"([{"x":"]}\"\\","n":1},{"n":2}])",
           "[ {\n  \"n\" : 1\n}, {\n  \"n\" : 2\n} ]\n",
           "[{\"n\":1}]\n[]\n[{\"n\":2}]\n",
       }) {
    EXPECT_THAT(RowsOf(text, kN), ElementsAre("1", "2")) << text;
    const Outcome slow = Trickle(text, 1, kN);
    EXPECT_THAT(slow.rows, ElementsAre("1", "2")) << text;
    EXPECT_THAT(slow.rejects, IsEmpty()) << text;
  }
}

TEST(Json, ABrokenElementOrPrettyRecordIsOneReject) {
  for (const char* text : {
           R"([{"n":1},{"n":2x},{"n":4}])",
           R"([{"n":1},{"n":"open},{"n":4}])",
           R"([{"n":1},{"n":2,{"n":4}])",
           R"([{"n":1},{"a":[{"n":7},{"n":8}],"n":"open},{"n":4}])",
           R"([{"n":1},null,{"n":4}])",
           R"([{"n":1},{"n":4},{"n":"open}])",
           "[\n{\"n\":1},\n{\"n\":\"open},\n{\"n\":4}\n]",
           "{\n \"n\": 1\n}\n{\n \"n\": \"open,\n \"a\": [\n  {\"n\": 7}\n ]\n}\n{\n \"n\": 4\n}\n",
           "[\n {\n  \"n\": 1\n },\n {\n  \"n\": \"open\n },\n {\n  \"n\": 4\n }\n]",
       }) {
    for (const Outcome& outcome : {Read(text, kN), Trickle(text, 1, kN)}) {
      EXPECT_THAT(outcome.rows, ElementsAre("1", "4")) << text;
      EXPECT_THAT(outcome.rejects, testing::SizeIs(1)) << text;
      EXPECT_EQ(outcome.error, "") << text;
    }
  }
}

TEST(Json, ATruncatedArrayFailsAfterItsRows) {
  const Outcome outcome = Read(R"([{"n":1},{"n":2},)", kN);
  EXPECT_THAT(outcome.rows, ElementsAre("1", "2"));
  EXPECT_THAT(outcome.error, HasSubstr("cut short"));
}

TEST(Json, RecordsFollowsAPath) {
  const std::string text =
      R"({"items":[{"n":9}],"s":"}\"","data":{"n":7,"items":[{"n":1},{"n":2}],"z":[{}]},"e":null})";
  for (const char* path : {"data.items", "$.data.items", "/data/items"}) {
    EXPECT_THAT(RowsOf(text, kN, {{"records", path}}), ElementsAre("1", "2"));
  }
  EXPECT_THAT(Trickle(text + "\n" + text, 1, kN, {{"records", "data.items"}}).rows,
              ElementsAre("1", "2", "1", "2"));
  EXPECT_THAT(Read(text, kN, {{"records", "data.rows"}}).error, HasSubstr("no array at"));
  EXPECT_THAT(Read(text, kN).notices, ElementsAre(HasSubstr("\"records\"")));
}

TEST(Json, ARecordWithNoneOfTheColumnsIsARowOfNulls) {
  const std::string text = R"({"other":1} {} {"n":2})";
  EXPECT_THAT(RowsOf(text, kN), ElementsAre("~", "~", "2"));
  EXPECT_THAT(Read(text, kN).notices, IsEmpty());
}

TEST(Json, ABrokenDocumentLeavesTheNextOne) {
  for (const char* broken : {R"({"r":[{"n)", R"({"r":[{"n":"x}]})", R"({"x":1})", R"({"a" 1})",
                             R"({"a":[1,)", R"({"a":1,)", "junk"}) {
    const Outcome outcome =
        Read(fmt::format("{{\"r\":[{{\"n\":1}}]}}\n{}\n{{\"r\":[{{\"n\":2}}]}}\n", broken), kN,
             {{"records", "r"}});
    EXPECT_THAT(outcome.rows, ElementsAre("1", "2")) << broken;
    EXPECT_THAT(outcome.rejects, testing::Not(IsEmpty())) << broken;
  }
}

TEST(Json, ALargeDocumentOnOneLineComesInSmallChunks) {
  const Outcome outcome =
      Read(fmt::format(R"({{"skip":[{}0],"r":[{}{{"n":2}}]}})", Repeat("\"[\",", 200'000),
                       Repeat(R"({"n":1,"x":"................"},)", 50'000)),
           kN, {{"records", "r"}});
  EXPECT_EQ(outcome.rows.size(), 50'001);
  EXPECT_LT(outcome.largest_chunk, 300'000);
}

TEST(Json, RefusesRecordsPastTheLimits) {
  const auto nested = [](size_t depth) {
    return fmt::format("{{\"n\":2,\"x\":{}{}}}", Repeat("[", depth - 1), Repeat("]", depth - 1));
  };
  EXPECT_THAT(RowsOf(nested(kMaxJsonDepth), kN), ElementsAre("2"));
  const std::string filler(kMaxRecordBytes + 500'000, 'x');
  for (const std::string& record :
       {nested(kMaxJsonDepth + 1), nested(100'000), R"({"n":2,"x":")" + filler + "\"}",
        "{\"x\":\"" + filler, filler, std::string(filler.size(), '{')}) {
    const Outcome outcome = Read("{\"n\":1}\n" + record + "\n{\"n\":3}\n", kN);
    EXPECT_THAT(outcome.rows, ElementsAre("1", "3"));
    EXPECT_THAT(outcome.rejects, ElementsAre(IsReject(2, "limit")));
  }
  const Outcome array = Read(R"([{"n":1},{"x":")" + filler + R"("},{"n":3}])", kN);
  EXPECT_THAT(array.rows, ElementsAre("1", "3"));
  EXPECT_THAT(array.rejects, ElementsAre(IsReject(1, "limit")));
}

// Foreseeing a record's keys must let nothing through that a full parse refuses.
TEST(Json, AcceptsADamagedLineExactlyWhenItIsStillJson) {
  const std::string good = R"({"n":-12,"s":"ab","f":1.5e3,"b":true,"z":null})";
  constexpr std::string_view kBytes = "{}[]\",:\\ 019.-+eEtn\t\x80";
  std::mt19937 random(7);
  std::string text;
  std::vector<int> bad_lines;
  constexpr int kPairs = 6000;
  for (int i = 0; i < kPairs; ++i) {
    std::string line = good;
    // The first member and the last brace stay, so that a line is one record with a known field.
    line.replace(5 + (random() % (good.size() - 6)), random() % 2, random() % 2,
                 kBytes[random() % kBytes.size()]);
    Arena arena;
    if (!ParseJsonb(line, arena)) bad_lines.push_back((2 * i) + 2);
    text += good + "\n" + line + "\n";
  }
  const Outcome outcome = Read(text, {{"n", TypeId::kText}}, kJson);
  std::vector<int> rejected;
  for (const Reject& reject : outcome.rejects) rejected.push_back(reject.line);
  EXPECT_EQ(rejected, bad_lines);
  EXPECT_EQ(outcome.rows.size(), (2 * kPairs) - bad_lines.size());
}

}  // namespace
}  // namespace weir
