#include "core/row_result.h"

namespace weir {

RowErrorText Describe(RowState error) {
  switch (error) {
    case RowState::kValue:
    case RowState::kNull:
      break;

    case RowState::kDivisionByZero:
      return {"22012", "division by zero"};
    case RowState::kOverflow:
      return {"22003", "number out of range"};
    case RowState::kInvalidLogarithm:
      return {"2201E", "logarithm of zero or of a negative number"};
    case RowState::kInvalidPower:
      return {"2201F", "power or root has no real result"};
    case RowState::kInvalidText:
      return {"22P02", "invalid input syntax"};
    case RowState::kInvalidArgument:
      return {"22023", "invalid argument"};
    case RowState::kValueTooLarge:
      return {"54000", "value is over the size limit"};

    case RowState::kStringTooLong:
      return {"22001", "value too long for its type"};
    case RowState::kNegativeLength:
      return {"22011", "negative substring length"};
    case RowState::kInvalidEscape:
      return {"22025", "invalid escape in a pattern"};
    case RowState::kInvalidRegex:
      return {"2201B", "invalid or unsupported regular expression"};

    case RowState::kInvalidDatetime:
      return {"22007", "invalid date or time"};
    case RowState::kAmbiguousDateOrder:
      return {"22007",
              "day and month could be in either order; put the year first or give a format"};
    case RowState::kDatetimeOverflow:
      return {"22008", "date or time out of range"};
    case RowState::kUnknownZone:
      return {"22023", "time zone not recognized"};
    case RowState::kUnknownUnit:
      return {"22023", "unit not recognized"};
    case RowState::kInvalidTimeFormat:
      return {"0A000", "time format cannot be used for reading"};

    case RowState::kInvalidJson:
      return {"22P02", "invalid JSON"};
    case RowState::kJsonTooDeep:
      return {"54001", "JSON is nested too deeply"};
    case RowState::kWrongJsonType:
      return {"22023", "JSON value has the wrong type"};
    case RowState::kNullArgument:
      return {"22004", "a key or a step of a path is NULL"};
  }
  return {"00000", "no error"};
}

}  // namespace weir
