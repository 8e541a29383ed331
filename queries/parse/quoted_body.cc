#include "queries/parse/quoted_body.h"

namespace weir {

std::string_view WithoutFinalSemicolons(std::string_view body) {
  size_t end = 0;
  for (Token token = ScanToken(body, 0); token.kind != Token::Kind::kEnd;
       token = ScanToken(body, token.end())) {
    if (token.kind != Token::Kind::kComment && body[token.offset] != ';') end = token.end();
  }
  return body.substr(0, end);
}

Place PlaceInString(Place inner, const Tokens& tokens, TokenIndex token) {
  const std::string_view written = tokens.text(token);
  const Place whole = tokens.place(token);
  if (written.starts_with('$')) {
    return {whole.offset + written.find('$', 1) + 1 + inner.offset, inner.length};
  }
  if (tokens.kind(token) != Token::Kind::kString) return whole;
  const auto skip = [&](size_t at, size_t bytes) {
    for (; bytes > 0; --bytes) at += written[at] == '\'' ? 2 : 1;
    return at;
  };
  const size_t begin = skip(1, inner.offset);
  return {whole.offset + begin, skip(begin, inner.length) - begin};
}

}  // namespace weir
