// The clocks that operators wait for, each held once.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <vector>

#include "core/intern_table.h"
#include "queries/clock.h"
#include "stems/station.h"

namespace weir {

// A time of a declared stream or, for null, of the clock that stamps arrivals.
using TimeOfStream = absl::FunctionRef<int64_t(const StreamDefinition*)>;

class Clocks {
 public:
  struct Entry {
    ClockPtr clock;
    std::vector<const StreamDefinition*> streams;  // That move it, as TimeOfStream names them.
    bool awaits_end = false;
  };

  ClockId Acquire(const ClockPtr& clock);
  void Release(ClockId id);

  const InternTable<Entry>& entries() const { return entries_; }
  std::span<const ClockId> MovedBy(const StreamDefinition* stream) const;
  int64_t Read(ClockId id, TimeOfStream watermark) const;

 private:
  InternTable<Entry> entries_;
  absl::flat_hash_map<const StreamDefinition*, std::vector<ClockId>> by_stream_;
};

}  // namespace weir
