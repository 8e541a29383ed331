// How a column's values are written, where the text alone does not say.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/options.h"
#include "core/types/datetime.h"
#include "core/types/time/format.h"

namespace weir {

struct Spelling {
  static constexpr std::array<std::string_view, 5> kOptionKeys = {
      "null", "epoch_unit", "time_format", "date_order", "decimal"};

  // Throws an Error on a bad option.
  static Spelling From(const Options& options);

  std::optional<std::string> null;
  // An epoch number counts units of ten to the minus this many seconds.
  std::optional<int> epoch_digits;
  std::shared_ptr<const TimeFormat> time_format;
  DateOrder date_order = DateOrder::kUnknown;
  // Digits may be grouped only once this is known.
  std::optional<char> decimal_mark;
  // The type was inferred from earlier values alone, so one that it would alter is refused.
  bool type_is_guess = false;
};

}  // namespace weir
