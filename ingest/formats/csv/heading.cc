#include "ingest/formats/csv/heading.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>

#include "ingest/bytes.h"
#include "ingest/formats/csv/sample.h"

namespace weir {
namespace {

// Those less often found inside values come first, and win ties.
constexpr std::string_view kDelimiters = "\t;,|";

// Finds the wanted column that a header's field names, also if it is written as words.
class WantedNames {
 public:
  explicit WantedNames(std::span<const std::string> names) {
    for (const std::string& name : names) {
      lower_.insert(ToLower(name));
      by_letters_.emplace(LettersOf(name), name);
    }
  }

  std::optional<std::string> Match(const std::string& field) const {
    if (lower_.contains(ToLower(field))) return field;
    if (field.find(' ') == std::string::npos) return std::nullopt;
    const auto found = by_letters_.find(LettersOf(field));
    return found == by_letters_.end() ? std::nullopt : std::optional(found->second);
  }

  size_t CountIn(const SampleRow& row) const {
    return std::ranges::count_if(row.fields, [&](const auto& f) { return Match(f).has_value(); });
  }

 private:
  static std::string LettersOf(std::string_view name) {
    std::string letters = ToLower(name);
    std::erase_if(letters, [](char c) { return c == ' ' || c == '_' || c == '-'; });
    return letters;
  }

  absl::flat_hash_set<std::string> lower_;
  absl::flat_hash_map<std::string, std::string> by_letters_;
};

// One way to read the file.
struct Reading {
  CsvSample sample;
  size_t header = 0;
  size_t matches = 0;  // Of the header with the wanted names.
};

Reading ChooseHeader(CsvSample sample, const WantedNames& wanted, size_t wanted_count) {
  size_t header = sample.FirstTableRow();
  size_t matches = wanted.CountIn(sample.rows()[header]);
  for (size_t row = 0; row < sample.rows().size() && matches < wanted_count; ++row) {
    // One name alone in a row of data is a coincidence.
    const SampleRow& candidate = sample.rows()[row];
    const size_t count = wanted.CountIn(candidate);
    const bool is_credible = row < header || count > 1 || candidate.filled() == 1;
    if (count <= matches || !is_credible) continue;
    header = row;
    matches = count;
  }
  return {std::move(sample), header, matches};
}

std::optional<Reading> ChooseReading(std::string_view bytes, bool ended, const CsvOptions& options,
                                     const WantedNames& wanted) {
  const auto merit = [](const Reading& reading) {
    const size_t support = reading.sample.Support();
    return std::tuple(reading.matches, support, support == 0 && reading.sample.delimiter() == ',');
  };
  std::optional<Reading> best;
  for (const char delimiter :
       options.delimiter ? std::string_view(&*options.delimiter, 1) : kDelimiters) {
    CsvSample sample(bytes, ended, {.delimiter = delimiter, .quote = options.quote});
    if (sample.rows().empty()) continue;
    Reading reading = ChooseHeader(std::move(sample), wanted, options.wanted.names.size());
    if (!best || merit(reading) > merit(*best)) best = std::move(reading);
  }
  return best;
}

// Fields with no name are named after their position, and repeated names get a number.
std::vector<std::string> NameFields(std::vector<std::string> fields, const WantedNames& wanted) {
  if (fields.size() > kMaxColumns) {
    throw Error(sqlstate::kLimitExceeded,
                fmt::format("it has more columns than the limit of {}", kMaxColumns));
  }
  const absl::flat_hash_set<std::string> written(fields.begin(), fields.end());
  absl::flat_hash_set<std::string> given;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!IsText(fields[i])) {
      throw Error(sqlstate::kInvalidEncoding, "its header is not valid UTF-8 text")
          .Hint("save it as UTF-8, or convert it with iconv");
    }
    std::string base = fields[i].empty() ? fmt::format("column{}", i + 1) : fields[i];
    if (const auto match = wanted.Match(base); match && !written.contains(*match)) base = *match;
    std::string name = base;
    for (int copy = 1; given.contains(name) || (name != fields[i] && written.contains(name));) {
      name = fmt::format("{}_{}", base, copy++);
    }
    given.insert(name);
    fields[i] = std::move(name);
  }
  return fields;
}

// Empty fields at the end are allowed only where the file itself shows that habit. Otherwise they
// may be what is left when a stray delimiter has shifted a row.
CsvTable TableUnder(const Reading& reading, const CsvOptions& options, const WantedNames& wanted) {
  const std::span below = std::span(reading.sample.rows()).subspan(reading.header + 1);
  std::vector<std::string> fields = reading.sample.rows()[reading.header].fields;
  size_t most = fields.size();
  const auto is_unused = [&](size_t column) {
    return std::ranges::all_of(below, [column](const SampleRow& row) {
      return column >= row.fields.size() || row.fields[column].empty();
    });
  };
  const auto is_one_longer = [&](const SampleRow& row) { return row.fields.size() == most + 1; };
  if (std::ranges::count_if(below, is_one_longer) * 2 > std::ssize(below) && is_unused(most))
    ++most;
  while (fields.size() > 1 && fields.back().empty() && is_unused(fields.size() - 1)) {
    fields.pop_back();
  }
  return {{reading.sample.delimiter(), options.quote, fields.size(), most},
          NameFields(fields, wanted)};
}

Error SharesNoName(const SampleRow& header, const CsvOptions& options) {
  static constexpr size_t kShown = 8;
  const auto list = [](std::span<const std::string> names) {
    std::vector<std::string> shown;
    for (const std::string& name : names.first(std::min(names.size(), kShown))) {
      shown.push_back(IsText(name) ? Excerpt(name) : "(not UTF-8)");
    }
    return fmt::format("{}{}", fmt::join(shown, ", "), names.size() > kShown ? ", ..." : "");
  };
  return Error(sqlstate::kBadFileFormat,
               fmt::format("its header ({}) names none of the columns ({})", list(header.fields),
                           list(options.wanted.names)))
      .Hint("check options \"format\" and \"delimiter\", or set header = false if it has none");
}

// Excel's way to name the delimiter: a first line such as `sep=;`.
std::optional<char> NamedDelimiter(std::string_view line) {
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) {
    line = line.substr(1, line.size() - 2);
  }
  if (line.size() != 5 || ToLower(line.substr(0, 4)) != "sep=") return std::nullopt;
  return line.back();
}

std::optional<CsvHeading> FindBelowHint(std::string_view bytes, bool ended,
                                        const CsvOptions& options) {
  constexpr size_t kMostTitleRows = 20;
  const WantedNames wanted(options.wanted.names);
  const std::optional<Reading> reading = ChooseReading(bytes, ended, options, wanted);
  if (!reading) return std::nullopt;
  const CsvSample& sample = reading->sample;
  const SampleRow& header = sample.rows()[reading->header];
  const size_t declared = options.wanted.names.size();

  const bool seems_data = reading->matches == 0 && reading->header == 0 &&
                          sample.StartsWithData() &&
                          (declared == 0 || declared == header.fields.size());
  if (!options.has_header.value_or(!seems_data)) {
    if (declared > 0) return CsvHeading{0, PositionalTable(sample.delimiter(), options)};
    const size_t width = sample.Support() > 0 ? sample.width() : 1;
    return CsvHeading{0,
                      {{sample.delimiter(), options.quote, width, width},
                       NameFields(std::vector<std::string>(width), wanted)}};
  }

  const bool is_all_there = ended || bytes.size() > kMaxRecordBytes;
  if (!is_all_there && reading->header + 1 == sample.rows().size()) return std::nullopt;
  if (declared > 0 && reading->matches == 0 && !options.wanted.takes_others) {
    if (!is_all_there && sample.rows().size() < kMostTitleRows) return std::nullopt;
    throw SharesNoName(header, options);
  }
  return CsvHeading{header.end, TableUnder(*reading, options, wanted)};
}

}  // namespace

std::optional<CsvHeading> FindCsvHeading(std::string_view bytes, Flow flow,
                                         const CsvOptions& options) {
  CsvOptions hinted = options;
  std::string_view hint(bytes.data(), FindLineEnd(bytes.data(), EndOf(bytes)));
  const std::optional<char> named = NamedDelimiter(hint);
  if (!hinted.delimiter) hinted.delimiter = named;
  const size_t skipped = named ? hint.size() : 0;

  const bool ended = flow == Flow::kEnded;
  std::optional<CsvHeading> heading = FindBelowHint(bytes.substr(skipped), ended, hinted);
  if (heading) {
    heading->size += skipped;
  } else if (bytes.size() > kMaxRecordBytes) {
    throw Error(sqlstate::kLimitExceeded, fmt::format("in its first line, {}", RecordTooLong()));
  }
  return heading;
}

CsvTable PositionalTable(char delimiter, const CsvOptions& options) {
  const std::vector<std::string>& names = options.wanted.names;
  return {{delimiter, options.quote, names.size(), names.size()}, names};
}

}  // namespace weir
