#include "core/columns/packed_row.h"

#include <cstring>

#include "core/types/codec.h"

namespace weir {
namespace {

size_t PackedSize(const Vector& column, uint32_t row) {
  if (column.state(row) != RowState::kValue) return 1;
  return 1 + VisitType(column.type().id, [&]<typename T>(T) {
           const size_t bytes = Datum::Of(column.Get<T>(row)).bytes().size();
           return VariableLength<T> ? sizeof(uint32_t) + bytes : bytes;
         });
}

// Returns where it stopped.
char* Pack(const Vector& column, uint32_t row, char* out) {
  const RowState state = column.state(row);
  *out++ = static_cast<char>(state);
  if (state != RowState::kValue) return out;
  return VisitType(column.type().id, [&]<typename T>(T) {
    const std::string_view bytes = Datum::Of(column.Get<T>(row)).bytes();
    if constexpr (VariableLength<T>) {
      const auto length = static_cast<uint32_t>(bytes.size());
      std::memcpy(out, &length, sizeof length);
      out += sizeof length;
    }
    return out + bytes.copy(out, bytes.size());
  });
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

// Flattened, like UnpackRow, so that a value of fixed length is one move.
[[gnu::flatten]] void PackRow(std::span<const Vector> columns, uint32_t row, std::string& out) {
  size_t size = 0;
  for (const Vector& column : columns) size += PackedSize(column, row);
  out.append(size, '\0');
  char* at = out.data() + out.size() - size;
  for (const Vector& column : columns) at = Pack(column, row, at);
}

void PackKey(std::span<const Vector> columns, uint32_t row, std::string& out) {
  for (const Vector& column : columns) {
    if (KeyIsExact(column.type().id) || column.state(row) != RowState::kValue) {
      PackRow({&column, 1}, row, out);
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

[[gnu::flatten]] void UnpackRow(ByteReader& packed, std::span<Vector> columns, uint32_t row) {
  for (Vector& column : columns) {
    if (const auto state = packed.Read<RowState>(); state == RowState::kValue) {
      VisitType(column.type().id, [&]<typename T>(T) {
        column.Set(row, ReadValue(kTypeIdOf<T>, packed).template As<T>());
      });
    } else {
      column.SetState(row, state);
    }
  }
}

}  // namespace weir
