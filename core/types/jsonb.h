// JSON in a binary form, in which a key is found by binary search and every part of a value is a
// value in its own right. What the functions here return views the bytes that they were given.
// json/builder.h makes values from parts, and describes the bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/arena.h"
#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

// In the order in which they sort.
enum class JsonKind : uint8_t { kNull, kString, kNumber, kBool, kArray, kObject };

// Validates all of `text`, UTF-8 included; it needs no padding. Numbers keep every digit, and the
// last of equal keys wins. Fails with kInvalidJson (also for \u0000), kJsonTooDeep, kOverflow (an
// exponent past kMaxJsonExponent) or kValueTooLarge.
RowResult<Jsonb> ParseJsonb(Text text, Arena& arena);

inline JsonKind KindOf(Jsonb value) { return static_cast<JsonKind>(value.bytes[0]); }
inline bool IsContainer(Jsonb value) { return KindOf(value) >= JsonKind::kArray; }

// Each requires a value of its kind. A number is spelled as PostgreSQL prints it: no exponent.
inline Text StringOf(Jsonb value) { return value.bytes.substr(1); }
inline Text NumberOf(Jsonb value) { return value.bytes.substr(1); }
inline bool BoolOf(Jsonb value) { return value.bytes[1] != 0; }

// The order of an object's members: shorter keys first, then by their bytes.
inline int CompareKeys(Text a, Text b) {
  if (a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
  if (!a.empty() && a[0] != b[0]) return static_cast<uint8_t>(a[0]) - static_cast<uint8_t>(b[0]);
  return a.compare(b);
}

// The elements of an array or the members of an object, counted from 0. A scalar has none.
class JsonItems {
 public:
  explicit JsonItems(Jsonb value);

  uint32_t size() const { return size_; }
  Jsonb value(uint32_t index) const;
  // Only for an object.
  Text key(uint32_t index) const;

 private:
  uint32_t Offset(size_t index) const;

  const char* bytes_;
  const char* table_ = nullptr;
  uint32_t size_ = 0;
  uint8_t width_ = 0;
  bool is_object_;
};

// How many containers deep `value` is.
size_t DepthOf(Jsonb value);

// Empty if `value` is not an object or lacks the key.
std::optional<Jsonb> FindMember(Jsonb value, Text key);

// PostgreSQL's form, with a space after each comma and colon.
void AppendText(Jsonb value, std::string& out);
// With no spaces.
void AppendJson(Jsonb value, std::string& out);
// One item a line, indented. Gives up, returning false, once `out` is over kMaxValueBytes.
bool AppendPretty(Jsonb value, std::string& out);

void AppendIdentity(Jsonb value, std::string& out);
int Compare(Jsonb a, Jsonb b);

}  // namespace weir
