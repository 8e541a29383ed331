#include "queries/parse/nesting.h"

#include <fmt/core.h>

#include "core/limits.h"

namespace weir {
namespace {

// The inside of a pair of brackets, or of CASE and END: terms, between commas, AND and the like.
struct Level {
  size_t Depth() const { return std::max(deepest_term, operators + deepest_operand); }
  void EndTerm() { *this = {.is_case = is_case, .deepest_term = Depth()}; }

  bool is_case = false;
  size_t deepest_term = 0;
  // Of the current term:
  size_t operators = 0;
  size_t deepest_operand = 0;
  size_t open_betweens = 0;
};

class Gauge {
 public:
  explicit Gauge(const Tokens& tokens) : tokens_(tokens) {}

  void Read(TokenIndex index) {
    const Token::Kind kind = tokens_.kind(index);
    if (kind == Token::Kind::kOperator) ++levels_.back().operators;
    if (kind == Token::Kind::kPunctuation) ReadPunctuation(tokens_.text(index).front());
    // After a dot, even a keyword is a name.
    if (kind == Token::Kind::kWord && !tokens_.Is(index - 1, ".")) ReadWord(index);

    if (levels_.size() - 1 + levels_.back().Depth() > kMaxExpressionDepth) {
      throw Error(sqlstate::kTooComplex,
                  fmt::format("statement is nested more than {} deep", kMaxExpressionDepth))
          .At(tokens_.place(index))
          .Hint("each operator in a chain counts, except AND and OR");
    }
  }

 private:
  void ReadPunctuation(char mark) {
    if (mark == '(' || mark == '[') levels_.emplace_back();
    if (mark == ',') levels_.back().EndTerm();
    if (mark == ')' || mark == ']') {
      while (levels_.back().is_case) Close();  // That CASE was a column's label.
      if (levels_.size() > 1) Close();
    }
  }

  void ReadWord(TokenIndex index) {
    Level& level = levels_.back();
    if (tokens_.Is(index, "and") && level.open_betweens > 0) {
      --level.open_betweens;
    } else if (tokens_.IsAny(index, {"and", "or", "when", "then", "else"})) {
      level.EndTerm();
    } else if (tokens_.IsAny(
                   index, {"not", "is", "isnull", "notnull", "in", "like", "ilike", "similar", "at",
                           "collate", "overlaps", "operator", "between"})) {
      ++level.operators;
      if (tokens_.Is(index, "between")) ++level.open_betweens;
    } else if (tokens_.IsAny(index, {"union", "intersect", "except", "join"})) {
      level.EndTerm();
      if (++parts_ > kMaxBranches) throw TooManyBranches().At(tokens_.place(index));
    } else if (tokens_.Is(index, "case")) {
      levels_.push_back({.is_case = true});
    } else if (level.is_case && tokens_.Is(index, "end")) {
      Close();
    }
  }

  void Close() {
    const size_t depth = levels_.back().Depth() + 1;
    levels_.pop_back();
    levels_.back().deepest_operand = std::max(levels_.back().deepest_operand, depth);
  }

  const Tokens& tokens_;
  std::vector<Level> levels_{1};
  size_t parts_ = 1;
};

}  // namespace

void CheckNesting(const Tokens& tokens) {
  if (tokens.size() <= kMaxExpressionDepth) return;  // Each level takes a token.
  Gauge gauge(tokens);
  for (TokenIndex index = 0; index < tokens.size(); ++index) gauge.Read(index);
}

Error TooManyJoinInputs() {
  return Error(sqlstate::kTooComplex, fmt::format("a join has more than {} inputs", kMaxJoinInputs))
      .Hint("join some of them in a subquery, or in a query of their own");
}

Error TooManyBranches() {
  return Error(sqlstate::kTooComplex, fmt::format("query has more than {} branches", kMaxBranches))
      .Hint("each SELECT of a UNION ALL and each row of VALUES counts, each time that it is used");
}

}  // namespace weir
