#include "core/columns/packed_row.h"

#include "core/types/codec.h"

namespace weir {
namespace {

void Pack(const Vector& column, uint32_t row, std::string& out) {
  const RowState state = column.state(row);
  if (state == RowState::kValue) {
    PackValue(column.GetDatum(row), out);
  } else {
    out.push_back(static_cast<char>(state));
  }
}

Datum ReadValue(TypeId type, ByteReader& packed) {
  return {type, IsVariableLength(type) ? packed.ReadBytes() : packed.Take(WidthOf(type))};
}

}  // namespace

void PackValue(Datum value, std::string& out) {
  out.push_back(static_cast<char>(value.is_null() ? RowState::kNull : RowState::kValue));
  if (value.is_null()) return;
  if (IsVariableLength(value.type())) {
    ByteWriter(out).WriteBytes(value.bytes());
  } else {
    out += value.bytes();
  }
}

void PackRow(std::span<const Vector> columns, uint32_t row, std::string& out) {
  for (const Vector& column : columns) Pack(column, row, out);
}

void PackKey(std::span<const Vector> columns, uint32_t row, std::string& out) {
  for (const Vector& column : columns) {
    if (KeyIsExact(column.type().id) || column.state(row) != RowState::kValue) {
      Pack(column, row, out);
      continue;
    }
    out.push_back(static_cast<char>(RowState::kValue));
    const size_t length_at = out.size();
    out.append(sizeof(uint32_t), '\0');
    AppendIdentity(column.GetDatum(row), out);
    const auto length = static_cast<uint32_t>(out.size() - length_at - sizeof(uint32_t));
    std::memcpy(&out[length_at], &length, sizeof length);
  }
}

bool KeyIsExact(TypeId type) {
  return type != TypeId::kNumeric && type != TypeId::kFloat32 && type != TypeId::kFloat64 &&
         type != TypeId::kInterval && type != TypeId::kJsonb && type != TypeId::kArray;
}

Datum UnpackValue(TypeId type, ByteReader& packed) {
  return packed.Read<RowState>() == RowState::kValue ? ReadValue(type, packed) : Datum::Null(type);
}

void UnpackRow(ByteReader& packed, std::span<Vector> columns, uint32_t row) {
  for (Vector& column : columns) {
    if (const auto state = packed.Read<RowState>(); state == RowState::kValue) {
      column.Set(row, ReadValue(column.type().id, packed));
    } else {
      column.SetState(row, state);
    }
  }
}

}  // namespace weir
