#include "ingest/connector.h"

#include <fmt/format.h>

namespace weir {

const Option& RequireOption(const Options& options, std::string_view key) {
  const Option* option = options.Find(key);
  if (option == nullptr) {
    throw Error(sqlstate::kInvalidParameter, fmt::format("option \"{}\" is required", key));
  }
  if (option->value.empty()) throw option->Invalid("cannot be empty");
  return *option;
}

}  // namespace weir
