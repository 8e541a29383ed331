// Rows that a quiet group keeps as they came, since most are in no window that anyone wants.
//
// Holding a row touches one line of memory. A slice for it would take a state of each aggregate, to
// be opened, closed and freed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "core/arena.h"
#include "core/bytes.h"
#include "core/columns/batch.h"

namespace weir::windows {

// A row is some words: its time, its height if its cell has a ladder, and the values of the cell's
// columns, none of which is NULL.
using Word = int64_t;

constexpr uint32_t WordsOf(TypeId type) {
  return (WidthOf(type) + sizeof(Word) - 1) / sizeof(Word);
}

// In order of time.
class HeldRows {
 public:
  struct Limits {
    uint32_t stride = 0;  // The words in a row.
    uint32_t rows = 0;
    int64_t reach = 0;  // How long each is needed.
  };

  // Whether it has been too busy to hold a row with this time.
  bool paused(int64_t time) const { return time < paused_until_; }
  // A row with this time, for the caller to fill. Null if it is better off in a slice.
  Word* Add(int64_t time, const Limits& limits, int64_t frontier) {
    if ((size_ == room_ || stride_ != limits.stride) && !MakeRoom(time, limits, frontier)) {
      return nullptr;
    }
    Word* row = end();
    if (time < newest_) {
      row = OpenGap(time);
      if (row == nullptr) return nullptr;
    } else {
      newest_ = time;
    }
    ++size_;
    *row = time;
    return row;
  }
  [[gnu::always_inline]] void PrefetchNext() const {
    if (size_ == room_) return;
    __builtin_prefetch(end(), 1);
    __builtin_prefetch(end() + stride_ - 1, 1);
  }
  // Drops the rows that no window ending after `frontier` holds.
  void Expire(int64_t reach, int64_t frontier);
  // Frees room that is far more than its rows need.
  void Shrink();

  // The first row whose time is at least this.
  const Word* From(int64_t time) const;
  Word* end() const { return words_.get() + (size_t{size_} * stride_); }
  uint32_t stride() const { return stride_; }
  bool empty() const { return size_ == 0; }
  int64_t newest() const { return newest_; }

  size_t bytes() const { return size_t{room_} * stride_ * sizeof(Word); }
  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

 private:
  bool MakeRoom(int64_t time, const Limits& limits, int64_t frontier);
  Word* OpenGap(int64_t time);
  void Reallocate(uint32_t room);

  std::unique_ptr<Word[]> words_;
  int64_t newest_ = std::numeric_limits<int64_t>::min();
  int64_t paused_until_ = std::numeric_limits<int64_t>::min();
  uint32_t size_ = 0;
  uint32_t room_ = 0;
  uint32_t stride_ = 0;
};

// A column of the input, ready to be held and screened.
struct WordColumn {
  // False if it has a NULL.
  bool Read(const Vector& column, uint32_t rows);

  uint32_t width = 0;  // In words.
  std::vector<Word> words;
  std::vector<double> estimates;  // NaN for what is not a number.
};

// Turns held rows back into a batch.
class Unpacker {
 public:
  explicit Unpacker(std::span<const Type> types) : types_(types) {}

  // The values of `columns` begin at word `first` of each row, which may lack the last of them.
  // Other columns of the batch have any values. It takes up to kBatchRows, and lasts until the next
  // call.
  const Batch& Unpack(std::span<const Word* const> rows, uint32_t first, uint32_t stride,
                      std::span<const uint16_t> columns);

 private:
  void Allocate();

  std::span<const Type> types_;
  Arena arena_;
  Batch batch_;
};

}  // namespace weir::windows
