#include "ingest/formats/json/scanner.h"

#include <utility>

#include "core/limits.h"
#include "ingest/formats/json/scalar.h"

namespace weir {
namespace {

// Whether `lead` comes next, and something after it.
[[gnu::always_inline]] inline bool Repeats(const char* at, const char* end, std::string_view lead) {
  if (std::ssize(lead) >= end - at) return false;
  if (lead.size() > sizeof(Lanes)) return std::memcmp(at, lead.data(), lead.size()) == 0;
  const uint32_t equal = BitsOf(LoadLanes(at) == LoadLanes(lead.data()));
  return std::cmp_greater_equal(std::countr_one(equal), lead.size());
}

}  // namespace

const char* JsonScanner::Fail(JsonProblem problem) {
  problem_ = problem;
  return nullptr;
}

const char* JsonScanner::ReadUnusualString(const char* at, const char* end, Arena& arena,
                                           Cell& cell) {
  const auto interrupts = [](Lanes c) { return (c == '"') | (c == '\\') | ((c & ~0x1F) == 0); };
  const char* const first = at + 1;
  bool has_escapes = false;
  for (at = first; (at = FindFirst(at, end, interrupts)) < end && *at == '\\'; at += 2) {
    has_escapes = true;
  }
  if (at == end || *at != '"') return Fail(kJsonControl);
  const std::string_view contents(first, at);
  if (!IsAscii(contents) && !IsText(contents)) return Fail(kJsonNotUtf8);
  cell = {Cell::Kind::kString, contents};
  const JsonProblem problem = has_escapes ? UnescapeJson(contents, arena, cell) : JsonProblem();
  return problem.empty() ? at + 1 : Fail(problem);
}

[[gnu::always_inline]] inline const char* JsonScanner::ReadString(const char* at, const char* end,
                                                                  Arena& arena, Cell& cell) {
  const char* stop =
      FindFirst(at + 1, end, [](Lanes c) { return (c == '"') | (c == '\\') | (c < ' '); });
  if (stop == end || *stop != '"') [[unlikely]] {
    return ReadUnusualString(at, end, arena, cell);
  }
  cell = {Cell::Kind::kString, {at + 1, stop}};
  return stop + 1;
}

const char* JsonScanner::ReadNested(const char* at, const char* end, Cell& cell) {
  BracketTracker brackets;
  const std::string_view value(at, brackets.Advance(at, end));
  if (brackets.state() != BracketTracker::State::kClosed) return Fail(kJsonMisplaced);
  cell = {Cell::Kind::kNested, value};
  const JsonProblem problem = CheckNestedJson(value);
  return problem.empty() ? EndOf(value) : Fail(problem);
}

[[gnu::always_inline]] inline const char* JsonScanner::ReadValue(const char* at, const char* end,
                                                                 Cell& cell) {
  if (*at == '"') return ReadString(at, end, arena_, cell);
  if (*at == '{' || *at == '[') return ReadNested(at, end, cell);
  const char* stop = ScanUnquotedJson(at, end, cell);
  return stop != nullptr ? stop : Fail(kJsonBadScalar);
}

// Reads a lead that was not foreseen, and remembers it.
const char* JsonScanner::ReadKey(const char* at, const char* end, size_t member) {
  const char* const lead = at;
  const auto take = [&](char mark) {
    at = SkipSpace(at, end);
    if (at == end || *at != mark) return false;
    at = SkipSpace(at + 1, end);
    return at < end;
  };
  if (!take(member == 0 ? '{' : ',') || *at != '"') return Fail(kJsonMisplaced);
  Cell key;
  at = ReadString(at, end, unescaped_names_, key);
  if (at == nullptr) return nullptr;
  if (!take(':')) return Fail(kJsonMisplaced);

  if (member == leads_.size()) {
    leads_.emplace_back();
    names_.emplace_back();
    cells_.emplace_back();
  }
  leads_[member] = {lead, at};
  names_[member] = key.text();
  names_changed_ = true;
  return at;
}

const char* JsonScanner::ReadRecord(const char* at, const char* end) {
  for (size_t member = 0;; ++member) {
    if (member < leads_.size() && Repeats(at, end, leads_[member]) &&
        at[leads_[member].size()] > ' ') [[likely]] {
      at += leads_[member].size();
    } else {
      const char* next = SkipSpace(member == 0 ? at + 1 : at, end);
      if (next < end && *next == '}') {
        names_changed_ = std::exchange(members_, member) != member || names_changed_;
        return next + 1;
      }
      if (at = ReadKey(at, end, member); at == nullptr) return nullptr;
    }
    if (at = ReadValue(at, end, cells_[member]); at == nullptr) return nullptr;
  }
}

const char* JsonScanner::Reject(const char* record, const char* end, Enclosure enclosure) {
  const auto [stop, problem] = FindJsonRecord(record, end, enclosure, Flow::kEnded);
  const std::string_view bytes(record, stop);
  if (bytes.size() > kMaxRecordBytes) {
    sink_.OnReject(record, RecordTooLong());
  } else if (*record != '{' && !IsText(bytes)) {
    sink_.OnReject(record, kJsonNotUtf8);
  } else {
    sink_.OnReject(record, problem.empty() ? problem_ : problem);
  }
  return stop;
}

void JsonScanner::Scan(std::string_view records, Enclosure enclosure) {
  const char* const end = EndOf(records);
  for (const char* at = SkipGap(records.data(), end); at < end; at = SkipGap(at, end)) {
    const char* stop = *at == '{' ? ReadRecord(at, end) : nullptr;
    if (stop == nullptr || static_cast<size_t>(stop - at) > kMaxRecordBytes ||
        (*stop != '\n' && !MayFollowRecord(stop, end, enclosure))) {
      at = Reject(at, end, enclosure);
      continue;
    }
    if (std::exchange(names_changed_, false)) sink_.OnNames({names_.data(), members_});
    sink_.OnRecord(at, {cells_.data(), members_});
    at = stop;
  }
}

}  // namespace weir
