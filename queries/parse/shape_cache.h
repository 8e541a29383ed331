// Keeps the syntax tree of each shape of SELECT that recurs. Two share a shape when their tokens
// differ only in the values of plain numbers and strings, which a syntax tree does not hold.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "queries/parse/syntax.h"

namespace weir {

class ShapeCache {
 public:
  // As ParseSelect.
  std::shared_ptr<const syntax::Select> Parse(const Tokens& tokens);

 private:
  // A tree takes about a hundred bytes a token. When it is full the cache starts afresh: shapes
  // that recur come back at the price of one parse each.
  static constexpr size_t kCapacityTokens = 200'000;

  absl::flat_hash_map<std::string, std::shared_ptr<const syntax::Select>> trees_;
  size_t tokens_ = 0;
  // Hashes of recent shapes. A tree is kept only at its second sighting, so that a flood of shapes
  // that never recur neither evicts those that do nor chills the processor's cache.
  std::array<uint32_t, 1 << 14> sightings_{};
  std::string shape_;
};

}  // namespace weir
