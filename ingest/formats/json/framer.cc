#include "ingest/formats/json/framer.h"

#include <fmt/format.h>

#include "core/limits.h"
#include "ingest/formats/json/value.h"

namespace weir {
namespace {

constexpr std::string_view kInvalid = "the JSON around the records is invalid";

// The start of the last line that opens an object right after one has closed. Within valid JSON a
// comma would stand between the two, so a record starts here whatever came before.
const char* FindLastSureStart(std::string_view bytes) {
  const char* const begin = bytes.data();
  const char* const end = EndOf(bytes);
  for (const char* at = end; at > begin;) {
    const auto* line_end = static_cast<const char*>(memrchr(begin, '\n', at - begin));
    if (line_end == nullptr) break;
    const char* next = SkipBlanks(line_end + 1, end);
    for (at = line_end; at > begin && IsWhite(at[-1]);) --at;
    if (next < end && *next == '{' && at > begin && at[-1] == '}') return next;
  }
  return begin;
}

// Whether the bracket that `bytes` starts with is only a bad first line among objects.
bool IsStrayArray(std::string_view bytes) {
  const char* const end = EndOf(bytes);
  const char* line_end = FindLineEnd(bytes.data(), end);
  const std::string_view rest = TrimSpace({bytes.data() + 1, line_end});
  const char* next = SkipSpace(line_end, end);
  return !rest.empty() && !rest.starts_with('{') && !rest.starts_with(']') &&
         !rest.ends_with(',') && next < end && *next == '{';
}

bool KeyIs(std::string_view quoted, std::string_view name) {
  if (quoted.size() < 2 || !quoted.ends_with('"')) return false;
  Arena arena;
  Cell key;
  return UnescapeJson(quoted.substr(1, quoted.size() - 2), arena, key).empty() &&
         key.text() == name;
}

}  // namespace

Framing JsonCutter::Next(std::string_view bytes, Flow flow) {
  if (bytes.empty()) return Framing::NeedMore();
  if (passing_value_) return PassValue(bytes);
  if (passing_lines_) return PassLines(bytes, flow);
  if (place_ == Place::kAmongElements) return CutElements(bytes, flow);
  if (place_ == Place::kAmongObjects) return CutObjects(bytes, flow);
  const char* first = SkipGap(bytes.data(), EndOf(bytes));
  if (first > bytes.data()) return Framing::Skip(first - bytes.data());
  return place_ == Place::kOutside ? Start(bytes, flow) : PassMember(bytes, flow);
}

Framing JsonCutter::Start(std::string_view bytes, Flow flow) {
  if (bytes.front() == '{' && !path_.empty()) {
    place_ = Place::kAmongMembers;
    open_objects_ = 1;
    document_has_path_ = false;
    return Framing::Skip(1);
  }
  if (bytes.front() == '{') {
    place_ = Place::kAmongObjects;
    return CutObjects(bytes, flow);
  }
  if (bytes.front() == '[' && path_.empty() && (found_path_ || !IsStrayArray(bytes))) {
    place_ = Place::kAmongElements;
    found_path_ = true;
    return Framing::Skip(1);
  }
  const JsonExtent stray = FindJsonRecord(bytes.data(), EndOf(bytes), Enclosure::kNone, flow);
  if (stray.end == nullptr) return AwaitRecord(bytes);
  const std::string_view line(bytes.data(), stray.end);
  return Framing::Reject(line.size(), std::string(IsText(line) ? stray.problem : kJsonNotUtf8));
}

Framing JsonCutter::CutObjects(std::string_view bytes, Flow flow) {
  if (flow == Flow::kEnded) return Framing::Records(bytes.size());
  const char* const end = EndOf(bytes);
  const char* at = SkipGap(FindLastSureStart(bytes), end);
  while (at < end) {
    const char* stop = FindJsonRecord(at, end, Enclosure::kNone, flow).end;
    if (stop == nullptr) break;
    at = SkipGap(stop, end);
  }
  return at > bytes.data() ? Framing::Records(at - bytes.data()) : AwaitRecord(bytes);
}

Framing JsonCutter::CutElements(std::string_view bytes, Flow flow) {
  const char* const begin = bytes.data();
  const char* const end = EndOf(bytes);
  const char* at = begin;
  bool starts_document = false;
  while (true) {
    const char* next = SkipGap(at, end);
    if (std::find(at, next, ',') != next) expects_comma_ = false;
    starts_document = next < end && *next == '{' && !path_.empty() && expects_comma_ && next > at &&
                      IsLineEnd(next[-1]);
    if (starts_document) break;
    // A gap's last byte stays, as it may turn out to start a line.
    if (next == end && flow != Flow::kEnded) {
      at = std::max(at, end - 1);
      break;
    }
    at = next;
    if (at == end || *at == ']') break;
    const char* stop = FindJsonRecord(at, end, Enclosure::kArray, flow).end;
    if (stop == nullptr) break;
    at = stop;
    expects_comma_ = true;
  }
  if (at > begin) return Framing::Records(at - begin);
  if (starts_document) return AbandonDocument(bytes.substr(0, 0), kCutShort);
  if (*at != ']') return AwaitRecord(bytes);
  place_ = path_.empty() ? Place::kOutside : Place::kAmongMembers;
  expects_comma_ = false;
  return Framing::Skip(1);
}

Framing JsonCutter::PassMember(std::string_view bytes, Flow flow) {
  if (bytes.front() == '}') return LeaveObject();

  if (bytes.front() == '{') return AbandonDocument(bytes.substr(0, 0), kInvalid);
  if (bytes.front() != '"') return AbandonDocument(bytes, kInvalid);

  const char* const end = EndOf(bytes);
  const auto await = [&] {
    if (flow == Flow::kEnded) return Framing::Skip(bytes.size());
    return bytes.size() > kMaxRecordBytes ? AbandonDocument(bytes, RecordTooLong())
                                          : Framing::NeedMore();
  };
  const std::string_view key(bytes.data(), FindScalarEnd(bytes.data(), end));
  const char* colon = SkipSpace(EndOf(key), end);
  if (colon == end) return await();
  if (*colon != ':') return AbandonDocument(bytes, kInvalid);
  const char* value = SkipSpace(colon + 1, end);
  if (value == end) return await();

  const bool is_last = open_objects_ == path_.size();
  if (*value == (is_last ? '[' : '{') && KeyIs(key, path_[open_objects_ - 1])) {
    if (is_last) {
      place_ = Place::kAmongElements;
      document_has_path_ = found_path_ = true;
    } else {
      ++open_objects_;
    }
    return Framing::Skip(value + 1 - bytes.data());
  }
  if (*value == '{' || *value == '[') {
    BracketTracker brackets;
    const size_t size = brackets.Advance(value, end) - bytes.data();
    if (brackets.state() == BracketTracker::State::kClosed) return Framing::Skip(size);
    if (brackets.state() == BracketTracker::State::kBroken || flow == Flow::kEnded) {
      return AbandonDocument(bytes, kInvalid);
    }
    // It is held while it may, since a broken value could have run into the next document.
    if (size <= kMaxRecordBytes) return Framing::NeedMore();
    passing_value_ = brackets;
    return Framing::Skip(size);
  }
  const char* stop = FindScalarEnd(value, end);
  return stop == end ? await() : Framing::Skip(stop - bytes.data());
}

Framing JsonCutter::LeaveObject() {
  if (--open_objects_ > 0) return Framing::Skip(1);
  place_ = Place::kOutside;
  if (document_has_path_) return Framing::Skip(1);
  missed_path_ = true;
  return Framing::Reject(1, fmt::format("the document has no array at \"{}\" (option \"records\")",
                                        fmt::join(path_, ".")));
}

Framing JsonCutter::PassValue(std::string_view bytes) {
  const char* stop = passing_value_->Advance(bytes.data(), EndOf(bytes));
  const BracketTracker::State state = passing_value_->state();
  if (state != BracketTracker::State::kOpen) passing_value_.reset();
  if (state == BracketTracker::State::kBroken && place_ == Place::kAmongMembers) {
    return AbandonDocument(bytes, kInvalid);
  }
  return Framing::Skip(stop - bytes.data());
}

Framing JsonCutter::PassLines(std::string_view bytes, Flow flow) {
  for (const char* at = bytes.data(); (at = FindLineEnd(at, EndOf(bytes)) + 1) < EndOf(bytes);) {
    if (*at != '{') continue;
    passing_lines_ = false;
    return Framing::Skip(at - bytes.data());
  }
  if (flow == Flow::kEnded) return Framing::Skip(bytes.size());
  return bytes.size() > 1 ? Framing::Skip(bytes.size() - 1) : Framing::NeedMore();
}

Framing JsonCutter::AwaitRecord(std::string_view bytes) {
  if (bytes.size() <= kMaxRecordBytes) return Framing::NeedMore();
  std::string reason = RecordTooLong();
  if (bytes.front() == '{' || (bytes.front() == '[' && place_ == Place::kAmongElements)) {
    BracketTracker brackets;
    const size_t size = brackets.Advance(bytes.data(), EndOf(bytes)) - bytes.data();
    if (brackets.state() == BracketTracker::State::kOpen) passing_value_ = brackets;
    if (place_ == Place::kAmongObjects) {
      reason += "; if it holds an array of records, name that in option \"records\"";
    }
    if (size > kMaxRecordBytes) return Framing::Reject(size, reason);
  }
  if (place_ == Place::kAmongElements) throw Error(sqlstate::kLimitExceeded, reason);
  passing_lines_ = true;
  return Framing::Reject(FindLineEnd(bytes.data(), EndOf(bytes)) - bytes.data(), reason);
}

// `bytes` is empty if the next document starts at once.
Framing JsonCutter::AbandonDocument(std::string_view bytes, std::string_view problem) {
  place_ = Place::kOutside;
  expects_comma_ = false;
  passing_lines_ = !bytes.empty();
  return Framing::Reject(FindLineEnd(bytes.data(), EndOf(bytes)) - bytes.data(),
                         fmt::format("{}; the rest of the document is skipped", problem));
}

}  // namespace weir
