#include "queries/parse/cursor.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <utility>

#include "core/limits.h"
#include "queries/parse/grammar.h"

namespace weir {

using Kind = Token::Kind;

bool Cursor::Accept(std::initializer_list<std::string_view> spellings) {
  TokenIndex next = position_;
  for (const std::string_view spelling : spellings) {
    if (!tokens_.Is(next++, spelling)) return false;
  }
  position_ = next;
  return true;
}

void Cursor::Expect(std::string_view spelling) {
  if (!Accept({spelling})) throw Expected(absl::AsciiStrToUpper(std::string(spelling)));
}

void Cursor::ExpectEnd() const {
  if (position_ < tokens_.size()) throw Expected("a semicolon");
}

Name Cursor::ReadName() {
  const Place place = tokens_.place(position_);
  const Kind kind = tokens_.kind(position_);
  if (kind == Kind::kEscapedName) return {ReadEscaped(), place};
  if (kind != Kind::kWord && kind != Kind::kQuotedName) throw Expected("a name");
  return {tokens_.Unquote(position_++), place};
}

Options Cursor::ReadOptions() {
  Options options;
  if (!Accept({"with"})) return options;
  Expect("(");
  size_t count = 0;
  do {
    Name key = ReadName();
    while (Accept({"."})) key.text += "." + ReadName().text;
    Option option{.key = std::move(key.text), .value = "true", .place = key.place};
    if (options.Find(option.key) != nullptr) throw option.Invalid("is given twice");
    if (++count > kMaxOptions) {
      throw Error(sqlstate::kLimitExceeded, fmt::format("more than {} options", kMaxOptions))
          .At(key.place);
    }
    if (!tokens_.IsAny(position_, {",", ")"})) {
      Expect("=");
      option.value = ReadOptionValue();
    }
    options.Set(std::move(option));
  } while (Accept({","}));
  if (!Accept({")"})) throw Expected("a comma or ); a value of several words needs single quotes");
  return options;
}

Tokens Cursor::ReadBracketed() {
  const TokenIndex begin = position_;
  Expect("(");
  for (size_t depth = 1; depth > 0; ++position_) {
    if (position_ == tokens_.size()) throw Expected(")");
    if (tokens_.Is(position_, "(")) ++depth;
    if (tokens_.Is(position_, ")")) --depth;
  }
  return tokens_.Slice(begin, position_);
}

Tokens Cursor::ReadRest() {
  return tokens_.Slice(std::exchange(position_, tokens_.size()), tokens_.size());
}

Error Cursor::Expected(std::string_view what) const {
  return tokens_.SyntaxError(position_).Hint(fmt::format("expected {}", what));
}

std::string Cursor::ReadOptionValue() {
  const bool negative = Accept({"-"});
  const Kind kind = tokens_.kind(position_);
  if (kind == Kind::kInteger || kind == Kind::kNumber) {
    return fmt::format("{}{}", negative ? "-" : "", tokens_.text(position_++));
  }
  if (negative) throw Expected("a number");
  if (kind == Kind::kEscapedString || kind == Kind::kEscapedName) return ReadEscaped();
  if (kind != Kind::kString && kind != Kind::kWord && kind != Kind::kQuotedName) {
    throw Expected("a string, a number or a word");
  }
  return tokens_.Unquote(position_++);
}

std::string Cursor::ReadEscaped() {
  const TokenIndex begin = position_++;
  if (Accept({"uescape"}) && position_ < tokens_.size()) ++position_;
  return ParseEscaped(tokens_.Slice(begin, position_));
}

}  // namespace weir
