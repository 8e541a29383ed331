// Spells out parts of a plan as bytes that are equal only for parts that mean the same, which is
// how the plan finds what it can share. The bytes hold addresses, so they never leave the process.
#pragma once

#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "queries/plan.h"

namespace weir {

// An expression, but for the values of its constants.
struct FormOf {
  const Expr& expr;
};

class Identity {
 public:
  explicit Identity(std::string& out) : out_(out) {}

  template <typename... Parts>
  void Add(const Parts&... parts) {
    (Write(parts), ...);
  }

  // A sum of the hashes of the constants so far, which is the same in every process.
  uint64_t constants_hash() const { return constants_hash_; }

 private:
  template <PlainValue T>
  void Write(const T& value) {
    ByteWriter(out_).Write(value);
  }
  template <typename T>
  void Write(const T* address) {
    Write(reinterpret_cast<uintptr_t>(address));
  }
  template <typename T>
  void Write(const std::optional<T>& value) {
    Write(value.has_value());
    if (value) Write(*value);
  }
  template <std::ranges::sized_range Range>
  void Write(const Range& items) {
    Write(static_cast<uint32_t>(std::ranges::size(items)));
    for (const auto& item : items) Write(item);
  }
  void Write(const std::string& text) { ByteWriter(out_).WriteBytes(text); }
  void Write(const Value& value) { Write(value.datum()); }
  void Write(Datum value);
  void Write(FormOf form);
  // The order of the terms of an AND makes no difference.
  void Write(const ExprPtr& expr);
  void Write(const SortKey& key) { Add(key.column, key.descending, key.nulls_first); }
  void Write(const Window& window) { Write(window.ToString()); }
  void Write(const ClockPtr& clock);
  void Write(const Traits& traits) { Add(traits.changes, traits.clocks); }
  void Write(const AggregateCall& call);
  void Write(const OverCall& call);

  std::string& out_;
  uint64_t constants_hash_ = 0;
};

}  // namespace weir
