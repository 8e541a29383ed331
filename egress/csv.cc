#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/limits.h"
#include "core/types/codec.h"
#include "core/types/number.h"
#include "egress/current_results.h"
#include "egress/printer.h"

namespace weir {
namespace {

bool LooksLikeFormula(std::string_view text) {
  return text.size() > 1 && std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos &&
         !ParseFloat64(text);
}

// Makes one field of the text from `start` to the end of `out`. Empty text is quoted, unlike NULL.
void QuoteField(size_t start, std::string& out) {
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  const std::string_view raw = std::string_view(out).substr(start);
  if (!raw.empty() && raw.front() != ' ' && raw.back() != ' ' &&
      std::ranges::none_of(raw, is_special))
    return;
  const std::string field(raw);
  out.resize(start);
  out += '"';
  for (const char c : field) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

// A leading apostrophe keeps a spreadsheet from running users' text as a formula.
void AppendTextField(std::string_view text, std::string& out) {
  const size_t start = out.size();
  if (LooksLikeFormula(text)) out += '\'';
  out += text;
  QuoteField(start, out);
}

class CsvPrinter : public Printer {
 public:
  CsvPrinter(const ResultColumns& columns, Write write)
      : has_diff_(columns.changes && columns.live),
        names_queries_(columns.many_queries),
        write_(std::move(write)) {
    if (columns.changes && !columns.live) held_ = std::make_unique<CurrentResults>();
    std::vector<std::string> header;
    if (has_diff_) header.emplace_back("diff");
    if (names_queries_) header.emplace_back("query");
    for (const std::vector<std::string>& names : columns.lists) {
      for (const std::string& name : WithoutRepeats(names)) {
        if (fields_.try_emplace(name, header.size()).second) header.push_back(name);
      }
    }
    if (fields_.size() > kMaxColumns) {
      throw Error(sqlstate::kLimitExceeded,
                  fmt::format("the queries have more than {} different columns, too many for CSV",
                              kMaxColumns))
          .Hint("use --output jsonl");
    }
    width_ = header.size();
    std::string line;
    for (const std::string& name : WithoutRepeats(header)) {
      if (!line.empty()) line += ',';
      AppendTextField(name, line);
    }
    if (!line.empty()) write_(line + '\n');
  }

  Layout LayOut(std::span<const std::string> column_names) const override {
    std::vector<std::pair<size_t, uint32_t>> fields;
    for (const std::string& name : WithoutRepeats(column_names))
      fields.emplace_back(fields_.at(name), fields.size());
    std::ranges::sort(fields);
    Layout layout;
    size_t position = has_diff_ && names_queries_ ? 1 : 0;  // The field that the start ends in.
    for (const auto& [field, column] : fields) {
      layout.cells.push_back({std::string(field - position, ','), column});
      position = field;
    }
    layout.suffix = std::string(std::max(width_, position + 1) - position - 1, ',') + '\n';
    return layout;
  }

  void AppendStart(std::string_view query, int diff, std::string& out) const override {
    if (has_diff_) out.append(diff < 0 ? "-1" : "1").append(names_queries_ ? "," : "");
    if (names_queries_) AppendTextField(query, out);
  }

  void AppendValue(Datum value, std::string& out) const override {
    if (value.is_null()) return;
    if (value.type() == TypeId::kText) return AppendTextField(value.bytes(), out);
    const size_t start = out.size();
    AppendText(value, out);
    QuoteField(start, out);
  }

  CurrentResults* held() const override { return held_.get(); }

  void Print(std::string_view encoded) override {
    if (!held_) return write_(encoded);
    write_(held_->Apply(encoded));
  }

  void Finish() override {
    if (held_) held_->Read([this](auto tables) { WriteRows(tables); });
  }

 private:
  void WriteRows(std::span<const CurrentResults::Table> tables) const {
    std::string out;
    for (const CurrentResults::Table& table : tables) {
      const Layout layout = LayOut(table.column_names);
      for (const CurrentResults::Result* result : table.results) {
        result->rows.ForEachInOrder(result->rows.size(), [&](std::span<const Datum> row) {
          AppendStart(result->query, 1, out);
          AppendCells(layout, [&](uint32_t column) { return row[column]; }, out);
          if (out.size() >= kFlushBytes) write_(std::exchange(out, {}));
        });
      }
    }
    write_(out);
  }

  bool has_diff_;
  bool names_queries_;
  absl::flat_hash_map<std::string, size_t> fields_;
  size_t width_ = 0;
  Write write_;
  std::unique_ptr<CurrentResults> held_;
};

}  // namespace

std::unique_ptr<Printer> MakeCsvPrinter(const ResultColumns& columns, Write write) {
  return std::make_unique<CsvPrinter>(columns, std::move(write));
}

}  // namespace weir
