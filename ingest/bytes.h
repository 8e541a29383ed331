// Searches through input, sixteen bytes at a time. All may read up to Arena::kPadding bytes past
// the end of what they are given, and what lies there never changes their answer.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/arena.h"
#include "core/types/ascii.h"

namespace weir {

// Comparing these with a byte gives all ones in each lane that matches. Lanes are signed, so bytes
// outside ASCII are below zero.
using Lanes = signed char __attribute__((vector_size(16)));

inline Lanes LoadLanes(const char* bytes) {
  Lanes lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}
inline Lanes FillLanes(char byte) { return Lanes{} + static_cast<signed char>(byte); }

// One bit for each lane of a comparison.
inline uint32_t BitsOf(Lanes matches) {
#ifdef __SSE2__
  return _mm_movemask_epi8(std::bit_cast<__m128i>(matches));
#else
  uint32_t bits = 0;
  for (size_t i = 0; i < sizeof matches; ++i) bits |= (matches[i] & 1U) << i;
  return bits;
#endif
}

// The first byte that `matches`, a function from Lanes to Lanes, picks; or else `end`.
template <typename Matcher>
[[gnu::always_inline]] inline const char* FindFirst(const char* at, const char* end,
                                                    Matcher matches) {
  for (; at < end; at += sizeof(Lanes)) {
    const uint32_t bits = BitsOf(matches(LoadLanes(at)));
    if (bits == 0) continue;
    // A branch, unlike std::min, does not delay the search that starts from this answer.
    at += std::countr_zero(bits);
    if (__builtin_expect_with_probability(at < end, true, 1)) return at;
    break;
  }
  return end;
}

// Up to 64 bytes, about which each question is answered with one bit a byte.
class ByteBlock {
 public:
  static constexpr size_t kSize = 64;
  static_assert(kSize <= Arena::kPadding);

  ByteBlock(const char* at, const char* end) : at_(at), size_(std::min<size_t>(kSize, end - at)) {}

  size_t size() const { return size_; }

  template <typename... Bytes>
  uint64_t Match(Bytes... bytes) const {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kSize; i += sizeof(Lanes)) {
      const Lanes lanes = LoadLanes(at_ + i);
      bits |= uint64_t{BitsOf(((lanes == FillLanes(bytes)) | ...))} << i;
    }
    return bits & (~uint64_t{0} >> (kSize - size_));
  }

 private:
  const char* at_;
  size_t size_;
};

// Finds given bytes one after another. Where they lie close together this beats FindFirst, as
// each answer is a shift away from the last.
class ByteFinder {
 public:
  ByteFinder(const char* begin, const char* end, char byte) : end_(end), byte_(byte) {
    Load(begin);
  }

  // The first line end or given byte from `at`, which never moves back; or else the end.
  const char* Next(const char* at) {
    while (true) {
      const size_t offset = at - block_;
      const uint64_t ahead = offset < ByteBlock::kSize ? bits_ >> offset : 0;
      if (ahead != 0) return at + std::countr_zero(ahead);
      at = std::max(at, block_ + ByteBlock::kSize);
      if (at >= end_) return end_;
      Load(at);
    }
  }

 private:
  void Load(const char* at) {
    block_ = at;
    bits_ = at < end_ ? ByteBlock(at, end_).Match(byte_, '\n', '\r') : 0;
  }

  const char* block_ = nullptr;
  uint64_t bits_ = 0;
  const char* end_;
  char byte_;
};

// Tells which bytes of consecutive blocks lie between quotes. An opening quote counts as inside.
class QuoteParity {
 public:
  uint64_t Inside(uint64_t quotes) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
    quotes ^= carry_;
    carry_ = -(quotes >> 63);
    return quotes;
  }

 private:
  uint64_t carry_ = 0;
};

constexpr bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }
constexpr bool IsBlank(char byte) { return byte == ' ' || byte == '\t'; }
// JSON's white space, which is narrower than IsSpace.
constexpr bool IsWhite(char byte) { return IsBlank(byte) || IsLineEnd(byte); }

inline const char* EndOf(std::string_view bytes) { return bytes.data() + bytes.size(); }

inline const char* FindLineEnd(const char* at, const char* end) {
  return FindFirst(at, end, [](Lanes lanes) { return (lanes == '\n') | (lanes == '\r'); });
}
inline const char* SkipSpace(const char* at, const char* end) {
  while (at < end && IsWhite(*at)) ++at;
  return at;
}
inline const char* SkipBlanks(const char* at, const char* end) {
  while (at < end && IsBlank(*at)) ++at;
  return at;
}

size_t CountByte(std::string_view bytes, char byte);

// The rest need no padding.

// Whether these are valid UTF-8 with no NUL.
bool IsText(std::string_view bytes);
std::string ToLower(std::string_view text);
// Valid JSON without the white space between its tokens.
std::string_view MinifyJson(std::string_view json, Arena& arena);
// The start of a text, as a JSON string, for a message.
std::string Excerpt(std::string_view text);

}  // namespace weir
