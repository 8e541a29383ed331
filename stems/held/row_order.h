// Reads and orders rows while they are packed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "core/columns/sort_key.h"
#include "core/types/datum.h"

namespace weir {

// Finds the columns of what PackRow gave.
class RowLayout {
 public:
  explicit RowLayout(std::span<const Type> types);

  size_t size() const { return columns_.size(); }
  // The first `count` columns.
  std::string_view Head(std::string_view row, size_t count) const {
    const char* at = row.data();
    for (size_t column = 0; column < count; ++column) Read(column, at);
    return {row.data(), at};
  }
  Datum At(std::string_view row, size_t column) const {
    const char* at = row.data() + Head(row, column).size();
    return Read(column, at);
  }
  // Reads the value at `at`, and moves past it.
  Datum Read(size_t column, const char*& at) const {
    auto [type, width] = columns_[column];
    if (static_cast<RowState>(*at++) != RowState::kValue) return Datum::Null(type);
    if (width == 0) {
      std::memcpy(&width, at, sizeof width);
      at += sizeof width;
    }
    at += width;
    return {type, {at - width, width}};
  }

 private:
  struct Shape {
    TypeId type;
    uint32_t width;  // 0 if it varies.
  };

  std::vector<Shape> columns_;
};

// The order of rows that have equal keys. Comparisons are negative if `a` comes first.
class RowOrder {
 public:
  // Settles most comparisons: the row with the lower prefix comes first.
  using Prefix = uint64_t;

  // Settles nearly all of them, even among the many rows that may have one prefix.
  struct Digest {
    Prefix first = 0;
    // The prefix of the next column in the order, made odd. 0 unless `first` tells the whole value.
    Prefix second = 0;
  };
  // Zero if it takes the rows to tell.
  static int Compare(Digest a, Digest b) {
    if (a.first != b.first) return a.first < b.first ? -1 : 1;
    if (a.second == b.second || a.second == 0 || b.second == 0) return 0;
    return a.second < b.second ? -1 : 1;
  }

  // With `total`, rows will also be ordered by BreakTie, so a prefix may draw on that.
  RowOrder(std::span<const Type> types, uint32_t keys, std::span<const SortKey> order, bool total);

  const RowLayout& layout() const { return layout_; }

  Digest DigestOf(std::string_view row) const;
  void PrefixesOf(const Batch& rows, std::span<Prefix> prefixes) const;

  // Of digests that compare as zero: whether they show the rows to be peers.
  bool ShowPeers(Digest a, Digest b) const {
    return order_.size() == 1 && a.second != 0 && b.second != 0;
  }
  // By the sort keys. Zero for peers.
  int Compare(std::string_view a, std::string_view b) const;
  // Of peers, by the remaining columns and then by spelling. Zero only for the same bytes.
  int BreakTie(std::string_view a, std::string_view b) const;
  int CompareTotally(std::string_view a, std::string_view b) const {
    const int sign = Compare(a, b);
    return sign != 0 ? sign : BreakTie(a, b);
  }

 private:
  RowLayout layout_;
  std::vector<SortKey> order_;
  std::vector<SortKey> leading_;  // Digests are made of the first two.
};

}  // namespace weir
