#include "core/types/array.h"

#include <cstring>

namespace weir {
namespace {

constexpr uint32_t kNullBit = 1U << 31;

// The position of a 32-bit word: word 0 is the count, and word i the end of element i - 1.
constexpr size_t WordOffset(size_t word) { return 1 + (word * sizeof(uint32_t)); }

uint32_t ReadWord(Array array, size_t word) {
  uint32_t value = 0;
  std::memcpy(&value, array.bytes.data() + WordOffset(word), sizeof value);
  return value;
}

}  // namespace

Array MakeArray(TypeId element_type, std::span<const Datum> elements, Arena& arena) {
  const size_t header = WordOffset(elements.size() + 1);
  size_t size = header;
  for (const Datum& element : elements) size += element.bytes().size();

  char* bytes = arena.Allocate<char>(size);
  const auto write_word = [bytes](size_t word, uint32_t value) {
    std::memcpy(bytes + WordOffset(word), &value, sizeof value);
  };
  bytes[0] = static_cast<char>(element_type);
  write_word(0, elements.size());
  uint32_t end = 0;
  for (size_t i = 0; i < elements.size(); ++i) {
    end += elements[i].bytes().copy(bytes + header + end, size);
    write_word(i + 1, elements[i].is_null() ? end | kNullBit : end);
  }
  return {{bytes, size}};
}

TypeId ElementType(Array array) { return static_cast<TypeId>(array.bytes[0]); }

uint32_t Cardinality(Array array) { return ReadWord(array, 0); }

Datum ElementAt(Array array, uint32_t index) {
  const uint32_t end = ReadWord(array, index + 1);
  if ((end & kNullBit) != 0) return Datum::Null(ElementType(array));
  const uint32_t begin = index == 0 ? 0 : ReadWord(array, index) & ~kNullBit;
  return {ElementType(array),
          array.bytes.substr(WordOffset(size_t{Cardinality(array)} + 1) + begin, end - begin)};
}

}  // namespace weir
