#include "queries/tables/constant_select.h"

#include <algorithm>
#include <vector>

#include "queries/bind/rewriting.h"
#include "queries/tables/conditions.h"
#include "stems/joins/unnest.h"

namespace weir {
namespace {

using Take = absl::FunctionRef<void(const Batch&)>;

void ThrowIfError(RowState state) {
  if (!IsError(state)) return;
  const RowErrorText error = Describe(state);
  throw Error(error.code, std::string(error.message));
}

void Project(const Branch& branch, const Batch& input, Take take) {
  Arena arena;
  const std::vector<uint32_t> chosen =
      ChooseRows(TermsOf(branch.filter), input, arena, ThrowIfError);
  if (chosen.empty()) return;
  Batch rows = {static_cast<uint32_t>(chosen.size())};
  for (const ExprPtr& output : branch.outputs) {
    const Vector& column =
        rows.columns.emplace_back(Evaluate(*output, {rows.size, input.columns, chosen}, arena));
    for (uint32_t row = 0; row < rows.size; ++row) ThrowIfError(column.state(row));
  }
  take(rows);
}

}  // namespace

bool IsConstantSelect(std::span<const Branch> branches) {
  return std::ranges::all_of(branches, [](const Branch& branch) {
    const Operation* operation = branch.operation.get();
    if (operation == nullptr) return branch.stream == nullptr;
    return std::holds_alternative<Unnest>(operation->spec) && IsConstantSelect(operation->branches);
  });
}

void RunConstantSelect(std::span<const Branch> branches, Take take) {
  for (const Branch& branch : branches) {
    if (!branch.operation) {
      Project(branch, {.size = 1}, take);
      continue;
    }
    const std::unique_ptr<Expander> unnest = MakeExpander(std::get<Unnest>(branch.operation->spec));
    RunConstantSelect(branch.operation->branches, [&](const Batch& input) {
      const std::vector<MemberId> members(input.size);
      unnest->Expand(
          {input, members}, 0,
          [&](const Batch& rows, RowIndexes /*sources*/) { Project(branch, rows, take); },
          [](MemberId /*member*/, RowState error) { ThrowIfError(error); });
    });
  }
}

}  // namespace weir
