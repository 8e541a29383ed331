#include "queries/parse/shape_cache.h"

#include <utility>

#include "core/bytes.h"

namespace weir {
namespace {

// The grammar itself looks at the value in float(24) and in UESCAPE '!'.
bool IsLifted(const Tokens& tokens, TokenIndex index) {
  switch (tokens.kind(index)) {
    case Token::Kind::kInteger:
      return !tokens.Is(index - 2, "float");
    case Token::Kind::kString:
      return !tokens.Is(index - 1, "uescape");
    default:
      return tokens.kind(index) == Token::Kind::kNumber;
  }
}

// Each token's text, unless it is lifted, then NUL, which no token holds, then its kind.
void WriteShape(const Tokens& tokens, std::string& shape) {
  shape.resize(tokens.place(tokens.size()).offset - tokens.place(0).offset + (2 * tokens.size()));
  char* out = shape.data();
  for (TokenIndex index = 0; index < tokens.size(); ++index) {
    if (!IsLifted(tokens, index)) out = std::ranges::copy(tokens.text(index), out).out;
    *out++ = '\0';
    *out++ = static_cast<char>(tokens.kind(index));
  }
  shape.resize(out - shape.data());
}

}  // namespace

ShapeCache::AnyTree ShapeCache::FindOrParse(const Tokens& tokens, uintptr_t grammar,
                                            absl::FunctionRef<AnyTree()> parse) {
  WriteShape(tokens, shape_);
  ByteWriter(shape_).Write(grammar);
  if (const auto found = trees_.find(shape_); found != trees_.end()) return found->second;

  AnyTree tree = parse();
  const size_t hash = std::hash<std::string>()(shape_);
  const auto mark = static_cast<uint32_t>(hash >> 32);
  if (std::exchange(sightings_[hash % sightings_.size()], mark) != mark) return tree;

  // Long names and strings with escapes weigh more than other tokens.
  const size_t weight = tokens.size() + (shape_.size() / 64);
  if (weight > kCapacityTokens) return tree;
  if (tokens_ + weight > kCapacityTokens) {
    trees_.clear();
    tokens_ = 0;
  }
  tokens_ += weight;
  trees_.emplace(shape_, tree);
  return tree;
}

}  // namespace weir
