// Seeded values of every type, as text that PostgreSQL and Weir both read. Many are edge cases, and
// they repeat often enough for equality to hold now and then.
#pragma once

#include <cstdint>
#include <iterator>
#include <random>
#include <string>

#include "core/types/type.h"

namespace weir {

class RandomValues {
 public:
  explicit RandomValues(uint64_t seed) : engine_(seed) {}

  // From 0 up to but not including `limit`.
  int64_t Below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }
  bool OneIn(int64_t chances) { return Below(chances) == 0; }
  template <typename Range>
  const auto& Pick(const Range& choices) {
    return std::data(choices)[Below(std::ssize(choices))];
  }

  // Of type regex, a pattern. Ignores modifiers.
  std::string Value(Type type);
  std::string LikePattern();

 private:
  std::string Digits(int64_t count);
  std::string Number(TypeId type);
  std::string Time(TypeId type);
  std::string Words();
  std::string Address(bool network);
  std::string Json(int depth);
  std::string Elements(Type element);
  std::string Pattern(bool groups);

  std::mt19937_64 engine_;
};

}  // namespace weir
