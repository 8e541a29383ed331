#include "queries/tables/row_filters.h"

#include <algorithm>
#include <tuple>

#include "core/expressions/rewrite.h"
#include "queries/tables/conditions.h"

namespace weir {
namespace {

// Testing this many rows with equal keys costs about as much as a probe of a grouped filter.
constexpr size_t kLongestChainsWalked = 8;
// What a filter takes in the index and among the terms, besides its own nodes and constants.
constexpr size_t kIndexBytesPerFilter = 96;

struct Pair {
  uint32_t row;
  RowId match;
  RowState verdict;
};

}  // namespace

RowFilters::RowFilters(ExprPtr condition, const LookupTerms& terms, const Table& table,
                       const HashIndex* hash_index, const StreamSettings& settings)
    : condition_(std::move(condition)),
      width_(terms.width),
      table_filters_(terms.table_filters),
      table_(table),
      hash_index_(hash_index),
      random_route_seed_(settings.random_route_seed),
      in_use_(hash_index == nullptr),
      filters_(settings.merge_limit),
      eddies_(settings.seats) {}

void RowFilters::Join(const Batch& input, size_t seat, JoinedRows& joined) {
  if (must_maintain_) {
    const std::scoped_lock lock(maintaining_);
    if (must_maintain_) Maintain(&input);
    must_maintain_ = false;
  }
  sample_.Offer(input, std::max<size_t>(filters_.size(), 1));

  if (!eddies_[seat]) eddies_[seat] = std::make_unique<Eddy>(filters_, random_route_seed_);
  std::vector<Pair> pairs;
  eddies_[seat]->Route(
      input, [&](std::span<const LineageWord> matches, std::vector<RowFailure>& failures) {
        pairs.clear();
        for (const LineageWord& word : matches) {
          word.ForEachSlot(
              [&](QuerySlot slot) { pairs.push_back({word.row, rows_[slot], RowState::kValue}); });
        }
        for (const RowFailure& failure : failures)
          pairs.push_back({failure.row, rows_[failure.slot], failure.error});
        // Which slots are used again depends on when the index was rebuilt.
        const auto place = [](const Pair& pair) { return std::tuple(pair.row, pair.match); };
        if (!std::ranges::is_sorted(pairs, {}, place)) std::ranges::sort(pairs, {}, place);
        for (const Pair& pair : pairs) table_.rows().Prefetch(pair.match);
        for (const Pair& pair : pairs) joined.Add(pair.row, pair.match, pair.verdict);
      });
}

void RowFilters::Maintain(const Batch* input) {
  filters_.Maintain([&](uint32_t wanted, absl::FunctionRef<void(const Batch&)> take) {
    if (input != nullptr) take(*input);
    if (input == nullptr || input->size < wanted) sample_.ForEach(take);
  });
}

void RowFilters::Add(std::span<const RowId> /*rows*/) {
  in_use_ = in_use_ || hash_index_->crowding() > kLongestChainsWalked;
  if (!in_use_) return;
  const auto first_unseen = static_cast<RowId>(slots_.size());
  slots_.resize(table_.rows().limit(), kNoSlot);
  table_.Scan(first_unseen, [&](std::span<const RowId> rows) { AddFilters(rows); });
  must_maintain_ = true;
}

void RowFilters::AddFilters(std::span<const RowId> rows) {
  Arena arena;
  const Batch batch = table_.Read(rows, arena);
  const std::span<const RowState> verdicts =
      TestTerms(table_filters_, {batch.size, batch.columns}, arena);
  for (uint32_t i = 0; i < batch.size; ++i) {
    if (verdicts[i] == RowState::kNull) continue;
    const QuerySlot slot = filters_.Add(ReplaceColumns(condition_, [&](const ExprPtr& column) {
      if (column->index < width_) return column;
      return MakeConstant(Value(batch.columns[column->index - width_].GetDatum(i)), column->type);
    }));
    if (slot >= rows_.size()) rows_.resize(slot + 1);
    rows_[slot] = rows[i];
    slots_[rows[i]] = slot;
    filter_bytes_ += BytesOf(rows[i]);
  }
}

void RowFilters::Remove(std::span<const RowId> rows) {
  for (const RowId row : rows) {
    if (row >= slots_.size() || slots_[row] == kNoSlot) continue;
    filter_bytes_ -= BytesOf(row);
    filters_.Drop(std::exchange(slots_[row], kNoSlot));
  }
}

void RowFilters::Renumber(std::span<const RowId> numbers) {
  if (!in_use_) return;
  const std::vector<QuerySlot> old =
      std::exchange(slots_, std::vector<QuerySlot>(table_.rows().limit(), kNoSlot));
  for (RowId row = 0; row < old.size(); ++row) {
    if (old[row] == kNoSlot) continue;
    slots_[numbers[row]] = old[row];
    rows_[old[row]] = numbers[row];
  }
  // This frees the filters of removed rows, even while the input is silent.
  Maintain(nullptr);
  must_maintain_ = true;
}

size_t RowFilters::BytesOf(RowId row) const {
  return kIndexBytesPerFilter + (filters_.filter(slots_[row]).size * sizeof(FilterNode)) +
         table_.rows().BytesOf(row);
}

size_t RowFilters::bytes() const {
  return filter_bytes_ + (slots_.capacity() * sizeof(QuerySlot)) +
         (rows_.capacity() * sizeof(RowId));
}

}  // namespace weir
