// What keeps only the first rows of an order: LIMIT, DISTINCT ON, and a bound on a rank.
#pragma once

#include <optional>
#include <span>

#include "queries/bind/expression_binder.h"
#include "queries/bind/stateful/rows.h"

namespace weir {

struct Limit {
  bool KeepsAll() const { return offset == 0 && !count; }

  int64_t offset = 0;
  std::optional<int64_t> count;
  bool with_ties = false;
};

Limit BindLimit(const syntax::SimpleSelect& select, const ExpressionBinder& binder);
// Applies it apart to the rows with each value of the `keys`.
Rows LimitRows(const Rows& rows, std::span<const uint32_t> keys, std::span<const SortKey> order,
               const Limit& limit);

// The first row of each value of the `keys`.
Rows FirstOfEach(const Rows& rows, std::span<const uint32_t> keys, std::span<const SortKey> order);

std::optional<Ranking> RankingOf(const OverCall& call);

// If the branch reads an Over, and its filter bounds one of the ranks there from above, makes it
// read only the top rows, where that gives the same result. Other readers keep the Over.
void KeepOnlyTopRanks(Branch& branch, Builder& builder, TokenIndex token);

}  // namespace weir
