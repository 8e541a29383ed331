// Streams of one column, and times in whole seconds, for the tests of time.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/types/datetime.h"
#include "queries/plan.h"

namespace weir::testing {

using OptionValues = std::map<std::string, std::string>;

constexpr int64_t Seconds(int64_t count) { return count * kMicrosPerSecond; }

// Its column is "ts", which is the event time unless `options` sets event_time to "".
inline StreamDefinition TimedStream(std::string name, OptionValues options,
                                    TypeId type = TypeId::kTimestampTz) {
  StreamDefinition stream = {.name = std::move(name), .schema = {{"ts", type}}, .generators = {{}}};
  options.try_emplace("event_time", "ts");
  for (const auto& [key, value] : options) {
    if (!value.empty()) stream.options.Set({key, value});
  }
  return stream;
}

}  // namespace weir::testing
