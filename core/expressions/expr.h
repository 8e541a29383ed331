// Typed scalar expressions. They are immutable, so trees share subtrees and threads share trees.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>

#include "core/functions/function.h"
#include "core/types/value.h"

namespace weir {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using ExprList = absl::InlinedVector<ExprPtr, 3>;

struct Expr {
  enum class Kind : uint8_t {
    kColumn,     // Column `index` of the row.
    kConstant,   // `value`.
    kParameter,  // Column `index` of a parameter table.
    kCall,       // `function` of the arguments. NOT and casts are calls, too.
    kAnd,
    kOr,
    kCase,      // Conditions and results by turns, then the ELSE result.
    kCoalesce,  // The first argument that is not NULL.
    kAny,       // Whether `function`(first argument, e) holds for any e in the second, an array.
    kAll,       // The same, for every e.
  };

  Kind kind = Kind::kConstant;
  Type type;
  uint32_t index = 0;
  uint32_t depth = 1;
  uint32_t nodes = 1;  // Counts a shared subtree each time that it appears.
  bool reads_row = false;
  const Function* function = nullptr;
  ExprList arguments;
  Value value;

  bool IsCallOf(std::string_view name) const {
    return kind == Kind::kCall && function->doc.name == name;
  }
};

ExprPtr MakeColumn(uint32_t index, Type type);
ExprPtr MakeParameter(uint32_t index, Type type);
ExprPtr MakeConstant(Value value, Type type);

// An inner node, whose arguments already have the types that it needs. If they are all constants
// the result is one too, unless computing it fails: the error then waits for a row that needs it.
// Throws past the limits on depth and size.
ExprPtr MakeNode(Expr::Kind kind, Type type, ExprList arguments,
                 const Function* function = nullptr);

inline ExprPtr MakeCall(const Function& function, Type type, ExprList arguments) {
  return MakeNode(Expr::Kind::kCall, type, std::move(arguments), &function);
}

}  // namespace weir
