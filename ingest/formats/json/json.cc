#include "ingest/formats/json/json.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>

#include "ingest/formats/json/framer.h"
#include "ingest/formats/json/scanner.h"

namespace weir {
namespace {

using Path = std::vector<std::string>;

// From `a.b`, `$.a.b` or `/a/b`. `$` is the document itself.
Path ParsePath(const Option& option) {
  std::string text = option.value;
  if (text.ends_with("[*]")) text.resize(text.size() - 3);
  if (text.empty() || text == "$") return {};
  const char separator = text.starts_with('/') ? '/' : '.';
  if (text.starts_with("$.")) text.erase(0, 1);
  if (text.starts_with(separator)) text.erase(0, 1);
  Path path = absl::StrSplit(text, separator);
  if (std::ranges::any_of(path, &std::string::empty)) {
    throw option.Invalid("must be keys joined by dots, such as 'data.items'");
  }
  return path;
}

class JsonSyntax : public Syntax {
 public:
  explicit JsonSyntax(Enclosure enclosure) : enclosure_(enclosure) {}

  void Scan(std::span<const std::string_view> pieces, CellSink& sink) const override {
    JsonScanner scanner(sink);
    for (const std::string_view piece : pieces) scanner.Scan(piece, enclosure_);
  }
  std::string_view FirstRecord(std::string_view bytes) const override {
    if (bytes.empty()) return bytes;
    return {bytes.data(), FindJsonRecord(bytes.data(), EndOf(bytes), enclosure_, Flow::kEnded).end};
  }
  bool separates_with_commas() const override { return true; }

 private:
  Enclosure enclosure_;
};

class JsonMessageSyntax final : public JsonSyntax {
 public:
  explicit JsonMessageSyntax(Path path) : JsonSyntax(Enclosure::kArray), path_(std::move(path)) {}

  void Scan(std::span<const std::string_view> pieces, CellSink& sink) const override {
    JsonScanner scanner(sink);
    for (const std::string_view message : pieces) {
      if (path_.empty() && message.starts_with('{')) {
        scanner.Scan(message, Enclosure::kNone);
      } else {
        ScanDocuments(message, scanner, sink);
      }
    }
  }

 private:
  void ScanDocuments(std::string_view message, JsonScanner& scanner, CellSink& sink) const {
    JsonCutter cutter(path_);
    for (std::string_view rest = message;;) {
      const Framing frame = cutter.Next(rest, Flow::kEnded);
      if (frame.kind == Framing::Kind::kNeedMore) break;
      if (frame.kind == Framing::Kind::kReject) sink.OnReject(message.data(), frame.reason);
      if (frame.kind == Framing::Kind::kRecords) {
        scanner.Scan(rest.substr(0, frame.size), cutter.enclosure());
      }
      rest.remove_prefix(frame.size);
    }
    if (cutter.is_inside_document()) sink.OnReject(message.data(), JsonCutter::kCutShort);
  }

  Path path_;
};

class JsonFramer final : public Framer {
 public:
  explicit JsonFramer(Path path) : path_(std::move(path)), cutter_(path_) {}

  Framing Next(std::string_view bytes, Flow flow) override {
    Framing frame = cutter_.Next(bytes, flow);
    if (frame.kind != Framing::Kind::kNeedMore || flow != Flow::kEnded) return frame;
    if (cutter_.is_inside_document()) {
      throw Error(sqlstate::kBadFileFormat, std::string(JsonCutter::kCutShort));
    }
    if (cutter_.missed_path()) {
      throw Error(sqlstate::kBadFileFormat,
                  fmt::format("it has no array at \"{}\"", fmt::join(path_, ".")))
          .Hint("option \"records\" gives the keys that lead to the array, joined by dots");
    }
    return frame;
  }
  std::shared_ptr<const Syntax> syntax() const override {
    return std::make_shared<JsonSyntax>(cutter_.enclosure());
  }

 private:
  Path path_;
  JsonCutter cutter_;
};

class JsonFormat final : public Format {
 public:
  explicit JsonFormat(const Options& options) {
    if (const Option* records = options.Find("records")) path_ = ParsePath(*records);
  }

  std::unique_ptr<Framer> FrameFile() const override { return std::make_unique<JsonFramer>(path_); }
  std::shared_ptr<const Syntax> MessageSyntax() const override {
    return std::make_shared<JsonMessageSyntax>(path_);
  }

 private:
  Path path_;
};

bool StartsLikeJson(const char* at, const char* end) {
  at = SkipSpace(at, end);
  if (at == end || (*at != '{' && *at != '[')) return false;
  const char* next = SkipSpace(at + 1, end);
  if (next == end) return next > at + 1;
  return *at == '{' ? *next == '"' || *next == '}' : *next == '{' || *next == ']';
}

// A bad first line does not hide the format.
bool RecognizesJson(std::string_view head) {
  const char* const end = EndOf(head);
  return StartsLikeJson(head.data(), end) || StartsLikeJson(FindLineEnd(head.data(), end), end);
}

constexpr std::array<std::string_view, 4> kExtensions = {".json", ".jsonl", ".ndjson", ".geojson"};
constexpr std::array<std::string_view, 1> kOptionKeys = {"records"};

}  // namespace

constinit const FormatKind kJsonFormat = {
    .name = "json",
    .extensions = kExtensions,
    .option_keys = kOptionKeys,
    .recognizes = RecognizesJson,
    .make = [](const Options& options, const WantedFields&) -> std::unique_ptr<Format> {
      return std::make_unique<JsonFormat>(options);
    }};

}  // namespace weir
