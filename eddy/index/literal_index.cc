#include "eddy/index/literal_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir {
namespace {

// With this many bits for each gram, about one position in a hundred is a false hit.
constexpr size_t kBitsPerGram = 64;

uint64_t LoadGram(const char* bytes, uint64_t mask) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word & mask;
}

uint64_t BitFor(uint64_t gram, int shift) { return (gram * 0x9E3779B97F4A7C15) >> shift; }

void RemoveRepeats(std::vector<uint32_t>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

}  // namespace

LiteralIndex::LiteralIndex(std::span<const std::string_view> literals) {
  static_assert(std::endian::native == std::endian::little);
  for (const std::string_view literal : literals) {
    literals_.push_back(
        {static_cast<uint32_t>(bytes_.size()), static_cast<uint16_t>(literal.size())});
    bytes_ += literal;
  }
  bytes_.append(sizeof(uint64_t), '\0');

  for (const uint32_t gram_bytes : kGramBytes) {
    Tier tier = {.mask = ~uint64_t{0} >> (64 - (8 * gram_bytes))};
    for (uint32_t id = 0; id < literals_.size(); ++id) {
      const uint32_t longest_that_fits =
          *(std::ranges::upper_bound(kGramBytes, literals_[id].size) - 1);
      if (longest_that_fits == gram_bytes) File(id, tier, gram_bytes);
    }
    if (tier.chains.empty()) continue;

    const size_t bits = std::bit_ceil(std::max<size_t>(tier.chains.size() * kBitsPerGram, 1024));
    tier.shift = 64 - std::countr_zero(bits);
    tier.bitmap.resize(bits / 64);
    for (const auto& [gram, chain] : tier.chains) {
      const uint64_t bit = BitFor(gram, tier.shift);
      tier.bitmap[bit / 64] |= uint64_t{1} << (bit % 64);
    }
    tiers_.push_back(std::move(tier));
  }
}

void LiteralIndex::File(uint32_t id, Tier& tier, uint32_t gram_bytes) {
  Literal& literal = literals_[id];
  const auto gram_at = [&](uint32_t offset) {
    return LoadGram(&bytes_[literal.begin + offset], tier.mask);
  };
  uint32_t least = ~0U;
  for (uint32_t offset = 0; offset + gram_bytes <= literal.size && least > 0; ++offset) {
    const auto chain = tier.chains.find(gram_at(offset));
    const uint32_t length = chain == tier.chains.end() ? 0 : chain->second.length;
    if (length < least) {
      least = length;
      literal.gram_offset = offset;
    }
  }
  Chain& chain = tier.chains[gram_at(literal.gram_offset)];
  literal.next = chain.first;
  chain = {id, chain.length + 1};
}

void LiteralIndex::Search(std::string_view text, std::vector<uint32_t>& found) const {
  found.clear();
  for (const Tier& tier : tiers_) {
    for (size_t begin = 0; begin < text.size(); begin += 64) {
      // No branch depends on the text here, so the loads of many positions overlap.
      uint64_t hits = 0;
      for (size_t position = std::min(begin + 64, text.size()); position-- > begin;) {
        const uint64_t bit = BitFor(LoadGram(&text[position], tier.mask), tier.shift);
        hits = (hits * 2) + ((tier.bitmap[bit / 64] >> (bit % 64)) & 1);
      }
      for (; hits != 0; hits &= hits - 1)
        Confirm(tier, text, begin + std::countr_zero(hits), found);
      if (found.size() > (2 * literals_.size()) + 64) RemoveRepeats(found);
    }
  }
  if (found.size() > 1) RemoveRepeats(found);
}

void LiteralIndex::Confirm(const Tier& tier, std::string_view text, size_t position,
                           std::vector<uint32_t>& found) const {
  const auto chain = tier.chains.find(LoadGram(&text[position], tier.mask));
  if (chain == tier.chains.end()) return;
  for (uint32_t id = chain->second.first, left = chain->second.length; left > 0;
       id = literals_[id].next, --left) {
    const Literal& literal = literals_[id];
    if (position >= literal.gram_offset &&
        text.substr(position - literal.gram_offset)
            .starts_with({&bytes_[literal.begin], literal.size})) {
      found.push_back(id);
    }
  }
}

}  // namespace weir
