// Reads the items of FROM.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/limits.h"
#include "queries/parse/nesting.h"
#include "queries/parse/refusals.h"
#include "queries/parse/select_reader.h"

namespace weir {
namespace {

using syntax::Expr;
using syntax::Join;
using syntax::Table;

struct TableFunction {
  std::string_view name;
  Table::Function function;
  size_t fewest_arguments;
  size_t most_arguments;
  std::string_view usage;
};

constexpr TableFunction kTableFunctions[] = {
    {"tumble", Table::Function::kTumble, 3, 4, "tumble(stream, time, size [, zone])"},
    {"hop", Table::Function::kHop, 4, 4, "hop(stream, time, slide, size)"},
    {"session", Table::Function::kSession, 3, kMaxStatementTokens,
     "session(stream, time, gap [, key, ...])"},
    {"changes", Table::Function::kChanges, 1, 1, "changes(query)"},
};

// The JOIN before the right operand, which only brackets and a keyword or two can part from it.
TokenIndex FindJoinWord(const Tokens& tokens, TokenIndex right) {
  TokenIndex token = std::min(right, tokens.size());
  while (token > 0 && !tokens.Is(token, "join")) --token;
  return token;
}

}  // namespace

Table SelectReader::ReadFromItem(const Node& node, size_t depth) {
  const TokenIndex first = node.FirstToken();
  Table table{.token = first == Node::kNoToken ? 0 : first};
  if (node.key == "JoinExpr") {
    if (depth == kMaxJoinInputs) throw TooManyJoinInputs().At(tokens().place(table.token));
    table.join = ReadJoin(node, depth);
  } else if (node.key == "RangeSubselect") {
    table.subquery = ReadNested(node.Get("subquery"));
    table.lateral = node.Find("lateral") != nullptr;
  } else if (node.key == "RangeFunction") {
    table = ReadFunctionInFrom(node);
  } else {
    table.name = Expect(node, "RangeVar").Text("relname");
    node.Accept("relpersistence", "p");
    node.Find("inh");  // No stream has heirs for ONLY to leave out.
  }
  ++reads_[table.name];
  if (const Node* alias = node.Find("alias")) {
    table.alias = alias->Text("aliasname");
    table.column_aliases = ReadNames(alias->Find("colnames"));
    // The brackets around a join were taken for those of a subquery.
    if (table.join && table.alias == syntax::kUnnamedSubquery) table.alias.clear();
  }
  return table;
}

std::unique_ptr<Join> SelectReader::ReadJoin(const Node& node, size_t depth) {
  auto join = std::make_unique<Join>();
  const std::string_view kind = node.Text("jointype");
  join->kind = kind == "JOIN_LEFT"    ? Join::Kind::kLeft
               : kind == "JOIN_RIGHT" ? Join::Kind::kRight
               : kind == "JOIN_FULL"  ? Join::Kind::kFull
                                      : Join::Kind::kInner;
  join->left = ReadFromItem(node.Get("larg").Unwrap(), depth + 1);
  join->right = ReadFromItem(node.Get("rarg").Unwrap(), depth + 1);
  join->token = FindJoinWord(tokens(), join->right.token);
  join->on = ReadOptional(node.Find("quals"));
  join->natural = node.Find("isNatural") != nullptr;
  join->common = ReadNames(node.Find("usingClause"));
  if (const Node* alias = node.Find("join_using_alias"))
    join->common_alias = alias->Text("aliasname");
  return join;
}

Table SelectReader::ReadFunctionInFrom(const Node& node) {
  if (const Node* several = node.Find("is_rowsfrom")) throw Refusal(*several);
  // The call is paired with a list of column definitions, which only ROWS FROM fills.
  const Node& pair = node.Get("functions").Unwrap().Unwrap().Get("items");
  if (pair.Unwrap().Unwrap().key != "FuncCall") throw Refusal(node);
  Table table = ToTable(ReadExpr(pair.Unwrap()));
  for (const Node& part : pair) part.read = true;
  if (table.call) {
    node.Find("lateral");  // Its arguments may read earlier items either way.
    table.ordinality = node.Find("ordinality") != nullptr;
  }
  return table;
}

Table SelectReader::ToTable(Expr expr) const {
  const Place place = tokens().place(expr.token);
  if (expr.kind == Expr::Kind::kColumn && expr.qualifier.empty()) {
    return {.token = expr.token, .name = std::move(expr.name)};
  }
  if (expr.kind == Expr::Kind::kSubquery) {
    return {.token = expr.token, .subquery = std::move(expr.select)};
  }
  if (expr.kind != Expr::Kind::kFunction) {
    throw Error(sqlstate::kSyntax, "the first argument must be the rows to read")
        .At(place)
        .Hint("name a stream, a query or a WITH item, or write a subquery in brackets");
  }
  const auto* function = std::ranges::find(kTableFunctions, expr.name, &TableFunction::name);
  if (function == std::end(kTableFunctions)) {
    Table table{.token = expr.token, .name = expr.name};
    table.call = std::move(expr);
    return table;
  }
  if (expr.clauses || expr.arguments.size() < function->fewest_arguments ||
      expr.arguments.size() > function->most_arguments) {
    throw Error(sqlstate::kUndefinedFunction,
                fmt::format("{} does not take these arguments", expr.name))
        .At(place)
        .Hint(fmt::format("write {}", function->usage));
  }
  auto input = std::make_unique<Table>(ToTable(std::move(expr.arguments.front())));
  expr.arguments.erase(expr.arguments.begin());
  return {.token = expr.token,
          .name = input->name.empty() ? expr.name : input->name,
          .function = function->function,
          .input = std::move(input),
          .arguments = std::move(expr.arguments)};
}

}  // namespace weir
