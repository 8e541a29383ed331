#include "stems/joins/stored_rows.h"

#include <array>
#include <utility>

#include "core/columns/packed_row.h"

namespace weir {
namespace {

// After its state, a variable-length cell has a length, and then the contents or their address.
constexpr size_t kInlineBytes = 12;
constexpr size_t kContentsOffset = 1 + sizeof(uint32_t);
// Less than this is not worth compacting.
constexpr size_t kSpareLongBytes = 4096;

RowState StateOf(const char* cell) { return static_cast<RowState>(*cell); }

std::string_view ContentsOf(const char* cell) {
  uint32_t size = 0;
  std::memcpy(&size, cell + 1, sizeof size);
  if (size <= kInlineBytes) return {cell + kContentsOffset, size};
  const char* contents = nullptr;
  std::memcpy(static_cast<void*>(&contents), cell + kContentsOffset, sizeof contents);
  return {contents, size};
}

}  // namespace

StoredRows::StoredRows(std::span<const Type> types, size_t links)
    : types_(types.begin(), types.end()), links_(links) {
  size_t offset = sizeof(Header) + (links * sizeof(Link));
  for (const Type type : types) {
    offsets_.push_back(offset);
    if (IsVariableLength(type.id)) varied_offsets_.push_back(offset);
    offset += IsVariableLength(type.id) ? kContentsOffset + kInlineBytes : 1 + WidthOf(type.id);
  }
  offsets_.push_back(offset);
  stride_ = (offset + alignof(Header) - 1) & ~(alignof(Header) - 1);
}

void StoredRows::Widen(std::span<const Type> types) {
  StoredRows wider(types, links_);
  for (RowId row = 0; row < limit_; ++row) wider.CopyRow(*this, row);
  wider.first_free_ = first_free_;
  wider.size_ = size_;
  *this = std::move(wider);
}

RowId StoredRows::Allocate() {
  ++size_;
  if (first_free_ != kNoRow) return std::exchange(first_free_, header(first_free_).next);
  if (limit_ % kPageRows == 0) {
    pages_.push_back(
        std::make_unique_for_overwrite<char[]>((kPageRows * stride_) + Arena::kPadding));
  }
  return limit_++;
}

void StoredRows::Add(const Changes& changes, RowIndexes rows, std::span<RowId> ids) {
  std::array<char*, kBatchRows> records;
  for (size_t i = 0; i < rows.size(); ++i) {
    ids[i] = Allocate();
    records[i] = Record(ids[i]);
    header(ids[i]) = Header{.intake = changes.owners[rows[i]]};
    for (size_t index = 0; index < links_; ++index) link(ids[i], index) = {};
  }
  for (size_t column = 0; column < types_.size(); ++column) {
    VisitType(types_[column].id,
              [&, values = changes.rows.columns[column], offset = offsets_[column]]<typename T>(T) {
                for (size_t i = 0; i < rows.size(); ++i) {
                  char* cell = records[i] + offset;
                  const RowState state = values.state(rows[i]);
                  *cell = static_cast<char>(state);
                  if constexpr (!VariableLength<T>) {
                    std::memcpy(cell + 1, static_cast<const void*>(&values.Get<T>(rows[i])),
                                WidthOf(kTypeIdOf<T>));
                  } else if (state == RowState::kValue) {
                    SetContents(cell, Datum::Of(values.Get<T>(rows[i])).bytes());
                  }
                }
              });
  }
}

void StoredRows::SetContents(char* cell, std::string_view contents) {
  const auto size = static_cast<uint32_t>(contents.size());
  std::memcpy(cell + 1, &size, sizeof size);
  if (size <= kInlineBytes) {
    contents.copy(cell + kContentsOffset, size);
    return;
  }
  const char* copy = long_values_.Copy(contents).data();
  std::memcpy(cell + kContentsOffset, static_cast<const void*>(&copy), sizeof copy);
  long_bytes_ += size;
}

void StoredRows::Free(RowId row) {
  if (long_bytes_ > 0) freed_long_bytes_ += LongBytesOf(row);
  header(row) = Header{.status = Status::kFree, .next = std::exchange(first_free_, row)};
  --size_;
}

size_t StoredRows::LongBytesOf(RowId row) const {
  size_t bytes = 0;
  for (const uint32_t offset : varied_offsets_) {
    const char* cell = Record(row) + offset;
    if (StateOf(cell) == RowState::kValue && ContentsOf(cell).size() > kInlineBytes)
      bytes += ContentsOf(cell).size();
  }
  return bytes;
}

Datum StoredRows::Get(RowId row, uint32_t column) const {
  const TypeId type = types_[column].id;
  const char* cell = Record(row) + offsets_[column];
  if (StateOf(cell) != RowState::kValue) return Datum::Null(type);
  if (IsVariableLength(type)) return {type, ContentsOf(cell)};
  return {type, {cell + 1, offsets_[column + 1] - offsets_[column] - 1}};
}

Vector StoredRows::Gather(uint32_t column, std::span<const RowId> rows, Arena& arena) const {
  const Type type = types_[column];
  const size_t offset = offsets_[column];
  return VisitType(type.id, [&]<typename T>(T) {
    auto* values = static_cast<T*>(arena.AllocateAligned(rows.size() * sizeof(T)));
    auto* states = arena.Allocate<RowState>(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] == kNoRow) {
        states[i] = RowState::kNull;
        continue;
      }
      const char* cell = Record(rows[i]) + offset;
      states[i] = StateOf(cell);
      if constexpr (!VariableLength<T>) {
        std::memcpy(static_cast<void*>(&values[i]), cell + 1, WidthOf(kTypeIdOf<T>));
      } else if (StateOf(cell) == RowState::kValue) {
        values[i] = T{ContentsOf(cell)};
      }
    }
    return Vector(type, rows.size(), static_cast<void*>(values), states);
  });
}

bool StoredRows::sparse() const {
  if (size_ == 0) return limit_ > kPageRows || long_bytes_ > 0;
  return limit_ > kPageRows + (4 * size_) ||
         2 * freed_long_bytes_ > long_bytes_ + (size_ * stride_) + kSpareLongBytes;
}

std::vector<RowId> StoredRows::Compact() {
  std::vector<RowId> numbers(limit_, kNoRow);
  StoredRows compact(types_, links_);
  for (RowId row = 0; row < limit_; ++row) {
    if (header(row).status == Status::kFree) continue;
    numbers[row] = compact.limit_;
    compact.CopyRow(*this, row);
  }
  *this = std::move(compact);
  return numbers;
}

void StoredRows::CopyRow(const StoredRows& from, RowId row) {
  const RowId copy = Allocate();
  std::memcpy(Record(copy), from.Record(row), from.offsets_.back());
  if (header(copy).status == Status::kFree) return;
  SetNullFrom(copy, from.types_.size());
  for (const uint32_t offset : from.varied_offsets_) {
    const char* cell = from.Record(row) + offset;
    if (StateOf(cell) == RowState::kValue) SetContents(Record(copy) + offset, ContentsOf(cell));
  }
}

void StoredRows::SetNullFrom(RowId row, size_t column) {
  for (; column < types_.size(); ++column)
    Record(row)[offsets_[column]] = static_cast<char>(RowState::kNull);
}

size_t StoredRows::bytes() const {
  return (pages_.size() * kPageRows * stride_) + (pages_.capacity() * sizeof(pages_[0])) +
         long_bytes_;
}

void StoredRows::Save(ByteWriter& out) const {
  out.Write(static_cast<uint32_t>(types_.size()));
  out.Write(limit_);
  out.Write(first_free_);
  std::string values;
  for (RowId row = 0; row < limit_; ++row) {
    out.Write(header(row));
    if (header(row).status == Status::kFree) continue;
    for (size_t index = 0; index < links_; ++index) {
      Link saved = link(row, index);
      saved.landmark = 0;
      out.Write(saved);
    }
    values.clear();
    for (uint32_t column = 0; column < types_.size(); ++column) PackValue(Get(row, column), values);
    out.WriteBytes(values);
  }
}

void StoredRows::Load(ByteReader& in) {
  const auto columns = in.Read<uint32_t>();
  const auto limit = in.Read<RowId>();
  const auto first_free = in.Read<RowId>();
  while (limit_ < limit) {
    const RowId row = Allocate();
    header(row) = in.Read<Header>();
    if (header(row).status == Status::kFree) {
      --size_;
      continue;
    }
    for (size_t index = 0; index < links_; ++index) link(row, index) = in.Read<Link>();
    SetNullFrom(row, 0);
    ByteReader values(in.ReadBytes());
    for (uint32_t column = 0; column < columns; ++column) {
      const Datum value = UnpackValue(types_.at(column).id, values);
      if (value.is_null()) continue;
      char* cell = Record(row) + offsets_[column];
      *cell = static_cast<char>(RowState::kValue);
      if (IsVariableLength(value.type())) {
        SetContents(cell, value.bytes());
      } else {
        value.bytes().copy(cell + 1, value.bytes().size());
      }
    }
  }
  first_free_ = first_free;
}

}  // namespace weir
