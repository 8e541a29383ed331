// Rows that come and go in any order, each in one record, so that reading one costs one cache miss.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "core/arena.h"
#include "core/bytes.h"
#include "core/columns/batch.h"
#include "stems/operator.h"

namespace weir {

using RowId = uint32_t;
inline constexpr RowId kNoRow = std::numeric_limits<RowId>::max();

// A record is a header, some links, and then each column's state and value. A new row takes the
// number that was freed last, or else limit(). While it is empty it allocates next to nothing.
class StoredRows {
 public:
  enum class Status : uint64_t { kFree, kArriving, kBuilt, kLeaving };
  struct Header {
    uint64_t step : 62 = (uint64_t{1} << 62) - 1;
    Status status : 2 = Status::kArriving;
    uint32_t place = 0;  // Among the rows of its step.
    IntakeId intake = 0;
    RowId next = kNoRow;  // For its holder, while the row is not free.
    uint32_t tally = 0;
  };
  // A row's place in one index.
  struct Link {
    RowId newer = kNoRow;
    RowId older = kNoRow;
    uint32_t hash : 30 = 0;
    uint32_t linked : 1 = 0;
    uint32_t landmark : 1 = 0;
  };

  StoredRows(std::span<const Type> types, size_t links);

  std::span<const Type> types() const { return types_; }
  // `types` begin with those that it has. The rest are NULL in the rows that are there.
  void Widen(std::span<const Type> types);

  // Copies rows[i] of `changes` into a new row, and sets ids[i] to its number. Up to kBatchRows.
  void Add(const Changes& changes, RowIndexes rows, std::span<RowId> ids);
  void Free(RowId row);

  size_t size() const { return size_; }
  RowId limit() const { return limit_; }
  // As with a span, the constness of the whole does not reach these.
  Header& header(RowId row) const { return *reinterpret_cast<Header*>(Record(row)); }
  Link& link(RowId row, size_t index) const {
    return reinterpret_cast<Link*>(Record(row) + sizeof(Header))[index];
  }
  [[gnu::always_inline]] void Prefetch(RowId row) const {
    __builtin_prefetch(Record(row));
    __builtin_prefetch(Record(row) + stride_ - 1);
  }

  // Of a column of 8 bytes that is not NULL.
  int64_t Word(RowId row, uint32_t column) const {
    int64_t word = 0;
    std::memcpy(&word, Record(row) + offsets_[column] + 1, sizeof word);
    return word;
  }
  // Both give views, which last until rows are freed or columns appended.
  Datum Get(RowId row, uint32_t column) const;
  // NULL for kNoRow.
  Vector Gather(uint32_t column, std::span<const RowId> rows, Arena& arena) const;

  // Whether so much is unused that Compact pays for itself.
  bool sparse() const;
  // Renumbers the rows from 0, in the same order. Returns the new number for each old one. Headers
  // and links still hold the old numbers.
  std::vector<RowId> Compact();

  size_t bytes() const;
  size_t BytesOf(RowId row) const { return stride_ + LongBytesOf(row); }

  void Save(ByteWriter& out) const;
  // It must have at least the columns that were saved.
  void Load(ByteReader& in);

 private:
  static constexpr uint32_t kPageRows = 128;

  char* Record(RowId row) const {
    return pages_[row / kPageRows].get() + (size_t{row % kPageRows} * stride_);
  }
  RowId Allocate();
  void SetContents(char* cell, std::string_view contents);
  size_t LongBytesOf(RowId row) const;
  // Appends a copy of a row of `from`, which may have fewer columns.
  void CopyRow(const StoredRows& from, RowId row);
  void SetNullFrom(RowId row, size_t column);

  std::vector<Type> types_;
  size_t links_;
  std::vector<uint32_t> offsets_;         // Of each column's cell, and then of the end of the last.
  std::vector<uint32_t> varied_offsets_;  // Of the cells of variable-length columns.
  size_t stride_ = 0;

  std::vector<std::unique_ptr<char[]>> pages_;
  RowId limit_ = 0;
  RowId first_free_ = kNoRow;
  size_t size_ = 0;

  Arena long_values_;  // Those that do not fit in their cells.
  size_t long_bytes_ = 0;
  size_t freed_long_bytes_ = 0;
};

}  // namespace weir
