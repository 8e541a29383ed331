#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <utility>

#include "egress/current_results.h"
#include "egress/grid.h"
#include "egress/printer.h"
#include "egress/result_tables.h"

namespace weir {
namespace {

// An encoded line is its cells, then this, then the cells of its header.
constexpr char kHeaderMark = '\x1E';

class TablePrinter : public Printer {
 public:
  TablePrinter(const ResultColumns& columns, Write write)
      : names_queries_(columns.many_queries),
        held_(columns.changes ? std::make_unique<CurrentResults>() : nullptr),
        write_(std::move(write)) {}

  Layout LayOut(std::span<const std::string> column_names) const override {
    Layout layout = {.suffix = kHeaderMark + HeaderCells(column_names, names_queries_) + '\n'};
    for (uint32_t column = 0; column < column_names.size(); ++column)
      layout.cells.push_back({.column = column});
    return layout;
  }

  void AppendStart(std::string_view query, int /*diff*/, std::string& out) const override {
    if (names_queries_) AppendTextCell(query, out);
  }

  void AppendValue(Datum value, std::string& out) const override { AppendValueCell(value, out); }

  CurrentResults* held() const override { return held_.get(); }

  void Print(std::string_view encoded) override {
    if (!held_) return PrintLines(encoded);
    const std::string lines = held_->Apply(encoded);
    if (lines.empty()) return;
    follows_lines_ = true;
    PrintLines(lines);
  }

  std::string Preview(ScreenSize room) override {
    if (!held_) return {};
    const bool follows_lines = follows_lines_;
    if (follows_lines) room.lines /= 2;  // The newest lines stay in sight above it.
    if (const std::pair key(held_->version(), room); key != preview_key_) {
      held_->Read([&](auto tables) { preview_ = PreviewTables(tables, names_queries_, room); });
      preview_key_ = key;
    }
    return follows_lines && !preview_.empty() ? '\n' + preview_ : preview_;
  }

  void Finish() override {
    if (!held_) return;
    held_->Read([this](std::span<const CurrentResults::Table> tables) {
      if (follows_lines_ && !tables.empty()) write_("\n");
      WriteTables(tables, names_queries_, write_);
    });
  }

 private:
  // Rows with the same columns are brought together, which keeps each query's rows in order.
  void PrintLines(std::string_view lines) {
    std::vector<std::pair<std::string_view, std::vector<std::string_view>>> tables;
    absl::flat_hash_map<std::string_view, size_t> table_of_header;
    while (!lines.empty()) {
      const std::string_view line = lines.substr(0, lines.find('\n'));
      lines.remove_prefix(line.size() + 1);
      const size_t mark = line.find(kHeaderMark);
      const auto [table, is_new] =
          table_of_header.try_emplace(line.substr(mark + 1), tables.size());
      if (is_new) tables.emplace_back(table->first, std::vector<std::string_view>());
      tables[table->second].second.push_back(line.substr(0, mark));
    }
    std::string out;
    for (const auto& [header, rows] : tables) AppendTable(header, rows, out);
    write_(out);
  }

  void AppendTable(std::string_view header, std::span<const std::string_view> rows,
                   std::string& out) {
    const bool is_first = grid_.header().empty();
    bool needs_header = header != grid_.header();
    if (needs_header) grid_ = Grid(header);
    for (const std::string_view row : rows) needs_header |= grid_.Fit(row);
    if (needs_header) {
      if (!is_first) out += '\n';
      grid_.AppendHeader(out);
    }
    for (const std::string_view row : rows) grid_.AppendRow(row, out);
  }

  const bool names_queries_;
  const std::unique_ptr<CurrentResults> held_;
  Write write_;
  Grid grid_;  // Of the last line printed.
  std::atomic<bool> follows_lines_ = false;
  std::string preview_;
  std::pair<uint64_t, ScreenSize> preview_key_;  // The version and the room that it was made for.
};

}  // namespace

std::unique_ptr<Printer> MakeTablePrinter(const ResultColumns& columns, Write write) {
  return std::make_unique<TablePrinter>(columns, std::move(write));
}

}  // namespace weir
