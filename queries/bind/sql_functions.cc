#include "queries/bind/sql_functions.h"

#include <absl/algorithm/container.h>
#include <fmt/core.h>

#include <memory>
#include <utility>
#include <vector>

#include "core/expressions/cast.h"
#include "core/functions/registry.h"
#include "core/limits.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/select/calls.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/type_names.h"
#include "queries/parse/grammar.h"
#include "queries/parse/quoted_body.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

class NoStreams final : public StreamNames {
 public:
  const StreamDefinition* Find(std::string_view /*name*/) override {
    throw Error(sqlstate::kNotSupported, "a function that reads a stream is not supported")
        .Hint("pass the columns that it needs as arguments");
  }
  std::vector<std::string_view> List() const override { return {}; }
};

// As in PostgreSQL, a signature ignores modifiers.
Slot BindSlot(const syntax::TypeName& type, const Tokens& tokens) {
  return {.type = BindType(type, tokens).WithoutModifier()};
}

void RefuseBuiltinName(const std::string& name, Place place) {
  if (Registry::Builtin().Overloads(name).empty() && !FindType(name) && !IsCallAcrossRows(name) &&
      !RefuseFunction(name, place)) {
    return;
  }
  throw Error(sqlstate::kDuplicateFunction,
              fmt::format("\"{}\" is the name of a built-in function", name))
      .At(place)
      .Hint("choose another name");
}

void BindParameters(std::span<const syntax::Parameter> parameters, const Tokens& tokens,
                    SqlFunction& function) {
  if (parameters.size() > kMaxColumns) {
    throw Error(sqlstate::kLimitExceeded, fmt::format("more than {} parameters", kMaxColumns))
        .At(tokens.place(parameters[kMaxColumns].type.token));
  }
  for (const auto& [name, type] : parameters) {
    if (!name.empty() && absl::c_linear_search(function.parameter_names, name)) {
      throw Error(sqlstate::kInvalidFunctionDefinition,
                  fmt::format("parameter \"{}\" is declared twice", name))
          .At(tokens.place(type.token - 1))
          .Hint("give each parameter its own name");
    }
    function.parameter_names.push_back(name);
    function.signature.parameters.push_back(BindSlot(type, tokens));
  }
}

void BindBody(const syntax::Expr& body, Builder& builder, SqlFunction& function) {
  std::vector<ExprPtr> values;
  Schema columns;
  for (const Slot& slot : function.signature.parameters) {
    columns.push_back({.name = function.parameter_names[values.size()], .type = slot.type});
    values.push_back(MakeParameter(values.size(), slot.type));
  }
  const Scope scope{
      .alias = function.name, .columns = columns, .values = values, .function = &function};
  NoStreams streams;
  SelectBinder subqueries(builder, streams);
  ExpressionBinder binder(builder, subqueries, scope, {.name = "the body of a function"});
  const ExprPtr value = builder.Settle(binder.Bind(body));

  const Type declared = function.signature.result.type;
  if (!CanCast(value->type, declared, CastContext::kAssignment)) {
    throw Error(sqlstate::kInvalidFunctionDefinition,
                fmt::format("function is declared to return {}, but its body gives {}",
                            ToString(declared), ToString(value->type)))
        .At(builder.tokens().place(body.token))
        .Hint(fmt::format("change RETURNS, or write a cast, as in (...)::{}", ToString(declared)));
  }
  function.body = builder.Cast(Operand::Of(value, body.token), declared, CastContext::kAssignment);
  function.calls = builder.Calls();
}

void BindQuotedBody(const syntax::Expr& string, const Builder& outer, SqlFunction& function) {
  try {
    std::vector<Token> storage;
    const Tokens tokens = Tokens::Scan(WithoutFinalSemicolons(string.name), storage);
    if (!tokens.BeginsSelect(0)) {
      throw Unsupported("a body that is not a SELECT", tokens.place(0),
                        "write AS $$ SELECT expression $$, or RETURN expression without AS");
    }
    syntax::Expr body{.kind = syntax::Expr::Kind::kSubquery,
                      .select = std::make_unique<syntax::Select>(ParseSelect(tokens))};
    body.token = body.select->token;
    Builder builder(tokens, outer.overloads(), outer.functions());
    BindBody(body, builder, function);
  } catch (const Error& error) {
    throw Error(error.code(), error.what())
        .At(PlaceInString(error.place().value_or(Place{}), outer.tokens(), string.token))
        .Hint(error.hint());
  }
}

}  // namespace

CreateFunction BindCreateFunction(const syntax::FunctionDefinition& definition, Builder& builder) {
  const Tokens& tokens = builder.tokens();
  CreateFunction create{.place = tokens.place(definition.token),
                        .or_replace = definition.or_replace,
                        .function = {.name = definition.name, .strict = definition.strict}};
  RefuseBuiltinName(definition.name, create.place);
  BindParameters(definition.parameters, tokens, create.function);
  create.function.signature.result = BindSlot(definition.result, tokens);
  if (definition.quoted) {
    BindQuotedBody(definition.body, builder, create.function);
  } else {
    BindBody(definition.body, builder, create.function);
  }
  return create;
}

DropFunctions BindDropFunctions(const syntax::DropFunctions& drop, const Tokens& tokens) {
  DropFunctions plan{.if_exists = drop.if_exists};
  for (const syntax::DropFunctions::Target& target : drop.targets) {
    DropFunctions::Target& bound = plan.targets.emplace_back();
    bound.name = {target.name, tokens.place(target.token)};
    if (!target.parameters) continue;
    bound.parameters.emplace();
    for (const syntax::Parameter& parameter : *target.parameters) {
      bound.parameters->push_back(BindSlot(parameter.type, tokens));
    }
  }
  return plan;
}

}  // namespace weir
