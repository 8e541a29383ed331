#include "stems/held/released_rows.h"

#include "core/columns/packed_row.h"

namespace weir {

bool ReleasedRows::Take(TimeQueue& queue, int64_t limit, bool whole_times) {
  rows_.Clear();
  owners_.clear();
  for (; queue.due() < limit; queue.Pop()) {
    const TimeQueue::Item item = queue.front();
    const bool full = owners_.size() >= kBatchRows;
    if (full && (!whole_times || item.time != rows_.note(rows_.limit() - 1))) break;
    rows_.Append(item.row, item.time);
    owners_.push_back(item.owner);
  }
  return !owners_.empty();
}

void ReleasedRows::UnpackKeys(std::span<const Type> key_types) {
  arena_.Reset();
  keys_.size = static_cast<uint32_t>(owners_.size());
  keys_.columns.clear();
  for (const Type type : key_types)
    keys_.columns.push_back(Vector::Allocate(type, keys_.size, arena_));
  for (uint32_t row = 0; row < keys_.size; ++row) {
    ByteReader packed(arena_.Copy(rows_.row(row)));
    UnpackRow(packed, keys_.columns, row);
  }
}

}  // namespace weir
