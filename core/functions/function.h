// A function, operator or cast with one signature.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/arena.h"
#include "core/columns/vector.h"
#include "core/types/type.h"

namespace weir {

// Sets every row of `result`, which is allocated and as long as each argument. Variable-length
// results may view the arguments' contents or `arena`. Pure: equal arguments give equal results.
using Kernel = void (*)(std::span<const Vector> arguments, Vector& result, Arena& arena);

// A type in a signature.
struct Slot {
  enum class Kind : uint8_t {
    kExact,    // `type`.
    kElement,  // PostgreSQL's anycompatible: one type throughout a call.
    kArray,    // An array of that type.
    kAny,      // Each argument keeps its own type. Not for results.
  };
  bool operator==(const Slot&) const = default;

  Kind kind = Kind::kExact;
  Type type;
};

// What a function says of itself. Where overloads do the same thing, one of them has the text.
struct FunctionDoc {
  std::string_view name;  // In lower case, or an operator's symbol.
  std::string_view summary;
  std::string_view example;  // A SQL expression, which a test evaluates,
  std::string_view result;   // and its result as text.
  // The name is for the binder, which reaches the function by other syntax, such as IS NULL.
  bool internal = false;
};

struct Function {
  FunctionDoc doc;
  std::string_view section;  // The heading that it stands under in the reference.
  std::vector<Slot> parameters;
  bool variadic = false;  // The last parameter stands for any number of arguments.
  Slot result;
  Kernel kernel = nullptr;
};

// Where a cast may happen without being written; each includes those after it.
enum class CastContext : uint8_t { kImplicit, kAssignment, kExplicit };

struct Cast {
  CastContext context = CastContext::kExplicit;
  Function function;
};

}  // namespace weir
