// Finds which of many literals a text contains, in time that does not grow with their number.
//
// Each literal is filed under one gram, a few bytes of it that few other literals chose. A search
// hashes the gram at each position of the text into a bitmap, and looks further only on a hit.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

class LiteralIndex {
 public:
  // None is empty. They are known by their positions in `literals`, and copied.
  explicit LiteralIndex(std::span<const std::string_view> literals);

  // Replaces `found` with the literals that `text` contains, each once. May read eight bytes past
  // the end of `text`.
  void Search(std::string_view text, std::vector<uint32_t>& found) const;

 private:
  static constexpr std::array<uint32_t, 6> kGramBytes = {1, 2, 3, 4, 5, 8};

  struct Literal {
    uint32_t begin = 0;  // In bytes_.
    uint16_t size = 0;
    uint16_t gram_offset = 0;
    uint32_t next = 0;  // Another with the same gram.
  };
  struct Chain {
    uint32_t first = 0;
    uint32_t length = 0;
  };
  // The literals that use grams of one length.
  struct Tier {
    uint64_t mask = 0;
    int shift = 0;
    std::vector<uint64_t> bitmap;
    absl::flat_hash_map<uint64_t, Chain> chains;
  };

  void File(uint32_t id, Tier& tier, uint32_t gram_bytes);
  void Confirm(const Tier& tier, std::string_view text, size_t position,
               std::vector<uint32_t>& found) const;

  std::string bytes_;
  std::vector<Literal> literals_;
  std::vector<Tier> tiers_;
};

}  // namespace weir
