// The rows that a changing result holds. A change takes constant time, and a distinct row takes
// its packed bytes and about 30 more. Rows are put in order only when they are read.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/columns/sort_key.h"

namespace weir {

class RowBag {
 public:
  // Both must outlive the bag.
  RowBag(std::span<const TypeId> types, std::span<const SortKey> order)
      : types_(types), order_(order) {}

  // Adds a copy of a row that PackRow made, or with a `diff` of -1 takes one away.
  void Change(std::string_view packed, int diff);
  size_t size() const { return size_; }
  size_t bytes() const;

  // A row's values last for the one call.
  using Visit = absl::FunctionRef<void(std::span<const Datum>)>;
  void ForEach(Visit visit) const;
  // Visits the first `limit` rows. Those that tie in the order go by their columns, left to right.
  void ForEachInOrder(size_t limit, Visit visit) const;

 private:
  // One allocation: the number of copies, then the packed row with its length.
  class Entry {
   public:
    explicit Entry(std::string_view packed);

    // Takes what packed() gave.
    static int64_t CopiesOf(std::string_view packed);

    std::string_view packed() const;
    int64_t copies() const { return CopiesOf(packed()); }
    void set_copies(int64_t copies) const;  // They are no part of the key.

   private:
    std::unique_ptr<char[]> bytes_;
  };

  struct ByBytes {
    using is_transparent = void;

    static std::string_view Bytes(std::string_view packed) { return packed; }
    static std::string_view Bytes(const Entry& entry) { return entry.packed(); }
    size_t operator()(const auto& key) const { return absl::Hash<std::string_view>()(Bytes(key)); }
    bool operator()(const auto& a, const auto& b) const { return Bytes(a) == Bytes(b); }
  };

  void Unpack(std::string_view packed, std::vector<Datum>& values) const;

  std::span<const TypeId> types_;
  std::span<const SortKey> order_;
  absl::flat_hash_set<Entry, ByBytes, ByBytes> entries_;
  size_t size_ = 0;
  size_t entry_bytes_ = 0;
};

}  // namespace weir
