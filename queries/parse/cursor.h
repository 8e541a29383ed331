// Reads the parts of a statement that are not in PostgreSQL's grammar: its head and its options.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/options.h"
#include "queries/parse/tokens.h"
#include "queries/plan.h"

namespace weir {

// Keywords are given in lower case. What is expected and not found is a syntax error.
class Cursor {
 public:
  explicit Cursor(const Tokens& tokens) : tokens_(tokens) {}

  const Tokens& tokens() const { return tokens_; }
  TokenIndex position() const { return position_; }

  // Moves past these tokens if they all come next.
  bool Accept(std::initializer_list<std::string_view> spellings);
  void Expect(std::string_view spelling);
  void ExpectEnd() const;

  Name ReadName();
  // WITH (key = value, ...), if it comes next.
  Options ReadOptions();
  // From an opening bracket to its partner, both included.
  Tokens ReadBracketed();
  Tokens ReadRest();

  // A syntax error here, with the hint "expected <what>".
  Error Expected(std::string_view what) const;

 private:
  std::string ReadOptionValue();
  std::string ReadEscaped();

  Tokens tokens_;
  TokenIndex position_ = 0;
};

}  // namespace weir
