// Finds where PostgreSQL's tokens begin and end, and no more: enough to cut a script into
// statements, to read the heads of Weir's own statements, and to see that two share a shape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weir {

struct Token {
  enum class Kind : uint8_t {
    kWord,           // A keyword, or a name without quotes.
    kQuotedName,     // "name"
    kEscapedName,    // U&"name"
    kInteger,        // Digits whose value fits in 32 bits, signed.
    kNumber,         // Any other number.
    kString,         // 'text'
    kEscapedString,  // E'', U&'', $$ $$, a string continued on another line, and so on.
    kOperator,       // This includes ::.
    kPunctuation,
    kComment,
    kUnterminated,  // Quotes or a comment that the text never closes.
    kBadNumber,     // 12abc
    kEnd,
  };

  size_t end() const { return size_t{offset} + length; }

  uint32_t offset = 0;
  uint32_t length = 0;
  Kind kind = Kind::kEnd;
};

// The first token at or after `offset`. Any bytes are accepted; `text` is shorter than 4 GiB.
Token ScanToken(std::string_view text, size_t offset);

// As ScanToken, but may pass over tokens that are not strings, quoted names, comments or
// semicolons. It is for finding semicolons, and much the faster way.
Token SkimToken(std::string_view text, size_t offset);

}  // namespace weir
