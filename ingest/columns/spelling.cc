#include "ingest/columns/spelling.h"

namespace weir {

Spelling Spelling::From(const Options& options) {
  Spelling spelling;
  if (const Option* option = options.Find("null")) spelling.null = option->value;
  if (const Option* option = options.Find("epoch_unit")) {
    constexpr std::array<std::string_view, 12> kUnits = {
        "s",       "ms",           "us",           "ns",
        "seconds", "milliseconds", "microseconds", "nanoseconds",
        "second",  "millisecond",  "microsecond",  "nanosecond"};
    spelling.epoch_digits = 3 * static_cast<int>(option->AsChoice(kUnits) % 4);
  }
  if (const Option* option = options.Find("time_format")) {
    try {
      spelling.time_format = std::make_shared<const TimeFormat>(option->value);
    } catch (const Error& error) {
      throw error.At(option->place);
    }
  }
  if (const Option* option = options.Find("date_order")) {
    constexpr std::array<std::string_view, 2> kOrders = {"dmy", "mdy"};
    spelling.date_order =
        option->AsChoice(kOrders) == 0 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  if (const Option* option = options.Find("decimal")) {
    if (option->value != "." && option->value != ",") throw option->Invalid("must be '.' or ','");
    spelling.decimal_mark = option->value.front();
  }
  return spelling;
}

}  // namespace weir
