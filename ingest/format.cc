#include "ingest/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/limits.h"
#include "ingest/bytes.h"
#include "ingest/formats/csv/csv.h"
#include "ingest/formats/json/json.h"

namespace weir {
namespace {

using namespace std::string_view_literals;

// Without other evidence, a message is of the first kind and a file of the last.
constexpr std::array kFormats = {&kJsonFormat, &kTsvFormat, &kCsvFormat};

const FormatKind& NamedFormat(const Option& option) {
  std::vector<std::string_view> names;
  for (const FormatKind* kind : kFormats) names.push_back(kind->name);
  const std::string name = ToLower(option.value);
  if (name == "avro" || name == "protobuf") {
    throw Error(sqlstate::kNotSupported, fmt::format("format \"{}\" is not supported", name))
        .At(option.place)
        .Hint(fmt::format("use one of: {}", fmt::join(names, ", ")));
  }
  return *kFormats[option.AsChoice(names)];
}

void RefuseForeignFile(std::string_view head) {
  struct Signature {
    std::string_view bytes, what;
  };
  static constexpr Signature kSignatures[] = {
      {"Obj\x01", "an Avro file"},
      {"PAR1\x15", "a Parquet file"},
      {"PK\x03\x04", "a ZIP archive or a workbook"},
      {"BZh91AY", "compressed with bzip2"},
      {"\xFD"
       "7zXZ",
       "compressed with xz"},
  };
  for (const Signature& signature : kSignatures) {
    if (!head.starts_with(signature.bytes)) continue;
    throw Error(sqlstate::kNotSupported,
                fmt::format("it is {}, which is not supported", signature.what))
        .Hint("use JSON, CSV or TSV, plain or compressed with gzip or Zstandard");
  }
  // A byte-order mark, or ASCII in wide characters. A bad first line in UTF-8 has too few NULs.
  const std::string_view start = head.substr(0, 32);
  const bool has_mark = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  const auto nuls = static_cast<size_t>(std::ranges::count(start, '\0'));
  const bool alternates =
      start.size() >= 4 && (start[0] == '\0') != (start[1] == '\0') && nuls >= start.size() / 2;
  if (alternates || (has_mark && head.substr(0, 4096).find('\0') != std::string_view::npos)) {
    throw Error(sqlstate::kInvalidEncoding, "its encoding is UTF-16 or UTF-32, not UTF-8")
        .Hint("save it as UTF-8, or convert it with iconv");
  }
}

// In lower case, and before any extension that names a compression.
std::string ExtensionOf(std::string_view path) {
  std::filesystem::path name = ToLower(path);
  for (const auto compression : {".gz"sv, ".gzip"sv, ".zst"sv, ".zstd"sv}) {
    if (name.extension() == compression) name = name.stem();
  }
  return name.extension();
}

bool Contains(std::span<const std::string_view> list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

}  // namespace

std::vector<std::string_view> FormatChoice::OptionKeys() {
  std::vector<std::string_view> keys = {"format"};
  for (const FormatKind* kind : kFormats) {
    for (const std::string_view key : kind->option_keys) {
      if (!Contains(keys, key)) keys.push_back(key);
    }
  }
  return keys;
}

FormatChoice::FormatChoice(const Options& options, const WantedFields& wanted) {
  const Option* named = options.Find("format");
  for (const FormatKind* kind : kFormats) {
    if (named != nullptr && kind != &NamedFormat(*named)) continue;
    candidates_.push_back({kind, kind->make(options, wanted)});
  }
}

const FormatChoice::Candidate* FormatChoice::Recognize(std::string_view head) const {
  const auto found = std::ranges::find_if(
      candidates_, [head](const Candidate& each) { return each.kind->recognizes(head); });
  return found == candidates_.end() ? nullptr : &*found;
}

bool FormatChoice::IsSettledBy(std::string_view head) const {
  const char* first = SkipSpace(head.data(), EndOf(head));
  return FindLineEnd(first, EndOf(head)) != EndOf(head) || Recognize(head) != nullptr;
}

const Format& FormatChoice::ForFile(std::string_view path, std::string_view head) const {
  RefuseForeignFile(head);
  if (const Candidate* recognized = Recognize(head)) return *recognized->format;
  const std::string extension = ExtensionOf(path);
  for (const Candidate& candidate : candidates_) {
    if (Contains(candidate.kind->extensions, extension)) return *candidate.format;
  }
  return *candidates_.back().format;
}

std::string RecordTooLong() {
  return fmt::format("the record is longer than the limit of {} MiB", kMaxRecordBytes >> 20);
}

}  // namespace weir
