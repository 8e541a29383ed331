// Every function, operator and cast.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/functions/adapter.h"
#include "core/functions/function.h"

namespace weir {

class Registry {
 public:
  // Immutable, and alive until the process ends.
  static const Registry& Builtin();

  // Later additions stand under this heading in the reference.
  void BeginSection(std::string_view title) { section_ = title; }

  // adapter.h says how to write kFunction.
  template <auto kFunction>
  void Add(const FunctionDoc& doc) {
    Add(doc, Adapt<kFunction>());
  }
  void Add(const FunctionDoc& doc, const Adapted& adapted);

  template <auto kFunction>
  void AddCast(CastContext context) {
    AddCast(context, Adapt<kFunction>());
  }
  void AddCast(CastContext context, const Adapted& adapted);

  std::span<const Function* const> Overloads(std::string_view name) const;
  // Only casts that were added: see expressions/cast.h for the rest.
  const Cast* FindCast(TypeId from, TypeId to) const;
  // In the order of addition.
  const std::deque<Function>& functions() const { return functions_; }

 private:
  std::string_view section_;
  std::deque<Function> functions_;
  absl::flat_hash_map<std::string_view, std::vector<const Function*>, std::hash<std::string_view>>
      overloads_;
  absl::flat_hash_map<std::pair<TypeId, TypeId>, Cast> casts_;
};

}  // namespace weir
