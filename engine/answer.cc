#include "engine/answer.h"

#include <algorithm>

#include "queries/shared/constant_rows.h"

namespace weir {

Answer Answer::OfPlan(const std::vector<std::string>& lines) {
  Answer answer("explain", {"QUERY PLAN"});
  Vector column = Vector::Allocate(TypeId::kText, lines.size(), answer.arena_);
  for (const std::string& line : lines) column.Set(answer.rows_.size++, answer.arena_.Copy(line));
  answer.rows_.columns = {column};
  return answer;
}

std::optional<Answer> Answer::OfConstantRows(const std::string& query, const SelectPlan& select) {
  if (std::ranges::all_of(select.branches, &Branch::has_input)) return std::nullopt;
  Answer answer(query, select.column_names);
  answer.rows_ = ConstantRows(select.branches, answer.arena_);
  return answer;
}

ResultBatch Answer::results() const {
  ResultBatch batch = {.parts = {{column_names_, rows_}}};
  for (uint32_t row = 0; row < rows_.size; ++row) batch.results.push_back({query_, 0, row});
  return batch;
}

}  // namespace weir
