#include "ingest/formats/csv/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ingest/bytes.h"
#include "ingest/columns/shapes.h"
#include "ingest/formats/csv/heading.h"
#include "ingest/formats/csv/row.h"

namespace weir {
namespace {

using Verdict = CsvRowReader::Verdict;

std::string Explain(Verdict verdict, size_t fields, size_t columns) {
  if (verdict == Verdict::kOpenQuote) return "a quote is not closed";
  if (verdict == Verdict::kTextAfterQuote) {
    return "a quoted field goes on after its closing quote; double any quote inside it, or set "
           "quote = '' if quotes are plain text";
  }
  return fmt::format("the row has {} field{}, not {}", fields, fields == 1 ? "" : "s", columns);
}

class CsvScanner {
 public:
  CsvScanner(const CsvTable& table, CellSink& sink)
      : columns_(table.names.size()), reader_(table.dialect), sink_(sink) {
    sink.OnNames(std::vector<std::string_view>(table.names.begin(), table.names.end()));
  }

  void Scan(std::string_view rows) {
    const bool is_text = IsText(rows);
    const char* const end = EndOf(rows);
    for (const char* at = rows.data(); at < end; ++at) {
      if (IsLineEnd(*at)) continue;
      const auto [stop, verdict] = reader_.Read(at, end, true, sink_.arena());
      if (!is_text) MarkInvalidText();
      if (static_cast<size_t>(stop - at) > kMaxRecordBytes) {
        sink_.OnReject(at, RecordTooLong());
      } else {
        Deliver(at, verdict);
      }
      at = stop;
    }
  }

 private:
  void MarkInvalidText() {
    for (Cell& cell : reader_.cells()) {
      if (!IsText(cell.text())) cell = {Cell::Kind::kNotText, cell.text()};
    }
  }

  void Deliver(const char* record, Verdict verdict) {
    if ((verdict == Verdict::kGood || verdict == Verdict::kWrongCount) && reader_.is_blank())
      return;
    const std::span<const Cell> cells = reader_.cells();
    const auto is_empty = [](Cell cell) { return cell.text().empty(); };
    if (verdict == Verdict::kGood && std::ranges::all_of(cells.subspan(columns_), is_empty)) {
      sink_.OnRecord(record, cells.first(columns_));
    } else {
      sink_.OnReject(record, Explain(verdict, reader_.field_count(), columns_));
    }
  }

  size_t columns_;
  CsvRowReader reader_;
  CellSink& sink_;
};

class CsvSyntax : public Syntax {
 public:
  explicit CsvSyntax(CsvTable table) : table_(std::move(table)) {}

  void Scan(std::span<const std::string_view> pieces, CellSink& sink) const override {
    CsvScanner scanner(table_, sink);
    for (const std::string_view piece : pieces) scanner.Scan(piece);
  }
  std::string_view FirstRecord(std::string_view bytes) const override {
    Arena arena;
    return {bytes.data(),
            CsvRowReader(table_.dialect).Read(bytes.data(), EndOf(bytes), true, arena).end};
  }
  bool separates_with_commas() const override { return table_.dialect.delimiter == ','; }

  const CsvDialect& dialect() const { return table_.dialect; }

 private:
  CsvTable table_;
};

// For messages that each start with a header.
class HeadedMessageSyntax final : public CsvSyntax {
 public:
  explicit HeadedMessageSyntax(CsvOptions options)
      : CsvSyntax({.dialect = {options.delimiter.value_or(','), options.quote}}),
        options_(std::move(options)) {}

  void Scan(std::span<const std::string_view> pieces, CellSink& sink) const override {
    for (const std::string_view message : pieces) {
      if (const std::optional<CsvHeading> heading = ReadHeading(message, sink)) {
        CsvScanner(heading->table, sink).Scan(message.substr(heading->size));
      }
    }
  }

 private:
  std::optional<CsvHeading> ReadHeading(std::string_view message, CellSink& sink) const {
    try {
      return FindCsvHeading(message, Flow::kEnded, options_);
    } catch (const Error& error) {
      sink.OnReject(message.data(), error.what());
      return std::nullopt;
    }
  }

  CsvOptions options_;
};

class CsvFramer final : public Framer {
 public:
  explicit CsvFramer(CsvOptions options) : options_(std::move(options)) {}

  Framing Next(std::string_view bytes, Flow flow) override {
    if (!syntax_) return Start(bytes, flow);
    // Even a file with no rows tells its columns.
    if (!std::exchange(has_begun_, true) && bytes.empty()) return Framing::Records(0);
    if (bytes.empty()) return Framing::NeedMore();
    if (in_long_line_) {
      const char* line_end = FindLineEnd(bytes.data(), EndOf(bytes));
      in_long_line_ = line_end == EndOf(bytes);
      return Framing::Skip(line_end - bytes.data());
    }

    const std::string_view rows = flow == Flow::kEnded ? bytes : WholeRows(bytes);
    // A row of totals is known by being the last, so it is held back while more is at hand.
    const size_t size = flow == Flow::kPaused ? rows.size() : SizeWithoutTotals(rows);
    if (size > 0) return Framing::Records(size);
    if (flow == Flow::kEnded) {
      return Framing::Reject(TrimSpace(rows).size(),
                             "the last row holds totals; set totals = 'keep' if it is data");
    }
    if (bytes.size() <= kMaxRecordBytes) return Framing::NeedMore();
    if (!rows.empty()) return Framing::Records(rows.size());
    in_long_line_ = true;
    return Framing::Reject(FindLineEnd(bytes.data(), EndOf(bytes)) - bytes.data(), RecordTooLong());
  }

  std::shared_ptr<const Syntax> syntax() const override { return syntax_; }

 private:
  Framing Start(std::string_view bytes, Flow flow) {
    std::optional<CsvHeading> heading = FindCsvHeading(bytes, flow, options_);
    if (!heading) {
      const bool has_quote =
          options_.quote && bytes.find(*options_.quote) != std::string_view::npos;
      if (flow != Flow::kEnded || !has_quote) return Framing::NeedMore();
      throw Error(sqlstate::kBadFileFormat, "none of its rows is properly quoted");
    }
    syntax_ = std::make_shared<CsvSyntax>(std::move(heading->table));
    reader_.emplace(syntax_->dialect());
    return Framing::Skip(heading->size);
  }

  std::string_view WholeRows(std::string_view bytes) {
    const char* const end = EndOf(bytes);
    const char* at = bytes.data();
    while ((at = SkipOneLineRows(at, end, syntax_->dialect())) < end) {
      const CsvRowReader::Row row = reader_->Read(at, end, false, scratch_);
      scratch_.Reset();
      if (row.verdict == Verdict::kUnfinished) break;
      at = row.end + 1;
    }
    return {bytes.data(), at};
  }

  size_t SizeWithoutTotals(std::string_view rows) {
    if (options_.keeps_totals) return rows.size();
    const char* last = EndOf(rows);
    while (last > rows.data() && (IsWhite(last[-1]) || last[-1] == syntax_->dialect().delimiter)) {
      --last;
    }
    while (last > rows.data() && !IsLineEnd(last[-1])) --last;
    scratch_.Reset();
    const bool is_row = reader_->Read(last, EndOf(rows), true, scratch_).verdict == Verdict::kGood;
    return is_row && HoldsTotals(reader_->cells()) ? last - rows.data() : rows.size();
  }

  static bool HoldsTotals(std::span<const Cell> cells) {
    constexpr std::array<std::string_view, 6> kLabels = {"Total",  "TOTAL",       "Totals",
                                                         "Total:", "Grand Total", "Grand total"};
    const auto is_number = [](Cell cell) {
      return ShapeOfNumber(cell.text()) || Ungroup(cell.text(), '.') || Ungroup(cell.text(), ',');
    };
    const std::span rest = cells.subspan(1);
    return std::ranges::find(kLabels, cells.front().text()) != kLabels.end() &&
           std::ranges::any_of(rest, is_number) &&
           std::ranges::all_of(rest, [&](Cell c) { return c.text().empty() || is_number(c); });
  }

  CsvOptions options_;
  std::shared_ptr<const CsvSyntax> syntax_;
  std::optional<CsvRowReader> reader_;
  Arena scratch_;
  bool has_begun_ = false;
  bool in_long_line_ = false;
};

char AsCharacter(const Option& option) {
  if (option.value == "\\t" || ToLower(option.value) == "tab") return '\t';
  const char character = option.value.size() == 1 ? option.value.front() : '\0';
  if (character == '\0' || IsLineEnd(character) || !IsText(option.value)) {
    throw option.Invalid("must be one ASCII character, or 'tab'");
  }
  return character;
}

class CsvFormat final : public Format {
 public:
  CsvFormat(const Options& options, const WantedFields& wanted, std::optional<char> delimiter)
      : options_{.delimiter = delimiter, .wanted = wanted} {
    if (const Option* option = options.Find("delimiter")) options_.delimiter = AsCharacter(*option);
    if (const Option* option = options.Find("header")) options_.has_header = option->AsBool();
    if (const Option* option = options.Find("quote")) {
      options_.quote = option->value.empty() ? std::nullopt : std::optional(AsCharacter(*option));
    }
    if (options_.quote && options_.quote == options_.delimiter) {
      throw Error(sqlstate::kInvalidParameter, R"(options "quote" and "delimiter" must differ)");
    }
    if (const Option* option = options.Find("totals")) {
      constexpr std::array<std::string_view, 2> kChoices = {"reject", "keep"};
      options_.keeps_totals = option->AsChoice(kChoices) == 1;
    }
  }

  std::unique_ptr<Framer> FrameFile() const override {
    return std::make_unique<CsvFramer>(options_);
  }
  std::shared_ptr<const Syntax> MessageSyntax() const override {
    if (options_.has_header.value_or(options_.wanted.names.empty())) {
      return std::make_shared<HeadedMessageSyntax>(options_);
    }
    return std::make_shared<CsvSyntax>(PositionalTable(options_.delimiter.value_or(','), options_));
  }

 private:
  CsvOptions options_;
};

constexpr std::array<std::string_view, 4> kOptionKeys = {"delimiter", "header", "quote", "totals"};

}  // namespace

// Neither has an extension: files called .tsv often have commas, and the first finds tabs anyway.
constinit const FormatKind kCsvFormat = {
    .name = "csv",
    .option_keys = kOptionKeys,
    .recognizes = [](std::string_view) { return false; },
    .make = [](const Options& options, const WantedFields& wanted) -> std::unique_ptr<Format> {
      return std::make_unique<CsvFormat>(options, wanted, std::nullopt);
    }};

constinit const FormatKind kTsvFormat = {
    .name = "tsv",
    .option_keys = kOptionKeys,
    .recognizes = [](std::string_view) { return false; },
    .make = [](const Options& options, const WantedFields& wanted) -> std::unique_ptr<Format> {
      return std::make_unique<CsvFormat>(options, wanted, '\t');
    }};

}  // namespace weir
