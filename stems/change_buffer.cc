#include "stems/change_buffer.h"

#include <algorithm>

#include "core/columns/packed_row.h"

namespace weir {
namespace {

// Most calls emit a few rows, and should not pay for a whole batch.
constexpr uint32_t kFirstRows = 128;

}  // namespace

void ChangeBuffer::Begin(MemberId member, int diff) {
  uint32_t& size = changes_.rows.size;
  if (size == capacity_) Flush();
  if (size == 0) Allocate();
  members_[size] = member;
  diffs_[size] = static_cast<int8_t>(diff);
  ++size;
  next_column_ = 0;
}

void ChangeBuffer::Add(Datum value) {
  if (IsVariableLength(value.type())) value = value.CopyTo(arena_);
  changes_.rows.columns[next_column_++].Set(changes_.rows.size - 1, value);
}

void ChangeBuffer::Add(const Vector& column, uint32_t row) {
  if (const RowState state = column.state(row); state == RowState::kValue) {
    Add(column.GetDatum(row));
  } else {
    changes_.rows.columns[next_column_++].SetState(changes_.rows.size - 1, state);
  }
}

void ChangeBuffer::AddPacked(std::string_view packed, size_t count) {
  ByteReader reader(arena_.Copy(packed));
  UnpackRow(reader, std::span(changes_.rows.columns).subspan(next_column_, count),
            changes_.rows.size - 1);
  next_column_ += count;
}

void ChangeBuffer::Flush() {
  uint32_t& size = changes_.rows.size;
  if (size == 0) return;
  for (Vector& column : changes_.rows.columns) column = column.Slice(0, size);
  changes_.owners = {members_, size};
  changes_.diffs = {diffs_, size};
  emit_(changes_);
  size = 0;
}

void ChangeBuffer::Allocate() {
  arena_.Reset();
  capacity_ = std::clamp(capacity_ * 4, kFirstRows, kBatchRows);
  members_ = arena_.Allocate<MemberId>(capacity_);
  diffs_ = arena_.Allocate<int8_t>(capacity_);
  changes_.rows.columns.clear();
  for (const Type type : types_)
    changes_.rows.columns.push_back(Vector::Allocate(type, capacity_, arena_));
}

}  // namespace weir
