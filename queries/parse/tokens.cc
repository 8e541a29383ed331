#include "queries/parse/tokens.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <simdjson.h>
#include <utf8proc.h>

#include "core/limits.h"

namespace weir {
namespace {

using Kind = Token::Kind;

void CheckEncoding(std::string_view text) {
  if (simdjson::validate_utf8(text) && text.find('\0') == std::string_view::npos) return;
  size_t offset = 0;
  while (true) {
    utf8proc_int32_t code_point = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + offset),
                         static_cast<utf8proc_ssize_t>(text.size() - offset), &code_point);
    if (code_point <= 0) break;
    offset += length;
  }
  throw Error(sqlstate::kInvalidEncoding,
              fmt::format("invalid byte 0x{:02x} in SQL text", static_cast<uint8_t>(text[offset])))
      .At(Place{offset, 1})
      .Hint("SQL must be UTF-8, with no NUL");
}

// PostgreSQL would cut a long name short, and so could mistake it for another.
void CheckNameLength(const Tokens& tokens, TokenIndex index) {
  const size_t bytes = tokens.kind(index) == Kind::kEscapedName
                           ? tokens.text(index).size() - std::string_view("U&\"\"").size()
                           : tokens.Unquote(index).size();
  if (bytes <= kMaxNameBytes) return;
  throw Error(sqlstate::kNameTooLong, fmt::format("name is longer than {} bytes", kMaxNameBytes))
      .At(tokens.place(index));
}

void CheckToken(const Tokens& tokens, TokenIndex index) {
  const std::string_view text = tokens.text(index);
  const auto malformed = [&](const std::string& message) {
    return Error(sqlstate::kSyntax, message).At(tokens.place(index));
  };
  switch (tokens.kind(index)) {
    case Kind::kQuotedName:
      if (text.size() == 2) throw malformed("a quoted name cannot be empty");
      [[fallthrough]];
    case Kind::kWord:
    case Kind::kEscapedName:
      if (text.size() > kMaxNameBytes) CheckNameLength(tokens, index);
      break;
    case Kind::kPunctuation:
      if (text == ";") throw tokens.SyntaxError(index).Hint("give one statement at a time");
      break;
    case Kind::kBadNumber:
      throw malformed("trailing junk after a number")
          .Hint("a name that starts with a digit needs double quotes");
    case Kind::kUnterminated:
      throw malformed(text.starts_with('/') ? "unterminated comment" : "unterminated quotes");
    default:
      break;
  }
}

}  // namespace

Tokens Tokens::Scan(std::string_view statement, std::vector<Token>& storage) {
  if (statement.size() > kMaxStatementBytes) throw StatementTooLong();
  CheckEncoding(statement);
  storage.clear();
  size_t offset = 0;
  size_t end = 0;  // Of the last token that is not a comment.
  while (true) {
    // Written in place: a copy of a token would wait for each of its fields to be stored.
    Token& token = storage.emplace_back();
    do {
      token = ScanToken(statement, offset);
      offset = token.end();
    } while (token.kind == Kind::kComment);
    if (token.kind == Kind::kEnd) break;
    end = offset;
    // An INSERT is parsed a value at a time, and the limit holds for each.
    if (storage.size() == kMaxStatementTokens + 1 &&
        !Tokens(statement.data(), storage.data(), 1).Is(0, "insert"))
      throw TooManyTokens().At(Place{token.offset, token.length});
  }
  storage.back().offset = end;
  const Tokens tokens(statement.data(), storage.data(), storage.size() - 1);
  for (TokenIndex index = 0; index < tokens.size(); ++index) CheckToken(tokens, index);
  return tokens;
}

std::string Tokens::Unquote(TokenIndex index) const {
  const std::string_view written = text(index);
  if (kind(index) == Kind::kWord) return absl::AsciiStrToLower({written.data(), written.size()});
  std::string contents;
  for (size_t i = 1; i + 1 < written.size(); i += written[i] == written.front() ? 2 : 1) {
    contents += written[i];
  }
  return contents;
}

Error Tokens::SyntaxError(TokenIndex index) const {
  const std::string_view near = text(index);
  std::string message = "syntax error";
  if (near.empty()) {
    message += " at end of input";
  } else if (near.size() <= kMaxNameBytes) {
    message += fmt::format(" at or near \"{}\"", near);
  }
  return Error(sqlstate::kSyntax, message).At(place(index));
}

Error TooManyTokens() {
  return {sqlstate::kLimitExceeded,
          fmt::format("statement has more than {} tokens", kMaxStatementTokens)};
}

Error StatementTooLong() {
  return Error(sqlstate::kLimitExceeded,
               fmt::format("statement is longer than {} MiB", kMaxStatementBytes >> 20))
      .At(Place{})
      .Hint("is a semicolon or a closing quote missing?");
}

}  // namespace weir
