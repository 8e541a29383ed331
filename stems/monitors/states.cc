#include "stems/monitors/states.h"

#include <algorithm>
#include <array>

namespace weir::monitors {
namespace {

RowIndexes MayPass(const Seat::Guard& guard, const Vector& column, RowIndexes rows,
                   std::span<Slot> out) {
  size_t count = 0;
  for (const Slot row : rows) {
    out[count] = row;
    count += guard.sign * NumberAt(column, row) < guard.loosest ? 0 : 1;
  }
  return out.first(count);
}

}  // namespace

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

int64_t States::Feed(StateId state, const Seat& seat, const RowStore& store, Entries rows,
                     int diff) {
  std::array<Slot, kBatchRows> slots;
  std::array<Slot, kBatchRows> peaks;
  std::array<StateId, kBatchRows> states;
  const std::span<const int8_t> diffs = diff < 0 ? store.retractions() : std::span<const int8_t>();
  int64_t fed = 0;
  while (!rows.empty()) {
    const Entries some = rows.first(std::min<size_t>(rows.size(), kBatchRows));
    rows = rows.subspan(some.size());
    size_t count = 0;
    for (const Entry& row : some) {
      slots[count] = row.slot;
      count += row.floor >= seat.floor ? 1 : 0;
    }
    std::fill_n(states.begin(), count, state);
    for (const uint32_t aggregate : seat.aggregates) {
      RowIndexes given(slots.data(), count);
      if (seat.peak_column && aggregate == seat.guards.front().aggregate)
        given =
            MayPass(seat.guards.front(), store.batch().columns[*seat.peak_column], given, peaks);
      if (!given.empty())
        columns_[aggregate]->Add(store.batch(), given, {states.data(), given.size()}, diffs);
    }
    fed += static_cast<int64_t>(count);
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
