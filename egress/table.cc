#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/printable.h"
#include "core/types/codec.h"
#include "egress/printer.h"

namespace weir {
namespace {

// An encoded line is its cells, then kHeaderMark, then the cells of its header. Each cell is
// printable and follows a kCellMark, and a number's starts with kNumberMark.
constexpr char kCellMark = '\t';
constexpr char kHeaderMark = '\x1E';
constexpr char kNumberMark = '\x1F';
// A longer cell is printed whole, but does not widen its column.
constexpr size_t kMaxColumnWidth = 120;

using Cells = std::vector<absl::string_view>;

Cells SplitCells(absl::string_view line) {
  return line.empty() ? Cells() : Cells(absl::StrSplit(line.substr(1), kCellMark));
}

size_t WidthOf(absl::string_view cell) {
  absl::ConsumePrefix(&cell, {&kNumberMark, 1});
  return DisplayWidth({cell.data(), cell.size()});
}

void AppendRow(const Cells& cells, const std::vector<size_t>& widths, std::string& out) {
  for (size_t i = 0; i < cells.size(); ++i) {
    absl::string_view cell = cells[i];
    const size_t padding = widths[i] - std::min(widths[i], WidthOf(cell));
    const bool to_right = absl::ConsumePrefix(&cell, {&kNumberMark, 1});
    out += i == 0 ? " " : " | ";
    if (to_right) out.append(padding, ' ');
    out.append(cell.data(), cell.size());
    if (!to_right && i + 1 < cells.size()) out.append(padding, ' ');
  }
  out += '\n';
}

class TablePrinter : public Printer {
 public:
  TablePrinter(const ResultColumns& columns, Write write)
      : names_queries_(columns.many_queries), write_(std::move(write)) {}

  Layout LayOut(std::span<const std::string> column_names) const override {
    Layout layout = {.suffix = {kHeaderMark}};
    AppendStart("query", layout.suffix);
    for (const std::string& name : column_names) {
      layout.cells.push_back({{kCellMark}, static_cast<uint32_t>(layout.cells.size())});
      layout.suffix += kCellMark;
      AppendPrintable(name, layout.suffix);
    }
    layout.suffix += '\n';
    return layout;
  }

  void AppendStart(std::string_view query, std::string& out) const override {
    if (!names_queries_) return;
    out += kCellMark;
    AppendPrintable(query, out);
  }

  void AppendValue(Datum value, std::string& out) const override {
    if (value.is_null()) {
      out += "NULL";
      return;
    }
    if (value.type() >= TypeId::kInt16 && value.type() <= TypeId::kFloat64) out += kNumberMark;
    std::string text;
    AppendText(value, text);
    AppendPrintable(text, out);
  }

  // Rows with the same columns are brought together, which keeps each query's rows in order.
  void Print(std::string_view encoded) override {
    std::vector<std::pair<absl::string_view, std::vector<Cells>>> tables;
    absl::flat_hash_map<absl::string_view, size_t> table_of_header;
    for (const absl::string_view line : absl::StrSplit(
             absl::string_view(encoded.data(), encoded.size()), '\n', absl::SkipEmpty())) {
      const size_t mark = line.find(kHeaderMark);
      const auto [table, is_new] =
          table_of_header.try_emplace(line.substr(mark + 1), tables.size());
      if (is_new) tables.emplace_back(table->first, std::vector<Cells>());
      tables[table->second].second.push_back(SplitCells(line.substr(0, mark)));
    }
    std::string out;
    for (const auto& [header, rows] : tables) AppendTable(header, rows, out);
    write_(out);
  }

 private:
  void AppendTable(absl::string_view header, const std::vector<Cells>& rows, std::string& out) {
    const Cells names = SplitCells(header);
    const bool continues = header == header_;
    std::vector<size_t> widths = continues ? widths_ : std::vector<size_t>(names.size());
    const auto fit = [&](const Cells& cells) {
      for (size_t i = 0; i < cells.size(); ++i)
        widths[i] = std::max(widths[i], std::min(WidthOf(cells[i]), kMaxColumnWidth));
    };
    fit(names);
    std::ranges::for_each(rows, fit);

    if (!continues || widths != widths_) {
      if (!header_.empty()) out += '\n';
      AppendRow(names, widths, out);
      for (size_t i = 0; i < widths.size(); ++i)
        out.append(i == 0 ? "" : "+").append(widths[i] + 2, '-');
      out += '\n';
    }
    for (const Cells& row : rows) AppendRow(row, widths, out);
    header_ = std::string(header);
    widths_ = std::move(widths);
  }

  bool names_queries_;
  Write write_;
  std::string header_;
  std::vector<size_t> widths_;
};

}  // namespace

std::unique_ptr<Printer> MakeTablePrinter(const ResultColumns& columns, Write write) {
  return std::make_unique<TablePrinter>(columns, std::move(write));
}

}  // namespace weir
