// The part of Wiring that deals with TableLookup.
//
// One query alone does best to filter first, and to have its whole condition indexed. Many do best
// to share one lookup and let the grouped filter of its output tell them apart. So the first few
// keep their plans, and later ones move to their readers whatever sets them apart.

#include <fmt/format.h>

#include <algorithm>

#include "core/expressions/logic.h"
#include "core/expressions/print.h"
#include "core/expressions/rewrite.h"
#include "queries/shared/identity.h"
#include "queries/shared/wiring.h"
#include "queries/tables/conditions.h"
#include "queries/tables/table_lookup.h"

namespace weir {
namespace {

constexpr size_t kMostUnsharedLookups = 3;

bool HasConstant(const ExprPtr& expr) {
  return expr->kind == Expr::Kind::kConstant || std::ranges::any_of(expr->arguments, HasConstant);
}

ExprPtr AllOf(ExprList terms) { return Connect(Expr::Kind::kAnd, std::move(terms)); }

std::string Describe(const LookupTerms& terms, const StreamDefinition& table) {
  std::vector<std::string> ways;
  for (const ExprPtr& key : terms.table_keys)
    ways.push_back(
        fmt::format("{}{}", ways.empty() ? "a hash of " : "", ToSql(*key, table.schema)));
  if (ways.empty()) return fmt::format("in {} by a filter for each row", table.name);
  const bool filters = !terms.finds_one && !terms.others.empty();
  return fmt::format("in {} by {}{}", table.name, fmt::join(ways, ", "),
                     filters ? ", or if keys repeat much, a filter for each row" : "");
}

}  // namespace

// One query's lookup and its reader, while they are rewritten.
struct Wiring::SharedLookup {
  uint32_t width() const { return operation.input.types.size(); }
  void MoveTermsToReader();
  void MoveInputFilterToReader(Input& input);

  Operation operation;
  TableLookup& spec = std::get<TableLookup>(operation.spec);
  const Stream& table;
  Input& reader;
};

// Pairs that the moved terms would have settled must not raise errors in those that stay.
void Wiring::SharedLookup::MoveTermsToReader() {
  const LookupTerms terms(spec.condition, width(), *table.table);
  const bool has_company =
      table.table.use_count() - 1 >= static_cast<int64_t>(kMostUnsharedLookups);
  if (spec.kind == JoinKind::kSemi && terms.finds_one) spec.kind = JoinKind::kInner;
  if (spec.kind != JoinKind::kInner || !(terms.finds_one || has_company)) return;

  ExprList kept = terms.equalities;
  ExprList moved;
  bool links_sides = !kept.empty();
  for (const ExprPtr& term : terms.others) {
    const std::vector<uint32_t> read = ColumnsReadBy({&term, 1});
    const bool reads_both = !read.empty() && read.front() < width() && read.back() >= width();
    const bool stays =
        !terms.finds_one && (!HasConstant(term) || (reads_both && terms.equalities.empty()));
    (stays ? kept : moved).push_back(term);
    links_sides |= stays && reads_both;
  }
  ExprPtr condition = AllOf(std::move(kept));
  if (moved.empty() || !links_sides || !CannotFail(*condition)) return;

  spec.condition = std::move(condition);
  const auto fetch = [&](const ExprPtr& column) {
    if (column->index < width()) return column;
    const uint32_t of_table = column->index - width();
    const size_t place = std::ranges::find(spec.columns, of_table) - spec.columns.begin();
    if (place == spec.columns.size()) {
      spec.columns.push_back(of_table);
      operation.output.push_back(table.definition.schema[of_table]);
    }
    return MakeColumn(width() + place, column->type);
  };
  reader.filter = AllOf({reader.filter, ReplaceColumns(AllOf(std::move(moved)), fetch)});
}

// The input becomes all rows of its stream, with the columns that the query reads as they are.
void Wiring::SharedLookup::MoveInputFilterToReader(Input& input) {
  if (input.stream == nullptr || input.stream->plan.filters().size() < kMostUnsharedLookups) return;
  // A column of another operator's output may hold an error, which is only for those who read it.
  const OperatorNode* source = input.stream->node;
  if (source != nullptr && !source->joins && !source->expander) return;

  ExprList exprs = input.outputs;
  exprs.push_back(input.filter);
  const std::vector<uint32_t> read = ColumnsReadBy(exprs);
  const auto from_stream = [&](const ExprPtr& column) {
    return MakeColumn(std::ranges::lower_bound(read, column->index) - read.begin(), column->type);
  };
  const auto from_lookup = [&](const ExprPtr& column) {
    return column->index < width()
               ? ReplaceColumns(input.outputs[column->index], from_stream)
               : MakeColumn(column->index - width() + read.size(), column->type);
  };
  ExprPtr condition = ReplaceColumns(spec.condition, from_lookup);
  if (!CannotFail(*condition)) return;

  spec.condition = std::move(condition);
  reader.filter = AllOf(
      {ReplaceColumns(input.filter, from_stream), ReplaceColumns(reader.filter, from_lookup)});
  for (ExprPtr& output : reader.outputs) output = ReplaceColumns(output, from_lookup);

  Schema output;
  input.outputs.clear();
  for (const uint32_t column : read) {
    output.push_back(input.stream->definition.schema[column]);
    input.outputs.push_back(MakeColumn(column, output.back().type));
  }
  output.insert(output.end(), operation.output.begin() + width(), operation.output.end());
  operation.output = std::move(output);
  operation.input.types.clear();
  for (const ExprPtr& column : input.outputs) operation.input.types.push_back(column->type);
  input.filter = MakeBool(true);
  input.filter_with_member = WithMember(input, input.filter);
}

void Wiring::ReadLookup(const Operation& operation, Input& reader) {
  const Stream& table = find_stream_({.name = std::get<TableLookup>(operation.spec).table});
  SharedLookup lookup = {.operation = operation, .table = table, .reader = reader};
  Request request = {lookup.operation, ResolveBranches(operation)};
  lookup.MoveTermsToReader();
  if (request.inputs.size() == 1) lookup.MoveInputFilterToReader(request.inputs.front());

  const TableLookup& spec = lookup.spec;
  const LookupTerms terms(spec.condition, lookup.width(), *table.table);
  request.description = Describe(terms, table.definition);
  std::string shape = "lookup";
  Identity(shape).Add(&table, spec.kind, spec.condition, spec.columns,
                      lookup.operation.input.types);
  JoinExpander(
      request, shape, [&] { return MakeExpander(spec, terms, table.table, graph_.settings()); },
      reader);
  reader.stream->node->looked_up = &table;
}

}  // namespace weir
