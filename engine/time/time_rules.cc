#include "engine/time/time_rules.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/types/interval.h"

namespace weir {
namespace {

constexpr std::string_view kArrivalColumn = "_time";
// Over 100,000 years, and short enough to be taken from any time or added to the clock.
constexpr int64_t kLongestDuration = int64_t{1} << 62;

uint32_t FindTimeColumn(const Option& option, const Schema& schema) {
  auto column = std::ranges::find(schema, option.value, &Column::name);
  if (column == schema.end()) {
    column = std::ranges::find_if(
        schema, [&](const Column& one) { return absl::EqualsIgnoreCase(one.name, option.value); });
  }
  if (column == schema.end()) {
    std::vector<std::string_view> names;
    for (const Column& one : schema) names.emplace_back(one.name);
    throw option.Invalid(fmt::format("names \"{}\", which is not a column", option.value))
        .Hint(DidYouMean(option.value, names));
  }
  const TypeId type = column->type.id;
  if (type != TypeId::kTimestampTz && type != TypeId::kTimestamp && type != TypeId::kDate) {
    throw option
        .Invalid(
            fmt::format("names a column of type {}, which is not a time", ToString(column->type)))
        .Hint("declare the column as timestamptz, or generate one from it");
  }
  return column - schema.begin();
}

}  // namespace

TimeRules TimeRules::Of(const StreamDefinition& stream) {
  TimeRules rules;
  for (const Option& option : stream.options) {
    if (option.key == "event_time") rules.column = FindTimeColumn(option, stream.schema);
    if (option.key == "lateness") rules.lateness = ReadDuration(option);
    if (option.key == "max_future") rules.max_future = ReadDuration(option);
    if (option.key == "idle_timeout") rules.idle_timeout = ReadDuration(option);
    if (option.key == "follow_clock") rules.follow_clock = option.AsBool();
  }
  return rules;
}

std::optional<int64_t> ReadDuration(const Option& option) {
  if (absl::EqualsIgnoreCase(option.value, "none")) return std::nullopt;
  const RowResult<Interval> duration = ParseInterval(option.value);
  if (!duration || TotalMicros(*duration) < 0)
    throw option.Invalid("must be a length of time").Hint("for example '5 seconds'");
  return static_cast<int64_t>(std::min<__int128>(TotalMicros(*duration), kLongestDuration));
}

bool HasWatermark(const StreamDefinition& stream) {
  const TimeRules rules = TimeRules::Of(stream);
  return !rules.column || rules.lateness;
}

void SetUpTime(StreamDefinition& stream) {
  const std::optional<uint32_t> event_time = TimeRules::Of(stream).column;
  if (!event_time) {
    if (std::ranges::count(stream.schema, kArrivalColumn, &Column::name) > 0) return;
    stream.schema.push_back({.name = std::string(kArrivalColumn),
                             .type = TypeId::kTimestampTz,
                             .not_null = true,
                             .hidden = true});
    stream.generators.resize(stream.schema.size());
  }
  stream.traits.clocks.resize(stream.schema.size());
  stream.traits.clocks[event_time.value_or(stream.schema.size() - 1)] = std::make_shared<Clock>(
      event_time ? Clock{Clock::Kind::kStream, &stream} : Clock{Clock::Kind::kArrival});
}

}  // namespace weir
