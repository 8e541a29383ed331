// A query's WHERE clause as the eddy holds it: a tree of AND and OR over atoms, with no NOT, laid
// out in one block of memory. An atom tests the keys of one term.
//
// With NOT gone, only "true" and "not true" matter, and an atom on a NULL is not true. A filter
// matches if it holds when failed atoms count as not true. It fails if it would hold only were they
// true. Neither depends on the order in which atoms are tested.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "eddy/filter/keys.h"
#include "eddy/filter/terms.h"

namespace weir {

// What a node holds follows it directly: its children, its ranges or its literal.
struct alignas(KeyRange) FilterNode {
  enum class Kind : uint8_t { kAnd, kOr, kRanges, kLiteral };

  // The root is an AND of clauses, or else an OR of nothing, which never holds. Plain clauses come
  // first, and there are at most this many others.
  static constexpr size_t kMaxRoutedClauses = 64;

  bool is_atom() const { return kind >= Kind::kRanges; }
  bool always_holds() const { return kind == Kind::kAnd && size == 1; }

  const FilterNode* first_child() const { return this + 1; }
  // Just past all that it holds, where its next sibling would be.
  const FilterNode* end() const { return this + size; }

  std::span<const KeyRange> ranges() const {
    return {reinterpret_cast<const KeyRange*>(this + 1), size - 1};
  }
  std::string_view literal() const {
    return {reinterpret_cast<const char*>(this + 1), literal_bytes};
  }

  // Whether this atom is true of a row whose state is kValue.
  bool Accepts(const KeyColumn& keys, uint32_t row) const {
    if (kind == Kind::kRanges) return Contains(ranges(), keys.keys[row]);
    return keys.texts[row].find(literal()) != Text::npos;
  }

  const FilterNode* FirstAtom() const {
    const FilterNode* node = this;
    while (!node->is_atom()) node = node->first_child();
    return node;
  }

  // The atom to test once this one has given `outcome`, or null if that is its clause's outcome
  // too.
  const FilterNode* NextAtom(bool outcome) const {
    for (const FilterNode* node = this; node->parent_distance != 0;) {
      const FilterNode* parent = node - node->parent_distance;
      if (outcome == (parent->kind == Kind::kAnd) && node->end() != parent->end())
        return node->end()->FirstAtom();
      node = parent;
    }
    return nullptr;
  }

  template <typename Visit>
  void ForEachChild(Visit visit) const {
    for (const FilterNode* child = first_child(); child != end(); child = child->end())
      visit(*child);
  }
  template <typename Visit>
  void ForEachAtom(Visit visit) const {
    for (const FilterNode* node = this; node != end();
         node = node->is_atom() ? node->end() : node->first_child()) {
      if (node->is_atom()) visit(*node);
    }
  }

  // An atom's term. An inner node has that of its last atom, by which the eddy ranks it.
  TermId term;
  uint32_t size;             // In nodes, itself included.
  uint32_t parent_distance;  // 0 for the root and its clauses.
  uint16_t literal_bytes;
  Kind kind;
  bool is_plain;  // Its terms are all bare columns.
};
static_assert(sizeof(FilterNode) == sizeof(KeyRange));

// Immutable. It holds uses of terms and constants, until ReleaseFilter gives them back.
using Filter = std::unique_ptr<const FilterNode[]>;

Filter CompileFilter(const ExprPtr& condition, Terms& terms);
void ReleaseFilter(Filter filter, Terms& terms);

}  // namespace weir
