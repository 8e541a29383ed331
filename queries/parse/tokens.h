// A statement as tokens. Syntax trees refer to text by token number, never by byte, so that one
// tree serves every statement of a shape.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "queries/parse/lexer.h"

namespace weir {

using TokenIndex = uint32_t;

// A view of consecutive tokens. An index out of range gives the token that follows them.
class Tokens {
 public:
  // Scans one statement into `storage`, leaving out comments. Throws on text that is not UTF-8, on
  // a malformed token, and past the limits on size and on the length of names.
  static Tokens Scan(std::string_view statement, std::vector<Token>& storage);

  TokenIndex size() const { return size_; }
  Tokens Slice(TokenIndex begin, TokenIndex end) const {
    return {statement_, first_ + begin, end - begin};
  }

  Token::Kind kind(TokenIndex index) const {
    return index < size_ ? first_[index].kind : Token::Kind::kEnd;
  }
  std::string_view text(TokenIndex index) const {
    return {statement_ + at(index).offset, at(index).length};
  }
  Place place(TokenIndex index) const { return {at(index).offset, at(index).length}; }

  // Whether a token is this keyword, given in lower case, or these symbols.
  bool Is(TokenIndex index, std::string_view spelling) const {
    return index < size_ && std::ranges::equal(
                                text(index), spelling, {},
                                [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
  }
  bool IsAny(TokenIndex index, std::initializer_list<std::string_view> spellings) const {
    return std::ranges::any_of(spellings, [&](std::string_view s) { return Is(index, s); });
  }
  // Whether a SELECT, in any of its forms, may begin with this token.
  bool BeginsSelect(TokenIndex index) const {
    return IsAny(index, {"select", "with", "values", "table", "("});
  }

  // What a kWord, kQuotedName or kString token stands for.
  std::string Unquote(TokenIndex index) const;

  Error SyntaxError(TokenIndex index) const;

 private:
  Tokens(const char* statement, const Token* first, TokenIndex size)
      : statement_(statement), first_(first), size_(size) {}

  const Token& at(TokenIndex index) const { return first_[std::min(index, size_)]; }

  const char* statement_;
  const Token* first_;
  TokenIndex size_;
};

// The refusal of a statement over kMaxStatementBytes.
Error StatementTooLong();
Error TooManyTokens();

}  // namespace weir
