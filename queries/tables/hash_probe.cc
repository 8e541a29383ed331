#include "queries/tables/hash_probe.h"

#include <algorithm>
#include <array>

#include "core/expressions/rewrite.h"
#include "queries/tables/conditions.h"

namespace weir {

HashProbe::HashProbe(const LookupTerms& terms, Table& table)
    : table_(table),
      index_(table.IndexOn(terms.table_keys)),
      input_keys_(terms.input_keys),
      terms_(terms.equalities) {
  terms_.insert(terms_.end(), terms.others.begin(), terms.others.end());
  columns_read_ = ColumnsReadBy(terms_);
}

void HashProbe::Join(const Batch& input, Arena& arena, JoinedRows& joined) const {
  if (table_.size() == 0) return;
  arena.Reset();
  std::vector<Vector> keys;
  for (const ExprPtr& key : input_keys_)
    keys.push_back(Evaluate(*key, {input.size, input.columns}, arena));
  std::array<HashIndex::Hash, kBatchRows> hashes;
  index_->HashKeys(keys, std::span(hashes).first(input.size));

  std::array<HashIndex::Chain, kBatchRows> chains;
  std::array<RowState, kBatchRows> key_failures{};
  for (uint32_t row = 0; row < input.size; ++row) {
    if (hashes[row] == HashIndex::kFailedKey) {
      for (const Vector& key : keys)
        key_failures[row] = std::max(key_failures[row], key.state(row));
      continue;
    }
    chains[row] = index_->Find(hashes[row]);
    if (chains[row].first != kNoRow) table_.rows().Prefetch(chains[row].first);
  }
  if (!joined.shows_pairs()) StopAtFirstMatches(input, std::span(chains).first(input.size), arena);

  std::array<uint32_t, kBatchRows> rows;
  std::array<RowId, kBatchRows> candidates;
  size_t count = 0;
  const auto flush = [&] {
    if (count == 0) return;
    const std::span<const RowState> verdicts =
        Test(input, {rows.data(), count}, {candidates.data(), count}, arena);
    for (size_t i = 0; i < count; ++i) {
      if (verdicts[i] != RowState::kNull) joined.Add(rows[i], candidates[i], verdicts[i]);
    }
    count = 0;
  };
  const auto walk = [&](uint32_t row, HashIndex::Chain chain) {
    for (RowId at = chain.first; at != kNoRow; at = chain.has_more ? index_->Next(at) : kNoRow) {
      rows[count] = row;
      candidates[count] = at;
      if (++count == kBatchRows) flush();
    }
  };
  // Rows of the table whose keys fail might have matched anything.
  const HashIndex::Chain failed = index_->Find(HashIndex::kFailedKey);
  for (uint32_t row = 0; row < input.size; ++row) {
    if (hashes[row] == HashIndex::kFailedKey) {
      flush();
      joined.Add(row, kNoRow, key_failures[row]);
    } else if (hashes[row] != HashIndex::kNullKey) {
      walk(row, chains[row]);
      walk(row, failed);
    }
  }
  flush();
}

void HashProbe::StopAtFirstMatches(const Batch& input, std::span<HashIndex::Chain> chains,
                                   Arena& arena) const {
  std::vector<uint32_t> rows;
  std::vector<RowId> firsts;
  for (uint32_t row = 0; row < chains.size(); ++row) {
    if (!chains[row].has_more) continue;
    rows.push_back(row);
    firsts.push_back(chains[row].first);
  }
  if (rows.empty()) return;
  const std::span<const RowState> verdicts = Test(input, rows, firsts, arena);
  for (size_t i = 0; i < rows.size(); ++i)
    chains[rows[i]].has_more = verdicts[i] != RowState::kValue;
}

std::span<const RowState> HashProbe::Test(const Batch& input, RowIndexes rows,
                                          std::span<const RowId> candidates, Arena& arena) const {
  arena.Reset();
  const size_t width = input.columns.size();
  const bool all = AreAllRows(rows, input.size);
  std::vector<Vector> columns(columns_read_.empty() ? 0 : columns_read_.back() + 1);
  for (const uint32_t column : columns_read_) {
    if (column >= width) {
      columns[column] = table_.rows().Gather(column - width, candidates, arena);
    } else {
      columns[column] = all ? input.columns[column] : input.columns[column].Gather(rows, arena);
    }
  }
  return TestTerms(terms_, {static_cast<uint32_t>(rows.size()), columns}, arena);
}

}  // namespace weir
