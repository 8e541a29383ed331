// A pattern that says how dates and times are spelled: the option `time_format`, and the second
// argument of to_timestamp, to_date and to_char. docs/types.md lists the fields.
#pragma once

#include <string>
#include <vector>

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

struct FormatItem;

// Immutable, and safe to share between threads.
class TimeFormat {
 public:
  // For the option. A pattern with a % is read as by strptime, and any other as a PostgreSQL
  // template such as 'DD-MON-YY HH24:MI:SS'. Throws an Error unless it can read a whole date.
  // A text must fit it from end to end.
  explicit TimeFormat(Text pattern);
  TimeFormat(const TimeFormat&);
  TimeFormat& operator=(const TimeFormat&);
  ~TimeFormat();

  // A text with no zone is in UTC. A date or a timestamp ignores any zone, as in datetime.h.
  RowResult<Date> ParseDate(Text text) const;
  RowResult<Timestamp> ParseTimestamp(Text text) const;
  RowResult<TimestampTz> ParseTimestampTz(Text text) const;

 private:
  std::vector<FormatItem> items_;
};

}  // namespace weir
