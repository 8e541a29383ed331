#include "queries/parse/function_reader.h"

#include <fmt/core.h>

#include <set>
#include <string>
#include <vector>

#include "queries/parse/refusals.h"
#include "queries/sql_function.h"

namespace weir {
namespace {

// Where the name stands in CREATE FUNCTION name and in DROP FUNCTION name.
constexpr TokenIndex kNameToken = 2;

Error Invalid(const std::string& message, Place place, const std::string& hint) {
  return Error(sqlstate::kInvalidFunctionDefinition, message).At(place).Hint(hint);
}

std::string ReadName(const Node& parts, TokenIndex token, const ExpressionReader& reader) {
  if (parts.CountChildren() > 1) {
    throw Unsupported("a name with a schema", reader.tokens().place(token), "leave the schema out");
  }
  return std::string(reader.ReadString(*parts.begin()));
}

std::vector<syntax::Parameter> ReadParameters(const Node* list, ExpressionReader& reader) {
  std::vector<syntax::Parameter> parameters;
  if (list == nullptr) return parameters;
  for (const Node& item : *list) {
    const Node& node = item.Unwrap();
    if (!node.Accept("mode", "FUNC_PARAM_DEFAULT")) node.Accept("mode", "FUNC_PARAM_IN");
    parameters.push_back({std::string(node.Text("name")), reader.ReadType(node.Get("argType"))});
  }
  return parameters;
}

void ReadOption(const Node& option, const ExpressionReader& reader,
                syntax::FunctionDefinition& function) {
  const Tokens& tokens = reader.tokens();
  const std::string_view name = option.Text("defname");
  const Place value_place = tokens.place(option.token + 1);
  if (name == "language") {
    if (const std::string_view language = reader.ReadString(option.Get("arg")); language != "sql") {
      throw Unsupported(fmt::format("language \"{}\"", language), value_place,
                        "write the function as one expression, in LANGUAGE sql");
    }
  } else if (name == "as") {
    const Node& strings = option.Get("arg").Unwrap().Get("items");
    if (strings.CountChildren() > 1) {
      throw Invalid("AS takes one string", value_place, "write AS $$ SELECT expression $$");
    }
    function.quoted = true;
    function.body = {.kind = syntax::Expr::Kind::kString,
                     .token = option.token + 1,
                     .name = std::string(reader.ReadString(*strings.begin()))};
  } else if (name == "strict") {
    function.strict = !tokens.Is(option.token, "called");
  } else if (name == "parallel") {
    const std::string_view level = reader.ReadString(option.Get("arg"));
    if (level != "safe" && level != "restricted" && level != "unsafe") {
      throw tokens.SyntaxError(option.token + 1).Hint("expected SAFE, RESTRICTED or UNSAFE");
    }
  } else if (name != "volatility") {  // Every body depends only on its arguments.
    throw Unsupported("this option of a function", tokens.place(option.token),
                      "the options are LANGUAGE, IMMUTABLE, STABLE, VOLATILE, STRICT, "
                      "RETURNS NULL ON NULL INPUT, CALLED ON NULL INPUT and PARALLEL");
  }
  option.Ignore();
}

// Returns the names of those that were given.
std::set<std::string_view> ReadOptions(const Node* list, const ExpressionReader& reader,
                                       syntax::FunctionDefinition& function) {
  std::set<std::string_view> given;
  if (list == nullptr) return given;
  for (const Node& item : *list) {
    const Node& option = item.Unwrap();
    if (!given.insert(option.Text("defname")).second) {
      throw Error(sqlstate::kSyntax, "conflicting or redundant options")
          .At(reader.tokens().place(option.token))
          .Hint("keep one of them");
    }
    ReadOption(option, reader, function);
  }
  return given;
}

}  // namespace

syntax::FunctionDefinition ReadCreateFunction(const ParseTree& tree, ExpressionReader& reader) {
  const Node& node = tree.statement();
  syntax::FunctionDefinition function{.or_replace = node.Find("replace") != nullptr};
  function.token = kNameToken + (function.or_replace ? 2 : 0);
  function.name = ReadName(node.Get("funcname"), function.token, reader);
  function.parameters = ReadParameters(node.Find("parameters"), reader);
  const Node* result = node.Find("returnType");
  if (result != nullptr) function.result = reader.ReadType(*result);
  const std::set<std::string_view> options = ReadOptions(node.Find("options"), reader, function);
  const Node* returned = node.Find("sql_body");
  if (returned != nullptr) {
    function.body =
        reader.ReadExpr(reader.Expect(returned->Unwrap(), "ReturnStmt").Get("returnval"));
  }
  RefuseUnread(tree, reader.tokens());

  const Place place = reader.tokens().place(function.token);
  if (result == nullptr) {
    throw Invalid("function has no return type", place, "write RETURNS type after the parameters");
  }
  if (function.quoted == (returned != nullptr)) {
    throw Invalid("function must have one body", place,
                  "write either AS $$ SELECT expression $$ or RETURN expression");
  }
  if (function.quoted && !options.contains("language")) {
    throw Invalid("function has no language", place, "add LANGUAGE sql");
  }
  return function;
}

syntax::DropFunctions ReadDropFunctions(const ParseTree& tree, ExpressionReader& reader) {
  const Node& node = tree.statement();
  const Tokens& tokens = reader.tokens();
  node.Accept("removeType", "OBJECT_FUNCTION");
  if (!node.Accept("behavior", "DROP_RESTRICT")) {
    throw Unsupported("DROP FUNCTION with CASCADE", tokens.place(tokens.size() - 1),
                      "drop what uses the function first");
  }
  syntax::DropFunctions drop{.if_exists = node.Find("missing_ok") != nullptr};
  TokenIndex token = kNameToken + (drop.if_exists ? 2 : 0);
  for (const Node& item : node.Get("objects")) {
    const Node& object = item.Unwrap();
    syntax::DropFunctions::Target& target = drop.targets.emplace_back();
    target.token = token;
    target.name = ReadName(object.Get("objname"), token, reader);
    if (object.Find("args_unspecified") == nullptr) {
      target.parameters = ReadParameters(object.Find("objfuncargs"), reader);
    }
    if (const Node* types = object.Find("objargs")) types->Ignore();  // The same types again.
    // The tree gives a name no place. The next follows a comma that is outside any brackets.
    for (int depth = 0; token < tokens.size() && (depth > 0 || !tokens.Is(token, ",")); ++token) {
      depth += (tokens.Is(token, "(") ? 1 : 0) - (tokens.Is(token, ")") ? 1 : 0);
    }
    ++token;
  }
  RefuseUnread(tree, tokens);
  return drop;
}

}  // namespace weir
