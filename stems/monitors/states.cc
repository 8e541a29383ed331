#include "stems/monitors/states.h"

#include <algorithm>
#include <array>

namespace weir::monitors {

void States::Follow(const Cells& cells) {
  while (columns_.size() < cells.calls().size()) {
    columns_.push_back(
        Accumulators::Make(cells.calls()[columns_.size()], cells.input(), cells.rows_expire()));
    columns_.back()->Resize(limit_);
  }
}

StateId States::Allocate() {
  if (free_.empty()) {
    for (const auto& column : columns_) column->Resize(limit_ + 1);
    return limit_++;
  }
  const StateId state = free_.back();
  free_.pop_back();
  return state;
}

void States::Free(StateId state) {
  for (const auto& column : columns_) column->Clear({&state, 1});
  free_.push_back(state);
}

size_t States::Feed(StateId state, const AggregateIds& aggregates, const RowStore& store,
                    Entries rows, uint32_t floor, int diff) {
  std::array<Slot, kBatchRows> slots;
  std::array<StateId, kBatchRows> states;
  const std::span<const int8_t> diffs = diff < 0 ? store.retractions() : std::span<const int8_t>();
  size_t fed = 0;
  while (!rows.empty()) {
    const Entries some = rows.first(std::min<size_t>(rows.size(), kBatchRows));
    rows = rows.subspan(some.size());
    size_t count = 0;
    for (const Entry& row : some) {
      slots[count] = row.slot;
      count += row.floor >= floor ? 1 : 0;
    }
    if (count == 0) continue;
    std::fill_n(states.begin(), count, state);
    for (const uint32_t aggregate : aggregates)
      columns_[aggregate]->Add(store.batch(), {slots.data(), count}, {states.data(), count}, diffs);
    fed += count;
  }
  return fed;
}

size_t States::bytes() const {
  size_t bytes = free_.capacity() * sizeof(StateId);
  for (const auto& column : columns_) bytes += column->bytes();
  return bytes;
}

size_t States::BytesOf(StateId state) const {
  size_t bytes = 0;
  for (const auto& column : columns_) bytes += column->BytesOf(state);
  return bytes;
}

void States::Save(StateId state, const AggregateIds& aggregates, ByteWriter& out) const {
  for (const uint32_t aggregate : aggregates) columns_[aggregate]->Save(state, out);
}

StateId States::Load(const AggregateIds& aggregates, ByteReader& in) {
  const StateId state = Allocate();
  for (const uint32_t aggregate : aggregates) columns_[aggregate]->Load(state, in);
  return state;
}

}  // namespace weir::monitors
