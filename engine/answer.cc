#include "engine/answer.h"

#include <algorithm>

#include "core/error.h"
#include "core/expressions/evaluate.h"

namespace weir {
namespace {

// The result outlives `expr`.
Datum ValueOf(const Expr& expr, Arena& arena) {
  const Vector value = Evaluate(expr, {.size = 1}, arena);
  if (IsError(value.state(0))) {
    const RowErrorText error = Describe(value.state(0));
    throw Error(error.code, std::string(error.message)).At(Place());
  }
  return value.GetDatum(0).CopyTo(arena);
}

}  // namespace

Answer Answer::OfPlan(const std::vector<std::string>& lines) {
  Answer answer("explain", {"QUERY PLAN"});
  Vector column = Vector::Allocate(TypeId::kText, lines.size(), answer.arena_);
  for (const std::string& line : lines) column.Set(answer.rows_.size++, answer.arena_.Copy(line));
  answer.rows_.columns = {column};
  return answer;
}

std::optional<Answer> Answer::OfConstantRows(const std::string& query, const SelectPlan& select) {
  if (std::ranges::all_of(select.branches, &Branch::stream)) return std::nullopt;
  Answer answer(query, select.column_names);
  for (const ExprPtr& output : select.branches.front().outputs) {
    answer.rows_.columns.push_back(
        Vector::Allocate(output->type, select.branches.size(), answer.arena_));
  }
  for (const Branch& branch : select.branches) {
    if (branch.stream != nullptr) continue;
    const Datum wanted = ValueOf(*branch.filter, answer.arena_);
    if (wanted.is_null() || !wanted.As<bool>()) continue;
    for (size_t i = 0; i < branch.outputs.size(); ++i) {
      answer.rows_.columns[i].Set(answer.rows_.size, ValueOf(*branch.outputs[i], answer.arena_));
    }
    ++answer.rows_.size;
  }
  return answer;
}

ResultBatch Answer::results() const {
  ResultBatch batch = {.parts = {{column_names_, rows_}}};
  for (uint32_t row = 0; row < rows_.size; ++row) batch.results.push_back({query_, 0, row});
  return batch;
}

}  // namespace weir
