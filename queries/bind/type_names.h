// Types as users write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/types/scalars.h"
#include "core/types/type.h"
#include "queries/parse/syntax.h"

namespace weir {

// `name` is as the parser gives it: int4, not integer.
std::optional<TypeId> FindType(std::string_view name);

// Throws for a type or a modifier that Weir lacks.
Type BindType(const syntax::TypeName& name, const Tokens& tokens);

// The fields that may follow an interval literal, as in interval '5' minute.
class IntervalFields {
 public:
  // Absent if the type is not an interval with fields.
  static std::optional<IntervalFields> Of(const syntax::TypeName& name);

  // The literal in the form that needs no fields to be understood.
  std::string Spell(std::string_view literal) const;
  // Drops whatever is finer than the last field.
  Interval Truncate(Interval interval) const;

 private:
  explicit IntervalFields(int mask) : mask_(mask) {}

  int mask_;
};

}  // namespace weir
