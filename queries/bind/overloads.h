// Chooses among the functions or operators of one name, by PostgreSQL's rules.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/functions/function.h"

namespace weir {

using TypeList = absl::InlinedVector<Type, 4>;

// A function, with its polymorphic slots filled in for one call.
struct Signature {
  const Function* function = nullptr;
  TypeList parameters;  // One for each argument, without modifiers.
  Type result;
};

// As Overloads::Resolve, among functions that are not built in.
Signature ChooseOverload(std::string_view name, std::span<const Function* const> overloads,
                         std::span<const Type> written);

// As in "near(numeric, integer)".
std::string DescribeSignature(std::string_view name, const Function& function);

// Remembers its choices.
class Overloads {
 public:
  // Throws an Error, with no place, if no overload fits or several fit equally well.
  Signature Resolve(std::string_view name, std::span<const Type> arguments);

 private:
  absl::flat_hash_map<std::string, Signature> choices_;
};

}  // namespace weir
