// The option `time_format`: a pattern that says how a source spells its dates and times.
#pragma once

#include "core/row_result.h"
#include "core/types/scalars.h"
#include "core/types/time/pattern.h"

namespace weir {

// Immutable, and safe to share between threads.
class TimeFormat {
 public:
  // A pattern with a % is read as by strptime, and any other as a PostgreSQL template such as
  // 'DD-MON-YY HH24:MI:SS'. Throws an Error that says why if it cannot be relied on to read a time.
  explicit TimeFormat(Text pattern);

  // A text must fit the pattern from end to end, and is in UTC unless it has a zone. A date or a
  // timestamp ignores any zone, as in datetime.h.
  RowResult<Date> ParseDate(Text text) const;
  RowResult<Timestamp> ParseTimestamp(Text text) const;
  RowResult<TimestampTz> ParseTimestampTz(Text text) const;

 private:
  TimePattern pattern_;
};

}  // namespace weir
