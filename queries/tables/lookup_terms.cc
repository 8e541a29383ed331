#include "queries/tables/lookup_terms.h"

#include <algorithm>
#include <array>

#include "core/expressions/rewrite.h"
#include "queries/bind/joins/nulls.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/type_rules.h"
#include "queries/tables/conditions.h"

namespace weir {

LookupTerms::LookupTerms(const ExprPtr& condition, uint32_t width, const Table& table)
    : width(width) {
  const auto reads_only = [width](const ExprPtr& expr, bool input) {
    return expr->reads_row &&
           !ReadsColumn(*expr, [&](uint32_t column) { return (column < width) != input; });
  };
  const auto on_table = [width](const ExprPtr& expr) {
    return ReplaceColumns(expr, [&](const ExprPtr& column) {
      return MakeColumn(column->index - width, column->type);
    });
  };

  // Where no term links the two, as for NOT IN's tests of NULL, the key of each is that its own
  // hold.
  const std::span<const ExprPtr> all = TermsOf(condition);
  std::array<ExprList, 2> own;
  for (const ExprPtr& term : all) {
    if (reads_only(term, true)) {
      own[0].push_back(term);
    } else if (!term->reads_row || reads_only(term, false)) {
      own[1].push_back(on_table(term));
    }
  }
  if (own[0].size() + own[1].size() == all.size()) {
    equalities.assign(all.begin(), all.end());
    input_keys = {OnlyIf(Connect(Expr::Kind::kAnd, own[0]), MakeBool(true))};
    table_keys = {OnlyIf(Connect(Expr::Kind::kAnd, own[1]), MakeBool(true))};
    return;
  }

  std::vector<std::pair<ExprPtr, ExprPtr>> keys;  // Of the table, and of the input.
  for (const ExprPtr& term : all) {
    if (term->IsCallOf("=") && IsSameType(term->arguments[0]->type, term->arguments[1]->type)) {
      const bool input_first = reads_only(term->arguments[0], true);
      const ExprPtr& of_input = term->arguments[input_first ? 0 : 1];
      const ExprPtr& of_table = term->arguments[input_first ? 1 : 0];
      if (reads_only(of_input, true) && reads_only(of_table, false)) {
        equalities.push_back(term);
        keys.emplace_back(on_table(of_table), of_input);
        continue;
      }
    }
    others.push_back(term);
    if (reads_only(term, false)) table_filters.push_back(on_table(term));
  }

  // In one order, so that they find the index of the primary key or of another lookup.
  std::ranges::stable_sort(keys, {}, [](const auto& key) { return ColumnBehind(*key.first); });
  for (auto& [of_table, of_input] : keys) {
    table_keys.push_back(std::move(of_table));
    input_keys.push_back(std::move(of_input));
  }
  finds_one = !table.key().empty() && std::ranges::all_of(table.key(), [&](uint32_t column) {
    return std::ranges::any_of(table_keys,
                               [&](const ExprPtr& key) { return ColumnBehind(*key) == column; });
  });
}

}  // namespace weir
