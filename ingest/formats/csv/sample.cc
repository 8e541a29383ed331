#include "ingest/formats/csv/sample.h"

#include <algorithm>
#include <map>

#include "ingest/bytes.h"
#include "ingest/columns/shapes.h"

namespace weir {
namespace {

constexpr size_t kSampleRows = 100;

enum class Content : uint8_t { kWords, kNumber, kTime };

Content ContentOf(std::string_view field) {
  if (ShapeOfNumber(field)) return Content::kNumber;
  return HasShapeOfDate(field) ? Content::kTime : Content::kWords;
}

bool IsValue(std::string_view field) {
  const bool is_year = field.size() == 4 && std::ranges::all_of(field, IsDigit) &&
                       (field.starts_with("19") || field.starts_with("20"));
  return !is_year && ContentOf(field) != Content::kWords;
}

}  // namespace

size_t SampleRow::filled() const {
  return fields.size() - std::ranges::count_if(fields, &std::string::empty);
}

bool SampleRow::has_values() const { return std::ranges::any_of(fields, IsValue); }

CsvSample::CsvSample(std::string_view bytes, bool ended, const CsvDialect& dialect)
    : delimiter_(dialect.delimiter), ended_(ended) {
  using Verdict = CsvRowReader::Verdict;
  CsvRowReader reader(dialect);
  Arena arena;
  const char* const end = EndOf(bytes);
  for (const char* at = bytes.data(); at < end && rows_.size() < kSampleRows;) {
    const auto [stop, verdict] = reader.Read(at, end, ended, arena);
    if (verdict == Verdict::kUnfinished) break;
    at = stop + (std::string_view(stop, end).starts_with("\r\n") ? 2 : 1);
    if (verdict != Verdict::kGood && verdict != Verdict::kWrongCount) continue;
    if (reader.is_blank()) {
      if (!rows_.empty()) rows_.back().precedes_blank = true;
      continue;
    }
    SampleRow& row = rows_.emplace_back();
    for (const Cell cell : reader.cells()) row.fields.emplace_back(TrimSpace(cell.text()));
    row.end = stop - bytes.data();
  }

  std::map<size_t, size_t> rows_by_width;
  for (const SampleRow& row : rows_) ++rows_by_width[row.fields.size()];
  for (const auto& [width, count] : rows_by_width) {
    if (width == 1 || count < rows_of_width_) continue;
    width_ = width;
    rows_of_width_ = count;
  }
}

// A header may start with a # too, as in "#,name" and "#id,name".
bool CsvSample::IsComment(const SampleRow& row) const {
  const std::string& first = row.fields.front();
  return first.starts_with("# ") || first.starts_with("##") ||
         (first.starts_with('#') && row.fields.size() < width_);
}

size_t CsvSample::CountUsedColumns() const {
  size_t used = 0;
  for (size_t column = 0; column < width_; ++column) {
    used += std::ranges::any_of(rows_, [&](const SampleRow& row) {
      return row.fields.size() == width_ && !row.fields[column].empty();
    });
  }
  return used;
}

// In a single column, a stray delimiter must not turn the values above it into titles.
size_t CsvSample::FirstTableRow() const {
  const size_t first = SkipTitles();
  const std::span table = std::span(rows_).subspan(first);
  const auto split = static_cast<size_t>(
      std::ranges::count_if(table, [](const SampleRow& row) { return row.fields.size() > 1; }));
  if (split * 2 > table.size() && (split > 1 || !ended_)) return first;
  const auto is_comment = [this](const SampleRow& row) { return IsComment(row); };
  const std::span titles = std::span(rows_).first(first);
  return std::ranges::find_if_not(titles, is_comment) - titles.begin();
}

size_t CsvSample::SkipTitles() const {
  const size_t used = CountUsedColumns();
  // The corner above a column of labels is often empty.
  const auto is_full = [&](const SampleRow& row) {
    return !IsComment(row) && row.filled() + (row.fields.front().empty() ? 1 : 0) >= used;
  };
  const auto is_title = [&](const SampleRow& row) {
    return IsComment(row) || (row.filled() == 1 && used > 1);
  };

  // Names right above values are a header, whatever stands above them.
  const auto full = std::ranges::find_if(rows_, is_full);
  if (rows_.end() - full >= 2 && !full->has_values() && full[1].has_values()) {
    return full - rows_.begin();
  }
  const auto first = std::ranges::find_if_not(rows_, is_title);
  if (first == rows_.begin() || first == rows_.end()) return 0;
  // A lone field may also head a single column, some of whose values hold the delimiter.
  const SampleRow& above = first[-1];
  const bool is_set_apart = above.precedes_blank || IsComment(above) || above.fields.size() > 1;
  const bool is_wide_table = width_ > 2 && rows_of_width_ * 2 > rows_.size();
  const bool was_header =
      above.fields.size() == width_ && above.filled() > 1 && first->has_values();
  if (was_header) return first - 1 - rows_.begin();
  const bool is_phrase = above.fields.front().find(' ') != std::string::npos;
  return is_set_apart || (is_wide_table && is_phrase && !first->has_values())
             ? first - rows_.begin()
             : 0;
}

size_t CsvSample::Support() const {
  return rows_[FirstTableRow()].fields.size() > 1 ? rows_of_width_ : 0;
}

bool CsvSample::StartsWithData() const {
  const SampleRow& first = rows_.front();
  if (!first.has_values()) return false;
  for (size_t column = 0; column < first.fields.size(); ++column) {
    const std::string& top = first.fields[column];
    if (top.empty() && column == 0) return false;
    if (top.empty() || IsNullMarker(top)) continue;
    const auto differs = [&](const SampleRow& row) {
      return column >= row.fields.size() || ContentOf(row.fields[column]) != ContentOf(top);
    };
    const auto is_filled = [&](const SampleRow& row) {
      return column < row.fields.size() && !row.fields[column].empty();
    };
    const std::span below = std::span(rows_).subspan(1);
    if (std::ranges::any_of(below, is_filled) && std::ranges::all_of(below, [&](const auto& row) {
          return !is_filled(row) || differs(row);
        })) {
      return false;
    }
  }
  return true;
}

}  // namespace weir
