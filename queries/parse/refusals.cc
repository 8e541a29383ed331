#include "queries/parse/refusals.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

namespace weir {
namespace {

constexpr std::string_view kFromItems =
    "FROM takes streams, queries, tables, subqueries, VALUES, and functions such as tumble and "
    "unnest";
constexpr std::string_view kNoClock =
    "the only clock is now(), as in WHERE time > now() - interval '5 minutes'";
constexpr std::string_view kConstraints =
    "a column may be NOT NULL or GENERATED ALWAYS AS (...); a table may also have defaults and a "
    "PRIMARY KEY";
constexpr std::string_view kOneValue = "a function returns one value, of the type after RETURNS";

struct Feature {
  std::string_view sign;  // The key of a node or of a field, or the text of a field.
  std::string_view what;
  std::string_view hint;
  // The tree gives few clauses a place. Their keyword is sought from the nearest node with one.
  std::string_view keyword;
  int direction = -1;
};

constexpr Feature kFeatures[] = {
    {"useOp", "ORDER BY with USING", "write ASC or DESC", "using"},
    {"lockingClause", "locking rows", "a stream's rows never change; drop the clause", "for", 1},
    {"intoClause", "SELECT INTO", "name a query with CREATE QUERY name AS SELECT ...", "into"},
    {"recursive", "WITH RECURSIVE", "a WITH item may read only earlier ones", "recursive"},
    {"lateral", "LATERAL before this function", "leave it out: its input cannot read other items",
     "lateral"},
    {"RangeFunction", "this function in FROM", kFromItems},
    {"is_rowsfrom", "ROWS FROM", kFromItems, "rows"},
    {"coldeflist", "a list of column types", "an alias may list only names"},
    {"ordinality", "WITH ORDINALITY on this function", "number rows with row_number() OVER (...)",
     "ordinality", 1},
    {"RangeTableSample", "TABLESAMPLE", "filter on a key, as in id % 100 = 0", "tablesample"},
    {"schemaname", "a name with a schema", "streams have plain names"},
    {"catalogname", "a name with a database", "streams have plain names"},
    {"func_variadic", "VARIADIC", "list the arguments one by one", "variadic", 1},
    {"CollateClause", "COLLATE", "text sorts by code point; lower() ignores case"},
    {"collClause", "COLLATE", "text sorts by code point; lower() ignores case"},
    {"bsval", "a bit string", "use an integer"},
    {"ARRAY_SUBLINK", "ARRAY with a subquery", "write (SELECT array_agg(x) FROM ...)"},
    {"CONSTR_PRIMARY", "PRIMARY KEY", kConstraints},
    {"CONSTR_UNIQUE", "UNIQUE", kConstraints},
    {"CONSTR_CHECK", "CHECK", kConstraints},
    {"CONSTR_FOREIGN", "REFERENCES", kConstraints},
    {"CONSTR_DEFAULT", "DEFAULT", "a missing field is NULL; generate a column with coalesce()"},
    {"CONSTR_IDENTITY", "an identity column", kConstraints},
    {"Constraint", "a constraint on several columns", kConstraints},
    {"TableLikeClause", "LIKE", "list the columns", "like"},
    {"FUNC_PARAM_OUT", "an OUT parameter", kOneValue, "out"},
    {"FUNC_PARAM_INOUT", "an INOUT parameter", kOneValue, "inout"},
    {"FUNC_PARAM_TABLE", "RETURNS TABLE", kOneValue, "table"},
    {"setof", "SETOF", kOneValue, "setof"},
    {"FUNC_PARAM_VARIADIC", "a VARIADIC parameter", "take an array", "variadic"},
    {"defexpr", "a default for a parameter", "add an overload that has fewer parameters"},
};

const Node& Parent(const Node& node) {
  const Node* parent = &node - 1;
  while (parent + parent->size <= &node) --parent;
  return *parent;
}

TokenIndex NearestToken(const Node& node, const ParseTree& tree) {
  for (const Node* at = &node;; at = &Parent(*at)) {
    const TokenIndex token = at->FirstToken();
    if (token != Node::kNoToken) return token;
    if (at == &tree.statement()) return 0;
  }
}

bool IsAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

std::string Upper(std::string_view word) {
  return absl::AsciiStrToUpper({word.data(), word.size()});
}

// USER and its kin are functions without brackets, which is rarely what their writer meant.
Error RefuseValueFunction(const Tokens& tokens, TokenIndex token) {
  const bool clock = tokens.IsAny(
      token, {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"});
  return Unsupported(fmt::format("the SQL function {}", Upper(tokens.text(token))),
                     tokens.place(token),
                     clock ? std::string(kNoClock)
                           : fmt::format("for a column of that name, write \"{}\" in double quotes",
                                         tokens.Unquote(token)));
}

}  // namespace

Error Unsupported(std::string_view what, Place place, std::string_view hint) {
  return Error(sqlstate::kNotSupported, fmt::format("{} is not supported", what))
      .At(place)
      .Hint(std::string(hint.empty() ? "docs/sql.md describes the SQL that Weir runs" : hint));
}

Error Refuse(const Node& node, const ParseTree& tree, const Tokens& tokens) {
  const TokenIndex near = NearestToken(node, tree);
  if (node.key == "SQLValueFunction") return RefuseValueFunction(tokens, near);
  std::optional<Error> rough;
  for (const Feature& feature : kFeatures) {
    if (feature.sign != node.key && feature.sign != node.text) continue;
    for (TokenIndex token = near; token < tokens.size(); token += feature.direction) {
      if (tokens.Is(token, feature.keyword)) {
        return Unsupported(feature.what, tokens.place(token), feature.hint);
      }
    }
    rough = Unsupported(feature.what, tokens.place(near), feature.hint);
  }
  return rough.value_or(Unsupported("this syntax", tokens.place(near)));
}

void RefuseUnread(const ParseTree& tree, const Tokens& tokens) {
  for (const Node& node : tree.statement().subtree()) {
    if (!node.read) throw Refuse(node, tree, tokens);
  }
}

void RefuseForeignJoins(const Tokens& tokens) {
  for (TokenIndex i = 1; i < tokens.size(); ++i) {
    if (!tokens.IsAny(i, {"asof", "semi", "anti", "positional", "paste"}) ||
        !tokens.IsAny(i + 1, {"join", "inner", "left", "right", "full"})) {
      continue;
    }
    // Anywhere else it is the name of a stream or of a column, or an alias that is meant.
    const bool follows_item =
        tokens.kind(i - 1) == Token::Kind::kQuotedName || tokens.Is(i - 1, ")") ||
        (tokens.kind(i - 1) == Token::Kind::kWord &&
         !tokens.IsAny(i - 1, {"from", "join", "as", "on", "and", "or", "not"}));
    if (!follows_item) continue;
    throw Unsupported(fmt::format("{} JOIN", Upper(tokens.text(i))), tokens.place(i),
                      tokens.Is(i, "asof")
                          ? "join within a time bound, and keep the nearest match with DISTINCT ON"
                      : tokens.IsAny(i, {"semi", "anti"}) ? "write WHERE [NOT] EXISTS (SELECT ...)"
                                                          : "join on row_number() OVER (...)");
  }
}

std::optional<Error> RefuseFunction(std::string_view name, Place place) {
  if (IsAmong(name, {"bit_and", "bit_or", "bit_xor", "json_agg", "jsonb_agg", "json_object_agg",
                     "jsonb_object_agg", "corr", "covar_pop", "covar_samp", "regr_slope",
                     "regr_intercept"})) {
    return Unsupported(fmt::format("the aggregate {}()", name), place,
                       "docs/functions.md lists the aggregates");
  }
  if (IsAmong(name, {"clock_timestamp", "statement_timestamp", "transaction_timestamp"})) {
    return Unsupported(fmt::format("{}()", name), place, kNoClock);
  }
  if (IsAmong(name, {"random", "gen_random_uuid"})) {
    return Unsupported(fmt::format("{}()", name), place, "a result may depend only on the row");
  }
  if (name == "regexp_matches") {
    return Unsupported("regexp_matches(), which returns several rows,", place,
                       "test with text ~ 'pattern', or take the first match with regexp_match()");
  }
  return std::nullopt;
}

std::optional<Error> RefuseStatement(const Tokens& tokens, TokenIndex first) {
  const auto refuse = [&](TokenIndex last, std::string_view hint) {
    std::string what = Upper(tokens.text(first));
    if (last != first) what += " " + Upper(tokens.text(last));
    return Unsupported(what, tokens.place(last), hint);
  };
  if (tokens.IsAny(first, {"create", "drop"})) {
    const TokenIndex object = first + (tokens.Is(first + 1, "or") ? 3 : 1);
    if (tokens.kind(object) != Token::Kind::kWord) return std::nullopt;
    return refuse(object, "Weir's objects are STREAM, TABLE, SOURCE, QUERY and FUNCTION");
  }
  if (tokens.Is(first, "alter")) return refuse(first, "use CREATE OR REPLACE QUERY, or DROP");
  if (tokens.IsAny(first, {"copy", "merge"})) {
    return refuse(first, "rows come from a source, from --input, or for a table from INSERT");
  }
  if (tokens.IsAny(first, {"subscribe", "estimate", "progressive", "declare", "fetch"})) {
    return refuse(first, "a plain SELECT gives its results as rows arrive");
  }
  if (tokens.IsAny(first, {"begin", "start", "commit", "rollback", "set", "reset", "show", "grant",
                           "revoke", "prepare", "execute", "call", "do", "comment", "vacuum"})) {
    return refuse(first,
                  "the statements are CREATE, DROP, EXPLAIN, SELECT, INSERT, UPDATE, DELETE and "
                  "TRUNCATE");
  }
  return std::nullopt;
}

}  // namespace weir
