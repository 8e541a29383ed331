// Keeps the syntax tree of each shape of SQL that recurs. Two share a shape when their tokens
// differ only in the values of plain numbers and strings, which a syntax tree does not hold.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "queries/parse/grammar.h"

namespace weir {

class ShapeCache {
 public:
  // As ParseSelect.
  std::shared_ptr<const syntax::Select> Parse(const Tokens& tokens) {
    return Parse(tokens, ParseSelect);
  }
  // As `parse`.
  template <typename Tree>
  std::shared_ptr<const Tree> Parse(const Tokens& tokens, Tree (*parse)(const Tokens&)) {
    return std::static_pointer_cast<const Tree>(
        FindOrParse(tokens, reinterpret_cast<uintptr_t>(parse),
                    [&] { return AnyTree(std::make_shared<const Tree>(parse(tokens))); }));
  }

 private:
  using AnyTree = std::shared_ptr<const void>;

  AnyTree FindOrParse(const Tokens& tokens, uintptr_t grammar, absl::FunctionRef<AnyTree()> parse);

  // A tree takes about a hundred bytes a token. When it is full the cache starts afresh: shapes
  // that recur come back at the price of one parse each.
  static constexpr size_t kCapacityTokens = 200'000;

  absl::flat_hash_map<std::string, AnyTree> trees_;
  size_t tokens_ = 0;
  // Hashes of recent shapes. A tree is kept only at its second sighting, so that a flood of shapes
  // that never recur neither evicts those that do nor chills the processor's cache.
  std::array<uint32_t, 1 << 14> sightings_{};
  std::string shape_;
};

}  // namespace weir
