#include "queries/parse/omissions.h"

namespace weir {
namespace {

struct Bracket {
  TokenIndex opening = 0;
  bool holds_select = false;  // If not, a FROM in it belongs to a call such as EXTRACT.
};

bool LacksAlias(const Tokens& tokens, TokenIndex opening, TokenIndex closing) {
  if (!tokens.IsAny(opening - 1, {"from", "join"}) || tokens.Is(opening - 2, "distinct")) {
    return false;
  }
  return closing + 1 == tokens.size() ||
         tokens.IsAny(closing + 1, {")",     ",",      "where",  "union", "intersect", "except",
                                    "group", "having", "window", "order", "limit",     "offset",
                                    "fetch", "for",    "join",   "left",  "right",     "full",
                                    "inner", "cross",  "on",     "using"});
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
      open.back().holds_select = true;
    } else if (tokens.Is(i, "(")) {
      open.push_back({.opening = i});
    } else if (tokens.Is(i, ")") && open.size() > 1) {
      const TokenIndex opening = open.back().opening;
      open.pop_back();
      if (open.back().holds_select && LacksAlias(tokens, opening, i)) {
        insertions.push_back({i, " AS unnamed_subquery"});
      } else if (LacksStored(tokens, opening, i)) {
        insertions.push_back({i, " STORED"});
      }
    }
  }
  return insertions;
}

}  // namespace weir
