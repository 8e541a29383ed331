#include "queries/bind/scope.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "queries/parse/refusals.h"

namespace weir {
namespace {

constexpr size_t kMostColumnsInHint = 20;

// The value of the one column whose name passes the test, or null.
template <typename Test>
ExprPtr FindIf(const Scope& scope, const syntax::Expr& column, const Tokens& tokens, Test test) {
  ExprPtr found;
  for (size_t i = 0; i < scope.size(); ++i) {
    if (!test(scope.Name(i), column.name)) continue;
    if (found) {
      throw Error(sqlstate::kAmbiguousColumn,
                  fmt::format("column reference \"{}\" is ambiguous", column.name))
          .At(tokens.place(column.token))
          .Hint("give the columns different names with AS");
    }
    found = scope.Value(i);
  }
  return found;
}

std::string HintForColumn(const Scope& scope, const syntax::Expr& column, const Tokens& tokens) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < scope.size(); ++i) {
    if (absl::EqualsIgnoreCase(scope.Name(i), column.name)) {
      return fmt::format(
          "did you mean \"{}\"? Letter case counts inside double quotes, and only "
          "there",
          scope.Name(i));
    }
    if (!scope.column(i).hidden) names.emplace_back(scope.Name(i));
  }
  if (std::ranges::any_of(scope.targets, [&](const syntax::Target& target) {
        return target.alias == column.name && target.value.token != column.token;
      })) {
    return "a name given with AS is known only outside its SELECT; repeat the expression";
  }
  if (column.name == "window_start" || column.name == "window_end") {
    return "tumble, hop and session add it, as in FROM tumble(stream, time, interval '1 minute')";
  }
  if (std::string hint = DidYouMean(column.name, names); !hint.empty()) return hint;
  if (tokens.kind(column.token) == Token::Kind::kQuotedName) {
    return "double quotes make a name; a string takes single quotes";
  }
  if (scope.function != nullptr) return "a function sees only its parameters, by name or as $1";
  if (column.name == scope.alias)
    return fmt::format("for all its columns, write {}.*", column.name);
  if (names.empty()) return "name a stream with FROM";
  const bool cut = names.size() > kMostColumnsInHint;
  if (cut) names.resize(kMostColumnsInHint);
  return fmt::format("the columns are {}{}", fmt::join(names, ", "), cut ? ", ..." : "");
}

Error NoSuchColumn(const Scope& scope, const syntax::Expr& column, const Tokens& tokens) {
  return Error(sqlstate::kUndefinedColumn,
               scope.stream == nullptr ? fmt::format("column \"{}\" does not exist", column.name)
                                       : fmt::format("{} \"{}\" has no column \"{}\"",
                                                     scope.stream->is_query ? "query" : "stream",
                                                     scope.stream->name, column.name))
      .At(tokens.place(column.token + (column.qualifier.empty() ? 0 : 2)))
      .Hint(HintForColumn(scope, column, tokens));
}

}  // namespace

ExprPtr Scope::Find(const syntax::Expr& column, const Tokens& tokens) const {
  ExprPtr found = FindIf(*this, column, tokens, std::equal_to<>());
  if (found || !ignores_case) return found;
  return FindIf(*this, column, tokens, absl::EqualsIgnoreCase);
}

ExprPtr Scope::Resolve(const syntax::Expr& column, const Tokens& tokens) const {
  if (!column.qualifier.empty()) {
    const Scope& scope = Qualified(column, tokens);
    if (ExprPtr value = scope.Find(column, tokens)) return value;
    throw NoSuchColumn(scope, column, tokens);
  }
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    if (ExprPtr value = scope->Find(column, tokens)) return value;
  }
  throw NoSuchColumn(alias.empty() && outer != nullptr ? *outer : *this, column, tokens);
}

ExprPtr Scope::Parameter(const syntax::Expr& parameter, const Tokens& tokens) const {
  const Scope& scope = Outermost();
  const Place place = tokens.place(parameter.token);
  if (scope.function == nullptr) {
    throw Unsupported("a parameter", place, "write the value as a literal");
  }
  const std::string_view text = tokens.text(parameter.token);
  size_t number = 0;
  std::from_chars(text.data() + 1, text.data() + text.size(), number);
  if (number >= 1 && number <= scope.size()) return scope.Value(number - 1);
  throw Error(sqlstate::kUndefinedParameter, fmt::format("there is no parameter {:.20}", text))
      .At(place)
      .Hint(fmt::format("parameters count from $1, and the function has {}", scope.size()));
}

const Scope& Scope::Outermost() const {
  const Scope* scope = this;
  while (scope->outer != nullptr) scope = scope->outer;
  return *scope;
}

const Scope& Scope::Qualified(const syntax::Expr& reference, const Tokens& tokens) const {
  if (reference.qualifier.empty()) {
    if (!alias.empty()) return *this;
    throw Error(sqlstate::kSyntax, "SELECT * needs a FROM").At(tokens.place(reference.token));
  }
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    if (scope->alias == reference.qualifier) return *scope;
  }
  std::string hint =
      alias.empty() ? "name a stream with FROM" : fmt::format("here, FROM has only \"{}\"", alias);
  for (size_t i = 0; i < size(); ++i) {
    if (Name(i) == reference.qualifier) {
      hint = fmt::format("to reach into jsonb, write {}->>'{}'", Name(i), reference.name);
    }
  }
  throw Error(sqlstate::kUndefinedRelation,
              fmt::format("\"{}\" is not named in FROM", reference.qualifier))
      .At(tokens.place(reference.token))
      .Hint(hint);
}

}  // namespace weir
