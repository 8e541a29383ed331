#include "queries/parse/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/limits.h"

namespace weir {
namespace {

using Kind = Token::Kind;

constexpr uint8_t kSpace = 1;
constexpr uint8_t kLetter = 2;
constexpr uint8_t kDigit = 4;
constexpr uint8_t kDollar = 8;
constexpr uint8_t kSymbol = 16;
constexpr uint8_t kLandmark = 32;  // A semicolon, or what may open something that can hide one.

constexpr std::array<uint8_t, 256> kClasses = [] {
  std::array<uint8_t, 256> classes{};
  const auto mark = [&](std::string_view characters, uint8_t character_class) {
    for (const char c : characters) classes[static_cast<uint8_t>(c)] |= character_class;
  };
  mark(" \t\n\r\f", kSpace);
  mark("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", kLetter);
  std::fill(classes.begin() + 0x80, classes.end(), kLetter);
  mark("0123456789", kDigit);
  mark("$", kDollar);
  mark("~!@#^&|`?+-*/%<>=", kSymbol);
  mark(";'\"$-/", kLandmark);
  return classes;
}();

// Each method is called with the position at the start of its kind of token, and moves past it.
class Scanner {
 public:
  Scanner(std::string_view text, size_t offset) : text_(text), at_(offset) {}

  Token Scan() {
    Skip(kSpace);
    const size_t start = at_;
    const Kind kind = Any();
    if (kind == Kind::kUnterminated) at_ = text_.size();
    return {static_cast<uint32_t>(start), static_cast<uint32_t>(at_ - start), kind};
  }

  // Moves to the start of the token that holds the next landmark, or else the last byte.
  void Skim() {
    const size_t start = at_;
    while (at_ + 1 < text_.size() && !Is(kLandmark)) ++at_;
    if (at_ > start && text_[at_ - 1] == '&') --at_;
    while (at_ > start && (ClassOf(text_[at_ - 1]) & (kLetter | kDigit)) != 0) --at_;
  }

 private:
  static uint8_t ClassOf(char c) { return kClasses[static_cast<uint8_t>(c)]; }
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool Is(uint8_t classes, size_t ahead = 0) const { return (ClassOf(Peek(ahead)) & classes) != 0; }
  bool Sees(char first, char second) const { return Peek() == first && Peek(1) == second; }
  void Skip(uint8_t classes) {
    while (Is(classes)) ++at_;
  }

  Kind Any() {
    if (Is(kLetter)) return Word();
    if (Is(kDigit) || (Peek() == '.' && Is(kDigit, 1))) return Number();
    if (Sees('-', '-')) return LineComment();
    if (Sees('/', '*')) return BlockComment();
    if (Is(kSymbol)) return Operator();
    if (Peek() == '\'') return String(/*backslashes=*/false);
    if (Peek() == '"')
      return Quoted(/*backslashes=*/false) ? Kind::kQuotedName : Kind::kUnterminated;
    if (Peek() == '$') return Dollar();
    if (at_ >= text_.size()) return Kind::kEnd;
    const bool pair = Sees(':', ':') || Sees(':', '=') || Sees('.', '.');
    at_ += pair ? 2 : 1;
    return pair ? Kind::kOperator : Kind::kPunctuation;
  }

  Kind Word() {
    const char prefix = static_cast<char>(Peek() | 0x20);
    const bool unicode = prefix == 'u' && Peek(1) == '&' && (Peek(2) == '\'' || Peek(2) == '"');
    if (!unicode && (Peek(1) != '\'' || std::string_view("ebnx").find(prefix) == kNone)) {
      Skip(kLetter | kDigit | kDollar);
      return Kind::kWord;
    }
    at_ += unicode ? 2 : 1;
    if (Peek() == '"') return Quoted(false) ? Kind::kEscapedName : Kind::kUnterminated;
    return String(prefix == 'e') == Kind::kUnterminated ? Kind::kUnterminated
                                                        : Kind::kEscapedString;
  }

  Kind Number() {
    const size_t start = at_;
    Skip(kDigit);
    const size_t whole_end = at_;
    if (Peek() == '.' && Peek(1) != '.') {
      ++at_;
      Skip(kDigit);
    }
    if (Peek() == 'e' || Peek() == 'E') {
      const size_t marks = Peek(1) == '+' || Peek(1) == '-' ? 2 : 1;
      if (Is(kDigit, marks)) at_ += marks;
      Skip(kDigit);
    }
    if (Is(kLetter)) {
      Skip(kLetter | kDigit);
      return Kind::kBadNumber;
    }
    int32_t value = 0;
    const bool fits = at_ == whole_end &&
                      std::from_chars(&text_[start], text_.data() + at_, value).ec == std::errc();
    return fits ? Kind::kInteger : Kind::kNumber;
  }

  // Only an operator with a symbol that standard SQL lacks may end in + or -: a<-1 is a < -1.
  Kind Operator() {
    const size_t start = at_;
    while (Is(kSymbol) && !Sees('-', '-') && !Sees('/', '*') && at_ - start <= kMaxNameBytes) ++at_;
    const std::string_view symbols = text_.substr(start, at_ - start);
    if (symbols.size() > 1 && (symbols.back() == '+' || symbols.back() == '-') &&
        symbols.find_first_of("~!@#^&|`?%") == kNone) {
      const size_t last = symbols.find_last_not_of("+-");
      at_ = start + (last == kNone ? 1 : last + 1);
    }
    return Kind::kOperator;
  }

  Kind LineComment() {
    while (at_ < text_.size() && text_[at_] != '\n' && text_[at_] != '\r') ++at_;
    return Kind::kComment;
  }

  Kind BlockComment() {
    size_t depth = 0;
    while (at_ < text_.size()) {
      if (Sees('/', '*')) {
        ++depth;
        at_ += 2;
      } else if (Sees('*', '/')) {
        at_ += 2;
        if (--depth == 0) return Kind::kComment;
      } else {
        ++at_;
      }
    }
    return Kind::kUnterminated;
  }

  // Returns whether the closing quote was found. A doubled quote stands for itself.
  bool Quoted(bool backslashes) {
    const char quote = text_[at_++];
    while (at_ < text_.size()) {
      const char c = text_[at_++];
      if (c == quote && Peek() != quote) return true;
      if (c == quote || (backslashes && c == '\\')) ++at_;
    }
    return false;
  }

  // Strings with nothing between them but white space that includes a line break are one.
  Kind String(bool backslashes) {
    for (Kind kind = Kind::kString; Quoted(backslashes); kind = Kind::kEscapedString) {
      const size_t end = at_;
      Skip(kSpace);
      if (Peek() != '\'' || text_.substr(end, at_ - end).find_first_of("\n\r") == kNone) {
        at_ = end;
        return kind;
      }
    }
    return Kind::kUnterminated;
  }

  // A parameter such as $1, or a string between two copies of a tag such as $body$.
  Kind Dollar() {
    const size_t start = at_++;
    if (Is(kDigit)) {
      Skip(kDigit);
      return Kind::kPunctuation;
    }
    Skip(kLetter | kDigit);
    if (Peek() != '$') return Kind::kPunctuation;
    const std::string_view tag = text_.substr(start, ++at_ - start);
    const size_t closing = text_.find(tag, at_);
    if (closing == kNone) return Kind::kUnterminated;
    at_ = closing + tag.size();
    return Kind::kEscapedString;
  }

  static constexpr size_t kNone = std::string_view::npos;

  std::string_view text_;
  size_t at_;
};

}  // namespace

[[gnu::flatten]] Token ScanToken(std::string_view text, size_t offset) {
  return Scanner(text, offset).Scan();
}

[[gnu::flatten]] Token SkimToken(std::string_view text, size_t offset) {
  Scanner scanner(text, offset);
  scanner.Skim();
  return scanner.Scan();
}

}  // namespace weir
