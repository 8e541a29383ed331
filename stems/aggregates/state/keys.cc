#include "stems/aggregates/state/keys.h"

#include <algorithm>

#include "core/columns/packed_row.h"
#include "stems/groups/group_table.h"

namespace weir {

bool FitsWord(TypeId type) {
  bool fits = false;
  VisitWordType(type, [&](auto) { fits = true; });
  return fits;
}

Datum WordKeys::Result(Key key, Arena& arena) const {
  Datum datum;
  VisitWordType(
      type_, [&]<typename T>(T) { datum = Datum::Of(*arena.Allocate<T>(1) = FromWord<T>(key)); });
  return datum;
}

WordKeys::Key WordKeys::Read(const Batch& input, uint32_t row) const {
  const Vector& column = input.columns[column_];
  if (round_ != nullptr) return ToWord(round_(column.Get<double>(row)));
  Key key = 0;
  VisitWordType(type_, [&]<typename T>(T) { key = ToWord(column.Get<T>(row)); });
  return key;
}

void WordKeys::AddTo(ChangeBuffer& buffer, Key key) const {
  VisitWordType(type_, [&]<typename T>(T) { buffer.Add(Datum::Of(FromWord<T>(key))); });
}

uint32_t RowKeys::Include(const SortKey& key) {
  const auto found = std::ranges::find(fields_, key.column, &SortKey::column);
  if (found != fields_.end()) return found - fields_.begin();
  fields_.push_back(key);
  types_.push_back(input_[key.column]);
  return fields_.size() - 1;
}

bool RowKeys::exact() const {
  return std::ranges::all_of(types_, [](Type type) { return KeyIsExact(type.id); });
}

const RowKeys::Key& RowKeys::Read(const Batch& input, uint32_t row) const {
  read_.clear();
  for (const SortKey& field : fields_) PackRow({&input.columns[field.column], 1}, row, read_);
  return read_;
}

int RowKeys::Compare(std::string_view a, std::string_view b, size_t fields) const {
  ByteReader left(a);
  ByteReader right(b);
  for (size_t i = 0; i < fields; ++i) {
    const TypeId type = types_[i].id;
    const int order = weir::Compare(UnpackValue(type, left), UnpackValue(type, right), fields_[i]);
    if (order != 0) return order;
  }
  return 0;
}

bool RowKeys::Less(std::string_view a, std::string_view b) const {
  const int order = Compare(a, b, fields_.size());
  return order != 0 ? order < 0 : a < b;
}

const std::string& RowKeys::Identity(std::string_view key) const {
  thread_local std::string identity;
  KeyIdentity(types_, key, identity);
  return identity;
}

Datum RowKeys::Field(std::string_view key, uint32_t field) const {
  ByteReader reader(key);
  for (uint32_t i = 0; i < field; ++i) UnpackValue(types_[i].id, reader);
  return UnpackValue(types_[field].id, reader);
}

}  // namespace weir
