#include "core/types/value.h"

#include "core/types/regex.h"

namespace weir {

Value::Value(Datum datum) : bytes_(datum.bytes()), type_(datum.type()), null_(datum.is_null()) {
  if (type_ == TypeId::kRegex && !null_) regex_ = datum.As<const Regex*>()->shared_from_this();
}

}  // namespace weir
