#include "stems/held/row_order.h"

#include <algorithm>
#include <limits>

#include "core/columns/order_key.h"
#include "core/types/numeric.h"

namespace weir {
namespace {

using Prefix = RowOrder::Prefix;

// Two values for which this holds are equal if their prefixes are.
template <typename T>
bool FitsPrefix(const T& value) {
  if constexpr (std::is_same_v<T, Numeric>) {
    constexpr int kDigits = std::numeric_limits<double>::digits10;
    return IsFinite(value) && value.scale <= kDigits && Magnitude(value) < kPowersOfTen[kDigits];
  } else if constexpr (std::is_same_v<T, Text>) {
    return value.size() <= sizeof(Prefix);
  } else {
    return std::is_arithmetic_v<T> || std::is_same_v<T, Date> || AnyTimestamp<T>;
  }
}

}  // namespace

RowLayout::RowLayout(std::span<const Type> types) {
  for (const Type type : types) {
    columns_.push_back(
        {type.id, IsVariableLength(type.id) ? 0 : static_cast<uint32_t>(WidthOf(type.id))});
  }
}

RowOrder::RowOrder(std::span<const Type> types, uint32_t keys, std::span<const SortKey> order,
                   bool total)
    : layout_(types) {
  for (const SortKey& key : order) {
    if (key.column >= keys) order_.push_back(key);
  }
  leading_ = order_;
  for (uint32_t column = keys; total && column < types.size() && leading_.size() < 2; ++column) {
    if (leading_.empty() || leading_.front().column != column) leading_.push_back({column});
  }
}

RowOrder::Digest RowOrder::DigestOf(std::string_view row) const {
  if (leading_.empty()) return {};
  const Datum value = layout_.At(row, leading_[0].column);
  const Prefix first = OrderKey(value, leading_[0]);
  if (value.is_null() || !value.Visit([](const auto& typed) { return FitsPrefix(typed); })) {
    return {first, 0};
  }
  if (leading_.size() == 1) return {first, 1};
  return {first, OrderKey(layout_.At(row, leading_[1].column), leading_[1]) | 1};
}

void RowOrder::PrefixesOf(const Batch& rows, std::span<Prefix> prefixes) const {
  if (leading_.empty()) {
    std::ranges::fill(prefixes, 0);
    return;
  }
  const SortKey key = leading_.front();
  const Vector column = rows.columns[key.column];
  VisitType(column.type().id, [&]<typename T>(T) {
    for (uint32_t row = 0; row < prefixes.size(); ++row) {
      prefixes[row] = column.state(row) == RowState::kValue ? OrderKey(column.Get<T>(row), key)
                                                            : OrderKeyOfNull(key);
    }
  });
}

int RowOrder::Compare(std::string_view a, std::string_view b) const {
  for (const SortKey& key : order_) {
    const int sign = weir::Compare(layout_.At(a, key.column), layout_.At(b, key.column), key);
    if (sign != 0) return sign;
  }
  return 0;
}

int RowOrder::BreakTie(std::string_view a, std::string_view b) const {
  const int spelling = a.compare(b);
  if (spelling == 0) return 0;
  const char* in_a = a.data();
  const char* in_b = b.data();
  for (size_t column = 0; column < layout_.size(); ++column) {
    const int sign = weir::Compare(layout_.Read(column, in_a), layout_.Read(column, in_b), {});
    if (sign != 0) return sign;
  }
  return spelling;
}

}  // namespace weir
