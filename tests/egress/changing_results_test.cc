#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <random>

#include "core/printable.h"
#include "egress/encoder.h"

namespace weir {
namespace {

using ::testing::HasSubstr;
using MakePrinter = std::unique_ptr<Printer> (*)(const ResultColumns&, Write);

struct Change {
  std::string query;
  int diff = 1;
  std::string word;
  std::optional<int64_t> n;
};

// Prints results whose columns are a word and a number.
class Output {
 public:
  Output(MakePrinter make, ResultColumns columns) {
    columns.lists = {names_};
    columns.changes = true;
    printer_ = make(columns, [this](std::string_view text) { text_ += text; });
  }

  void Print(const std::vector<Change>& changes, std::vector<SortKey> order = {},
             bool may_change = true) {
    Arena arena;
    const auto size = static_cast<uint32_t>(changes.size());
    Batch rows = {size,
                  {Vector::Allocate(TypeId::kText, size, arena),
                   Vector::Allocate(TypeId::kInt64, size, arena)}};
    ResultBatch batch = {.parts = {{names_, rows, may_change, order}}};
    for (uint32_t row = 0; row < size; ++row) {
      const Change& change = changes[row];
      rows.columns[0].Set(row, Datum(TypeId::kText, change.word));
      rows.columns[1].Set(row, change.n ? Datum::Of(*change.n) : Datum::Null(TypeId::kInt64));
      batch.results.push_back({change.query, 0, row, change.diff});
    }
    std::string encoded;
    const auto flush = [&] { printer_->Print(std::exchange(encoded, {})); };
    Encoder(*printer_).Encode(batch, encoded, flush);
    flush();
  }

  std::string Preview(ScreenSize room) { return printer_->Preview(room); }
  const std::string& so_far() const { return text_; }
  const std::string& Finish() {
    printer_->Finish();
    return text_;
  }

 private:
  const std::vector<std::string> names_ = {"word", "n"};
  std::string text_;
  std::unique_ptr<Printer> printer_;
};

std::vector<Change> Numbers(const std::string& query, int count) {
  std::vector<Change> changes;
  for (int n = count; n > 0; --n) changes.push_back({query, 1, "w", n});
  return changes;
}

TEST(ChangingResults, ATableHasTheFinalRowsAndTheirCopies) {
  Output output(MakeTablePrinter, {});
  output.Print({{"q", 1, "b", 1}, {"q", 1, "a", 7}, {"q", 1, "a", 7}, {"q", 1, "a", 7}});
  output.Print({{"q", -1, "b", 1}, {"q", 1, "b", 200}, {"q", -1, "a", 7}});
  EXPECT_EQ(output.so_far(), "");
  EXPECT_EQ(output.Finish(),
            " word | n\n"
            "------+-----\n"
            " a    |   7\n"
            " a    |   7\n"
            " b    | 200\n");
}

TEST(ChangingResults, AppendedRowsComeAtOnceAndHeldOnesByQuery) {
  Output output(MakeCsvPrinter, {.many_queries = true});
  output.Print({{"q10", 1, "ten", 1}, {"q9", 1, "nine", 1}});
  output.Print({{"log", 1, "now", 5}}, {}, false);
  EXPECT_EQ(output.so_far(), "query,word,n\nlog,now,5\n");
  EXPECT_EQ(output.Finish(), "query,word,n\nlog,now,5\nq9,nine,1\nq10,ten,1\n");
}

TEST(ChangingResults, LiveCsvStartsWithTheDiff) {
  const std::vector<Change> changes = {{"q", 1, "a", 1}, {"q", -1, "a", 1}};
  Output one(MakeCsvPrinter, {.live = true});
  one.Print(changes);
  EXPECT_EQ(one.Finish(), "diff,word,n\n1,a,1\n-1,a,1\n");
  Output many(MakeCsvPrinter, {.many_queries = true, .live = true});
  many.Print(changes);
  EXPECT_EQ(many.Finish(), "diff,query,word,n\n1,q,a,1\n-1,q,a,1\n");
}

// So many changes that they are passed on in several pieces.
TEST(ChangingResults, RandomChangesEndInOrder) {
  std::mt19937 random(1);
  std::vector<Change> changes;
  std::vector<Change> held;
  while (changes.size() < 100'000) {
    if (!held.empty() && random() % 20 < 9) {
      std::swap(held[random() % held.size()], held.back());
      changes.emplace_back(held.back()).diff = -1;
      held.pop_back();
      continue;
    }
    Change row = {"q", 1, fmt::format("a word that begins alike {}", random() % 30)};
    if (random() % 10 != 0) row.n = static_cast<int64_t>(random() % 200) - 100;
    changes.push_back(held.emplace_back(row));
  }
  Output output(MakeCsvPrinter, {});
  output.Print(changes, {{.column = 1, .descending = true, .nulls_first = true}});

  std::ranges::sort(held, {},
                    [](const Change& row) { return std::pair(-row.n.value_or(1000), row.word); });
  std::string expected = "word,n\n";
  for (const Change& row : held)
    expected += fmt::format("{},{}\n", row.word, row.n ? std::to_string(*row.n) : "");
  EXPECT_TRUE(output.Finish() == expected);
}

TEST(Preview, ResultsShareTheScreenAndTheRestIsCounted) {
  Output output(MakeTablePrinter, {.many_queries = true});
  output.Print(Numbers("a", 2000));
  output.Print(Numbers("b", 1));
  output.Print(Numbers("c", 50));
  EXPECT_EQ(output.Preview({.lines = 8, .columns = 40}),
            " query | word | n\n"
            "-------+------+---\n"
            " a     | w    | 1\n"
            " a     | w    | 2\n"
            " b     | w    | 1\n"
            " c     | w    | 1\n"
            " c     | w    | 2\n"
            " … and 2,046 more rows\n");
  output.Print({{"b", -1, "w", 1}, {"c", 1, "w", 0}});
  EXPECT_THAT(output.Preview({.lines = 8, .columns = 40}),
              HasSubstr(" a     | w    | 2\n c     | w    | 0\n"));
}

TEST(Preview, FitsEveryScreenAndHoldsNoControlCharacters) {
  Output output(MakeTablePrinter, {.many_queries = true});
  for (const char* query : {"a", "b", "\x1B[2J"})
    output.Print({{query, 1, "東京都\n\x1B]0;x\a\t\x1F", 1}, {query, 1, "é", 2}});
  output.Print({{"log", 1, "now", 5}}, {}, false);
  for (size_t lines = 0; lines < 25; ++lines) {
    for (size_t columns = 0; columns < 50; ++columns) {
      const std::string preview = output.Preview({lines, columns});
      EXPECT_LE(std::ranges::count(preview, '\n'), lines);
      for (const std::string& line : std::vector<std::string>(absl::StrSplit(preview, '\n'))) {
        EXPECT_LE(DisplayWidth(line), columns);
        std::string printable;
        AppendPrintable(line, printable);
        EXPECT_EQ(line, printable);
      }
    }
  }
  EXPECT_THAT(output.Preview({.lines = 24, .columns = 17}), HasSubstr("\n a       | 東京…\n"));
}

}  // namespace
}  // namespace weir
