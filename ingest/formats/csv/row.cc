#include "ingest/formats/csv/row.h"

#include "ingest/bytes.h"

namespace weir {
namespace {

std::string_view Undouble(std::string_view text, char quote, Arena& arena) {
  char* const copy = arena.Allocate<char>(text.size());
  size_t size = 0;
  for (size_t i = 0; i < text.size(); i += text[i] == quote ? 2 : 1) copy[size++] = text[i];
  return {copy, size};
}

}  // namespace

CsvRowReader::Row CsvRowReader::ReadQuoted(const char* at, const char* end, Arena& arena,
                                           Cell& cell) {
  const char quote = *at;
  const char* const first = at + 1;
  bool has_doubles = false;
  for (at = first;; ++at) {
    at = FindFirst(at, end, [quotes = FillLanes(quote)](Lanes c) {
      return (c == quotes) | (c == '\n') | (c == '\r');
    });
    if (at == end) return {end, Verdict::kOpenQuote};
    if (*at != quote) {
      spans_lines_ = true;
    } else if (at + 1 < end && at[1] == quote) {
      has_doubles = true;
      ++at;
    } else {
      break;
    }
  }
  const std::string_view text(first, at++);
  cell = {Cell::Kind::kUntyped, has_doubles ? Undouble(text, quote, arena) : text};
  while (at < end && IsPadding(*at)) ++at;
  const bool is_delimited = at == end || *at == dialect_.delimiter || IsLineEnd(*at);
  return {at, is_delimited ? Verdict::kGood : Verdict::kTextAfterQuote};
}

CsvRowReader::Row CsvRowReader::Split(const char* at, const char* end, bool heeds_quotes,
                                      Arena& arena) {
  const char delimiter = dialect_.delimiter;
  const char quote = dialect_.quote.value_or('"');
  ByteFinder field_ends(at, end, delimiter);
  const size_t most = dialect_.most_fields;
  Cell* const cells = cells_.data();
  spans_lines_ = false;
  for (size_t count = 0;; ++at) {
    Cell& cell = cells[std::min(count++, most)];
    while (IsPadding(*at) && at < end) ++at;
    if (*at == quote && heeds_quotes && at < end) {
      Row field = ReadQuoted(at, end, arena, cell);
      if (spans_lines_ && count > most) field.verdict = Verdict::kOpenQuote;
      count_ = count;
      if (field.verdict != Verdict::kGood) return field;
      at = field.end;
    } else {
      const char* const first = at;
      const char* last = at = field_ends.Next(at);
      while (last > first && last[-1] == ' ') --last;
      cell = {last == first ? Cell::Kind::kNull : Cell::Kind::kUntyped, {first, last}};
    }
    if (at == end || *at != delimiter) {
      count_ = count;
      return {at, has_right_count() ? Verdict::kGood : Verdict::kWrongCount};
    }
  }
}

CsvRowReader::Row CsvRowReader::Read(const char* begin, const char* end, bool ended, Arena& arena) {
  const Row row = Split(begin, end, dialect_.quote.has_value(), arena);
  const bool is_too_long = static_cast<size_t>(row.end - begin) > kMaxRecordBytes;
  const bool gives_up_quote = spans_lines_ && is_too_long;
  if (row.end == end && !ended && !gives_up_quote) return {end, Verdict::kUnfinished};
  if (row.verdict == Verdict::kGood && !gives_up_quote) return row;
  if (row.verdict == Verdict::kWrongCount && !spans_lines_) return row;

  const char* line_end = FindLineEnd(begin, end);
  if (line_end == end && !ended) return {end, Verdict::kUnfinished};
  // Many programs that write tabs quote nothing, and then a quote is just a character.
  if (dialect_.delimiter == '\t') return Split(begin, line_end, false, arena);
  return {line_end, spans_lines_ ? Verdict::kOpenQuote : row.verdict};
}

bool CsvRowReader::is_blank() const {
  return std::all_of(cells_.data(), cells_.data() + std::min(count_, cells_.size()),
                     [](Cell cell) { return cell.kind() == Cell::Kind::kNull; });
}

const char* SkipOneLineRows(const char* begin, const char* end, const CsvDialect& dialect) {
  const char* row = dialect.quote
                        ? static_cast<const char*>(std::memchr(begin, *dialect.quote, end - begin))
                        : nullptr;
  const bool has_quotes = row != nullptr;
  if (!has_quotes) row = end;
  while (row > begin && !IsLineEnd(row[-1])) --row;
  if (!has_quotes) return row;

  // Counting quotes is enough while each one that opens stands at the start of a field, or
  // right after one that closes.
  QuoteParity parity;
  uint64_t follows_mark = 1;
  for (const char* at = row; at < end; at += ByteBlock::kSize) {
    const ByteBlock block(at, end);
    const uint64_t quotes = block.Match(*dialect.quote);
    const uint64_t line_ends = block.Match('\n', '\r');
    const uint64_t marks = quotes | line_ends | block.Match(dialect.delimiter);
    const uint64_t misplaced = quotes & ~((marks << 1) | follows_mark);
    const uint64_t doubts = parity.Inside(quotes) & (line_ends | misplaced);
    const uint64_t sure_ends = line_ends & ~doubts & (doubts - 1);
    if (sure_ends != 0) row = at + std::bit_width(sure_ends);
    if (doubts != 0) break;
    follows_mark = marks >> 63;
  }
  return row;
}

}  // namespace weir
