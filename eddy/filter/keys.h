// Reduces values of every type to 64-bit keys, so that one index and one test serve all types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "core/columns/order_key.h"
#include "core/columns/vector.h"
#include "core/intern_table.h"
#include "eddy/filter/key_ranges.h"

namespace weir {

enum class Keying : uint8_t {
  // If a < b then key(a) <= key(b), and equal values have equal keys.
  kOrder,
  // A value has the key of a constant exactly when it equals that constant.
  kIdentity,
  // The three parts of an inet value: the halves of its address, and its family and prefix length.
  kAddressHigh,
  kAddressLow,
  kAddressForm,
  // No key, but bytes to look for literals in: text with its case folded, an array or jsonb.
  kContents,
};

// The keys of some rows. A key or text means nothing unless its state is kValue.
struct KeyColumn {
  const RowState* states = nullptr;
  const Key* keys = nullptr;
  const Text* texts = nullptr;  // Padded as an arena pads.
};

bool HasOrderKey(TypeId type);
// Whether a value of `type` that has the order key of `constant` must equal it.
bool OrderKeyIsExact(Type type, Datum constant);

Key AddressKey(const Inet& inet, Keying part);

// Gives identity keys. A value of up to seven bytes is its own key; longer constants are numbered,
// and all other values share a key that no constant has.
class Dictionary {
 public:
  // The key stays the constant's until it is released.
  Key Acquire(Datum constant);
  void Release(Key key);
  static bool NeedsRelease(Key key);

  Key Find(std::string_view identity) const;

  size_t size() const { return long_constants_.size(); }

 private:
  InternTable<std::monostate> long_constants_;
};

KeyColumn MakeKeys(const Vector& values, Keying keying, const Dictionary& dictionary, Arena& arena);

}  // namespace weir
