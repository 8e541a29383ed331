#include "queries/bind/select/set_functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "queries/bind/select/select_binder.h"
#include "queries/bind/stateful/operations.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

struct SetFunction {
  std::string_view name;
  std::string_view array;   // The function that gives its last column as an array.
  std::string_view column;  // Empty if the alias names it.
  bool has_keys = false;    // They are its first column.
};

constexpr SetFunction kSetFunctions[] = {
    {"unnest"},
    {"generate_series", "generate_series"},
    {"jsonb_array_elements", "jsonb_array_elements", "value"},
    {"jsonb_array_elements_text", "jsonb_array_elements_text", "value"},
    {"jsonb_each", "jsonb_each", "value", true},
    {"jsonb_each_text", "jsonb_each_text", "value", true},
    {"jsonb_object_keys", "jsonb_object_keys"},
    {"regexp_split_to_table", "regexp_split_to_array"},
    {"string_to_table", "string_to_array"},
};

const SetFunction* FindSetFunction(std::string_view name) {
  const auto* function = std::ranges::find(kSetFunctions, name, &SetFunction::name);
  return function == std::end(kSetFunctions) ? nullptr : function;
}

ExprList ArraysToUnnest(const syntax::Expr& call, const Operands& arguments, const Tokens& tokens) {
  const auto refuse = [&](TokenIndex token, std::string_view hint) {
    return Error(sqlstate::kUndefinedFunction, "unnest takes arrays")
        .At(tokens.place(token))
        .Hint(std::string(hint));
  };
  if (arguments.empty()) throw refuse(call.token, "write unnest(array)");
  ExprList arrays;
  for (const Operand& argument : arguments) {
    if (argument.type.id != TypeId::kArray) {
      throw refuse(argument.token, argument.type.id == TypeId::kJsonb
                                       ? "for a JSON array, use jsonb_array_elements"
                                       : "write ARRAY[a, b], or a cast such as '{a,b}'::text[]");
    }
    arrays.push_back(argument.expr);
  }
  return arrays;
}

ExprList BindArrays(const SetFunction& function, const syntax::Expr& call,
                    ExpressionBinder& binder) {
  Builder& builder = binder.builder();
  if (call.clauses) {
    throw Error(sqlstate::kWrongObjectType,
                fmt::format("{} is neither an aggregate nor a window function", call.name))
        .At(binder.PlaceOf(call));
  }
  const Operands arguments = binder.BindAll(call.arguments);
  if (function.array.empty()) return ArraysToUnnest(call, arguments, builder.tokens());
  ExprList arrays = {builder.Call(function.array, arguments, call.token)};
  if (function.has_keys) {
    arrays.insert(arrays.begin(), builder.Call("jsonb_object_keys", arguments, call.token));
  }
  return arrays;
}

}  // namespace

bool IsSetFunction(std::string_view name) { return FindSetFunction(name) != nullptr; }

ExprPtr BindSetCall(const syntax::Expr& call, ExpressionBinder& binder) {
  const ExprList arrays = BindArrays(*FindSetFunction(call.name), call, binder);
  if (arrays.size() == 1) return arrays.front();
  throw Unsupported(fmt::format("{}() with several columns in a select list", call.name),
                    binder.PlaceOf(call), fmt::format("write FROM ..., {}(...)", call.name));
}

Relation BindSetTable(const syntax::Table& table, SelectBinder& selects, const Scope* outer) {
  Builder& builder = selects.builder();
  const SetFunction* function = FindSetFunction(table.name);
  if (function == nullptr) {
    throw Unsupported(fmt::format("{}() in FROM", table.name), builder.tokens().place(table.token),
                      "FROM takes tumble, hop, session, changes, unnest and the other functions "
                      "that docs/sql.md lists");
  }
  const Scope scope{.outer = outer};
  ExpressionBinder binder(builder, selects, scope, {.name = "FROM"});
  const ExprList arrays = BindArrays(*function, *table.call, binder);

  Relation relation;
  Unnest spec;
  std::vector<ExprPtr> outputs;
  for (const ExprPtr& array : arrays) {
    outputs.push_back(MakeColumn(arrays.size() + outputs.size(), array->type.Element()));
    spec.arrays.push_back(spec.arrays.size());
    relation.names.emplace_back(!function->column.empty()                    ? function->column
                                : arrays.size() == 1 && !table.alias.empty() ? table.alias
                                                                             : function->name);
  }
  if (function->has_keys) relation.names.front() = "key";
  if (table.ordinality) {
    outputs.push_back(MakeColumn(2 * arrays.size(), TypeId::kInt64));
    relation.names.emplace_back("ordinality");
  }
  const Rows once(nullptr, builder, table.token);
  relation.branches = {Read(MakeOperation(once.Project({arrays.begin(), arrays.end()}), 0,
                                          std::move(spec), builder, table.token),
                            std::move(outputs))};
  return relation;
}

void ExpandSets(Side& side, std::vector<BoundSet> sets) {
  while (!sets.empty()) {
    ColumnSet waiting;
    for (const BoundSet& set : sets) waiting.Add(set.column);
    const auto ready = std::ranges::stable_partition(
        sets, [&](const BoundSet& set) { return ColumnSet::ReadBy(*set.array).Meets(waiting); });
    for (const BoundSet& set : ready) side.SettleFor(ColumnSet::ReadBy(*set.array));

    InputColumns intake(side.rows, ready.front().token);
    Unnest spec;
    std::vector<uint32_t> columns;
    for (const BoundSet& set : ready) {
      spec.arrays.push_back(intake.Add(set.array));
      columns.push_back(set.column);
      side.columns.Add(set.column);
    }
    side.rows = intake.PassThrough(std::move(spec), columns);
    sets.erase(ready.begin(), ready.end());
  }
}

}  // namespace weir
