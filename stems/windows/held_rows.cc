#include "stems/windows/held_rows.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <type_traits>
#include <utility>

#include "core/types/numeric.h"
#include "stems/operator.h"

namespace weir::windows {
namespace {

constexpr uint32_t kFirstRoom = 6;
// Rows that may be moved to make way for an older one.
constexpr uint32_t kMaxDisorder = 32;

int64_t Clamp(__int128 time) {
  return static_cast<int64_t>(std::clamp<__int128>(time, kBeginningOfTime, kEndOfTime));
}

}  // namespace

void HeldRows::Expire(int64_t reach, int64_t frontier) {
  if (empty()) return;
  const int64_t oldest = frontier == kEndOfTime ? frontier : Clamp(__int128{frontier} - reach + 1);
  const Word* first = newest_ < oldest ? end() : From(oldest);
  const auto words = static_cast<size_t>(end() - first);
  if (first != words_.get()) std::memmove(words_.get(), first, words * sizeof(Word));
  size_ = words / stride_;
}

void HeldRows::Shrink() {
  if (size_ * 8 < room_) Reallocate(size_ * 2);
}

const Word* HeldRows::From(int64_t time) const {
  if (empty() || time <= words_[0]) return words_.get();
  const auto rows = std::views::iota(size_t{0}, size_t{size_});
  const auto first =
      std::ranges::partition_point(rows, [&](size_t row) { return words_[row * stride_] < time; });
  return words_.get() + ((first - rows.begin()) * stride_);
}

void HeldRows::Save(ByteWriter& out) const {
  for (const int64_t time : {newest_, paused_until_}) out.Write(time);
  for (const uint32_t count : {stride_, room_, size_}) out.Write(count);
  for (const Word word : std::span(words_.get(), end())) out.Write(word);
}

void HeldRows::Load(ByteReader& in) {
  newest_ = in.Read<int64_t>();
  paused_until_ = in.Read<int64_t>();
  stride_ = in.Read<uint32_t>();
  Reallocate(in.Read<uint32_t>());
  size_ = in.Read<uint32_t>();
  for (Word& word : std::span(words_.get(), end())) word = in.Read<Word>();
}

bool HeldRows::MakeRoom(int64_t time, const Limits& limits, int64_t frontier) {
  Expire(limits.reach, frontier);
  if (empty() && stride_ != limits.stride) {
    stride_ = limits.stride;
    room_ = 0;
  }
  if (stride_ == limits.stride) {
    if (size_t{size_} * 3 < size_t{room_} * 2) return true;
    if (room_ < limits.rows) {
      Reallocate(std::max(room_ * 2, kFirstRoom));
      return true;
    }
  }
  paused_until_ = Clamp(__int128{time} + (limits.reach / 2));
  return false;
}

Word* HeldRows::OpenGap(int64_t time) {
  Word* gap = end();
  for (uint32_t moved = 0; moved < size_ && *(gap - stride_) > time; ++moved) {
    if (moved == kMaxDisorder) return nullptr;
    gap -= stride_;
  }
  std::copy_backward(gap, end(), end() + stride_);
  return gap;
}

void HeldRows::Reallocate(uint32_t room) {
  auto words = room == 0 ? nullptr : std::make_unique_for_overwrite<Word[]>(size_t{room} * stride_);
  std::copy(words_.get(), end(), words.get());
  words_ = std::move(words);
  room_ = room;
}

bool WordColumn::Read(const Vector& column, uint32_t rows) {
  width = WordsOf(column.type().id);
  words.assign(size_t{rows} * width, 0);
  estimates.assign(rows, std::numeric_limits<double>::quiet_NaN());
  return VisitType(column.type().id, [&, column]<typename T>(T) {
    constexpr TypeId kType = kTypeIdOf<T>;
    bool whole = true;
    for (uint32_t row = 0; row < rows; ++row) {
      if (column.state(row) != RowState::kValue) {
        whole = false;
        continue;
      }
      const T& value = column.Get<T>(row);
      std::memcpy(&words[size_t{row} * WordsOf(kType)], static_cast<const void*>(&value),
                  WidthOf(kType));
      if constexpr (std::is_arithmetic_v<T>) estimates[row] = static_cast<double>(value);
      if constexpr (std::is_same_v<T, Numeric>) estimates[row] = ToDouble(value);
    }
    return whole;
  });
}

const Batch& Unpacker::Unpack(std::span<const Word* const> rows, uint32_t first, uint32_t stride,
                              std::span<const uint16_t> columns) {
  if (batch_.columns.empty()) Allocate();
  batch_.size = rows.size();
  for (const uint16_t column : columns) {
    if (first == stride) break;
    VisitType(types_[column].id, [&, rows, offset = first,
                                  target = batch_.columns[column]]<typename T>(T value) mutable {
      constexpr TypeId kType = kTypeIdOf<T>;
      for (uint32_t i = 0; i < rows.size(); ++i) {
        std::memcpy(static_cast<void*>(&value), rows[i] + offset, WidthOf(kType));
        target.Set(i, value);
      }
      first += WordsOf(kType);
    });
  }
  return batch_;
}

void Unpacker::Allocate() {
  for (const Type type : types_) {
    void* const values = arena_.AllocateAligned(kBatchRows * WidthOf(type.id));
    auto* const states = arena_.Allocate<RowState>(kBatchRows);
    std::fill_n(states, kBatchRows, RowState::kNull);
    batch_.columns.emplace_back(type, kBatchRows, values, states);
  }
}

}  // namespace weir::windows
