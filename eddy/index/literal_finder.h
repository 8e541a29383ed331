// Finds which of many literals a text contains, in time that does not grow with their number.
//
// A search tests the few bytes at each position of the text, its gram, against a Bloom filter of
// the literals' starts. A hit gives the lengths of the literals that start so, and hence a few
// pieces of the text that may be literals. The caller looks those up by their keys.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "eddy/filter/key_ranges.h"

namespace weir {

class LiteralFinder {
 public:
  static constexpr size_t kMaxLiteralBytes = 64;

  static Key KeyOf(std::string_view literal) { return absl::HashOf(literal); }

  // None is empty.
  explicit LiteralFinder(std::span<const std::string_view> literals);

  // Replaces `found` with the key of each literal that `text` contains, and a few other keys, with
  // no repeats. May read eight bytes past the end of `text`.
  void Search(std::string_view text, std::vector<Key>& found) const;

 private:
  // The literals that use grams of one length. A search makes one pass for each tier.
  struct Tier {
    uint64_t gram_mask = 0;
    int bloom_shift = 0;
    std::vector<uint64_t> bloom;
    absl::flat_hash_map<uint64_t, uint64_t> lengths;  // Bit i stands for i + 1 bytes.
  };

  void AddTier(std::span<const std::string_view> literals, size_t gram_bytes,
               size_t longest_literal);
  static void AddPieces(const Tier& tier, std::string_view rest, std::vector<Key>& found);

  std::vector<Tier> tiers_;
};

}  // namespace weir
