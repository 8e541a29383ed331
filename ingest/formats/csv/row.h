// Splits delimited text into rows of cells.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/arena.h"
#include "core/limits.h"
#include "ingest/cell.h"

namespace weir {

struct CsvDialect {
  char delimiter = ',';
  std::optional<char> quote = '"';
  // How many fields a row may have. They differ where rows may end in a delimiter.
  size_t least_fields = 1;
  size_t most_fields = kMaxColumns;
};

// A quote may hold line ends, so a stray one could swallow the rows after it. A row is therefore
// taken to span lines only if it is then well formed and has the right number of fields.
class CsvRowReader {
 public:
  enum class Verdict : uint8_t { kGood, kUnfinished, kWrongCount, kOpenQuote, kTextAfterQuote };
  struct Row {
    const char* end;  // At its line end, if it has one.
    Verdict verdict;
  };

  explicit CsvRowReader(const CsvDialect& dialect)
      : dialect_(dialect), cells_(dialect.most_fields + 1) {}

  // Reads the row at `begin`, which is never unfinished if the input has `ended`.
  Row Read(const char* begin, const char* end, bool ended, Arena& arena);

  // Of the last row. There may be fewer cells than fields, if there are too many of those.
  size_t field_count() const { return count_; }
  std::span<Cell> cells() { return {cells_.data(), std::min(count_, cells_.size())}; }
  // Whether it has nothing but delimiters and spaces.
  bool is_blank() const;

 private:
  Row Split(const char* at, const char* end, bool heeds_quotes, Arena& arena);
  Row ReadQuoted(const char* at, const char* end, Arena& arena, Cell& cell);
  bool IsPadding(char byte) const { return byte == ' ' && dialect_.delimiter != ' '; }
  bool has_right_count() const {
    return count_ >= dialect_.least_fields && count_ <= dialect_.most_fields;
  }

  CsvDialect dialect_;
  std::vector<Cell> cells_;
  size_t count_ = 0;
  bool spans_lines_ = false;
};

// Steps over whole lines, from the start of a row, for as long as each is surely one row. Returns
// the start of the first that is unfinished or that only CsvRowReader can judge.
const char* SkipOneLineRows(const char* begin, const char* end, const CsvDialect& dialect);

}  // namespace weir
