// Seeded choices among pieces of SQL.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace weir {

// How many seeds an oracle tries: WEIR_ORACLE_SEEDS, if that is set.
inline uint64_t Seeds(uint64_t usual) {
  const char* seeds = std::getenv("WEIR_ORACLE_SEEDS");
  return seeds == nullptr ? usual : std::stoul(seeds);
}

class RandomText {
 public:
  explicit RandomText(uint64_t seed) : random_(seed) {}

  size_t Below(size_t limit) { return random_() % limit; }
  // One of the choices, with a digit for each # and a letter for each @.
  std::string Pick(const std::vector<std::string>& choices) {
    std::string text = choices[Below(choices.size())];
    for (char& c : text) {
      if (c == '#') c = static_cast<char>('0' + Below(10));
      if (c == '@') c = static_cast<char>('a' + Below(3));
    }
    return text;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace weir
