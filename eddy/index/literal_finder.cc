#include "eddy/index/literal_finder.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir {
namespace {

// About one position in a hundred is then a false hit.
constexpr size_t kBloomBitsPerGram = 20;
// Each shorter length has a tier of its own. All longer literals share one.
constexpr size_t kSelectiveGramBytes = 4;

uint64_t LoadGram(const char* bytes, uint64_t mask) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word & mask;
}

// Two bits of one word.
struct BloomPlace {
  BloomPlace(uint64_t gram, int shift) {
    const uint64_t hash = gram * 0x9E3779B97F4A7C15;
    word = hash >> shift;
    bits = (uint64_t{1} << ((hash >> 32) % 64)) | (uint64_t{1} << ((hash >> 38) % 64));
  }

  uint64_t word;
  uint64_t bits;
};

void RemoveRepeats(std::vector<Key>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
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
  Tier tier = {.gram_mask = ~uint64_t{0} >> (64 - (8 * gram_bytes))};
  for (const std::string_view literal : literals) {
    if (literal.size() < gram_bytes || literal.size() > longest_literal) continue;
    uint64_t gram = 0;
    std::memcpy(&gram, literal.data(), gram_bytes);
    tier.lengths[gram] |= uint64_t{1} << (literal.size() - 1);
  }
  if (tier.lengths.empty()) return;

  tier.bloom.resize(
      std::bit_ceil(std::max<size_t>(tier.lengths.size() * kBloomBitsPerGram / 64, 32)));
  tier.bloom_shift = 64 - std::countr_zero(tier.bloom.size());
  for (const auto& [gram, lengths] : tier.lengths) {
    const BloomPlace place(gram, tier.bloom_shift);
    tier.bloom[place.word] |= place.bits;
  }
  tiers_.push_back(std::move(tier));
}

void LiteralFinder::Search(std::string_view text, std::vector<Key>& found) const {
  found.clear();
  size_t tidy_at = 1024;
  for (const Tier& tier : tiers_) {
    for (size_t begin = 0; begin < text.size(); begin += 64) {
      // No branch depends on the text here, so the loads of many positions overlap.
      uint64_t hits = 0;
      for (size_t position = std::min(begin + 64, text.size()); position-- > begin;) {
        const BloomPlace place(LoadGram(&text[position], tier.gram_mask), tier.bloom_shift);
        hits = (hits * 2) + ((~tier.bloom[place.word] & place.bits) == 0 ? 1 : 0);
      }
      for (; hits != 0; hits &= hits - 1)
        AddPieces(tier, text.substr(begin + std::countr_zero(hits)), found);
      if (found.size() < tidy_at) continue;
      RemoveRepeats(found);
      tidy_at = std::max(tidy_at, 2 * found.size());
    }
  }
  if (found.size() > 1) RemoveRepeats(found);
}

void LiteralFinder::AddPieces(const Tier& tier, std::string_view rest, std::vector<Key>& found) {
  const auto gram = tier.lengths.find(LoadGram(rest.data(), tier.gram_mask));
  if (gram == tier.lengths.end()) return;
  for (uint64_t lengths = gram->second; lengths != 0; lengths &= lengths - 1) {
    const size_t length = std::countr_zero(lengths) + 1;
    if (length > rest.size()) return;
    found.push_back(KeyOf(rest.substr(0, length)));
  }
}

}  // namespace weir
