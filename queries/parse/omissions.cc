#include "queries/parse/omissions.h"

namespace weir {
namespace {

struct Bracket {
  TokenIndex opening = 0;
  bool holds_select = false;  // If not, a FROM in it belongs to a call such as EXTRACT.
  bool in_from = false;
};

bool LacksAlias(const Tokens& tokens, TokenIndex opening, TokenIndex closing) {
  if (!tokens.IsAny(opening - 1, {"from", "join", "lateral", ","}) ||
      tokens.Is(opening - 2, "distinct")) {
    return false;
  }
  return closing + 1 == tokens.size() ||
         tokens.IsAny(closing + 1, {")",     ",",      "where",   "union", "intersect", "except",
                                    "group", "having", "window",  "order", "limit",     "offset",
                                    "fetch", "for",    "join",    "left",  "right",     "full",
                                    "inner", "cross",  "natural", "on",    "using"});
}

bool LacksStored(const Tokens& tokens, TokenIndex opening, TokenIndex closing) {
  return tokens.Is(opening - 3, "generated") && tokens.Is(opening - 2, "always") &&
         tokens.Is(opening - 1, "as") && !tokens.Is(closing + 1, "stored");
}

}  // namespace

std::vector<Insertion> FindOmissions(const Tokens& tokens) {
  std::vector<Insertion> insertions;
  std::vector<Bracket> open(1);
  for (TokenIndex i = 0; i < tokens.size(); ++i) {
    if (tokens.Is(i, "select")) {
      open.back() = {.opening = open.back().opening, .holds_select = true};
    } else if (tokens.Is(i - 1, ".") && tokens.kind(i) == Token::Kind::kWord) {
      continue;  // After a dot, even a keyword is a name.
    } else if (tokens.IsAny(i, {"from", "join"})) {
      open.back().in_from |=
          tokens.Is(i, "join") || (open.back().holds_select && !tokens.Is(i - 1, "distinct"));
    } else if (tokens.IsAny(i, {"where", "group", "having", "window", "order", "limit", "offset",
                                "union", "intersect", "except"})) {
      open.back().in_from = false;
    } else if (tokens.IsAny(i, {"(", "["})) {
      open.push_back({.opening = i});
    } else if (tokens.IsAny(i, {")", "]"}) && open.size() > 1) {
      const TokenIndex opening = open.back().opening;
      open.pop_back();
      if (open.back().in_from && LacksAlias(tokens, opening, i)) {
        insertions.push_back({i, " AS unnamed_subquery"});
      } else if (LacksStored(tokens, opening, i)) {
        insertions.push_back({i, " STORED"});
      }
    }
  }
  return insertions;
}

}  // namespace weir
