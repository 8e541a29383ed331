// Finds where a JSON record ends without parsing it, and where to go on after a broken one.
#pragma once

#include <bitset>
#include <string_view>

#include "core/limits.h"
#include "ingest/bytes.h"
#include "ingest/format.h"

namespace weir {

// Follows the brackets and quotes of one object or array, through any number of pieces.
class BracketTracker {
 public:
  enum class State : uint8_t { kOpen, kClosed, kBroken };

  // Returns the byte after the closing bracket, the byte that cannot be right, or else `end`.
  const char* Advance(const char* begin, const char* end);

  State state() const { return state_; }
  bool is_too_deep() const { return depth_ > kMaxJsonDepth; }
  std::string_view problem() const { return problem_; }

 private:
  uint64_t EscapedBytes(const ByteBlock& block);
  void OnMark(const char* begin, const char* mark, bool in_string);
  void Break(std::string_view problem);

  State state_ = State::kOpen;
  std::string_view problem_;
  size_t depth_ = 0;
  std::bitset<kMaxJsonDepth> is_object_;
  QuoteParity strings_;
  bool escapes_next_ = false;
};

// What stands around the records: nothing, or the brackets of an array.
enum class Enclosure : uint8_t { kNone, kArray };

struct JsonExtent {
  const char* end = nullptr;  // Null if more bytes must come first.
  std::string_view problem;   // Empty if it is an object with balanced brackets.
};

// The record that starts at `begin`, which is not white space.
JsonExtent FindJsonRecord(const char* begin, const char* end, Enclosure enclosure, Flow flow);

// The end of a string, number or literal, or `end`.
const char* FindScalarEnd(const char* begin, const char* end);

// Skips the white space and commas between records.
inline const char* SkipGap(const char* at, const char* end) {
  while (at < end && (IsWhite(*at) || *at == ',')) ++at;
  return at;
}

// Whether what follows an object's closing brace lets it stand as a record.
bool MayFollowRecord(const char* at, const char* end, Enclosure enclosure);

std::string_view JsonTooDeep();

}  // namespace weir
