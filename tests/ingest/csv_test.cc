#include <random>

#include "core/limits.h"
#include "tests/ingest/reading.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Schema kItems = {{"id", TypeId::kInt64}, {"item_name", TypeId::kText}};

TEST(Csv, FilesAsPeopleSaveThemGiveTheSameRows) {
  for (const char* text : {
           "id,item_name\n1,a b\n2,c",
           "\xEF\xBB\xBFid,item_name\r\n1,a b\r\n2,c\r\n\r\n",
           "id,item_name\r1,a b\r2,c\r",
           "id;item_name\n1;a b\n2;c\n",
           "id\titem_name\n1\ta b\n2\tc\n",
           "id|item_name\n1|a b\n2|c\n",
           "sep=:\nid:item_name\n1:a b\n2:c\n",
           "\"id\",\"item_name\"\n\"1\",\"a b\"\n\"2\",\"c\"\n",
           "ID , Item_Name \n 1, \"a b\" \n2,  c \n",
           "id,item_name,\n1,a b,\n2,c,\n",
           "id,item_name\n1,a b,\n2,c,\n",
           "id,item_name\n\n1,a b\n   \n2,c\n,\n,\n",
           "Stock report,\n,\nid,item_name\n1,a b\n2,c\n",
           "Stock report\nid,item_name\n1,a b\n2,c\n",
           "# Exported: May 1, 2024\n# By: me\nid,item_name\n1,a b\n2,c\n",
       }) {
    EXPECT_THAT(RowsOf(text, kItems), ElementsAre("1|a b", "2|c")) << text;
    const Outcome inferred = Read(text);
    EXPECT_EQ(inferred.columns, "id bigint, item_name text") << text;
    EXPECT_THAT(inferred.rows, ElementsAre("1|a b", "2|c")) << text;
    EXPECT_THAT(Trickle(text, 1, kItems).rows, ElementsAre("1|a b", "2|c")) << text;
  }
}

TEST(Csv, MatchesDeclaredColumnsByName) {
  EXPECT_THAT(RowsOf("x,Item Name,id\n9,a,1\n", kItems), ElementsAre("1|a"));
  EXPECT_THAT(RowsOf("id,ID\n1,2\n", kItems), ElementsAre("1|~"));
  EXPECT_THAT(RowsOf("Made,today\nid,item_name\nNA,NA\n", kItems), ElementsAre("~|NA"));
  EXPECT_THAT(Read("key,label\n1,a\n", kItems).error, HasSubstr("names none of the columns"));
}

TEST(Csv, FilesWithoutAHeader) {
  EXPECT_THAT(RowsOf("1,a\n2,b\n", kItems), ElementsAre("1|a", "2|b"));
  EXPECT_EQ(Read("1,a\n2,b\n").columns, "column1 bigint, column2 text");
  EXPECT_THAT(RowsOf("x,a\ny,b\n", {}, {{"header", "false"}}), ElementsAre("x|a", "y|b"));
  EXPECT_THAT(RowsOf("1,2\n3,4\n", {}, {{"header", "true"}}), ElementsAre("3|4"));
}

TEST(Csv, OddHeadersAreStillHeaders) {
  EXPECT_EQ(Read("land,2019,2020\nx,1,2\n").columns, "land text, 2019 bigint, 2020 bigint");
  EXPECT_EQ(Read(",a,b\nr,x,y\n").columns, "column1 text, a text, b text");
  EXPECT_EQ(Read("a,,c\nr,x,y\n").columns, "a text, column2 text, c text");
  EXPECT_EQ(Read("#id,a,a\n1,x,y\n").columns, "#id bigint, a text, a_1 text");
  EXPECT_EQ(Read("Sizes,,Costs\na,b,c\n1,2,3\n").columns, "a bigint, b bigint, c bigint");
  EXPECT_EQ(Read("note\nhi; you\nthere\n").columns, "note text");
  EXPECT_EQ(Read("a,b").columns, "a text, b text");
}

TEST(Csv, QuotesAndEmptyFields) {
  EXPECT_THAT(
      RowsOf("id,item_name\n1,\"a,\"\"b\"\"\r\n c \"\n2,5\" pipe\n3,\n4,\"\"\n\"\",x\n", kItems),
      ElementsAre("1|a,\"b\"\r\n c ", "2|5\" pipe", "3|~", "4|", "~|x"));
  EXPECT_THAT(RowsOf("id\titem_name\n1\t\"Al\" B\n2\t\"c\n3\td\n", kItems),
              ElementsAre("1|\"Al\" B", "2|\"c", "3|d"));
  EXPECT_THAT(RowsOf("id,item_name\n1,\"a\"\n", kItems, {{"quote", ""}}), ElementsAre("1|\"a\""));
}

TEST(Csv, BrokenRowsLeaveTheirNeighbours) {
  const std::string text =
      "id,item_name\n1,a\n2\n3,b,c\n4,\"open\n5,e\n6,\"f\"\n7,\"g\"h\n8,\xE9\n9,i,\n10,\"end\n11,"
      "k\n";
  for (const Outcome& outcome : {Read(text, kItems), Trickle(text, 1, kItems)}) {
    EXPECT_THAT(outcome.rows, ElementsAre("1|a", "5|e", "6|f", "11|k"));
    ASSERT_THAT(outcome.rejects, ElementsAre(IsReject(3, "1 field, not 2"), IsReject(4, "3 fields"),
                                             IsReject(5, "not closed"),
                                             IsReject(8, "closing quote"), IsReject(9, "UTF-8"),
                                             IsReject(10, "3 fields"), IsReject(11, "not closed")));
    EXPECT_EQ(outcome.rejects[2].bytes, "4,\"open");
  }
}

TEST(Csv, AnOpenQuoteOrAnEndlessLineIsBounded) {
  const std::string row = "2," + std::string(997, 'x') + "\n";
  const size_t rows = (2 * kMaxRecordBytes) / row.size();
  const Outcome open = Read("id,x\n1,\"open\n" + Repeat(row, rows), kItems);
  EXPECT_EQ(open.rows.size(), rows);
  EXPECT_THAT(open.rejects, ElementsAre(IsReject(2, "not closed")));
  EXPECT_LT(open.largest_chunk, kMaxRecordBytes + 300'000);

  const Outcome endless =
      Read("id,x\n1,a\n2," + std::string(2 * kMaxRecordBytes, 'x') + "\n3,c\n", kItems);
  EXPECT_THAT(endless.rows, ElementsAre("1|~", "3|~"));
  EXPECT_THAT(endless.rejects, ElementsAre(IsReject(3, "limit")));
}

TEST(Csv, ALastRowOfTotalsIsReported) {
  const std::string text = "name,n\nTotal,1\nb,2\nTotal,3\n";
  const Outcome outcome = Read(text);
  EXPECT_THAT(outcome.rows, ElementsAre("Total|1", "b|2"));
  EXPECT_THAT(outcome.rejects, ElementsAre(IsReject(4, "totals = 'keep'")));
  EXPECT_EQ(RowsOf(text, {}, {{"totals", "keep"}}).size(), 3);
}

TEST(Csv, WhereChunksAreCutNeverShows) {
  const Schema schema = {{"a", TypeId::kText}, {"b", TypeId::kText}};
  const Settings settings = {{"format", "csv"}, {"delimiter", ","}, {"header", "false"}};
  constexpr std::string_view kBytes = "\"\"\",,\n\n xxxx";
  std::mt19937 random(11);
  for (int round = 0; round < 200; ++round) {
    std::string text = "a,b\n";
    while (text.size() < 400) text += kBytes[random() % kBytes.size()];
    const Outcome whole = Read(text, schema, settings);
    const Outcome cut = Trickle(text, 1 + (random() % 150), schema, settings);
    ASSERT_EQ(cut.rows, whole.rows) << text;
    ASSERT_EQ(cut.rejects.size(), whole.rejects.size()) << text;
  }
}

}  // namespace
}  // namespace weir
