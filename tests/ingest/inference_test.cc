#include <array>

#include "tests/ingest/reading.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Of a column with these values, parted by |.
std::string TypeOf(std::string values) {
  for (size_t at = 0; (at = values.find('|')) != std::string::npos;) values.replace(at, 1, "\nx;");
  const Outcome outcome = Read("k;v\nx;" + values + "\n");
  EXPECT_THAT(outcome.rejects, testing::IsEmpty()) << values;
  return outcome.error.empty() ? outcome.columns.substr(outcome.columns.find("v ") + 2)
                               : outcome.error;
}

TEST(Inference, ChoosesTheNarrowestTypeThatLosesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"1|-2|\"3\"|NA|", "bigint"},
      {"1|9007199254740993", "bigint"},
      {"1|2.5|1e3|NaN", "double precision"},
      {"74.93588199999998|0.10000000000000001", "double precision"},
      {"0.5|9007199254740993", "numeric"},
      {"12345678901234567.89", "numeric"},
      {"99999999999999.99", "numeric"},
      {"9223372036854775808", "numeric"},
      {"1234567890123456789012345678901234567891", "text"},
      {"1|007", "text"},
      {"+4930123456", "text"},
      {"1|12 kg", "text"},
      {"TRUE|false", "boolean"},
      {"2024-01-31|1 Feb 2024", "date"},
      {"2024-01-31|2024-01-31T10:00:00Z", "timestamptz"},
      {"2024-01-31 10:00:00,250", "timestamptz"},
      {"01-MAR-17 09:05:00", "timestamptz"},
      {"2024-01-31|soon", "text"},
      {"1.2.10|1.12.11", "text"},
      {"10:30:00", "text"},
      {"March|infinity", "text"},
      {"|NA", "text"},
  };
  for (const auto& [values, type] : cases) EXPECT_EQ(TypeOf(values), type) << values;
}

TEST(Inference, AGuessHoldsForTheWholeFile) {
  const Outcome outcome =
      Read(Repeat("{\"a\":1,\"b\":2}\n", 60'000) + R"({"a":1.5,"b":"x","c":[1]})");
  EXPECT_EQ(outcome.columns, "a double precision, b text, c jsonb");
  EXPECT_EQ(outcome.rows.size(), 60'001);
}

TEST(Inference, AGuessHoldsForEveryInput) {
  const ScratchFolder folder;
  const InferredSources inferred =
      InferSources(std::array{FileOptions(folder.Append("a", "ID,n\n1,2\n")),
                              FileOptions(folder.Append("b", R"({"id":2,"n":2.5,"more":"x"})"))});
  Outcome outcome;
  for (const auto& source : inferred.sources) outcome.Drain(*source);
  EXPECT_THAT(outcome.rows, ElementsAre("1|2|~", "2|2.5|x"));
}

TEST(Inference, NamesThatDifferInCaseAreOneColumnUnlessARecordHasBoth) {
  EXPECT_THAT(RowsOf(R"({"Level":1} {"level":2.5} {"LEVEL":3})"), ElementsAre("1", "2.5", "3"));
  EXPECT_THAT(RowsOf(R"({"a":1} {"A":"x"} {"A":2,"a":3})"), ElementsAre("1|~", "~|x", "3|2"));
}

TEST(Inference, ASingleColumnKeepsTheValuesAboveAStrayDelimiter) {
  EXPECT_THAT(RowsOf("name\nann\n\nbob; jr\n"), ElementsAre("ann", "bob; jr"));
  EXPECT_THAT(RowsOf("note\nhi\na|b\nc|1\nd\ne\nf\n"), testing::SizeIs(6));
  EXPECT_THAT(RowsOf("path\na|b|c\nd|e|f\n"), ElementsAre("a|b|c", "d|e|f"));
  const Outcome outcome = Read("name\nann\n\nbob, jr\n");
  EXPECT_THAT(outcome.rows, ElementsAre("ann"));
  EXPECT_THAT(outcome.rejects, ElementsAre(IsReject(4, "2 fields")));
}

TEST(Inference, ReadsTheTimesOfLogs) {
  EXPECT_THAT(RowsOf(R"({"t":"2024-01-31 10:00:00,250"})"),
              ElementsAre("2024-01-31 10:00:00.25+00"));
}

TEST(Inference, JsonKeepsItsOwnKinds) {
  EXPECT_EQ(Read(R"({"s":"12","n":"3","t":"2024-01-31","b":true,"j":1,"z":null})"
                 R"({"s":"13","n":4,"b":false,"j":{}})")
                .columns,
            "s text, n bigint, t date, b boolean, j jsonb, z text");
}

TEST(Inference, NamesAreLowerCaseUnlessTheyCollide) {
  const Outcome outcome = Read(R"({"Id":1,"ID":2,"userName":"x"})");
  EXPECT_EQ(outcome.columns, "Id bigint, ID bigint, username text");
  EXPECT_THAT(outcome.rows, ElementsAre("1|2|x"));
}

TEST(Inference, SettlesDateOrderOrAsks) {
  EXPECT_THAT(RowsOf("d\n01/02/2024\n13/02/2024\n"), ElementsAre("2024-02-01", "2024-02-13"));
  EXPECT_THAT(RowsOf("d,e\n1/2/2024,1/13/2024\n"), ElementsAre("2024-01-02|2024-01-13"));
  EXPECT_THAT(Read("d\n01/02/2024\n").error, HasSubstr("date_order"));
  EXPECT_THAT(Read("d\n13/02/2024\n02/13/2024\n").error, HasSubstr("date_order"));
  EXPECT_THAT(RowsOf("d\n01/02/2024\n", {}, {{"date_order", "dmy"}}), ElementsAre("2024-02-01"));
}

TEST(Inference, SettlesTheDecimalMarkOrAsks) {
  EXPECT_THAT(RowsOf("a;b\n1.234,5;2.000\n0,25;3\n"), ElementsAre("1234.5|2000", "0.25|3"));
  EXPECT_THAT(RowsOf("a;b\n1.5;2.000\n"), ElementsAre("1.5|2"));
  EXPECT_THAT(RowsOf("a,b\n\"1,234\",\"1,2\"\n"), ElementsAre("1234|1,2"));
  EXPECT_THAT(Read("a;b\n1,234;x\n").error, HasSubstr("\"decimal\""));
}

TEST(Inference, SaysWhyAColumnOfNumbersIsText) {
  EXPECT_THAT(Read("a,b,c,d,e\n1,$5,x,2 kg,1\n2,$6,3,(4),2\n#REF!,$7,y,5%,3\n").notices,
              ElementsAre(HasSubstr(R"("a" is text because of the value "#REF!")"),
                          HasSubstr("\"$5\""), HasSubstr("\"2 kg\"")));
  EXPECT_THAT(Read(R"({"price":"9.5","ip":"10.0.0.1"})").notices,
              ElementsAre(HasSubstr(R"("price" is text because its numbers are JSON strings)")));
}

TEST(Inference, SaysWhenThereIsNothingToInferFrom) {
  EXPECT_THAT(Read("").error, HasSubstr("no records"));
  EXPECT_THAT(Read("{\"a\":1x}\n").error, HasSubstr(":1: invalid JSON"));
}

TEST(Inference, APipeIsJudgedByItsFirstRowsAndLaterMisfitsAreRejected) {
  Pipe pipe;
  pipe.Write("n,d\n1,2024-01-31\n");
  const InferredSources inferred = InferSources(std::array{FileOptions(pipe.path())});
  pipe.Write("2.5,\n007,\n4,2024-01-31 10:00\n5,\n");
  Outcome outcome;
  outcome.Drain(*inferred.sources.front());
  EXPECT_THAT(outcome.rows, ElementsAre("1|2024-01-31", "5|~"));
  EXPECT_THAT(outcome.rejects,
              ElementsAre(IsReject(3, "guessed"), IsReject(4, "guessed"), IsReject(5, "guessed")));
}

}  // namespace
}  // namespace weir
