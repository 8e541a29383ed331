#include "eddy/index/literal_finder.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace weir {
namespace {

// About one position in a hundred is then a false hit.
constexpr size_t kBloomBitsPerGram = 16;
// Each shorter length has a tier of its own. All longer literals share one.
constexpr size_t kSelectiveGramBytes = 4;

constexpr uint32_t kLanes = 8;

uint64_t HashGram(const char* bytes, uint64_t mask) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return (word & mask) * 0x9E3779B97F4A7C15;
}

// A gram has two bits in one word of the Bloom filter. The top of its hash picks the word.
uint32_t FirstBit(uint64_t hash) { return (hash >> 32) % 32; }
uint32_t SecondBit(uint64_t hash) { return (hash >> 37) % 32; }

// Makes a table of at least `size` entries, and returns the shift that takes a hash to one.
int SizeTable(std::vector<uint32_t>& table, size_t size) {
  table.resize(std::bit_ceil(std::max<size_t>(size, 64)));
  return 64 - std::countr_zero(table.size());
}

}  // namespace

LiteralFinder::LiteralFinder(std::span<const std::string_view> literals) {
  size_t long_gram_bytes = sizeof(uint64_t);
  for (const std::string_view literal : literals) {
    if (literal.size() >= kSelectiveGramBytes)
      long_gram_bytes = std::min(long_gram_bytes, literal.size());
  }
  for (size_t bytes = 1; bytes < kSelectiveGramBytes; ++bytes) AddTier(literals, bytes, bytes);
  AddTier(literals, long_gram_bytes, kMaxLiteralBytes);
}

void LiteralFinder::AddTier(std::span<const std::string_view> literals, size_t gram_bytes,
                            size_t longest_literal) {
  const uint64_t gram_mask = ~uint64_t{0} >> (64 - (8 * gram_bytes));
  absl::flat_hash_map<uint64_t, uint32_t> lengths_of_hash;
  for (const std::string_view literal : literals) {
    if (literal.size() < gram_bytes || literal.size() > longest_literal) continue;
    std::array<char, sizeof(uint64_t)> gram = {};
    literal.copy(gram.data(), gram_bytes);
    lengths_of_hash[HashGram(gram.data(), gram_mask)] |= 1U << (literal.size() - 1);
  }
  if (lengths_of_hash.empty()) return;

  Tier& tier = tiers_.emplace_back(Tier{.gram_mask = gram_mask});
  tier.bloom_shift = SizeTable(tier.bloom, lengths_of_hash.size() * kBloomBitsPerGram / 32);
  tier.lengths_shift = SizeTable(tier.lengths, lengths_of_hash.size() * 2);
  for (const auto& [hash, lengths] : lengths_of_hash) {
    tier.bloom[hash >> tier.bloom_shift] |= (1U << FirstBit(hash)) | (1U << SecondBit(hash));
    tier.lengths[hash >> tier.lengths_shift] |= lengths;
  }
}

void LiteralFinder::Search(std::string_view text, std::vector<Hit>& hits) const {
  for (const Tier& tier : tiers_) {
    const uint32_t* bloom = tier.bloom.data();
    for (size_t begin = 0; begin < text.size(); begin += 64) {
      // No branch depends on the text here, so the loads of many positions overlap.
      const size_t size = std::min<size_t>(64, text.size() - begin);
      uint64_t found = 0;
      for (size_t group = (size + kLanes - 1) / kLanes; group-- > 0;) {
#pragma GCC unroll 8
        for (uint32_t lane = 1; lane <= kLanes; ++lane) {
          const uint64_t hash =
              HashGram(text.data() + begin + ((group + 1) * kLanes) - lane, tier.gram_mask);
          const uint32_t word = bloom[hash >> tier.bloom_shift];
          found = (found * 2) + ((word >> FirstBit(hash)) & (word >> SecondBit(hash)) & 1);
        }
      }
      for (found &= ~uint64_t{0} >> (64 - size); found != 0; found &= found - 1) {
        const std::string_view rest = text.substr(begin + std::countr_zero(found));
        const uint32_t* lengths =
            &tier.lengths[HashGram(rest.data(), tier.gram_mask) >> tier.lengths_shift];
        __builtin_prefetch(lengths);
        hits.push_back({rest, lengths});
      }
    }
  }
}

absl::flat_hash_set<Key> LiteralFinder::DistinctKeys(std::span<const Hit> hits) {
  absl::flat_hash_set<Key> distinct;
  for (const Hit& hit : hits) hit.ForEachKey([&](Key key) { distinct.insert(key); });
  return distinct;
}

}  // namespace weir
