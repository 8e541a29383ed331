// Time zones: a fixed offset, or the rules of a place in the system's IANA database.
#pragma once

#include <cstdint>

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

// Cheap to copy, and safe to share between threads. Times are finite, in microseconds since 1970.
class Zone {
 public:
  struct Rules;

  Zone() = default;  // UTC
  static constexpr Zone East(int64_t micros) {
    Zone zone;
    zone.offset_ = micros;
    return zone;
  }

  // An abbreviation or an IANA name, in any case; otherwise kUnknownZone. Names are looked up in a
  // list that is made once, so no text can reach another file or take up memory.
  static RowResult<Zone> Named(Text name);
  // The same, or a POSIX offset such as UTC+3 or +03:00, which counts hours *west* of Greenwich.
  // This is what AT TIME ZONE takes.
  static RowResult<Zone> Parse(Text text);

  // What clocks here show at an instant, less the instant.
  int64_t OffsetAt(int64_t instant) const {
    return rules_ == nullptr ? offset_ : RuleOffsetAt(instant);
  }
  // The offset that goes with a time on those clocks. As in PostgreSQL, a time that they skip has
  // the offset from before the change, and one that they repeat has the offset from after it.
  int64_t OffsetOfLocal(int64_t local) const {
    return rules_ == nullptr ? offset_ : RuleOffsetOfLocal(local);
  }

 private:
  int64_t RuleOffsetAt(int64_t instant) const;
  int64_t RuleOffsetOfLocal(int64_t local) const;

  const Rules* rules_ = nullptr;
  int64_t offset_ = 0;
};

}  // namespace weir
