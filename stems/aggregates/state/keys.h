// How aggregates hold the values that they must remember: as one ordered integer where the type
// allows it, and otherwise as a packed row. The two have the same methods.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "core/columns/sort_key.h"
#include "core/functions/type_lists.h"
#include "stems/change_buffer.h"

namespace weir {

using WordTypes =
    TypeList<bool, int16_t, int32_t, int64_t, float, double, Date, Timestamp, TimestampTz>;

// Calls `visit` with a default value of the type, if it is one of those.
template <typename Visitor>
void VisitWordType(TypeId type, Visitor visit) {
  ForEach(WordTypes{}, [&]<typename T>(T tag) {
    if (type == kTypeIdOf<T>) visit(tag);
  });
}
bool FitsWord(TypeId type);

// Reverses the order of the bits of negative doubles. It is its own inverse.
constexpr int64_t FlipNegative(int64_t bits) {
  return bits ^ ((bits >> 63) & std::numeric_limits<int64_t>::max());
}

// In SQL's order, except that -0 comes before 0.
template <typename T>
int64_t ToWord(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return FlipNegative(std::bit_cast<int64_t>(
        std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : double{value}));
  } else if constexpr (std::is_integral_v<T>) {
    return value;
  } else if constexpr (std::is_same_v<T, Date>) {
    return value.days;
  } else {
    return value.micros;
  }
}

template <typename T>
T FromWord(int64_t word) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::bit_cast<double>(FlipNegative(word)));
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(word);
  } else if constexpr (std::is_same_v<T, Date>) {
    return {static_cast<int32_t>(word)};
  } else {
    return {word};
  }
}

// The values of one column, which are not NULL.
class WordKeys {
 public:
  using Key = int64_t;
  using Rounding = double (*)(double);

  // Doubles go through `round`, if there is one.
  WordKeys(uint32_t column, TypeId type, Rounding round = nullptr)
      : column_(column), type_(type), round_(round) {}

  bool IsNull(const Batch& input, uint32_t row) const {
    return input.columns[column_].state(row) != RowState::kValue;
  }
  bool is_float() const { return type_ == TypeId::kFloat32 || type_ == TypeId::kFloat64; }
  Key Read(const Batch& input, uint32_t row) const;
  static bool Less(Key a, Key b) { return a < b; }
  Datum Result(Key key, Arena& arena) const;
  void AddTo(ChangeBuffer& buffer, Key key) const;

 private:
  uint32_t column_;
  TypeId type_;
  Rounding round_;
};

// The values of any columns, which are its fields.
class RowKeys {
 public:
  using Key = std::string;

  explicit RowKeys(std::span<const Type> input) : input_(input.begin(), input.end()) {}

  // Gives the column's field, which is added after the others if it is new.
  uint32_t Include(const SortKey& key);
  // Which field Result gives. It is the first unless this is called.
  void SetResult(uint32_t field) { result_ = field; }

  const std::vector<SortKey>& fields() const { return fields_; }
  const std::vector<Type>& types() const { return types_; }
  // Whether equal keys always have the same bytes.
  bool exact() const;

  // Of the first field.
  bool IsNull(const Batch& input, uint32_t row) const {
    return input.columns[fields_[0].column].state(row) != RowState::kValue;
  }
  // Valid until the next call.
  const Key& Read(const Batch& input, uint32_t row) const;

  // By the first `fields` fields.
  int Compare(std::string_view a, std::string_view b, size_t fields) const;
  // By all fields, and then by spelling.
  bool Less(std::string_view a, std::string_view b) const;
  // The same for two keys exactly when their fields are equal. Valid until this thread's next call.
  const std::string& Identity(std::string_view key) const;

  // Views the key.
  Datum Field(std::string_view key, uint32_t field) const;
  Datum Result(std::string_view key, Arena& arena) const {
    return Field(key, result_).CopyTo(arena);
  }
  void AddTo(ChangeBuffer& buffer, std::string_view key) const {
    buffer.AddPacked(key, fields_.size());
  }

 private:
  std::vector<Type> input_;
  std::vector<SortKey> fields_;
  std::vector<Type> types_;
  uint32_t result_ = 0;
  mutable Key read_;
};

inline size_t OwnedBytes(int64_t /*key*/) { return 0; }
inline size_t OwnedBytes(const std::string& key) {
  return key.size() > std::string().capacity() ? key.size() + 1 : 0;
}

// For any set of keys with counts.
template <typename Counts>
void SaveCounts(const Counts& counts, ByteWriter& out) {
  counts.ForEach([&]<typename Key>(const Key& key, int64_t count) {
    out.Write(count);
    if constexpr (std::is_same_v<Key, std::string>) {
      out.WriteBytes(key);
    } else {
      out.Write(key);
    }
  });
  out.Write(int64_t{0});
}

template <typename Key, typename Add>
void LoadCounts(ByteReader& in, Add add) {
  while (const auto count = in.Read<int64_t>()) {
    if constexpr (std::is_same_v<Key, std::string>) {
      add(Key(in.ReadBytes()), count);
    } else {
      add(in.Read<Key>(), count);
    }
  }
}

}  // namespace weir
