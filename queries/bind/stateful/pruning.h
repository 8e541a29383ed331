// Drops from operations the columns, aggregates and calls that nothing reads, since each of them
// costs state.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "queries/bind/builder.h"
#include "queries/plan.h"

namespace weir {

// `branches` are those of the whole statement, whose operations the builder has noted.
void Prune(std::span<Branch> branches, Builder& builder, TokenIndex token);

template <typename T>
void KeepMarked(std::vector<T>& items, std::span<const bool> marks) {
  size_t kept = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    if (marks[i]) std::swap(items[kept++], items[i]);
  }
  items.erase(items.begin() + static_cast<ptrdiff_t>(kept), items.end());
}

// The number that each column has once only those that are marked are left.
std::vector<uint32_t> Renumbering(std::span<const bool> marks);

}  // namespace weir
