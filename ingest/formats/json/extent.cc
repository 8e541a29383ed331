#include "ingest/formats/json/extent.h"

#include <fmt/format.h>

namespace weir {
namespace {

// The last byte before `at` that is not white space, or NUL.
char Preceding(const char* begin, const char* at) {
  while (at > begin && IsWhite(at[-1])) --at;
  return at > begin ? at[-1] : '\0';
}

// Where a broken element of an array stops within its line: at the next object outside any inner
// array, or where the array itself closes. Quotes cannot be trusted here, so they are ignored.
const char* FindNextElement(const char* begin, const char* end) {
  size_t inner_arrays = 0;
  for (const char* at = begin; at < end; ++at) {
    if (IsLineEnd(*at)) return at;
    if (*at == '[') ++inner_arrays;
    if (*at == ']' && inner_arrays-- == 0) return at;
    if (*at != ',' || inner_arrays > 0) continue;
    const char* next = SkipSpace(at + 1, end);
    if (next < end && *next == '{') return at;
  }
  return end;
}

// Extends a broken record from the end of its first line over the lines that its author indented
// as its members. Null if that takes more bytes.
const char* SkipMemberLines(const char* begin, const char* line_end, const char* end, bool ended) {
  size_t member_indent = 0;
  for (const char* at = line_end;;) {
    const char* first = SkipSpace(at, end);
    if (first == end) return ended ? at : nullptr;
    const char* line = first;
    while (IsBlank(line[-1])) --line;
    const size_t indent = first - line;
    if (at == line_end) {
      const bool brace_alone = SkipBlanks(begin + 1, end) == line_end;
      if (*first == '{' || !(brace_alone || (indent > 0 && *first == '"'))) return at;
      member_indent = indent;
    } else if (indent < member_indent || (indent == 0 && *first == '{')) {
      return *first == '}' ? first + 1 : at;
    }
    at = FindLineEnd(first, end);
  }
}

JsonExtent FindBrokenRecord(const char* begin, const char* end, Enclosure enclosure, Flow flow,
                            std::string_view problem) {
  const bool ended = flow == Flow::kEnded;
  const char* stop =
      enclosure == Enclosure::kArray ? FindNextElement(begin, end) : FindLineEnd(begin, end);
  if (stop == end) return {ended ? end : nullptr, problem};
  if (*begin == '{' && IsLineEnd(*stop)) stop = SkipMemberLines(begin, stop, end, ended);
  return {stop == begin ? begin + 1 : stop, problem};
}

}  // namespace

uint64_t BracketTracker::EscapedBytes(const ByteBlock& block) {
  uint64_t escaped = escapes_next_ ? 1 : 0;
  escapes_next_ = false;
  for (uint64_t backslashes = block.Match('\\') & ~escaped; backslashes != 0;) {
    const size_t at = std::countr_zero(backslashes);
    escaped |= uint64_t{2} << at;
    escapes_next_ = at + 1 == block.size();
    backslashes &= ~(uint64_t{3} << at);
  }
  return escaped;
}

void BracketTracker::Break(std::string_view problem) {
  state_ = State::kBroken;
  problem_ = problem;
}

void BracketTracker::OnMark(const char* begin, const char* mark, bool in_string) {
  // Past the limit only the depth is followed, which is enough to step over the record.
  const bool is_known = depth_ > 0 && depth_ <= kMaxJsonDepth;
  if (IsLineEnd(*mark)) {
    if (in_string) Break("invalid JSON: a string is not closed on its line");
    if (is_too_deep()) Break(JsonTooDeep());
  } else if (*mark == '{' || *mark == '[') {
    const char before = Preceding(begin, mark);
    if (is_known && before != '\0' &&
        (is_object_[depth_ - 1] ? before != ':' : before != ',' && before != '[')) {
      return Break("invalid JSON: the record is cut short, or lacks a comma or a colon");
    }
    if (depth_ < kMaxJsonDepth) is_object_[depth_] = *mark == '{';
    ++depth_;
  } else if (is_known && is_object_[depth_ - 1] != (*mark == '}')) {
    Break("invalid JSON: its brackets do not match");
  } else if (--depth_ == 0) {
    state_ = State::kClosed;
  }
}

const char* BracketTracker::Advance(const char* begin, const char* end) {
  for (const char* at = begin; at < end; at += ByteBlock::kSize) {
    const ByteBlock block(at, end);
    const uint64_t strings = strings_.Inside(block.Match('"') & ~EscapedBytes(block));
    uint64_t marks = (block.Match('{', '}', '[', ']') & ~strings) | block.Match('\n', '\r');
    for (; marks != 0; marks &= marks - 1) {
      const int offset = std::countr_zero(marks);
      OnMark(begin, at + offset, ((strings >> offset) & 1) != 0);
      if (state_ != State::kOpen) return at + offset + (state_ == State::kClosed ? 1 : 0);
    }
  }
  return end;
}

const char* FindScalarEnd(const char* begin, const char* end) {
  if (*begin != '"') {
    return std::find_if(begin + 1, end,
                        [](char c) { return IsLineEnd(c) || c == ',' || c == ']' || c == '}'; });
  }
  for (const char* at = begin + 1; at < end; ++at) {
    if (*at == '"') return at + 1;
    if (IsLineEnd(*at)) return at;
    if (*at == '\\') ++at;
  }
  return end;
}

bool MayFollowRecord(const char* at, const char* end, Enclosure enclosure) {
  at = SkipBlanks(at, end);
  if (enclosure == Enclosure::kArray && at < end && (*at == ',' || *at == ']')) return true;
  if (at < end && *at == ',') at = SkipBlanks(at + 1, end);
  return at == end || IsLineEnd(*at) || *at == '{';
}

JsonExtent FindJsonRecord(const char* begin, const char* end, Enclosure enclosure, Flow flow) {
  constexpr std::string_view kNotObject = "the record is not a JSON object";
  const bool is_object = *begin == '{';
  if (!is_object && enclosure == Enclosure::kNone) {
    return FindBrokenRecord(begin, end, enclosure, flow, kNotObject);
  }
  if (!is_object && *begin != '[') {
    const char* stop = FindScalarEnd(begin, end);
    return {stop < end || flow == Flow::kEnded ? stop : nullptr, kNotObject};
  }

  BracketTracker brackets;
  const char* stop = brackets.Advance(begin, end);
  std::string_view problem = brackets.problem();
  if (brackets.state() == BracketTracker::State::kClosed) {
    if (flow == Flow::kFlowing && SkipGap(stop, end) == end &&
        static_cast<size_t>(end - begin) <= kMaxRecordBytes) {
      return {};
    }
    if (MayFollowRecord(stop, end, enclosure)) return {stop, is_object ? "" : kNotObject};
    problem = "invalid JSON: there is more after the record's end";
  } else if (brackets.state() == BracketTracker::State::kOpen) {
    if (flow != Flow::kEnded) return {};
    problem = "invalid JSON: the record is cut short";
  }
  JsonExtent broken = FindBrokenRecord(begin, end, enclosure, flow, problem);
  // Records that each open another level go together, or each would be followed anew.
  if (broken.end != nullptr && brackets.is_too_deep()) broken.end = std::max(broken.end, stop);
  return broken;
}

std::string_view JsonTooDeep() {
  static const std::string kReason =
      fmt::format("the record is nested deeper than the limit of {} levels", kMaxJsonDepth);
  return kReason;
}

}  // namespace weir
