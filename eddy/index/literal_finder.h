// Finds which of many literals a text contains, in time that does not grow with their number.
//
// A search tests the few bytes at each position of the text, its gram, against a Bloom filter of
// the literals' starts. A hit gives the lengths of the literals that start so, and hence a few
// pieces of the text that may be literals. The caller looks those up by their keys.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "eddy/filter/key_ranges.h"

namespace weir {

class LiteralFinder {
 public:
  static constexpr size_t kMaxLiteralBytes = 32;

  static Key KeyOf(std::string_view literal) {
    return absl::HashOf(absl::string_view(literal.data(), literal.size()));
  }

  // None is empty.
  explicit LiteralFinder(std::span<const std::string_view> literals);

  // A place in a text where literals may start.
  struct Hit {
    // Calls `visit` with the key of each piece of the text that may be one.
    template <typename Visit>
    void ForEachKey(Visit visit) const {
      for (uint32_t rest = *lengths; rest != 0; rest &= rest - 1) {
        const size_t length = std::countr_zero(rest) + 1;
        if (length <= text.size()) visit(KeyOf(text.substr(0, length)));
      }
    }

    std::string_view text;    // From that place on.
    const uint32_t* lengths;  // Bit i stands for i + 1 bytes. On its way to the cache.
  };

  // Adds the hits of every literal that `text` contains, and a few others. May read 16 bytes past
  // the end of `text`.
  void Search(std::string_view text, std::vector<Hit>& hits) const;
  static absl::flat_hash_set<Key> DistinctKeys(std::span<const Hit> hits);

 private:
  // The literals that use grams of one length. A search makes one pass for each tier.
  struct Tier {
    uint64_t gram_mask = 0;
    int bloom_shift = 0;
    int lengths_shift = 0;
    std::vector<uint32_t> bloom;
    std::vector<uint32_t> lengths;  // By the hash of a gram. Grams that collide share an entry.
  };

  void AddTier(std::span<const std::string_view> literals, size_t gram_bytes,
               size_t longest_literal);

  std::vector<Tier> tiers_;
};

}  // namespace weir
