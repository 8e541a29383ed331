#include "eddy/filter/keys.h"

#include <cmath>

#include "core/types/codec.h"
#include "core/types/numeric.h"
#include "core/types/pattern_literals.h"

namespace weir {
namespace {

// Doubles tell apart all decimals of up to 15 digits, away from the ends of their range.
bool FitsDouble(const Numeric& value) {
  constexpr int64_t kLimit = 1'000'000'000'000'000;
  return value.digits() > -kLimit && value.digits() < kLimit && std::abs(value.scale) < 100;
}

// The low byte of an identity key is the length of a short value, or one of these.
constexpr Key kNumbered = 0xFE;
constexpr Key kNoConstant = 0xFF;

bool IsShort(std::string_view identity) { return identity.size() < sizeof(Key); }

std::string_view IdentityOf(Datum value, std::string& buffer) {
  if (value.type() == TypeId::kText) return value.bytes();
  buffer.clear();
  AppendIdentity(value, buffer);
  return buffer;
}

template <typename Out, typename Convert>
const Out* MapValues(const Vector& values, Arena& arena, Convert convert) {
  auto* out = arena.Allocate<Out>(values.size());
  for (uint32_t row = 0; row < values.size(); ++row) {
    out[row] = values.state(row) == RowState::kValue ? convert(row) : Out{};
  }
  return out;
}

const Key* OrderKeys(const Vector& values, Arena& arena) {
  return VisitType(values.type().id, [&]<typename T>(T) -> const Key* {
    if constexpr (OrderKeyed<T>) {
      return MapValues<Key>(values, arena,
                            [&](uint32_t row) { return OrderKeyOf(values.Get<T>(row)); });
    }
    return nullptr;
  });
}

const Key* IdentityKeys(const Vector& values, const Dictionary& dictionary, Arena& arena) {
  if (values.type().id == TypeId::kText) {
    return MapValues<Key>(values, arena,
                          [&](uint32_t row) { return dictionary.Find(values.Get<Text>(row)); });
  }
  std::string buffer;
  return MapValues<Key>(values, arena, [&](uint32_t row) {
    return dictionary.Find(IdentityOf(values.GetDatum(row), buffer));
  });
}

}  // namespace

bool HasOrderKey(TypeId type) {
  return VisitType(type, []<typename T>(T) { return OrderKeyed<T>; });
}

bool OrderKeyIsExact(Type type, Datum constant) {
  switch (type.id) {
    case TypeId::kNumeric:
      return type.modifier != Type::kNoModifier && type.modifier <= 15 &&
             std::abs(type.scale) < 100 && FitsDouble(constant.As<Numeric>());
    case TypeId::kInterval:
      return OrderKey(constant) != 0 && OrderKey(constant) != kMaxKey;
    case TypeId::kText:
    case TypeId::kUuid:
      return false;
    default:
      return HasOrderKey(type.id);
  }
}

Key AddressKey(const Inet& inet, Keying part) {
  if (part == Keying::kAddressForm) return (inet.is_v6 ? Key{256} : Key{0}) + inet.prefix_bits;
  return BigEndianPrefix(&inet.address[part == Keying::kAddressHigh ? 0 : sizeof(Key)],
                         sizeof(Key));
}

Key Dictionary::Acquire(Datum constant) {
  std::string buffer;
  const std::string_view identity = IdentityOf(constant, buffer);
  if (!IsShort(identity)) long_constants_.Acquire(identity, [] { return std::monostate(); });
  return Find(identity);
}

void Dictionary::Release(Key key) { long_constants_.Release(key >> 8); }

bool Dictionary::NeedsRelease(Key key) { return (key & 0xFF) == kNumbered; }

Key Dictionary::Find(std::string_view identity) const {
  if (IsShort(identity)) return BigEndianPrefix(identity.data(), identity.size()) | identity.size();
  const std::optional<uint32_t> id = long_constants_.Find(identity);
  return id ? (Key{*id} << 8) | kNumbered : kNoConstant;
}

KeyColumn MakeKeys(const Vector& values, Keying keying, const Dictionary& dictionary,
                   Arena& arena) {
  auto* states = arena.Allocate<RowState>(values.size());
  for (uint32_t row = 0; row < values.size(); ++row) states[row] = values.state(row);
  switch (keying) {
    case Keying::kOrder:
      return {.states = states, .keys = OrderKeys(values, arena)};
    case Keying::kIdentity:
      return {.states = states, .keys = IdentityKeys(values, dictionary, arena)};
    case Keying::kContents:
      return {.states = states, .texts = MapValues<Text>(values, arena, [&](uint32_t row) {
                                  if (values.type().id == TypeId::kText)
                                    return FoldCase(values.Get<Text>(row), arena);
                                  return arena.Copy(values.GetDatum(row).bytes());
                                })};
    default:
      return {.states = states, .keys = MapValues<Key>(values, arena, [&](uint32_t row) {
                                  return AddressKey(values.Get<Inet>(row), keying);
                                })};
  }
}

}  // namespace weir
