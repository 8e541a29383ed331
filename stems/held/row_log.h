// Packed rows side by side in one block, each with a note of its holder's. Rows are numbered from 0
// as they are appended, and keep their numbers when earlier ones are dropped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "core/columns/packed_row.h"

namespace weir {

// Views of rows are valid until the log changes.
template <PlainValue Note>
class RowLog {
 public:
  void Append(std::string_view row, const Note& note) {
    bytes_ += row;
    entries_.push_back({bytes_.size(), note});
  }
  void Append(const Batch& rows, uint32_t row, const Note& note) {
    PackRow(rows.columns, row, bytes_);
    entries_.push_back({bytes_.size(), note});
  }

  // The number of the first row that is held, and the number that the next will get.
  int64_t first() const { return first_; }
  int64_t limit() const { return base_ + static_cast<int64_t>(entries_.size()); }
  bool empty() const { return first_ == limit(); }

  std::string_view row(int64_t number) const {
    const size_t begin = Begin(number - base_);
    return {bytes_.data() + begin, entries_[number - base_].end - begin};
  }
  const Note& note(int64_t number) const { return entries_[number - base_].note; }
  Note& note(int64_t number) { return entries_[number - base_].note; }

  // Makes room for as many rows and bytes as another log has.
  template <typename Other>
  void ReserveFor(const RowLog<Other>& other) {
    bytes_.reserve(other.bytes_.size());
    entries_.reserve(other.entries_.size());
  }
  // Of the place where the next row will go.
  void PrefetchEnd() const {
    __builtin_prefetch(bytes_.data() + bytes_.size());
    __builtin_prefetch(entries_.data() + entries_.size());
  }

  // `number` is from first() to limit(). Takes amortised constant time a row.
  void DropBefore(int64_t number) {
    first_ = number;
    const size_t dropped = first_ - base_;
    if (dropped * 4 < entries_.size()) return;
    const size_t dropped_bytes = Begin(dropped);
    bytes_.erase(0, dropped_bytes);
    entries_.erase(entries_.begin(), entries_.begin() + dropped);
    for (Entry& entry : entries_) entry.end -= dropped_bytes;
    base_ = first_;
    if (bytes_.capacity() > kSpareBytes + (8 * bytes_.size())) {
      bytes_.shrink_to_fit();
      entries_.shrink_to_fit();
    }
  }
  // Starts again from number 0, and keeps the memory.
  void Clear() {
    bytes_.clear();
    entries_.clear();
    base_ = first_ = 0;
  }

  size_t bytes() const {
    return entries_.capacity() == 0 ? 0 : bytes_.capacity() + (entries_.capacity() * sizeof(Entry));
  }

  void Save(ByteWriter& out) const {
    out.Write(first_);
    out.Write(limit());
    for (int64_t number = first_; number < limit(); ++number) {
      out.WriteBytes(row(number));
      out.Write(note(number));
    }
  }
  void Load(ByteReader& in) {
    base_ = first_ = in.Read<int64_t>();
    for (const auto end = in.Read<int64_t>(); limit() < end;) {
      const std::string_view row = in.ReadBytes();
      Append(row, in.Read<Note>());
    }
  }

 private:
  template <PlainValue>
  friend class RowLog;

  static constexpr size_t kSpareBytes = 1024;

  struct Entry {
    size_t end;
    Note note;
  };

  size_t Begin(size_t index) const { return index == 0 ? 0 : entries_[index - 1].end; }

  std::string bytes_;
  std::vector<Entry> entries_;
  int64_t base_ = 0;  // The number of the first entry.
  int64_t first_ = 0;
};

}  // namespace weir
