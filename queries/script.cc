#include "queries/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "core/types/unicode.h"
#include "queries/excerpt.h"
#include "queries/parse/lexer.h"
#include "queries/parse/tokens.h"

namespace weir {
namespace {

constexpr size_t kReadBytes = size_t{64} << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

void Script::Position::Advance(std::string_view text) {
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    *this = {.line = line + 1};
    text.remove_prefix(end + 1);
  }
  column += CountCharacters(text);
}

Script::Script(std::string name, std::istream& input) : name_(std::move(name)), input_(input) {}

std::optional<std::string_view> Script::Next() {
  begin_ = next_;
  std::optional<size_t> end;
  while (!(end = FindEnd()) && buffer_.size() - begin_ <= kMaxStatementBytes) Refill();
  if (!end || *end - begin_ > kMaxStatementBytes) throw StatementTooLong();
  next_ = *end;
  if (*end == begin_) return std::nullopt;
  return std::string_view(buffer_).substr(begin_, *end - begin_);
}

std::optional<size_t> Script::FindEnd() {
  bool started = false;
  for (Token token{.offset = static_cast<uint32_t>(begin_)};;) {
    token = (started ? SkimToken : ScanToken)(buffer_, token.end());
    if (!started) begin_ = token.offset;
    const bool semicolon = buffer_[token.offset] == ';';
    if (semicolon && started) return token.offset;
    // A token that touches the end of the buffer may go on beyond it.
    if (token.end() == buffer_.size() && !exhausted_) return std::nullopt;
    if (token.kind == Token::Kind::kEnd) return token.offset;
    started |= !semicolon && token.kind != Token::Kind::kComment;
  }
}

// A long statement is scanned afresh each time, so the buffer doubles to keep the total linear.
void Script::Refill() {
  const bool first = buffer_.empty();
  buffer_position_.Advance(std::string_view(buffer_).substr(0, begin_));
  buffer_.erase(0, std::exchange(begin_, 0));
  const size_t kept = buffer_.size();
  buffer_.resize(kept +
                 std::clamp(kMaxStatementBytes - kept, kReadBytes, std::max(kept, kReadBytes)));
  input_.read(&buffer_[kept], static_cast<std::streamsize>(buffer_.size() - kept));
  buffer_.resize(kept + input_.gcount());
  exhausted_ = input_.eof();
  if (input_.fail() && !exhausted_) throw Error(sqlstate::kIo, "cannot read the script");
  if (first && buffer_.starts_with(kByteOrderMark)) buffer_.erase(0, kByteOrderMark.size());
}

std::string Script::Render(const Error& error) const {
  Place place = error.place().value_or(Place{});
  place.offset = std::min(begin_ + place.offset, buffer_.size());
  if (place.length == 0) place.length = ScanToken(buffer_, place.offset).length;
  Position position = buffer_position_;
  position.Advance(std::string_view(buffer_).substr(0, place.offset));

  const std::string_view statement =
      std::string_view(buffer_).substr(begin_, next_ > begin_ ? next_ - begin_ : std::string::npos);
  place.offset -= begin_;
  // A syntax error quotes the token at its place.
  const bool may_quote_credential = error.code() == sqlstate::kSyntax && error.place() &&
                                    place.offset + place.length > FindCredential(statement);
  std::string text =
      fmt::format("error {} at {}:{}:{}: {}", error.code(), name_, position.line, position.column,
                  may_quote_credential ? "syntax error" : error.what());
  const std::string excerpt = error.place() ? Excerpt(statement, place) : "";
  if (!excerpt.empty()) text += "\n" + excerpt;
  if (!error.hint().empty()) text += "\nhint: " + error.hint();
  return text;
}

}  // namespace weir
