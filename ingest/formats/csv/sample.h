// The first rows of a delimited file under one delimiter, and what their shape suggests.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ingest/formats/csv/row.h"

namespace weir {

struct SampleRow {
  std::vector<std::string> fields;
  size_t end = 0;  // As an offset.
  bool precedes_blank = false;

  size_t filled() const;
  // Whether any field is a number or a time, as names seldom are. Years do not count.
  bool has_values() const;
};

class CsvSample {
 public:
  // Takes whole rows that are neither blank nor badly quoted.
  CsvSample(std::string_view bytes, bool ended, const CsvDialect& dialect);

  const std::vector<SampleRow>& rows() const { return rows_; }
  char delimiter() const { return delimiter_; }
  // The commonest number of fields, among rows that have several.
  size_t width() const { return width_; }

  // The rest need at least one row.

  // The first row that is not a title, a comment or the like.
  size_t FirstTableRow() const;
  // How many rows bear the delimiter out.
  size_t Support() const;
  // Whether the first row is as much like data as the second.
  bool StartsWithData() const;

 private:
  bool IsComment(const SampleRow& row) const;
  size_t CountUsedColumns() const;
  size_t SkipTitles() const;

  char delimiter_;
  bool ended_;
  std::vector<SampleRow> rows_;
  size_t width_ = 1;
  size_t rows_of_width_ = 0;
};

}  // namespace weir
