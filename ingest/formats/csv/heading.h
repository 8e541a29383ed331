// Works out from the start of a delimited file how to read the rest: its delimiter, which row is
// the header, and what stands above that.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ingest/format.h"
#include "ingest/formats/csv/row.h"

namespace weir {

struct CsvOptions {
  std::optional<char> delimiter;
  std::optional<char> quote = '"';
  std::optional<bool> has_header;
  bool keeps_totals = false;
  WantedFields wanted;
};

struct CsvTable {
  CsvDialect dialect;
  std::vector<std::string> names;  // One for each field that a row must have; all differ.
};

struct CsvHeading {
  size_t size = 0;  // The bytes before the first row of data.
  CsvTable table;
};

// Empty if more must arrive first, or if the file has no rows at all.
// Throws an Error if the file cannot be the one that is wanted.
std::optional<CsvHeading> FindCsvHeading(std::string_view bytes, Flow flow,
                                         const CsvOptions& options);

// For rows whose fields are the wanted columns, in order.
CsvTable PositionalTable(char delimiter, const CsvOptions& options);

}  // namespace weir
