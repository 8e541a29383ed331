#include "egress/result_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/printable.h"
#include "egress/grid.h"

namespace weir {
namespace {

using Table = CurrentResults::Table;
using Result = CurrentResults::Result;

// The names, the rule, and the line below the table.
constexpr size_t kLinesAroundRows = 3;

std::string RowCells(const Table& table, const Result& result, std::span<const Datum> values,
                     bool names_queries) {
  std::string row;
  if (names_queries) AppendTextCell(result.query, row);
  for (const Datum value : values.first(table.column_names.size())) AppendValueCell(value, row);
  return row;
}

size_t CountRows(const Table& table, size_t most_of_each = SIZE_MAX) {
  size_t rows = 0;
  for (const Result* result : table.results) rows += std::min(result->rows.size(), most_of_each);
  return rows;
}

// The most rows that each result can show, or 1 if not even that fits.
size_t EvenShare(std::span<const Table> tables, size_t lines) {
  const auto fits = [&](size_t share) {
    size_t needed = 0;
    for (const Table& table : tables) needed += kLinesAroundRows + CountRows(table, share);
    return needed <= lines;
  };
  size_t share = 1;
  while (share < lines && fits(share + 1)) ++share;
  return share;
}

std::string CountOfRest(size_t count, std::string_view noun) {
  return fmt::format(" … and {} more {}{}", WithCommas(count), noun, count == 1 ? "" : "s");
}

// Returns the lines that it took.
size_t AppendPreview(const Table& table, bool names_queries, size_t share, size_t most_rows,
                     std::string& out) {
  Grid grid(HeaderCells(table.column_names, names_queries));
  std::vector<std::string> rows;
  for (const Result* result : table.results) {
    const size_t limit = std::min(share, most_rows - rows.size());
    result->rows.ForEachInOrder(limit, [&](std::span<const Datum> values) {
      grid.Fit(rows.emplace_back(RowCells(table, *result, values, names_queries)));
    });
  }
  grid.AppendHeader(out);
  for (const std::string& row : rows) grid.AppendRow(row, out);
  if (const size_t rest = CountRows(table) - rows.size(); rest > 0) out += CountOfRest(rest, "row");
  out += '\n';
  return kLinesAroundRows + rows.size();
}

std::string CutLines(std::string_view text, size_t width) {
  std::string cut;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    if (CutToWidth(line, width).size() == line.size()) {
      cut += line;
    } else {
      cut.append(CutToWidth(line, width - 1)).append("…");
    }
    cut += '\n';
  }
  return cut;
}

}  // namespace

std::string HeaderCells(std::span<const std::string> column_names, bool names_queries) {
  std::string header;
  if (names_queries) AppendTextCell("query", header);
  for (const std::string& name : column_names) AppendTextCell(name, header);
  return header;
}

void WriteTables(std::span<const Table> tables, bool names_queries, const Write& write) {
  std::string out;
  for (const Table& table : tables) {
    Grid grid(HeaderCells(table.column_names, names_queries));
    for (const Result* result : table.results) {
      result->rows.ForEach([&](std::span<const Datum> values) {
        grid.Fit(RowCells(table, *result, values, names_queries));
      });
    }
    if (&table != &tables.front()) out += '\n';
    grid.AppendHeader(out);
    for (const Result* result : table.results) {
      result->rows.ForEachInOrder(result->rows.size(), [&](std::span<const Datum> values) {
        grid.AppendRow(RowCells(table, *result, values, names_queries), out);
        if (out.size() >= kFlushBytes) write(std::exchange(out, {}));
      });
    }
  }
  write(out);
}

std::string PreviewTables(std::span<const Table> tables, bool names_queries, ScreenSize room) {
  if (room.lines == 0 || room.columns == 0) return {};
  const size_t share = EvenShare(tables, room.lines);
  std::string out;
  for (size_t lines = room.lines; !tables.empty(); tables = tables.subspan(1)) {
    // One line is kept back, to count the tables that may not fit.
    const size_t reserved = kLinesAroundRows + (tables.size() > 1 ? 1 : 0);
    if (lines < reserved) {
      out += CountOfRest(tables.size(), "table") + '\n';
      break;
    }
    lines -= AppendPreview(tables.front(), names_queries, share, lines - reserved, out);
  }
  return CutLines(out, room.columns);
}

}  // namespace weir
