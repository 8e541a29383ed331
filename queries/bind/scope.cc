#include "queries/bind/scope.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "queries/bind/joins/outer_columns.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

constexpr size_t kMostColumnsInHint = 20;

// The value of the one column whose name passes the test, or null.
template <typename Test>
ExprPtr FindIf(const Scope& scope, const syntax::Expr& column, const Tokens& tokens, Test test) {
  ExprPtr found;
  for (size_t i = 0; i < scope.size(); ++i) {
    if (!test(i)) continue;
    if (found) {
      throw Error(sqlstate::kAmbiguousColumn,
                  fmt::format("column reference \"{}\" is ambiguous", column.name))
          .At(tokens.place(column.token))
          .Hint(scope.tables.size() > 1
                    ? fmt::format("say which item of FROM it is of, as in {}.{}",
                                  scope.tables.back().alias, column.name)
                    : "give the columns different names with AS");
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
               scope.stream == nullptr
                   ? fmt::format("column \"{}\" does not exist", column.name)
                   : fmt::format("{} \"{}\" has no column \"{}\"", KindName(KindOf(*scope.stream)),
                                 scope.stream->name, column.name))
      .At(tokens.place(column.token + (column.qualifier.empty() ? 0 : 2)))
      .Hint(HintForColumn(scope, column, tokens));
}

// The items of a FROM.
std::span<const Scope> TablesOf(const Scope& scope) {
  return scope.tables.empty() ? std::span(&scope, 1) : scope.tables;
}

Error NoSuchTable(const Scope& scope, const syntax::Expr& reference, const Tokens& tokens) {
  std::vector<std::string_view> aliases;
  std::string hint;
  for (const Scope& table : TablesOf(scope)) {
    if (table.alias.empty()) continue;
    aliases.push_back(table.alias);
    if (table.stream != nullptr && table.stream->name == reference.qualifier) {
      hint = fmt::format("here it has the alias \"{}\"", table.alias);
    }
  }
  for (size_t i = 0; i < scope.size(); ++i) {
    if (scope.Name(i) == reference.qualifier) {
      hint = fmt::format("to reach into jsonb, write {}->>'{}'", scope.Name(i), reference.name);
    }
  }
  if (hint.empty()) {
    hint = aliases.empty()
               ? "name a stream with FROM; to read an earlier item, write LATERAL"
               : fmt::format("here, FROM has only \"{}\"", fmt::join(aliases, "\", \""));
  }
  return Error(sqlstate::kUndefinedRelation,
               fmt::format("\"{}\" is not named in FROM", reference.qualifier))
      .At(tokens.place(reference.token))
      .Hint(hint);
}

// The item that a qualifier names, and the scope that has it.
std::pair<const Scope*, const Scope*> FindTable(const Scope& inner, const syntax::Expr& reference,
                                                const Tokens& tokens) {
  for (const Scope* scope = &inner; scope != nullptr; scope = scope->outer) {
    for (const Scope& table : TablesOf(*scope)) {
      if (table.alias == reference.qualifier) return {&table, scope};
    }
  }
  throw NoSuchTable(inner.size() == 0 && inner.outer != nullptr ? *inner.outer : inner, reference,
                    tokens);
}

// A value of `owner`, as `inner` sees it.
ExprPtr SeenFrom(const Scope& inner, const Scope& owner, ExprPtr value) {
  return &inner == &owner ? std::move(value) : AsOuter(value, owner.depth());
}

}  // namespace

bool JoinedColumn::IsNamed(const std::string& name) const {
  return ignores_case ? absl::EqualsIgnoreCase(column->name, name) : column->name == name;
}

std::string Scope::NameOfNumber(uint32_t number) const {
  if (tables.empty()) return Name(number);
  for (const Scope& table : tables) {
    for (size_t i = 0; i < table.size(); ++i) {
      const ExprPtr value = table.Value(i);
      if (value->kind != Expr::Kind::kColumn || value->index != number) continue;
      return table.alias.empty() ? table.Name(i) : fmt::format("{}.{}", table.alias, table.Name(i));
    }
  }
  return "?column?";
}

ExprPtr Scope::Find(const syntax::Expr& column, const Tokens& tokens) const {
  if (!joined.empty()) {
    return FindIf(*this, column, tokens, [&](size_t i) { return joined[i].IsNamed(column.name); });
  }
  ExprPtr found = FindIf(*this, column, tokens, [&](size_t i) { return Name(i) == column.name; });
  if (found || !ignores_case) return found;
  return FindIf(*this, column, tokens,
                [&](size_t i) { return absl::EqualsIgnoreCase(Name(i), column.name); });
}

ExprPtr Scope::Resolve(const syntax::Expr& column, const Tokens& tokens) const {
  if (!column.qualifier.empty()) {
    const auto [table, owner] = FindTable(*this, column, tokens);
    if (ExprPtr value = table->Find(column, tokens))
      return SeenFrom(*this, *owner, std::move(value));
    throw NoSuchColumn(*table, column, tokens);
  }
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    if (ExprPtr value = scope->Find(column, tokens))
      return SeenFrom(*this, *scope, std::move(value));
  }
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    for (const Scope& table : TablesOf(*scope)) {
      if (table.is_value && table.alias == column.name)
        return SeenFrom(*this, *scope, table.Value(0));
    }
  }
  throw NoSuchColumn(size() == 0 && outer != nullptr ? *outer : *this, column, tokens);
}

void Scope::Expand(const syntax::Expr& star, const Tokens& tokens,
                   absl::FunctionRef<void(const std::string&, ExprPtr)> visit) const {
  if (star.qualifier.empty() && alias.empty() && tables.empty()) {
    throw Error(sqlstate::kSyntax, "SELECT * needs a FROM").At(tokens.place(star.token));
  }
  const auto [table, owner] =
      star.qualifier.empty() ? std::pair(this, this) : FindTable(*this, star, tokens);
  for (size_t i = 0; i < table->size(); ++i) {
    if (!table->column(i).hidden) visit(table->Name(i), SeenFrom(*this, *owner, table->Value(i)));
  }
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

}  // namespace weir
