#include "stems/windows/state_pool.h"

#include <algorithm>

namespace weir::windows {

void StatePool::Follow(const Cells& cells) { AddColumns(cells, cells.calls().size()); }

void StatePool::AddRows(const Batch& rows) {
  Grow();
  for (Column& column : columns_) {
    if (column.rows.to.empty()) continue;
    column.states->Add(rows, column.rows.from, column.rows.to, {});
    column.rows.Clear();
  }
}

void StatePool::AddRows(const Batch& rows, StateIds states, std::span<const uint32_t> aggregates) {
  Grow();
  for (const uint32_t aggregate : aggregates) columns_[aggregate].states->Add(rows, {}, states, {});
}

void StatePool::Merge() {
  Grow();
  for (Column& column : columns_) {
    if (column.merges.to.empty()) continue;
    column.states->Merge(*column.states, column.merges.from, column.merges.to);
    column.merges.Clear();
  }
}

void StatePool::Recycle() {
  Merge();
  for (Column& column : columns_) {
    if (column.released.empty()) continue;
    column.states->Clear(column.released);
    column.released.clear();
  }
  free_.insert(free_.end(), released_.begin(), released_.end());
  released_.clear();
}

size_t StatePool::bytes() const {
  size_t ids = free_.capacity() + released_.capacity();
  size_t bytes = columns_.capacity() * sizeof(Column);
  for (const Column& column : columns_) {
    ids += (2 * (column.rows.to.capacity() + column.merges.to.capacity())) +
           column.released.capacity();
    bytes += column.states->bytes();
  }
  return bytes + (ids * sizeof(StateId));
}

size_t StatePool::BytesOf(StateId state) const {
  size_t bytes = 0;
  for (const Column& column : columns_) bytes += column.states->BytesOf(state);
  return bytes;
}

void StatePool::SaveShape(ByteWriter& out) const { out.Write<uint64_t>(columns_.size()); }

void StatePool::LoadShape(const Cells& cells, ByteReader& in) {
  AddColumns(cells, std::min<size_t>(in.Read<uint64_t>(), cells.calls().size()));
}

void StatePool::Save(StateId state, ByteWriter& out) const {
  for (const Column& column : columns_) column.states->Save(state, out);
}

StateId StatePool::Load(ByteReader& in) {
  const StateId state = Allocate();
  Grow();
  for (Column& column : columns_) column.states->Load(state, in);
  return state;
}

void StatePool::AddColumns(const Cells& cells, size_t count) {
  while (columns_.size() < count) {
    columns_.push_back({Accumulators::Make(cells.calls()[columns_.size()], cells.input(), false)});
    columns_.back().states->Resize(size_);
  }
}

void StatePool::Grow() {
  if (size_ >= limit_) return;
  size_ = limit_;
  for (Column& column : columns_) column.states->Resize(size_);
}

}  // namespace weir::windows
